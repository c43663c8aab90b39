"""`signstage data import`, `export` and `report`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from signstage.cli.completion import built_in_packs
from signstage.cli.ending import EXPERIMENT, AsJson, command, counted, finish, prose

if TYPE_CHECKING:
    from signstage.datasets.pages import Part

app = typer.Typer(help="Import, export and audit labelled sets.", no_args_is_help=True)

ASet = Annotated[Path, Argument(metavar="SET", help="A YOLO set: its folder or its data.yaml.")]
Pack = Annotated[
    str | None, Option(help="Match class names by this pack's aliases.", autocompletion=built_in_packs)
]
AliasFile = Annotated[
    Path | None, Option("--aliases", help="A YAML file of 'class: [its other names]'; it may merge classes.")
]
Classes = Annotated[
    list[str] | None, Option("--class", metavar="NAME", help="Keep only this class; may be repeated.")
]
Page = Annotated[Path | None, Option(help="Where to write the HTML page.  [default: under out/reports]")]


class Format(StrEnum):
    COCO = "coco"
    VOC = "voc"
    YOLO_SEG = "yolo-seg"


@app.command("import")
def import_(
    source: Annotated[Path, Argument(help="A label file, or a folder of labels or masks.")],
    to: Annotated[Path | None, Option(help="A new folder for the set.")] = None,
    images: Annotated[Path | None, Option(help="The pictures' folder, or the video of CVAT tracks.")] = None,
    pack: Pack = None,
    aliases: AliasFile = None,
    classes: Classes = None,
    val: Annotated[float, Option(min=0, max=1, help="The share of frames for validation.")] = 0.15,
    test: Annotated[float, Option(min=0, max=1, help="The share of frames for the exam.")] = 0.15,
    keep_split: Annotated[bool, Option("--keep-split", help="Keep the source's own split.")] = False,
    drive: Annotated[
        str | None, Option(help="A regular expression for the drive in a picture's path.")
    ] = None,
    condition: Annotated[str, Option(help="The condition of these frames, such as night.")] = "",
    background: Annotated[
        bool, Option("--background", help="Count pictures without labels as empty.")
    ] = False,
    list_only: Annotated[
        bool, Option("--list", help="Print the boxes as JSON lines; write nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Turn labels into a set that is split by drive.

    It reads YOLO, COCO, VOC, CVAT, GTSDB and RTSD labels, and masks.

    \b
    Examples:
      signstage data import labelled/ --pack de --to data/real
      signstage data import coco.json --images frames/ --val 0 --test 0 --to data/exam
    """
    import json

    from signstage.datasets.classes import read_aliases
    from signstage.datasets.importing import ImportOptions, import_set, list_boxes
    from signstage.datasets.pages import Part, print_parts
    from signstage.errors import InputError

    if list_only:
        for picture, box in list_boxes(source):
            edges = [round(float(edge), 2) for edge in box.box_xyxy]
            print(json.dumps({"picture": picture, "class": box.name, "box_xyxy": edges}))
        return
    if to is None:
        raise InputError("name a new folder for the set with --to, or print the boxes with --list")
    named = read_aliases(aliases) if aliases else {}
    options = ImportOptions(
        images, pack, named, classes or (), val, test, keep_split, drive, condition, background
    )
    done = import_set(source, to, options)
    notes = [f"Left out {count} frames: {reason}." for reason, count in done.left_out.items()]
    if done.not_in_pack:
        notes.append(f"Not in the pack, and kept under their own names: {', '.join(done.not_in_pack)}.")
    splits = {
        split: {
            "frames": len(frames),
            "drives": len({frame.drive for frame in frames}),
            "boxes": sum(len(frame.boxes) for frame in frames),
        }
        for split in ("train", "val", "test")
        if (frames := [frame for frame in done.frames if frame.split == split])
    }
    rows = [[split, *map(str, counts.values())] for split, counts in splits.items()]
    title = f"Imported {done.format} with {counted(len(done.names), 'class', 'classes')}"
    with prose(as_json):
        print_parts([Part(title, notes, ["split", "frames", "drives", "boxes"], rows)])
    finish(
        f"The set is in {to}",
        command("data", "report", to, *(["--pack", pack] if pack else [])),
        as_json,
        set=to,
        classes=done.names,
        splits=splits,
        left_out=done.left_out,
        not_in_pack=done.not_in_pack,
    )


@app.command()
def export(
    source: ASet,
    to: Annotated[Path, Option(help="A new folder.")],
    format_: Annotated[Format, Option("--format", case_sensitive=False)] = Format.COCO,
) -> None:
    """Write a set as COCO, as VOC, or as YOLO segments.

    \b
    Example:
      signstage data export out/renders --format coco --to out/coco
    """
    from signstage.datasets import open_set
    from signstage.datasets.exporting import export_set

    labelled = open_set(source)
    export_set(labelled, to, format_.value)
    print(f"{len(labelled.frames)} frames as {format_.value} are in {to}")


@app.command()
def report(
    source: ASet,
    against: Annotated[Path | None, Option(help="A real set to lay beside it.")] = None,
    size: Annotated[int, Option(min=32, help="The training size in pixels.")] = 640,
    pack: Pack = None,
    aliases: AliasFile = None,
    page: Page = None,
    as_json: AsJson = False,
) -> None:
    """Audit a set, and flag where it differs from a real one.

    It shows classes, sizes, positions, brightness and conditions.

    \b
    Example:
      signstage data report out/renders --against data/real
    """
    from signstage.datasets import open_set
    from signstage.datasets.classes import pack_aliases, pack_of, read_aliases
    from signstage.datasets.pages import check_report_path, print_parts, write_page
    from signstage.datasets.report import audit

    labelled, real = open_set(source), open_set(against) if against else None
    page = page or Path("out/reports") / f"set-{labelled.root.name}.html"
    check_report_path(page)
    named = read_aliases(aliases) if aliases else {}
    parts = audit(labelled, real, size, named, pack_aliases(pack or pack_of([labelled])))
    write_page(page, f"{labelled.root.name} against {real.root.name}" if real else labelled.root.name, parts)
    with prose(as_json):
        print_parts(parts)
    if EXPERIMENT.exists():
        then = command("train", EXPERIMENT, "--estimate")
    elif any(frame.rendered for frame in labelled.frames):
        then = command("init")
    else:
        then = command("init", "--real", source, *(["--pack", pack] if pack else []))
    finish(f"The page is {page}", then, as_json, page=page, tables=tables(parts))


def tables(parts: "list[Part]") -> list[dict[str, object]]:
    """What `print_parts` shows, for --json."""
    return [
        {"title": part.title, "notes": part.notes, "header": part.header, "rows": part.rows}
        for part in parts
        if part.notes or part.rows
    ]
