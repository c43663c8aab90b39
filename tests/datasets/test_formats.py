"""What each format's own tools write, beyond plain boxes."""

import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from datasets.test_import import TRACKS, blank, coco_file, imported
from datasets.test_yolo import LAYOUTS, ROW, lay_out
from exam.toy_sets import toy_set
from plates.filming import write_video
from signstage.datasets import Frame, open_set
from signstage.datasets.exporting import export_set
from signstage.datasets.importing import list_boxes
from signstage.datasets.masks import legend_of
from signstage.datasets.splits import split_frames
from signstage.errors import InputError
from signstage.pictures import read_rgb

VOC = """<annotation><filename>a.jpg</filename><object><name>stop</name>
<bndbox><xmin>10</xmin><ymin>20</ymin><xmax>40</xmax><ymax>60</ymax></bndbox>%s</object></annotation>"""


def splits_of(root):
    return {frame.image.stem: frame.split for frame in open_set(root).frames}


@pytest.mark.parametrize("format_name", ["coco", "voc"])
def test_an_exports_split_comes_back(tmp_path, format_name):
    source = toy_set(tmp_path / "set", 0, {"train": 2, "val": 1, "test": 1})
    export_set(open_set(source), tmp_path / "out", format_name)
    imported(tmp_path / "out", tmp_path / "back", keep_split=True)
    assert splits_of(tmp_path / "back") == splits_of(source)


def test_a_set_of_held_out_frames_alone_does_not_reopen_as_training(tmp_path):
    blank(tmp_path / "in/a.jpg")
    imported(coco_file(tmp_path / "in/val_anno.json", [{}]), tmp_path / "set", keep_split=True)
    assert splits_of(tmp_path / "set") == {"a": "val"}


@pytest.mark.parametrize("format_name", ["coco", "cvat"])
def test_names_may_recur_in_each_subset(tmp_path, format_name):
    (tmp_path / "in/annotations").mkdir(parents=True)
    images = ""
    for subset, x in (("Train", 10), ("Validation", 50)):
        blank(tmp_path / f"in/images/{subset}/a.jpg")
        box = f'<box label="a" xtl="{x}" ytl="0" xbr="70" ybr="9"/>'
        images += f'<image name="a.jpg" subset="{subset}">{box}</image>'
        if format_name == "coco":
            coco_file(tmp_path / f"in/annotations/instances_{subset}.json", [{"bbox": [x, 0, 5, 5]}])
    if format_name == "cvat":
        (tmp_path / "in/annotations.xml").write_text(f"<annotations>{images}</annotations>")
    imported(tmp_path / "in", tmp_path / "set", keep_split=True)
    found = [(f.split, round(b.box_xyxy[0])) for f in open_set(tmp_path / "set").frames for b in f.boxes]
    assert found == [("train", 10), ("val", 50)]


def test_a_box_that_was_turned_in_cvat_is_turned_in_every_format(tmp_path):
    coco_file(tmp_path / "a.json", [{"attributes": {"rotation": 90}}])
    turn = "<attributes><attribute><name>rotation</name><value>90.0</value></attribute></attributes>"
    (tmp_path / "b.xml").write_text(VOC % turn)
    shape = '<box label="stop" xtl="10" ytl="20" xbr="40" ybr="60" rotation="90"/>'
    (tmp_path / "c.xml").write_text(f'<annotations><image name="a.jpg">{shape}</image></annotations>')
    assert [box.box_xyxy for _, box in list_boxes(tmp_path)] == [pytest.approx((5, 25, 45, 55))] * 3


@pytest.mark.parametrize("as_images", [False, True])
def test_a_phones_video_is_cut_upright_as_cvat_showed_it(tmp_path, as_images):
    upright = np.zeros((100, 200, 3), np.uint8)
    upright[:50] = 255
    video = write_video(tmp_path / "a.mp4", [np.rot90(upright, 2)] * 4, rotation_deg=180)
    image = '<image name="frame_000001"><box label="stop" xtl="10" ytl="10" xbr="20" ybr="20"/></image>'
    (tmp_path / "a.xml").write_text(f"<annotations>{image}</annotations>" if as_images else TRACKS)
    rows = imported(tmp_path / "a.xml", tmp_path / "set", images=video)
    assert rows[0] == ("frame_000001", "stop", 10, 10, 20, 20)
    assert read_rgb(open_set(tmp_path / "set").frames[0].image)[:40].mean() > 240


@pytest.mark.parametrize("background", [False, True])
def test_a_class_list_beside_voc_files_does_not_hide_them(tmp_path, background):
    source = lay_out(tmp_path / "in", {"a.jpg": "", "a.xml": VOC % "", "classes.txt": "stop"})
    assert imported(source, tmp_path / "set", background=background) == [("a", "stop", 10, 20, 40, 60)]


