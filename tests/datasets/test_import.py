import csv
import json
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exam.toy_sets import snapshot, toy_set
from signstage.datasets import Frame, open_set
from signstage.datasets.classes import match_classes
from signstage.datasets.exporting import export_set
from signstage.datasets.importing import ImportOptions, import_set, list_boxes
from signstage.datasets.splits import split_frames
from signstage.errors import InputError
from signstage.pictures import encode, write_picture


def blank(path, size_px=(200, 100)):
    write_picture(path, np.zeros((*size_px[::-1], 3), np.uint8))


def rows_of(root):
    frames = open_set(root).frames
    return sorted(
        (f.image.stem, b.name, *(round(edge, 2) for edge in b.box_xyxy)) for f in frames for b in f.boxes
    )


def imported(source, to, **options):
    import_set(source, to, ImportOptions(val_share=0, test_share=0, **options))
    return rows_of(to)


def coco_file(path, annotations, names=("a.jpg", "b.jpg")):
    images = [{"id": i, "file_name": name, "width": 200, "height": 100} for i, name in enumerate(names)]
    items = [{"image_id": 0, "category_id": 7, "bbox": [10, 20, 30, 40]} | each for each in annotations]
    path.write_text(
        json.dumps({"images": images, "annotations": items, "categories": [{"id": 7, "name": "stop"}]})
    )
    return path


@pytest.mark.parametrize("format_name", ["coco", "voc"])
def test_export_and_import_keep_every_box(tmp_path, format_name):
    source = toy_set(tmp_path / "set", 0, {"train": 6, "val": 3})
    before = snapshot(source)
    export_set(open_set(source), tmp_path / "out", format_name)
    assert imported(tmp_path / "out", tmp_path / "back") == rows_of(source)
    assert snapshot(source) == before


def test_outlines_become_yolo_segments(tmp_path):
    blank(tmp_path / "in/a.jpg")
    source = coco_file(tmp_path / "in/c.json", [{"segmentation": [[10, 60, 25, 20, 40, 60]]}])
    imported(source, tmp_path / "set")
    export_set(open_set(tmp_path / "set"), tmp_path / "out", "yolo-seg")
    values = [float(value) for value in (tmp_path / "out/labels/train/a.txt").read_text().split()]
    assert values == pytest.approx([0, 0.05, 0.6, 0.125, 0.2, 0.2, 0.6])


def test_frames_that_nobody_annotated_are_left_out(tmp_path):
    for name in ("a", "b", "unlisted", "crowd"):
        blank(tmp_path / f"in/{name}.jpg")
    source = coco_file(
        tmp_path / "in/c.json", [{}, {"image_id": 2, "iscrowd": 1}], ("a.jpg", "b.jpg", "crowd.jpg")
    )
    imported(source, tmp_path / "default")
    imported(source, tmp_path / "asked", background=True)
    assert [path.stem for path in (tmp_path / "default").glob("images/*/*")] == ["a"]
    assert sorted(path.stem for path in (tmp_path / "asked").glob("images/*/*")) == ["a", "b", "unlisted"]


TRACKS = """<annotations><meta><task><name>t</name><source>ring.mp4</source>
<original_size><width>200</width><height>100</height></original_size></task></meta>
<track id="0" label="stop">
<box frame="1" outside="0" xtl="10" ytl="10" xbr="20" ybr="20"/>
<box frame="3" outside="0" xtl="30" ytl="10" xbr="50" ybr="30"/>
<box frame="4" outside="1" xtl="30" ytl="10" xbr="50" ybr="30"/>
</track></annotations>"""


