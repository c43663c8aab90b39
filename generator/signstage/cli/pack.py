"""`signstage pack import`, `check`, `sheet`, `set`, `describe` and `schema`."""

import json
import textwrap
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from signstage.cli.completion import built_in_packs
from signstage.cli.ending import AsJson, command, counted, finish, print_json, prose, shown, use_in_recipe

app = typer.Typer(help="Make, check and look at sign packs.", no_args_is_help=True)

APack = Annotated[
    str,
    Argument(
        metavar="PACK",
        help="A pack's folder, or a built-in name: de, ru or us.",
        autocompletion=built_in_packs,
    ),
]
Blender = Annotated[Path | None, Option(help="A Blender executable, instead of the bpy wheel.")]


class Subfolders(StrEnum):
    CLASSES = "classes"
    GROUPS = "groups"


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
    licence: Annotated[str | None, Option("--licence", "--license", help="The artwork's licence.")] = None,
    credit: Annotated[str | None, Option(help="Who made the artwork.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a pack from pictures, or add pictures to one.

    Each file's name is its class.

    \b
    Examples:
      signstage pack import signs/ --to my-pack --like ru --licence CC0-1.0
      signstage pack import crossing-ducks.svg --to my-signs --extends de
    """
    from signstage.packs.importing import import_pictures

    layout = subfolders.value if subfolders else None
    imported = import_pictures(
        sources, to, name=name, subfolders=layout, like=like, extends=extends, licence=licence, credit=credit
    )
    for topic, notes in imported.notes.by_topic.items():
        lines = notes if topic == "Refused" else textwrap.wrap("; ".join(notes), 100, break_on_hyphens=False)
        with prose(as_json):
            print(f"{topic}:", *lines, sep="\n  ")
    classes = counted(len(imported.classes), "class", "classes")
    finish(
        f"Added {counted(imported.picture_count, 'picture')} of {classes} to {to}",
        command("pack", "check", _as_folder(to)),
        as_json,
        pack=to,
        classes=imported.classes,
        pictures=imported.picture_count,
        notes=imported.notes.by_topic,
    )


@app.command()
def check(pack: APack, blender: Blender = None, as_json: AsJson = False) -> None:
    """Name each fault, with its file and its fix.

    \b
    Example:
      signstage pack check my-pack
    """
    from signstage.errors import InputError
    from signstage.packs.check import check_pack

    checked = check_pack(pack, blender)
    with prose(as_json):
        for label, messages in (("look", checked.doubts), ("fault", checked.faults)):
            for message in messages:
                print(f"{label}: {message}")
    if as_json:
        print_json(pack=checked.folder, faults=checked.faults, doubts=checked.doubts)
    if checked.faults:
        raise InputError(f"{counted(len(checked.faults), 'fault')} in {checked.folder}")
    distractors = counted(len(checked.pack.distractors) + len(checked.pack.supplementary), "distractor")
    classes = counted(len(checked.pack.classes), "class", "classes")
    with prose(as_json):
        finish(f"{classes}, {distractors}, no faults in {pack}", command("pack", "sheet", pack))


@app.command()
def sheet(
    pack: APack,
    out: Annotated[Path | None, Option(help="The picture to write.  [default: out/NAME-sheet.png]")] = None,
    classes: Annotated[
        list[str] | None, Option("--class", metavar="NAME", help="Only this class; may be repeated.")
    ] = None,
    every_picture: Annotated[bool, Option("--all", help="Every variant and distractor too.")] = False,
    blender: Blender = None,
) -> None:
    """Draw every class as artwork, as rendered, and at 24 px.

    \b
    Examples:
      signstage pack sheet my-pack
      signstage pack sheet de --class 205 --class 206 --all
    """
    from signstage.packs.sheet import draw_sheet

    out = out or Path("out", f"{Path(pack).resolve().name}-sheet.png")
    signs = counted(draw_sheet(pack, out, classes or [], every_picture, blender), "sign")
    finish(f"Drew {signs} in {out}", use_in_recipe("pack", pack))


@app.command("set")
def set_(
    pack: Annotated[Path, Argument(help="A pack's folder.")],
    name: Annotated[str, Argument(metavar="CLASS")],
    assignments: Annotated[
        list[str], Argument(metavar="KEY=VALUE...", help="Such as 'widths_m=[0.6, 0.75]'.")
    ],
) -> None:
    """Change a class's settings.

    The comments and order of pack.yaml are kept.

    \b
    Example:
      signstage pack set my-pack stop 'widths_m=[0.7, 0.9]' sheeting=RA2
    """
    from signstage.packs.editing import set_class

    then = command("pack", "sheet", _as_folder(pack), "--class", name)
    finish(f"Saved {shown(set_class(pack, name, assignments))}", then)


@app.command()
def describe(pack: APack, blender: Blender = None) -> None:
    """Print the pack as JSON, with every default filled in.

    \b
    Example:
      signstage pack describe de
    """
    from signstage.packs.check import description

    print(json.dumps(description(pack, blender)))


@app.command()
def schema() -> None:
    """Print the JSON Schema of pack.yaml, for editors.

    \b
    Example:
      signstage pack schema
    """
    from signstage.packs.schema import json_schema

    print(json_schema(), end="")


def _as_folder(pack: Path) -> str:
    """A bare `ru` would mean the built-in pack."""
    return f"./{pack}" if str(pack).lower() in built_in_packs(str(pack)) else str(pack)
