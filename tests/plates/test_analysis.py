"""With the real backbone and the shipped heads."""

import json

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from plates.filming import BUILT_IN, add, built_in, scene, write_video
from signstage.cli.plates import app
from signstage.errors import InputError
from signstage.pictures import read_rgb, write_picture
from signstage.plates import backbone
from signstage.plates.library import load_plate
from signstage.plates.plate import Region
from signstage.plates.sources import open_plates

SIGNS_XYXY = (700, 120, 750, 170), (200, 150, 250, 200)


def signstage_plates(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def only_plate(source):
    [ref] = open_plates([source])
    return load_plate(ref, 9999)


def true_plate(name):
    return load_plate(next(ref for ref in open_plates([BUILT_IN]) if ref.name == name), 9999)


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def with_signs(rgb):
    for x0, y0, x1, y1 in SIGNS_XYXY:
        x, y = (x0 + x1) // 2, (y0 + y1) // 2
        cv2.line(rgb, (x, y), (x, y + 160), (110, 110, 110), 4)
        cv2.circle(rgb, (x, y), 25, (190, 30, 40), -1, cv2.LINE_AA)
        cv2.circle(rgb, (x, y), 18, (230, 230, 230), -1, cv2.LINE_AA)
        cv2.putText(rgb, "50", (x - 14, y + 7), 0, 0.7, (20, 20, 20), 2, cv2.LINE_AA)
    return rgb


def test_raw_footage_is_understood_once_and_cached(tmp_path, monkeypatch):
    truth = true_plate("country-sunny")
    write_picture(tmp_path / "road.jpg", truth.rgb)
    write_picture(tmp_path / "wallpaper.jpg", scene(0))
    plate = only_plate(tmp_path)
    for region in (Region.ROAD, Region.SKY):
        assert overlap(plate.regions == region, truth.regions == region) > 0.8
    assert plate.meta.horizon_row == pytest.approx(truth.meta.horizon_row, abs=8)
    assert not plate.meta.night
    monkeypatch.setattr(backbone, "forward", None)
    assert only_plate(tmp_path).meta == plate.meta


def test_a_filmed_sign_is_found_unless_it_carries_a_label(tmp_path):
    rgb = with_signs(built_in("country-sunny"))
    write_picture(tmp_path / "images/a.jpg", rgb)
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/a.txt").write_text(
        "0 {} {} {} {}".format(*np.divide((725, 145, 50, 50), rgb.shape[1::-1] * 2))
    )
    (tmp_path / "data.yaml").write_text("train: images\nnames: [limit]")
    plate = only_plate(tmp_path)
    marked = [(plate.regions[y0:y1, x0:x1] == Region.FILMED_SIGN).mean() for x0, y0, x1, y1 in SIGNS_XYXY]
    assert marked[0] == 0
    assert marked[1] > 0.9


def test_a_users_sidecars_win_and_the_rest_is_estimated_from_them(tmp_path):
    truth = true_plate("town-sunny")
    write_picture(tmp_path / "mine/images/a.jpg", truth.rgb)
    write_picture(tmp_path / "mine/masks/a.png", truth.regions)
    said = truth.meta.model_dump(include={"horizon_row", "focal_px", "camera_height_m"}) | {"night": True}
    (tmp_path / "mine/meta").mkdir()
    (tmp_path / "mine/meta/a.json").write_text(json.dumps(said))
    signstage_plates(
        "add", tmp_path / "mine", "--to", tmp_path / "library", "--fov", 100, "--camera-height", 3
    )
    plate, road = only_plate(tmp_path / "library"), (truth.regions == Region.ROAD) & (truth.depth_m < 50)
    assert plate.meta.model_dump(include=set(said)) == said
    assert np.array_equal(plate.regions, truth.regions)
    assert np.median(plate.depth_m[road] / truth.depth_m[road]) == pytest.approx(1, abs=0.02)


def test_a_videos_timestamp_is_masked_even_over_a_white_sky(tmp_path):
    frames = [built_in(name) for name in ("country-sunny", "town-overcast", "town-night")]
    frames[0][:60] = 255
    for second, rgb in enumerate(frames):
        cv2.putText(rgb, f"2024/05/17 14:03:0{second}", (20, 35), 0, 0.7, (255, 255, 255), 2)
    video = write_video(tmp_path / "a.mp4", frames, [0, 1, 2])
    add(video, tmp_path / "library", analyse=True, keep_all=True)
    plates = [load_plate(ref, 9999) for ref in open_plates([tmp_path / "library"])]
    assert all((plate.regions[19:37, 20:270] == Region.OVERLAY).all() for plate in plates)
    assert [plate.meta.night for plate in plates] == [False, False, True]


def test_probe_names_what_is_no_drivers_view_and_show_draws_a_sheet(tmp_path):
    pictures = {"road": built_in("village-sunny"), "blank": np.full((200, 300, 3), 90, np.uint8)}
    for name, rgb in (pictures | {"upside-down": pictures["road"][::-1]}).items():
        write_picture(tmp_path / f"{name}.jpg", rgb)
    *faults, total = signstage_plates("probe", tmp_path).splitlines()
    assert [line.partition(".jpg")[0] for line in faults] == [
        str(tmp_path / n) for n in ("blank", "upside-down")
    ]
    assert total.startswith("1 of 3")
    assert "sheet.png. Next: " in signstage_plates("show", BUILT_IN, "--out", tmp_path / "sheet.png")
    assert read_rgb(tmp_path / "sheet.png").std() > 30


def test_a_users_own_models_are_used(tmp_path):
    import torch
    import transformers as hf

    segmenter = hf.SegformerForSemanticSegmentation(
        hf.SegformerConfig(depths=[1] * 4, id2label={0: "building", 1: "road", 2: "Car"})
    )
    segmenter.decode_head.classifier.bias.data = torch.tensor([0.0, 0.0, 99.0])
    measurer = hf.GLPNForDepthEstimation(hf.GLPNConfig(depths=[1] * 4))
    for name, model in (("segmenter", segmenter), ("measurer", measurer)):
        model.save_pretrained(tmp_path / name)
        hf.SegformerImageProcessor(size={"height": 64, "width": 64}).save_pretrained(tmp_path / name)
    write_picture(tmp_path / "a.jpg", built_in("country-sunny"))
    models = {"segmentation_model": str(tmp_path / "segmenter"), "depth_model": str(tmp_path / "measurer")}
    add(tmp_path / "a.jpg", tmp_path / "library", analyse=True, **models)
    assert (only_plate(tmp_path / "library").regions == Region.VEHICLE).mean() > 0.9
    with pytest.raises(InputError, match="cannot load this model"):
        add(tmp_path / "a.jpg", tmp_path / "other", analyse=True, depth_model=str(tmp_path / "segmenter"))


def test_real_frames_have_their_road_sky_and_cars(real_data):
    colours = {Region.ROAD: (128, 64, 128), Region.SKY: (70, 130, 180), Region.VEHICLE: (0, 0, 142)}
    paths = sorted((real_data / "plates/kitti").iterdir())[::25]
    found = np.stack([only_plate(path).regions for path in paths])
    truth = np.stack([read_rgb(real_data / f"truth/masks/{path.stem}.png") for path in paths])
    for region, colour in colours.items():
        assert overlap(found == region, (truth == colour).all(axis=3)) > 0.7


def test_a_real_night_frame_has_its_bonnet(real_data):
    plate = only_plate(real_data / "plates/bdd100k/000d35d3-41990aa4.jpg")
    assert plate.meta.night
    assert (plate.regions[-10:] == Region.OVERLAY).mean() > 0.8
