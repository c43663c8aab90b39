"""Reading, writing and auditing labelled sets."""

from signstage.datasets.layout import is_set
from signstage.datasets.model import Box, Frame, LabelledSet
from signstage.datasets.yolo import open_set

__all__ = ["Box", "Frame", "LabelledSet", "is_set", "open_set"]
