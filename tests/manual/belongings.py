"""Small stand-ins for what the manual's readers bring with them."""

import json
import shutil

import cv2
import numpy as np

from plates.filming import built_in, scene, write_video
from signstage.files import ASSETS
from signstage.pictures import write_picture

SIZE_PX = 320, 192
COLOURS = {"Stop": (200, 20, 30), "205": (250, 250, 250)}  # by a pack's alias, and by its name


def dashcam(path):
    """Three seconds, on two roads."""
    roads = [cv2.resize(built_in(name), (640, 360)) for name in ("country-sunny", "town-sunny")]
    write_video(path, [roads[0]] * 20 + [roads[1]] * 10)


def labelled_frames(folder, count=20):
    """One numbered drive as labelImg leaves it, with a disc of each class in each frame."""
    folder.mkdir()
    (folder / "classes.txt").write_text("\n".join(COLOURS))
    for number in range(count):
        rgb, rows = scene(number, SIZE_PX), ""
        for index, colour in enumerate(COLOURS.values()):
            centre = 60 + 140 * index + 3 * number, 40 + 5 * number
            cv2.circle(rgb, centre, 16, colour, -1)
            rows += "{} {} {} {} {}\n".format(index, *np.divide((*centre, 32, 32), SIZE_PX * 2))
        write_picture(folder / f"кадр {number}.jpg", rgb)
        (folder / f"кадр {number}.txt").write_text(rows)


def published_labels(folder):
    for place in ("rtsd/frames", "night"):
        write_picture(folder / place / "a.jpg", scene(99, SIZE_PX))
    coco = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 320, "height": 192}],
        "categories": [{"id": 1, "name": "2_1"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [10, 10, 20, 20]}],
    }
    (folder / "rtsd/train_anno.json").write_text(json.dumps(coco))
    (folder / "night/annotations.xml").write_text(
        '<annotations><version>1.1</version><image id="0" name="a.jpg" width="320" height="192">'
        '<box label="stop" xtl="10" ytl="10" xbr="30" ybr="30"/></image></annotations>'
    )
    (folder / "gt.txt").write_text("00000.ppm;774;411;815;446;11\n")


def signs(folder):
    (folder / "signs").mkdir()
    copies = {"101": "signs/stop.svg", "205": "signs/уступи дорогу.svg", "101-51": "crossing-ducks.svg"}
    for name, copy in copies.items():
        shutil.copy(ASSETS / f"packs/de/signs/{name}.svg", folder / copy)