def test_a_name_finds_its_picture_as_macos_stores_it(tmp_path):
    blank(tmp_path / "in" / unicodedata.normalize("NFD", "мой кадр.jpg"))
    source = coco_file(tmp_path / "in/c.json", [{}], ["мой\N{NO-BREAK SPACE}кадр.jpg"])
    assert len(imported(source, tmp_path / "set")) == 1


def test_keypoints_are_no_polygon(tmp_path):
    files = {
        "data.yaml": "kpt_shape: [2, 3]\nnames: [a, b]",
        "a.jpg": "",
        "a.txt": f"{ROW[:-1]} 0 0 0 .5 .2 2",
    }
    assert open_set(lay_out(tmp_path, files)).frames[0].boxes[0].box_xyxy == pytest.approx((80, 20, 120, 30))


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"data.yaml": "train: images/train\nnc: 3\nnames: [a b, c]"}, "nc is 3, but there are 2"),
        (
            {"data.yaml": "train: images/train\nval: images/val\nnames: [a, b]", "images/valid/b.jpg": ""},
            "val: 'images/val' does not exist",
        ),
        ({"images/train/b.heic": "x", "labels/train/b.txt": ROW}, r"b\.heic: not a readable picture"),
        ({"labels/train/a.txt": "0_1 0.5 0.5 0.1 0.1"}, "expected numbers"),
        ({"manifest.json": '{"kind": "signstage-import", "format": 2}'}, "later signstage"),
        ({"manifest.json": '{"format": 1, "kind": "signstage-set", "rec'}, "not JSON"),
    ],
)
def test_a_set_that_would_lose_or_shift_labels_is_refused(tmp_path, files, fault):
    with pytest.raises(InputError, match=fault):
        open_set(lay_out(tmp_path, LAYOUTS["ultralytics"] | files))


def test_another_tools_manifest_is_passed_over(tmp_path):
    assert open_set(lay_out(tmp_path, LAYOUTS["ultralytics"] | {"manifest.json": "{}\n{}"})).manifest == {}


def test_a_russian_class_is_no_gtsdb_number(tmp_path):
    (tmp_path / "gt.csv").write_text("a.jpg,10,20,30,40,2_1")
    with pytest.raises(InputError, match="class should be a number, not '2_1'"):
        list(list_boxes(tmp_path / "gt.csv"))


def test_an_import_keeps_credits_and_stores_a_turned_webp_upright(tmp_path):
    manifest = {"format": 1, "kind": "signstage-import", "credits": [{"credit": "Ada"}]}
    source = lay_out(
        tmp_path / "in", {"classes.txt": "a\nb", "a.txt": ROW, "manifest.json": json.dumps(manifest)}
    )
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (100, 200)).save(source / "a.webp", exif=exif)
    assert imported(source, tmp_path / "set") == [("a", "b", 80, 20, 120, 30)]
    found = open_set(tmp_path / "set")
    assert Image.open(found.frames[0].image).size == (200, 100)
    assert found.manifest["credits"] == manifest["credits"]


def test_altered_copies_of_a_frame_stay_on_one_side_of_a_cut():
    frames = [Frame(Path(f"a_{n}_jpg.rf.{copy}.jpg"), (9, 9)) for n in range(9) for copy in range(5)]
    result = split_frames(frames, {"val": 0.15})
    assert len({(f.image.name[:3], f.split) for f in result}) == len({f.image.name[:3] for f in result})


@pytest.mark.parametrize(
    "text",
    [
        "# label:color_rgb:parts:actions\nwall, brick:1,2,3::\n1.10:128,64,0::\n",
        '\ufeffsep=;\r\n"wall, brick:1";"2";"3::"\r\n;;\r\n"1.10:128";"64";"0::"\r\n',
        'My classes,,,\n,,,\nR,G,B,Name,Note\n1,2,3,"wall, brick",x\n128.0,64,0,1.10,\n',
        "wall, brick\t1\t2\t3\n1.10\t128\t64\t0\t\n",
    ],
)
def test_a_labelmap_as_people_save_it(tmp_path, text):
    (tmp_path / "labelmap.txt").write_bytes(text.encode())
    legend = legend_of(tmp_path)
    assert (legend.names, legend.colours) == (("wall, brick", "1.10"), ((1, 2, 3), (128, 64, 0)))


@pytest.mark.parametrize("first", ["road:128,64", "background", "7,road,128,64,128"])
def test_a_labelmaps_wrong_first_row_is_no_title(tmp_path, first):
    (tmp_path / "labelmap.txt").write_text(f"{first}\nsky:1,2,3")
    with pytest.raises(InputError, match=r"labelmap\.txt:1: write a name"):
        legend_of(tmp_path)
