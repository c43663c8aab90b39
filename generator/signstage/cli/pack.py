"""`signstage pack import`, `check`, `sheet`, `set`, `describe` and `schema`."""

import json
import textwrap
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(help="Make, check and look at sign packs.", no_args_is_help=True)

APack = Annotated[str, Argument(metavar="PACK", help="A pack's folder, or a built-in name: de, ru or us.")]
Blender = Annotated[Path | None, Option(help="A Blender executable, instead of the bpy wheel.")]


class Subfolders(StrEnum):
    CLASSES = "classes"
    GROUPS = "groups"


def _counted(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


@app.command("import")
def import_(
    sources: Annotated[
        list[Path], Argument(metavar="SOURCE...", help="SVG or PNG files, or folders of them.")
    ],
    to: Annotated[Path, Option(help="A new folder, or a pack to add to.")],
    name: Annotated[str | None, Option(help="Make them all variants of this class.")] = None,
    subfolders: Annotated[
        Subfolders | None, Option(help="Whether each subfolder is one class, or a group of classes.")
    ] = None,
    like: Annotated[str | None, Option(help="Copy this pack's default sizes and mounting.")] = None,
    extends: Annotated[str | None, Option(help="Also hold everything in this pack.")] = None,
    licence: Annotated[str | None, Option(help="The artwork's licence.")] = None,
    credit: Annotated[str | None, Option(help="Who made the artwork.")] = None,
) -> None:
    """Make a pack from pictures, or add pictures to one. Each file's name is its class."""
    from signstage.packs.importing import import_pictures

    layout = subfolders.value if subfolders else None
    imported = import_pictures(
        sources, to, name=name, subfolders=layout, like=like, extends=extends, licence=licence, credit=credit
    )
    for topic, notes in imported.notes.by_topic.items():
        lines = notes if topic == "Refused" else textwrap.wrap("; ".join(notes), 100, break_on_hyphens=False)
        print(f"{topic}:", *lines, sep="\n  ")
    classes = _counted(len(imported.classes), "class", "classes")
    print(f"Added {_counted(imported.picture_count, 'picture')} of {classes} to {to}")


@app.command()
def check(pack: APack, blender: Blender = None) -> None:
    """Name each fault, with its file and its fix."""
    from signstage.errors import InputError
    from signstage.packs.check import check_pack

    checked = check_pack(pack, blender)
    for label, messages in (("look", checked.doubts), ("fault", checked.faults)):
        for message in messages:
            print(f"{label}: {message}")
    if checked.faults:
        raise InputError(f"{_counted(len(checked.faults), 'fault')} in {checked.folder}")
    distractors = _counted(len(checked.pack.distractors) + len(checked.pack.supplementary), "distractor")
    classes = _counted(len(checked.pack.classes), "class", "classes")
    print(f"{classes}, {distractors}, no faults in {checked.folder}")


@app.command()
def sheet(
    pack: APack,
    out: Annotated[Path | None, Option(help="The picture to write.  [default: out/NAME-sheet.png]")] = None,
    classes: Annotated[list[str] | None, Option("--class", help="Only this class; may be repeated.")] = None,
    every_picture: Annotated[bool, Option("--all", help="Every variant and distractor too.")] = False,
    blender: Blender = None,
) -> None:
    """Draw every class as artwork, as rendered, and at 24 px."""
    from signstage.packs.sheet import draw_sheet

    out = out or Path("out", f"{Path(pack).resolve().name}-sheet.png")
    print(f"Drew {_counted(draw_sheet(pack, out, classes or [], every_picture, blender), 'sign')} in {out}")


@app.command("set")
def set_(
    pack: Annotated[Path, Argument(help="A pack's folder.")],
    name: Annotated[str, Argument(metavar="CLASS")],
    assignments: Annotated[
        list[str], Argument(metavar="KEY=VALUE...", help="Such as 'widths_m=[0.6, 0.75]'.")
    ],
) -> None:
    """Change a class's settings, keeping the comments and order of pack.yaml."""
    from signstage.packs.editing import set_class

    print(f"Saved {set_class(pack, name, assignments)}")


@app.command()
def describe(pack: APack, blender: Blender = None) -> None:
    """Print the pack as JSON, with every default filled in."""
    from signstage.packs.check import description

    print(json.dumps(description(pack, blender)))


@app.command()
def schema() -> None:
    """Print the JSON Schema of pack.yaml, for editors."""
    from signstage.packs.schema import json_schema

    print(json_schema(), end="")