@pytest.mark.parametrize("from_video", [False, True])
def test_cvat_tracks(tmp_path, from_video):
    (tmp_path / "tracks.xml").write_text(TRACKS)
    video = cv2.VideoWriter(str(tmp_path / "ring.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 10, (200, 100))
    for number in range(6):
        video.write(picture := np.full((100, 200, 3), 40 * number, np.uint8))
        write_picture(tmp_path / f"images/frame_{number:06d}.png", picture)
    video.release()
    images = tmp_path / ("ring.avi" if from_video else "images")
    assert imported(tmp_path / "tracks.xml", tmp_path / "set", images=images) == [
        ("frame_000001", "stop", 10, 10, 20, 20),
        ("frame_000002", "stop", 20, 10, 35, 25),
        ("frame_000003", "stop", 30, 10, 50, 30),
    ]
    frames = open_set(tmp_path / "set").frames
    assert [round(cv2.imread(str(frame.image)).mean() / 40) for frame in frames] == [1, 2, 3]
    assert {frame.drive for frame in frames} == {"ring.mp4"}


def test_masks_become_boxes_with_outlines(tmp_path):
    mask = np.full((100, 200, 3), (128, 64, 128), np.uint8)
    mask[10:30, 20:50] = mask[60:70, 100:110] = 220, 220, 0
    write_picture(tmp_path / "truth/a_gtFine_color.png", mask)
    blank(tmp_path / "photos/a_leftImg8bit.png")
    rows = imported(
        tmp_path / "truth", tmp_path / "set", images=tmp_path / "photos", classes=["Traffic_Sign"]
    )
    assert [row[1:] for row in rows] == [("traffic sign", 20, 10, 50, 30), ("traffic sign", 100, 60, 110, 70)]
    assert all(len(box.outline) == 4 for box in open_set(tmp_path / "set").frames[0].boxes)


def test_classes_go_by_name_and_aliases_merge():
    pack = {"274-30": ("speed limit 30",), "274-50": (), "205": ("yield",)}
    matched = match_classes(
        ["Speed_Limit_30", "274.50", "YIELD", "Tram", "tram"], {"limit": ["274-30", "274-50"]}, pack
    )
    assert list(matched.values()) == ["limit", "limit", "205", "Tram", "Tram"]
    with pytest.raises(InputError, match="both"):
        match_classes(["x"], {"a": ["x"], "b": ["x"]})


@given(st.lists(st.integers(1, 120), min_size=1, max_size=12))
def test_splits_keep_drives_whole_or_cut_them_in_time(lengths):
    frames = [
        Frame(Path(f"d{d}_{n}.jpg"), (9, 9), drive=str(d))
        for d, count in enumerate(lengths)
        for n in range(count)
    ]
    splits = {
        frame.image.stem: frame.split for frame in split_frames(frames[::-1], {"test": 0.2, "val": 0.2})
    }
    assert "train" in splits.values()
    assert len(splits) >= 0.9 * len(frames) - 2
    for drive, count in enumerate(lengths):
        in_order = [splits.get(f"d{drive}_{n}") for n in range(count)]
        assert all(a == b or None in (a, b) for a, b in pairwise(in_order)), "neighbours lie in two splits"
        blocks = [split for split, _ in groupby(filter(None, in_order))]
        assert len(blocks) == len(set(blocks))
    if len(frames) > 100:
        assert 0.09 < list(splits.values()).count("val") / len(frames) <= 0.31


def test_many_drives_are_never_cut():
    frames = [Frame(Path(f"d{d}_{n}.jpg"), (9, 9), drive=str(d)) for d in range(20) for n in range(10)]
    result = split_frames(frames, {"val": 0.15})
    assert len(result) == 200
    assert len({(frame.drive, frame.split) for frame in result}) == 20


def test_names_in_a_label_file_lead_nowhere_else(tmp_path):
    blank(tmp_path / "private/secret.jpg")
    blank(tmp_path / "in/a.jpg")
    names = ("../private/secret.jpg", "C:\\Users\\me\\A.PNG")
    source = coco_file(tmp_path / "in/c.json", [{}, {"image_id": 1}], names)
    assert imported(source, tmp_path / "set") == [("a", "stop", 10, 20, 40, 60)]


def test_a_missing_picture_does_not_lend_its_boxes_to_a_namesake(tmp_path):
    blank(tmp_path / "in/tuesday/1.jpg")
    boxes = [{}, {"image_id": 1, "bbox": [50, 50, 10, 10]}]
    source = coco_file(tmp_path / "in/c.json", boxes, ("monday/1.jpg", "tuesday/1.jpg"))
    assert imported(source, tmp_path / "set") == [("1", "stop", 50, 50, 60, 60)]
    blank(tmp_path / "flat/1.jpg")
    with pytest.raises(InputError, match="could be 'monday"):
        imported(source, tmp_path / "other", images=tmp_path / "flat")


def test_namesakes_go_to_the_nearest_label_file(tmp_path):
    for folder, x in (("train", 10), ("valid", 50)):
        blank(tmp_path / "in" / folder / "a.jpg")
        coco_file(tmp_path / "in" / folder / "_annotations.coco.json", [{"bbox": [x, 0, 5, 5]}])
    imported(tmp_path / "in", tmp_path / "set", keep_split=True)
    frames = open_set(tmp_path / "set").frames
    assert [(f.split, round(box.box_xyxy[0])) for f in frames for box in f.boxes] == [
        ("train", 10),
        ("val", 50),
    ]


def test_a_resized_picture_scales_its_boxes_and_a_turned_one_is_refused(tmp_path):
    source = coco_file(tmp_path / "c.json", [{}])
    blank(tmp_path / "half/a.jpg", (100, 50))
    blank(tmp_path / "turned/a.jpg", (100, 200))
    assert imported(source, tmp_path / "set", images=tmp_path / "half") == [("a", "stop", 5, 10, 20, 30)]
    with pytest.raises(InputError, match="labelled as 200x100"):
        imported(source, tmp_path / "other", images=tmp_path / "turned")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.json", "half", "set", "turned"]


def test_a_used_folder_is_never_overwritten(tmp_path):
    source = toy_set(tmp_path / "set", 0, {"train": 2})
    with pytest.raises(InputError, match="holds something"):
        imported(source, source)


def test_renders_stay_renders(tmp_path):
    imported(toy_set(tmp_path / "renders", 0, {"train": 2}, rendered=True), tmp_path / "set")
    assert all(frame.rendered and frame.plate_hash for frame in open_set(tmp_path / "set").frames)


@pytest.mark.parametrize(
    "text",
    [
        "filename,x_from,y_from,width,height,sign_class\na.jpg,10,20,30,40,4_2_1",
        "\ufeffMy "
        "boxes\r\n\r\nSign_Class;Width;Height;X_From;Y_From;Filename\r\n;;;;;\r\n4_2_1;30,0;40;10;20; "
        "a.jpg\r\n",
    ],
)
def test_rtsd_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "gt.csv").write_bytes(text.encode())
    assert [(name, box.name, box.box_xyxy) for name, box in list_boxes(tmp_path / "gt.csv")] == [
        ("a.jpg", "4_2_1", (10, 20, 40, 60))
    ]


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("gt.txt", "a.ppm;1;2;3;4;5\na.ppm;1;2;3;4;43", r"gt.txt:2: .*0 to 42"),
        ("gt.txt", "a.ppm;983;2;1,024;4;5", "thousands separator"),
        ("other.csv", "file,x,y,w,h,class\na.jpg,1,2,3,4,5", "holds no boxes"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "x">]><annotation>&e;</annotation>', "entity"),
        ("a.xml", "<annotation>\n<object><name>a</name></object></annotation>", r"a.xml:2: xmin is missing"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        (
            "a.json",
            '{"images": [], "categories": [], "annotations": [{"image_id": 1}]}',
            "image_id 1 is not in",
        ),
    ],
    ids=range(7),
)
def test_bad_label_files(tmp_path, name, text, fault):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=fault):
        list(list_boxes(tmp_path / name))


