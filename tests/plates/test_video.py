import cv2
import numpy as np
import pytest

from plates.filming import add, built_in, drive, scene, write_video
from signstage.errors import InputError
from signstage.plates.captions import caption_mask, inkiness
from signstage.plates.video import Timeline, varied_frames


def chosen(path, every_s=1.0):
    return list(varied_frames(path, every_s, Timeline()))


@pytest.mark.parametrize("suffix", [".mp4", ".MOV", ".mkv", ".avi", ".ts"])
def test_each_container_gives_one_true_frame_a_second(tmp_path, suffix):
    frames = drive(40)
    found = chosen(write_video(tmp_path / f"a{suffix}", frames))
    assert [int(time_s + 0.01) for time_s, _ in found] == [0, 1, 2, 3]
    for time_s, rgb in found:
        assert np.abs(rgb - np.int16(frames[round(time_s * 10)])).mean() < 10


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_rotated_video_comes_out_upright(tmp_path, turns):
    upright = scene(1)
    path = write_video(tmp_path / "a.mp4", [np.rot90(upright, -turns)] * 3, rotation_deg=90 * turns)
    [(_, rgb)] = chosen(path)
    assert np.abs(rgb - np.int16(upright)).mean() < 10


def test_a_video_with_an_empty_display_matrix_is_not_turned(tmp_path):
    path = write_video(tmp_path / "a.mp4", [scene(1)] * 3)
    content = path.read_bytes()
    matrix_at = content.index(b"tkhd") + 44
    path.write_bytes(content[:matrix_at] + bytes(36) + content[matrix_at + 36 :])
    [(_, rgb)] = chosen(path)
    assert np.abs(rgb - np.int16(scene(1))).mean() < 10


@pytest.mark.parametrize("shape", [(4096, 2, 3), (2, 4096, 3)])
def test_a_sliver_of_a_video_gives_its_frame(tmp_path, shape):
    [(_, rgb)] = chosen(write_video(tmp_path / "a.mp4", [np.zeros(shape, np.uint8)]))
    assert rgb.shape == shape


def test_a_variable_rate_is_followed_by_time(tmp_path):
    times_s = [at / 50 for at in range(50)] + [1.5, 2.5, 3.5]
    found = chosen(write_video(tmp_path / "a.mkv", drive(53, step_px=20), times_s))
    assert [time_s for time_s, _ in found][1:] == pytest.approx([1.5, 2.5, 3.5])


@pytest.mark.parametrize("suffix", [".mkv", ".ts", ".avi"])
def test_a_video_that_was_cut_short_gives_what_it_has(tmp_path, suffix):
    path = write_video(tmp_path / f"a{suffix}", drive(60))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 2 <= len(chosen(path)) <= 4


def test_a_playlist_named_as_a_video_opens_nothing_else(tmp_path):
    write_video(tmp_path / "other.ts", drive(10))
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.ts\n")
    with pytest.raises(InputError, match=r"a\.mp4: not a readable video"):
        chosen(tmp_path / "a.mp4")


def test_the_sharp_frame_of_a_second_is_taken(tmp_path):
    frames = [rgb if at == 6 else cv2.blur(rgb, (7, 1)) for at, rgb in enumerate(drive(10))]
    assert [time_s for time_s, _ in chosen(write_video(tmp_path / "a.mp4", frames))] == pytest.approx([0.6])


def test_a_red_light_with_crossing_traffic_gives_one_plate(tmp_path):
    waiting = [scene(5) for _ in range(100)]
    for at, rgb in enumerate(waiting):
        rgb[90:140, at * 9 % 250 :][:, :90] = 255 * (at // 28 % 2)
    times_s = [time_s for time_s, _ in chosen(write_video(tmp_path / "a.mp4", waiting + drive(30)))]
    assert sum(time_s < 10 for time_s in times_s) == 1
    assert len(times_s) == 4


def stamped(rgb, second):
    return cv2.putText(
        rgb.copy(), f"2024/05/17 14:03:{second:02d}", (20, len(rgb) - 16), 0, 0.7, (255,) * 3, 2
    )


def test_a_timestamp_is_found_in_one_frame():
    rgb = built_in("country-sunny")
    written = (stamped(rgb, 7) != rgb).any(axis=2)
    found = caption_mask(inkiness(stamped(rgb, 7)))
    assert found[written].all()
    assert found.mean() < 0.03
    assert not caption_mask(inkiness(rgb)).any()


def test_a_killed_run_goes_on_where_it_stopped(tmp_path, monkeypatch):
    from signstage.plates import shelf

    video, store, stored = write_video(tmp_path / "a.mp4", drive(50)), shelf.store, []

    def store_until_killed(index, plate, *rest):
        stored.append(plate.name)
        if len(stored) == 3:
            with (index.folder / "index.jsonl").open("a") as file:
                file.write('\n{"plate": "half a li')
            raise KeyboardInterrupt
        return store(index, plate, *rest)

    monkeypatch.setattr(shelf, "store", store_until_killed)
    with pytest.raises(KeyboardInterrupt):
        add(video, tmp_path / "library")
    resumed = add(video, tmp_path / "library")
    assert (resumed.added, resumed.library_size) == (3, 5)
    digests = [
        [ref.digest for ref in run.plates.values()] for run in (resumed, add(video, tmp_path / "whole"))
    ]
    assert digests[0] == digests[1]
