"""Label formats as they are published: one file each, all giving `Annotations`."""

from pathlib import Path

from signstage.datasets.readers.annotations import Annotations, NoBoxesError
from signstage.datasets.readers.coco import read_coco
from signstage.datasets.readers.cvat import read_cvat
from signstage.datasets.readers.markup import read_xml
from signstage.datasets.readers.tables import read_table
from signstage.datasets.readers.voc import read_voc

LABEL_SUFFIXES = (".csv", ".json", ".tsv", ".txt", ".xml")


def read_annotations(path: Path) -> Annotations:
    """One label file, told apart by its suffix and contents."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        return read_coco(path)
    if suffix == ".xml":
        root = read_xml(path)
        if root.tag in ("annotations", "annotation"):
            return (read_cvat if root.tag == "annotations" else read_voc)(root, path)
    elif suffix in LABEL_SUFFIXES:
        return read_table(path)
    raise NoBoxesError(
        f"{path}: not a label format that signstage reads; use YOLO, COCO, VOC, CVAT, GTSDB or RTSD"
    )