def test_gtsdb_as_published_equals_its_yolo_labels(real_data, tmp_path):
    exam = real_data / "gtsdb/exam"
    assert imported(real_data / "formats/gtsdb_gt.txt", tmp_path / "set", images=exam / "images") == rows_of(
        exam
    )


def published_rtsd_coco(path):
    data = json.loads(path.read_text())
    images, names = ({each["id"]: each for each in data[key]} for key in ("images", "categories"))
    for each in data["annotations"]:
        image, (x, y, w, h) = images[each["image_id"]], each["bbox"]
        yield (
            image["file_name"],
            (image["width"], image["height"]),
            names[each["category_id"]]["name"],
            (x, y, x + w, y + h),
        )


def published_rtsd_csv(path):
    for name, *box, sign in list(csv.reader(path.read_text().splitlines()))[1:]:
        x, y, w, h = map(int, box)
        yield name, (1280, 720), sign, (x, y, x + w, y + h)


def published_cvat(path):
    for image in ElementTree.parse(path).iter("image"):
        for box in image:
            edges = [float(box.get(key)) for key in ("xtl", "ytl", "xbr", "ybr")]
            yield (
                image.get("name"),
                (int(image.get("width")), int(image.get("height"))),
                box.get("label"),
                edges,
            )


def published_voc(_):
    yield "999.png", (1280, 720), "Ileriden sola mecburi yon", (765, 318, 808, 359)
    yield "999.png", (1280, 720), "Saga donulmez", (150, 320, 177, 352)


@pytest.mark.parametrize(
    ("file", "read"),
    [
        ("rtsd_coco_train_anno_reduced.json", published_rtsd_coco),
        ("rtsd_d2_mandatory_test_gt_first8.csv", published_rtsd_csv),
        ("cvat_annotations.xml", published_cvat),
        ("voc_ttvs_999.xml", published_voc),
    ],
)
def test_published_files(real_data, tmp_path, file, read):
    path, expected = real_data / "formats" / file, set()
    content = cache(lambda size_px: encode(np.zeros(size_px[::-1], np.uint8), ".png"))
    (tmp_path / "images").mkdir()
    for name, size_px, sign, edges in read(path):
        (tmp_path / "images" / f"{Path(name).stem}.png").write_bytes(content(size_px))
        expected.add((Path(name).stem, sign, *np.clip(edges, 0, size_px * 2).tolist()))
    assert imported(path, tmp_path / "set", images=tmp_path / "images") == sorted(expected)
