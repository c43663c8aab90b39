"""Pascal VOC: one XML file for each picture."""

from pathlib import Path
from xml.etree.ElementTree import Element

from signstage.datasets.readers.annotations import Annotations, Entry, declared_size, number, turned_box
from signstage.datasets.readers.markup import place_of, text_of


def read_voc(root: Element, path: Path) -> Annotations:
    size_px = declared_size(text_of(root, "size/width"), text_of(root, "size/height"), str(path))
    # A saved file with no object is somebody's word that the picture is empty.
    entry = Entry(text_of(root, "filename") or f"{path.stem}.jpg", size_px, annotated=True)
    # The challenge's own files count pixels from 1; labelImg and CVAT write edges from 0.
    first_px = 1 if "VOC20" in text_of(root, "source/database") else 0
    for item in root.findall("object"):
        place = place_of(item, path)
        x0, y0, x1, y1 = (
            number(text_of(item, f"bndbox/{edge}"), edge, place) for edge in ("xmin", "ymin", "xmax", "ymax")
        )
        turn_deg = number(
            text_of(item, "attributes/attribute[name='rotation']/value") or 0, "rotation", place
        )
        entry.add(turned_box(text_of(item, "name"), (x0 - first_px, y0 - first_px, x1, y1), turn_deg), place)
    return Annotations("VOC", path, [box.name for box in entry.boxes], [entry])
