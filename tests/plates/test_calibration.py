import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from signstage.errors import InputError
from signstage.plates.calibration import chosen_calibration, from_field_of_view, read_calibration
from signstage.plates.rays import lens_of

MATRIX = np.array([[1000, 0, 949.5], [0, 1010, 549.5], [0, 0, 1]])
BARREL = np.array([[-0.3, 0.1, 0.001, 0.002, -0.01]])
ROS = """image_width: 1920
image_height: 1080
camera_matrix: {rows: 3, cols: 3, data: [1000, 0, 949.5, 0, 1010, 549.5, 0, 0, 1]}
distortion_model: %s
distortion_coefficients: {rows: 1, cols: 5, data: %s}
"""
PICTURE = Path("a.jpg")


def saved(path):
    if path.suffix == ".npz":
        np.savez(path, mtx=MATRIX, dist=BARREL, image_size=(1920, 1080))
    elif path.stem == "ros":
        path.write_text(ROS % ("plumb_bob", BARREL[0].tolist()))
    elif path.stem == "plain":
        path.write_text(
            json.dumps({"K": MATRIX.tolist(), "D": BARREL.tolist(), "width": 1920, "height": 1080})
        )
    else:
        storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
        values = {"cameraMatrix": MATRIX, "distCoeffs": BARREL, "image_width": 1920, "image_height": 1080}
        for key, value in (values | {"note": "Ada's"}).items():
            storage.write(key, value)
        storage.release()
    return path


@pytest.mark.parametrize("name", ["a.yml", "a.xml", "a.json", "a.npz", "ros.yaml", "plain.json"])
def test_each_format_gives_the_lens_at_the_pictures_size(tmp_path, name):
    found = read_calibration(saved(tmp_path / name)).for_picture(960, 540, PICTURE)
    lens = found["lens"]
    assert (found["focal_px"], lens.model, lens.centre_px, lens.aspect) == (
        500,
        "opencv",
        (474.5, 274.5),
        1.01,
    )
    assert lens.coefficients == pytest.approx(BARREL[0])


def test_four_coefficients_need_their_model_named(tmp_path):
    path = tmp_path / "a.yaml"
    path.write_text(ROS % ("equidistant", [0.1, 0, 0, 0]))
    assert read_calibration(path).lens.model == "fisheye"
    path.write_text(ROS % ("", [0.1, 0, 0, 0]))
    with pytest.raises(InputError, match="add --lens fisheye or --lens opencv"):
        read_calibration(path)
    assert read_calibration(path, "fisheye").lens.model == "fisheye"


def test_an_unknown_model_is_not_taken_for_opencvs(tmp_path):
    (tmp_path / "a.yaml").write_text(ROS % ("double_sphere", [0.1, 0, 0, 0]))
    with pytest.raises(InputError, match="'doublesphere' is unknown"):
        read_calibration(tmp_path / "a.yaml")


def test_a_calibration_of_another_shape_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.jpg: 640x480 is not the shape"):
        read_calibration(saved(tmp_path / "a.yml")).for_picture(640, 480, PICTURE)


@pytest.mark.parametrize(
    "content", ["", "camera_matrix: [1, 2]", "camera_matrix: [a]", "%YAML:1.0\n[[", "\0\1"]
)
def test_a_wrong_file_is_named(tmp_path, content):
    (tmp_path / "a.yml").write_text(content)
    with pytest.raises(InputError, match=r"a\.yml"):
        read_calibration(tmp_path / "a.yml")


@pytest.mark.parametrize("model", [None, "fisheye"])
def test_the_edge_of_the_frame_lies_at_half_the_field_of_view(model):
    found = from_field_of_view(110, model).for_picture(1280, 720, PICTURE)
    lens = lens_of((1280, 720), found["focal_px"], found["lens"])
    [[x, _]] = lens.to_pinhole(np.array([[1280.0, 360.0]]))
    assert np.degrees(np.arctan((x - 640) / lens.focal_px)) == pytest.approx(55, abs=0.01)


@pytest.mark.parametrize(
    "options", [(1.2, None, None), (170, None, None), (90, PICTURE, None), (None, None, "fisheye")]
)
def test_lens_options_that_make_no_sense_are_refused(options):
    with pytest.raises(InputError, match="--"):
        chosen_calibration(*options)
