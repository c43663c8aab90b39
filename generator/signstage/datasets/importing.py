"""`data import`: published labels into a YOLO set, with classes matched and drives kept apart."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from signstage.datasets.classes import Aliases, match_classes, pack_aliases, renamed, select_classes
from signstage.datasets.joining import Source
from signstage.datasets.masks import LEGEND_FILE, legend_text, read_mask, regions, relabel
from signstage.datasets.model import Box, Frame, check_box_count
from signstage.datasets.sources import holds_yolo, read_label_files, read_source
from signstage.datasets.splits import split_frames
from signstage.datasets.survey import in_threads
from signstage.datasets.writing import new_folder, unique_stems, write_data_yaml, write_text, write_yolo_frame
from signstage.datasets.yolo import open_set
from signstage.errors import InputError
from signstage.manifest import IMPORTED, write_manifest
from signstage.pictures import write_picture


@dataclass(frozen=True)
class ImportOptions:
    images: Path | None = None
    pack: str | None = None
    aliases: Aliases = field(default_factory=dict)
    classes: Sequence[str] = ()  # default: all
    val_share: float = 0.15
    test_share: float = 0.15
    keep_split: bool = False
    drive_pattern: str | None = None
    condition: str = ""
    background: bool = False


@dataclass(frozen=True)
class Imported:
    format: str
    names: tuple[str, ...]
    frames: list[Frame]
    left_out: Counter[str]
    not_in_pack: list[str]


def import_set(path: Path, to: Path, options: ImportOptions) -> Imported:
    if options.val_share + options.test_share >= 1:
        raise InputError("--val and --test leave nothing to train on; to keep a set whole, give 0 for both")
    of_pack = pack_aliases(options.pack)
    with new_folder(to) as folder:
        source = read_source(path, options.images, options.background, folder / "video")
        matched = match_classes(source.names, options.aliases, of_pack)
        names = select_classes(options.classes, matched) or tuple(dict.fromkeys(matched.values()))
        frames = _arranged(source, options)
        if not frames or not names:
            raise InputError(f"{path}: no annotated frame to import; label some, and export them again")
        at_cuts = len(source.frames) - len(frames)
        source.left_out["they lie next to a cut between two splits of one drive"] = at_cuts
        indices = {name: index for index, name in enumerate(names)}
        mask_names = list(dict.fromkeys(matched.values()))

        def write(item: tuple[Frame, str]) -> Frame:
            frame, stem = item
            if source.legend:
                mask = read_mask(source.masks[frame.image], source.legend)
                if mask.shape[::-1] != frame.size_px:
                    raise InputError(f"{source.masks[frame.image]}: not the size of {frame.image}; resize it")
                mask = relabel(mask, [matched[name] for name in source.legend.names], mask_names)
                write_picture(folder / "masks" / f"{stem}.png", mask)
                frame = replace(frame, boxes=tuple(b for b in regions(mask, mask_names) if b.name in indices))
                check_box_count(len(frame.boxes), source.masks[frame.image])
            else:
                [frame] = renamed([frame], matched, names)
            write_yolo_frame(folder, frame, stem, indices)
            return frame

        frames = list(in_threads(write, list(zip(frames, unique_stems(frames), strict=True)), "frames"))
        shutil.rmtree(folder / "video", ignore_errors=True)
        if source.legend:
            write_text(folder / "masks" / LEGEND_FILE, legend_text(mask_names))
        write_data_yaml(folder, names, (frame.split for frame in frames))
        write_manifest(folder, {"source": path.name, "classes": matched, "credits": source.credits}, IMPORTED)
    strangers = [name for name in names if of_pack and name not in of_pack and name not in options.aliases]
    return Imported(source.format, names, frames, +source.left_out, strangers)


def list_boxes(path: Path) -> Iterator[tuple[str, Box]]:
    """Each box with its picture's name, as the labels give them. Only YOLO needs the pictures."""
    if holds_yolo(path):
        yield from ((frame.image.name, box) for frame in open_set(path).frames for box in frame.boxes)
        return
    if not (files := read_label_files(path)):
        raise InputError(f"{path}: holds no label file that signstage reads; check the path")
    yield from ((entry.file_name, box) for file in files for entry in file.entries for box in entry.boxes)


def _arranged(source: Source, options: ImportOptions) -> list[Frame]:
    frames = source.frames
    if options.condition:
        frames = [replace(frame, condition=options.condition) for frame in frames]
    if options.drive_pattern:
        frames = [replace(frame, drive=_drive(frame, source.root, options.drive_pattern)) for frame in frames]
    if options.keep_split or not frames:
        return frames
    return split_frames(frames, {"test": options.test_share, "val": options.val_share})


def _drive(frame: Frame, root: Path, pattern: str) -> str:
    name = frame.image.as_posix().removeprefix(f"{root.as_posix()}/")
    try:
        found = re.search(pattern, name)
    except re.error as error:
        raise InputError(f"--drive {pattern}: not a regular expression ({error}); try '^[^_]+'") from None
    if not found:
        raise InputError(f"--drive {pattern}: finds nothing in '{name}'; it must match every picture's path")
    return found[found.lastindex or 0]
