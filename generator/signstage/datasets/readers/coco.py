"""COCO detection JSON, which is also how RTSD is published."""

from pathlib import Path
from typing import Any

from signstage.datasets.model import Box, Outline, bounds
from signstage.datasets.readers.annotations import (
    Annotations,
    Entry,
    NoBoxesError,
    declared_size,
    number,
    turned_box,
)
from signstage.errors import InputError
from signstage.pictures import BoxXyxy
from signstage.reading import read_json


def read_coco(path: Path) -> Annotations:
    data = read_json(path)
    if not (isinstance(data, dict) and {"images", "annotations"} & data.keys()):
        raise NoBoxesError(
            f"{path}: holds no boxes; a COCO file has 'images', 'annotations' and 'categories'"
        )
    names = category_names(data, path)
    entries = {
        key: Entry(str(image["file_name"]), declared_size(image.get("width"), image.get("height"), str(path)))
        for key, image in by_id(data, "images", "file_name", path).items()
    }
    for index, item in enumerate(records(data, "annotations", path)):
        place = f"{path}: annotations[{index}]"
        entry, name = entries.get(id_of(item.get("image_id"))), names.get(id_of(item.get("category_id")))
        if entry is None or name is None:
            key, table = ("image_id", "images") if entry is None else ("category_id", "categories")
            raise InputError(f"{place}: {key} {item.get(key)} is not in '{table}'; add it, or remove the box")
        if str(item.get("iscrowd")).lower() in ("1", "1.0", "true"):
            entry.has_crowd = True
            continue
        outline = _outline(item.get("segmentation"), place)
        box_xyxy = bounds(outline) if outline and not item.get("bbox") else read_bbox(item, place)
        extra = item.get("attributes")
        turn_deg = number(extra.get("rotation") or 0, "rotation", place) if isinstance(extra, dict) else 0
        entry.add(Box(name, box_xyxy, outline) if outline else turned_box(name, box_xyxy, turn_deg), place)
    return Annotations("COCO", path, list(names.values()), list(entries.values()))


def records(data: Any, key: str, path: Path) -> list[dict[str, Any]]:
    items = data.get(key) if isinstance(data, dict) else None
    if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        raise InputError(f"{path}: '{key}' should be a list of objects, as in any COCO file; export it again")
    return items


def by_id(data: Any, key: str, needed: str, path: Path) -> dict[str, dict[str, Any]]:
    found = {}
    for index, item in enumerate(records(data, key, path)):
        if item.get("id") is None or item.get(needed) in (None, ""):
            raise InputError(f"{path}: {key}[{index}] needs an 'id' and a '{needed}'; add them")
        if id_of(item["id"]) in found:
            raise InputError(f"{path}: {key}[{index}] repeats the id {item['id']}; give each its own")
        found[id_of(item["id"])] = item
    return found


def category_names(data: Any, path: Path) -> dict[str, str]:
    return {key: str(item["name"]).strip() for key, item in by_id(data, "categories", "name", path).items()}


def id_of(value: Any) -> str:
    """7, 7.0 and "7" are one id."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def read_bbox(item: dict[str, Any], place: str) -> BoxXyxy:
    bbox = item.get("bbox")
    if not (isinstance(bbox, list) and len(bbox) == 4):
        raise InputError(f"{place}: 'bbox' should be [x, y, width, height]; correct it")
    x, y, width, height = (number(value, "bbox", place) for value in bbox)
    return x, y, x + width, y + height


def _outline(segmentation: Any, place: str) -> Outline:
    """Only an outline in one piece is kept; for the rest the box stands."""
    if not (isinstance(segmentation, list) and len(segmentation) == 1 and isinstance(segmentation[0], list)):
        return ()
    flat = [number(value, "segmentation", place) for value in segmentation[0]]
    return tuple(zip(flat[::2], flat[1::2], strict=False)) if len(flat) >= 6 else ()
