import json
from pathlib import PurePath

import numpy as np
import pytest

from exam.toy_sets import snapshot, toy_set
from signstage.datasets import open_set
from signstage.datasets.drives import drive_of
from signstage.errors import InputError
from signstage.pictures import write_picture

ROW = "1 0.5 0.25 0.2 0.1\n"


def lay_out(root, files):
    for name, text in files.items():
        if name.lower().endswith(".jpg"):
            write_picture(root / name, np.zeros((100, 200, 3), np.uint8))
        else:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())
    return root


LAYOUTS = {
    "ultralytics": {
        "data.yaml": "path: /gone\ntrain: images/train\nnames: {1: 1.10, 0: no}",
        "images/train/a.jpg": "",
        "labels/train/a.txt": ROW,
    },
    "roboflow": {
        "data.yaml": "train: ../train/images\nval: ../valid/images\nnames: [no, 1.10]",
        "train/images/a.jpg": "",
        "train/labels/a.txt": ROW,
    },
    "list": {
        "set.yml": "train: train.txt\nnames: [no, 1.10]",
        "train.txt": "./images/a.jpg\r\n\r\n",
        "images/a.jpg": "",
        "labels/a.txt": ROW,
    },
    "darknet": {"obj.names": "no\r\n1.10\r\n\r\n", "obj_train_data/a.JPG": "", "obj_train_data/a.txt": ROW},
    "labelimg": {"classes.txt": "\ufeffno\n1.10", "a.jpg": "", "a.txt": ROW},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_usual_layouts(tmp_path, layout):
    before = snapshot(lay_out(tmp_path, LAYOUTS[layout]))
    found = open_set(tmp_path)
    [frame] = found.frames
    [box] = frame.boxes
    assert (found.names, box.name, frame.split) == (("no", "1.10"), "1.10", "train")
    assert box.box_xyxy == pytest.approx((80, 20, 120, 30))
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff1\t0.5\t0.25\t0.2\t0.1\r\n\r\n",
        "1,0.5,0.25,0.2,0.1",
        "1, 0.5, 0.25, 0.2, 0.1",
        "1.0;0,5;0,25;0,2;0,1",
        ROW + ROW,
        "1 0.4 0.2 0.6 0.2 0.5 0.3",
    ],
)
def test_rows_as_people_save_them(tmp_path, text):
    [box] = open_set(lay_out(tmp_path, LAYOUTS["labelimg"] | {"a.txt": text})).frames[0].boxes
    assert box.box_xyxy == pytest.approx((80, 20, 120, 30))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("2 0.5 0.5 0.1 0.1", "class 2"),
        ("-1 0.5 0.5 0.1 0.1", "class -1"),
        ("1 100 50 20 10", "between 0 and 1"),
        ("1 nan 0.5 0.1 0.1", "between 0 and 1"),
        ("1 0.5 0.5 0 0.1", "no area"),
        ("1 0.5 0.5 0.1 0.1 0.9", "6 values"),
        ("stop 0.5 0.5 0.1 0.1", "expected numbers"),
    ],
)
def test_a_bad_row_is_named_with_its_line(tmp_path, text, fault):
    with pytest.raises(InputError, match=f"a.txt:2: .*{fault}"):
        open_set(lay_out(tmp_path, LAYOUTS["labelimg"] | {"a.txt": ROW + text}))


def test_a_picture_with_no_label_file_is_not_background(tmp_path):
    found = open_set(
        lay_out(tmp_path, LAYOUTS["labelimg"] | {"empty.jpg": "", "empty.txt": "", "new.jpg": ""})
    )
    assert [frame.image.name for frame in found.frames] == ["a.jpg", "empty.jpg"]
    assert [path.name for path in found.unlabelled] == ["new.jpg"]


def test_a_set_without_names_is_refused(tmp_path):
    with pytest.raises(InputError, match="matched by name"):
        open_set(lay_out(tmp_path, {"data.yaml": "train: .\nnc: 2", "a.jpg": "", "a.txt": ROW}))


def test_real_validation_frames_among_renders_stay_real(tmp_path):
    root = toy_set(tmp_path, 0, {"train": 2, "val": 2}, rendered=True)
    assert all(frame.rendered and frame.plate_hash for frame in open_set(root).frames)
    manifest = {"format": 1, "kind": "signstage-set", "recipe": {"val": "real"}}
    (root / "manifest.json").write_text(json.dumps(manifest))
    assert [frame.rendered for frame in open_set(root).frames] == [True, True, False, False]


@pytest.mark.parametrize(
    ("first", "second", "other"),
    [
        (
            "autosave21_01_2013_11_27_49_1.jpg",
            "autosave21_01_2013_11_33_48_0.jpg",
            "autosave01_02_2012_09_16_49.jpg",
        ),
        ("b3c4e98b-2788a3e8.jpg", "b3c4e98b-11112222.jpg", "b3ea5e17-c67b7a7a.jpg"),
        (
            "train/images/a9_mp4-12_jpg.rf.0a1b.jpg",
            "valid/images/a9_mp4-7_jpg.rf.ff3c.jpg",
            "a8_mp4-7_jpg.rf.ff3c.jpg",
        ),
        ("monday/000001.png", "monday/000999.png", "tuesday/000001.png"),
        ("IMG_20240501_101500.jpg", "IMG_20240501_101503.jpg", "IMG_20240502_101500.jpg"),
        (
            "aachen_000000_000019_leftImg8bit.png",
            "aachen_000000_000020_leftImg8bit.png",
            "ulm_000000_000019_leftImg8bit.png",
        ),
    ],
)
def test_drives_from_names(first, second, other):
    assert drive_of(PurePath(first)) == drive_of(PurePath(second)) != drive_of(PurePath(other))
