"""Writing sets. A new folder appears whole or not at all."""

import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from signstage.datasets.model import Box, Frame, Outline
from signstage.datasets.records import record_path, record_text
from signstage.documents import quoted
from signstage.errors import InputError
from signstage.files import PARTIAL_SUFFIX, digest, write_atomically
from signstage.pictures import BoxXyxy, encode, read_header, read_rgb


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """A hidden folder to fill, which becomes `target` if nothing goes wrong."""
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise InputError(f"{target}: holds something already; choose a new or empty folder")
    target = target.resolve()
    partial = target.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    partial.mkdir(parents=True)
    try:
        yield partial
        if target.exists():
            # The empty folder may be a mount point, or somebody's working folder.
            for item in list(partial.iterdir()):
                shutil.move(item, target)
        else:
            partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def unique_stems(frames: Sequence[Frame]) -> list[str]:
    """Each picture's own name where that is free, also on a disk that ignores letter case."""
    taken: set[str] = set()
    stems = []
    for index, frame in enumerate(frames):
        stem = frame.image.stem
        if stem.casefold() in taken:
            stem = f"{stem[:200]}-{digest(str(index))[:8]}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


def portable_picture(frame: Frame) -> tuple[bytes, str]:
    """A frame's picture as a file that any tool reads alike, and its suffix.

    Ultralytics reads no PPM, and only in a JPEG do tools agree on EXIF's turn, so those become upright PNGs.
    """
    header = read_header(frame.image)
    if header.format == "PPM" or (header.orientation != 1 and header.format not in ("JPEG", "MPO")):
        return encode(read_rgb(frame.image), ".png"), ".png"
    return frame.image.read_bytes(), frame.image.suffix.lower()


def copy_picture(frame: Frame, folder: Path, stem: str) -> str:
    """Copy a frame's picture, and give its new file name."""
    content, suffix = portable_picture(frame)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{stem}{suffix}").write_bytes(content)
    return f"{stem}{suffix}"


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def centre_and_size(box_xyxy: BoxXyxy) -> Outline:
    x0, y0, x1, y1 = box_xyxy
    return ((x0 + x1) / 2, (y0 + y1) / 2), (x1 - x0, y1 - y0)


def yolo_row(index: int, points_px: Outline, size_px: tuple[int, int]) -> str:
    shares = (min(max(share, 0), 1) for x, y in points_px for share in (x / size_px[0], y / size_px[1]))
    return f"{index} {' '.join(f'{share:.7f}' for share in shares)}\n"


def write_yolo_frame(
    folder: Path, frame: Frame, stem: str, indices: Mapping[str, int], segments: bool = False
) -> None:
    """A picture, its labels, and the record that keeps what YOLO has no place for."""

    def row(box: Box) -> str:
        x0, y0, x1, y1 = box.box_xyxy
        outline = box.outline or ((x0, y0), (x1, y0), (x1, y1), (x0, y1))
        return yolo_row(
            indices[box.name], outline if segments else centre_and_size(box.box_xyxy), frame.size_px
        )

    copy_picture(frame, folder / "images" / frame.split, stem)
    write_text(folder / "labels" / frame.split / f"{stem}.txt", "".join(map(row, frame.boxes)))
    write_text(record_path(folder, stem), record_text(frame))


def write_data_yaml(folder: Path, names: Sequence[str], splits: Iterable[str]) -> None:
    present = set(splits)
    # Ultralytics wants both `train` and `val`; a set that is not split names its one folder for each.
    stand_in = min(present, key=("train", "val", "test").index)
    keys = ["train", "val", *present & {"test"}]
    lines = [f"{key}: images/{key if key in present else stand_in}" for key in keys]
    lines += ["names:", *(f"  {i}: {quoted(name)}" for i, name in enumerate(names))]
    write_atomically(folder / "data.yaml", "\n".join(lines) + "\n")
