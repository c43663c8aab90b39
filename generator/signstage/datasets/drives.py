"""Which drive a frame belongs to. Frames of one drive are alike, so drives are the unit of every split."""

import re
from pathlib import PurePath

_ROBOFLOW_SUFFIX = re.compile(r"(_(jpe?g|png|bmp))?\.rf\.[0-9a-z]+$", re.IGNORECASE)
_RIDE_AND_CLIP = re.compile(r"([0-9a-f]{8})-[0-9a-f]{8}(-\d+)?$")  # BDD100K
_UP_TO_A_DATE = re.compile(
    r".*?(?<!\d)(\d\d[-_.]\d\d[-_.](19|20)\d\d|(19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d)(?=[-_ T.])"
)
_FRAME_NUMBER = re.compile(r"[-_ .(]*\d+\)?(_leftImg8bit)?$")
_LAYOUT_FOLDERS = frozenset(
    {"images", "jpegimages", "train", "val", "valid", "validation", "test", "..", "/"}
)


def drive_of(relative_path: PurePath) -> str:
    """A picture's folders and its name less the frame number; a dated name counts as that day's drive.

    When in doubt frames share a drive: a drive that is too large costs precision, one too small leaks.
    """
    stem = _ROBOFLOW_SUFFIX.sub("", relative_path.stem)
    if ride := _RIDE_AND_CLIP.match(stem):
        stem = ride[1]
    elif dated := _UP_TO_A_DATE.match(stem):
        stem = dated[0]
    else:
        stem = _FRAME_NUMBER.sub("", stem)
    folders = [part for part in relative_path.parts[:-1] if part.lower() not in _LAYOUT_FOLDERS]
    return "/".join(filter(None, [*folders, stem]))


def filming_order(path: PurePath) -> list[tuple[int, str]]:
    """A sort key under which frame_9 comes before frame_10."""
    parts = re.split(r"(\d+)", _ROBOFLOW_SUFFIX.sub("", path.stem))
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in parts]
