import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from plates.filming import BUILT_IN, add, drive, scene, write_video
from signstage.errors import InputError
from signstage.files import cache_folder
from signstage.pictures import write_picture
from signstage.plates import adding, listing
from signstage.plates.calibration import from_field_of_view
from signstage.plates.index import read_index
from signstage.plates.library import load_meta, load_plate
from signstage.plates.plate import Region
from signstage.plates.sources import open_plates


@pytest.fixture
def stills(tmp_path):
    for number in range(3):
        write_picture(tmp_path / "stills" / f"frame_{number}.jpg", scene(number))
    return tmp_path / "stills"


@pytest.fixture
def library(tmp_path):
    return tmp_path / "library"


def labelled_set(root, frames_by_split):
    for split, frames in frames_by_split.items():
        (root / "labels" / split).mkdir(parents=True)
        for name, rgb in frames.items():
            write_picture(root / "images" / split / f"{name}.jpg", rgb)
            (root / "labels" / split / f"{name}.txt").write_text("0 0.5 0.25 0.1 0.125\n")
    splits = "".join(f"{split}: images/{split}\n" for split in frames_by_split)
    (root / "data.yaml").write_text(f"{splits}names: [stop]\n")
    return root


def test_pictures_as_people_save_them_all_go_in_upright(tmp_path, library, capsys):
    folder = tmp_path / "in"
    (folder / "deeper").mkdir(parents=True)
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(np.rot90(scene(0))).save(folder / "turned.JPG", exif=turned, quality=95)
    Image.fromarray(scene(1)[..., 0]).save(folder / "grey.Png")
    Image.fromarray(scene(2)[..., 0].astype(np.uint16) * 257).save(folder / "deep.tif")
    Image.fromarray(scene(3)).convert("RGBA").save(folder / "alpha.png")
    Image.fromarray(scene(4, (360, 300))).save(folder / "deeper" / "alpha.bmp")
    for stray in ("notes.txt", "._turned.JPG", "Thumbs.db", "broken.jpg", "broken.mp4"):
        (folder / stray).write_text("not a picture")
    outcome = add(folder, library)
    assert (outcome.added, len(outcome.unreadable)) == (5, 2)
    assert "broken.jpg" in capsys.readouterr().err
    plates = {ref.name: load_plate(ref, 1000) for ref in open_plates([library])}
    assert np.abs(plates["turned"].rgb - np.int16(scene(0))).mean() < 8
    assert np.array_equal(plates["deep"].rgb[..., 1], scene(2)[..., 0])
    assert np.array_equal(plates["alpha"].rgb, scene(3))
    assert {Image.open(path).mode for path in (library / "images").iterdir()} == {"RGB"}


def test_a_plain_jpeg_is_stored_untouched_with_its_rights(stills, library):
    add(stills, library, licence="CC0", credit="Ada")
    ref = open_plates([library])[1]
    assert ref.image.read_bytes() == (stills / "frame_1.jpg").read_bytes()
    meta = load_meta(ref)
    assert (meta.source, meta.drive, meta.licence, meta.credit) == ("frame_1.jpg", "frame", "CC0", "Ada")


def test_a_second_run_reads_nothing_and_a_moved_folder_adds_nothing(stills, library, monkeypatch):
    add(stills, library)
    monkeypatch.setattr(adding, "read_rgb", None)
    with monkeypatch.context() as patch:
        patch.setattr(adding, "_file_digest", None)
        assert add(stills, library).added == 0
    moved = add(stills.rename(stills.with_name("moved")), library)
    assert (moved.added, len(moved.plates)) == (0, 3)


def test_a_reused_file_name_loses_no_plate(stills, library):
    add(stills, library)
    write_picture(stills / "frame_0.jpg", scene(9))
    assert add(stills, library).library_size == 4
    assert len({load_plate(ref, 99).meta.perceptual_hash for ref in open_plates([library])}) == 4


