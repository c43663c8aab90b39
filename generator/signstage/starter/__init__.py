"""`signstage init`: a commented recipe and experiment, filled in from what the user already has."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import yaml

from signstage.datasets import LabelledSet, open_set
from signstage.datasets.classes import match_classes, pack_aliases
from signstage.datasets.model import count_boxes
from signstage.errors import InputError
from signstage.exam.paper import MIN_JUDGED_BOXES
from signstage.exam.significance import MIN_DRIVES, MIN_SEEDS
from signstage.packs.folder import BUILT_IN, find_pack
from signstage.recipe import DEFAULT_CONDITIONS, Signs

FILES = ("recipe.yaml", "experiment.yaml")


@dataclass(frozen=True)
class Started:
    recipe: Path
    experiment: Path
    notes: list[str]


def start_project(
    folder: Path, pack: str = "de", plates: Sequence[Path] = (), real: Path | None = None
) -> Started:
    """Both files are written, or neither; nothing is replaced."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; name a folder for the project")
    if taken := [folder / name for name in FILES if os.path.lexists(folder / name)]:
        raise InputError(f"{taken[0]}: exists, and is left alone; edit it, or name another folder")
    if missing := [path for path in plates if not path.exists()]:
        raise InputError(f"--plates {missing[0]}: no such file or folder; check the path")
    pack_folder = find_pack(pack)
    of_pack = pack_aliases(pack_folder)
    classes, notes = [], []
    if real:
        labelled = open_set(real)
        matched = match_classes(labelled.names, {}, of_pack)
        classes = [name for name in dict.fromkeys(matched.values()) if name in of_pack]
        strangers = [name for name in labelled.names if matched[name] not in of_pack]
        if not classes:
            raise InputError(
                f"{real}: none of its classes ({', '.join(strangers[:5])}) is in the pack '{pack}'; choose "
                "another with --pack, or rename them with `signstage data import --aliases`"
            )
        if strangers:
            notes.append(f"Not in the pack, so learned from real frames alone: {', '.join(strangers)}.")
        notes += _exam_notes(labelled)

    def relative(path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()

    values = {
        "pack": pack_folder.name if pack_folder.parent == BUILT_IN else f"./{relative(pack_folder)}",
        "classes": classes,
        "some_classes": list(of_pack)[:3],
        "plates": [relative(path) for path in plates],
        "real": real and relative(real),
        "signs": Signs().model_dump(),
        "conditions": {
            name: each.model_dump(exclude_defaults=True) for name, each in DEFAULT_CONDITIONS.items()
        },
        "min_seeds": MIN_SEEDS,
        "min_drives": MIN_DRIVES,
    }
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), trim_blocks=True, keep_trailing_newline=True
    )
    templates.filters["yaml"] = _one_line
    texts = {folder / name: templates.get_template(f"{name}.j2").render(values) for name in FILES}
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    return Started(folder / FILES[0], folder / FILES[1], notes)


def _exam_notes(labelled: LabelledSet) -> list[str]:
    """What would keep the experiment from proving anything, said before the hours of rendering."""
    exam = labelled.split("test")
    if not exam:
        return [
            f"{labelled.root} has no test split, so there is no exam. Split it with `signstage data import`, "
            "or name other real frames under 'exam' in the experiment and 'keep_away' in the recipe."
        ]
    notes = []
    boxes = count_boxes(exam)
    if scarce := [name for name in labelled.names if boxes[name] < MIN_JUDGED_BOXES]:
        outcome = "will not be judged" if len(scarce) < len(labelled.names) else "training will refuse it"
        notes.append(
            f"{len(scarce)} of {len(labelled.names)} classes have under {MIN_JUDGED_BOXES} boxes in the "
            f"exam, and {outcome}; a higher --test in `signstage data import` gives it more."
        )
    if (drives := len({frame.drive for frame in exam})) < MIN_DRIVES:
        notes.append(
            f"A verdict takes {MIN_DRIVES} exam drives, and there {'is' if drives == 1 else 'are'} {drives}. "
            "Label frames of more drives, or see 'frames_per_drive' in the experiment."
        )
    return notes


def _one_line(value: Any) -> str:
    """As YAML that is safe inside brackets too, with whole numbers written as such."""
    text = yaml.safe_dump(
        [_plain(value)], default_flow_style=True, allow_unicode=True, sort_keys=False, width=sys.maxsize
    )
    return text.strip()[1:-1]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