def test_copies_and_blank_frames_are_set_aside_unless_all_are_wanted(stills, library):
    write_picture(stills / "other.png", scene(0))
    write_picture(stills / "lens-cap.png", np.zeros_like(scene(0)))
    assert add(stills, library).set_aside == {"near-duplicate": 1, "blank": 1}
    assert add(stills, library, keep_all=True).library_size == 5


def test_new_options_update_a_plate_but_keep_the_old_ones_and_the_users_edits(stills, library):
    add(stills, library, credit="Ada")
    edited = library / "meta" / "frame_0.json"
    edited.write_text(json.dumps(json.loads(edited.read_text()) | {"horizon_row": 77}))
    for fov_deg in (60, 90):
        add(stills, library, calibration=from_field_of_view(fov_deg))
    first, second, _ = map(load_meta, open_plates([library]))
    assert first.horizon_row == 77
    assert (second.focal_px, second.credit) == (pytest.approx(160), "Ada")


def test_a_changed_file_is_refused_until_the_library_takes_it_in(stills, library):
    add(stills, library)
    before = open_plates([library])
    (library / "meta" / "frame_0.json").write_text('{"night": true}')
    (library / "images" / "frame_2.jpg").unlink()
    with pytest.raises(InputError, match=r"frame_0\.json: changed.*plates add"):
        load_plate(before[0], 999)
    with pytest.raises(InputError, match=r"frame_2\.jpg"):
        load_plate(before[2], 999)
    add(library, library)
    after = open_plates([library])
    assert [ref.night for ref in after] == [True, False]
    assert after[0].digest != before[0].digest


def test_a_folder_that_holds_something_else_is_left_alone(stills):
    with pytest.raises(InputError, match="not a plate library"):
        add(stills / "frame_0.jpg", stills)
    assert len(list(stills.iterdir())) == 3


def test_an_index_cannot_point_outside_its_library(stills, library):
    add(stills, library)
    index = library / "index.jsonl"
    index.write_text(index.read_text().replace("frame_1", "../../frame_1"))
    with pytest.raises(InputError, match=r"index\.jsonl:\d+: the index is damaged"):
        open_plates([library])


def test_a_large_index_is_read_once_until_it_changes(stills, library, monkeypatch):
    add(stills / "frame_0.jpg", library)
    read = open_plates([library])
    monkeypatch.setattr(listing, "SMALL_INDEX_BYTES", 0)
    add(stills / "frame_0.jpg", library)
    with monkeypatch.context() as unread:
        unread.delattr(listing, "read_index")
        assert open_plates([library]) == read
    read_index(library).record_plate(read[0]._replace(name="other", image_file="images/other.jpg"))
    assert len(grown := open_plates([library])) == 2
    for copy in cache_folder("listings").iterdir():
        copy.write_bytes(copy.read_bytes()[:50])
    assert open_plates([library]) == grown


def test_a_handmade_library_loads_without_torch():
    code = (
        "import sys, pathlib; from signstage.plates import sources, library;"
        "library.load_plate(sources.open_plates([pathlib.Path(sys.argv[1])])[0], 640);"
        "assert not {'torch', 'av', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, BUILT_IN], check=True)


def test_a_shrunk_plate_keeps_its_maps_and_meta_in_step():
    ref = pickle.loads(pickle.dumps(open_plates([BUILT_IN])[0]))
    whole = load_plate(ref, 9999)
    half = load_plate(ref, whole.rgb.shape[1] // 2)
    assert half.rgb.shape[:2] == half.regions.shape == half.depth_m.shape
    assert half.meta.focal_px == pytest.approx(whole.meta.focal_px / 2)
    assert half.meta.horizon_row == pytest.approx(whole.meta.horizon_row / 2, abs=0.5)
    assert half.meta.perceptual_hash == whole.meta.perceptual_hash != ""
    assert np.isinf(half.depth_m[half.regions == Region.SKY]).mean() > 0.99


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("masks/a.png", np.full((192, 320), 255, np.uint8), "a mask has one channel"),
        ("masks/a.png", np.zeros((100, 100), np.uint8), "not the shape of its"),
        ("depth/a.png", np.zeros((192, 320), np.uint8), "16-bit"),
        ("meta/a.json", '{"horizon": 3}', "did you mean 'horizon_row'"),
        ("meta/a.json", '{"night": true,\n}', r"a\.json:2: not JSON"),
        ("meta/a.json", '{"format": 2}', "format"),
    ],
)
def test_a_wrong_sidecar_is_named(tmp_path, file, content, message):
    write_picture(tmp_path / "images/a.jpg", scene(0))
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text(content) if isinstance(content, str) else write_picture(
        tmp_path / file, content
    )
    with pytest.raises(InputError, match=message):
        load_plate(open_plates([tmp_path])[0], 999)


def test_a_recipes_missing_or_unreadable_plate_is_an_error(stills):
    with pytest.raises(InputError, match="nowhere: no such file"):
        open_plates([stills / "nowhere"])
    (stills / "broken.jpg").write_text("no")
    for analyse in (False, True):
        with pytest.raises(InputError, match=r"broken\.jpg"):
            open_plates([stills / "broken.jpg"], analyse=analyse)


def test_only_the_training_split_of_a_set_gives_plates_with_their_labels(tmp_path, library):
    labelled_set(tmp_path / "data" / "set", {"train": {"a": scene(0)}, "val": {"b": scene(1)}})
    add(tmp_path / "data", library)
    for source in (tmp_path / "data", tmp_path / "data/set/data.yaml", library):
        [ref] = open_plates([source], analyse=False)
        [label] = load_plate(ref, 160).meta.labels
        assert (ref.name, ref.label_names) == ("a", ("stop",))
        assert label.box_xyxy == pytest.approx((72, 18, 88, 30))


def test_the_stretch_of_video_round_a_validation_frame_is_left_out(tmp_path):
    frames = drive(400, step_px=12)
    video = write_video(tmp_path / "monday.mp4", frames)
    held = labelled_set(tmp_path / "set", {"train": {"x": frames[5]}, "val": {"y": frames[255]}})
    every = {ref.time_s for ref in open_plates([video], analyse=False)}
    kept = {ref.time_s for ref in open_plates([video], analyse=False, keep_away=[held])}
    assert len(every) == 40
    assert not [time_s for time_s in kept if abs(time_s - 25.5) <= 10]
    assert kept >= {time_s for time_s in every if abs(time_s - 25.5) > 10.3}


def test_stills_that_run_on_from_a_validation_frame_are_left_out(tmp_path):
    frames = [*drive(21, step_px=5), *map(scene, range(15))]
    for number, rgb in enumerate(frames):
        write_picture(tmp_path / "stills" / f"monday_{number}.jpg", rgb)
    (tmp_path / "held").mkdir()
    shutil.move(tmp_path / "stills/monday_10.jpg", tmp_path / "held")
    kept = open_plates([tmp_path / "stills"], analyse=False, keep_away=[tmp_path / "held"])
    numbers = {int(ref.name.removeprefix("monday_")) for ref in kept}
    assert min(numbers) > 20
    assert numbers >= set(range(25, 36))
    with pytest.raises(InputError, match="every plate was filmed next to"):
        open_plates([tmp_path / "held"], analyse=False, keep_away=[tmp_path / "held"])


def test_numbered_pictures_that_are_not_one_drive_keep_their_neighbours(tmp_path):
    frames = {f"img_{number}": scene(number) for number in range(12)}
    held = {"img_5": frames.pop("img_5")}
    pictures = labelled_set(tmp_path, {"train": frames, "val": held})
    assert len(open_plates([pictures], analyse=False, keep_away=[pictures])) == 11


def test_an_exam_with_no_pictures_is_refused_rather_than_ignored(tmp_path, stills):
    with pytest.raises(InputError, match="no pictures to keep away from"):
        open_plates([stills], analyse=False, keep_away=[write_video(tmp_path / "exam.mp4", drive(3))])
