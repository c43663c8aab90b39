"""`signstage data import`, `export` and `report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(help="Import, export and audit labelled sets.", no_args_is_help=True)

ASet = Annotated[Path, Argument(metavar="SET", help="A YOLO set: its folder or its data.yaml.")]
Pack = Annotated[str | None, Option(help="Match class names by this pack's aliases.")]
AliasFile = Annotated[
    Path | None, Option("--aliases", help="A YAML file of 'class: [its other names]'; it may merge classes.")
]
Classes = Annotated[list[str] | None, Option("--class", help="Keep only this class; may be repeated.")]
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
) -> None:
    """Turn YOLO, COCO, VOC, CVAT, GTSDB or RTSD labels, or masks, into a set that is split by drive."""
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
    rows = [
        [split, str(len(frames)), str(len({f.drive for f in frames})), str(sum(len(f.boxes) for f in frames))]
        for split in ("train", "val", "test")
        if (frames := [frame for frame in done.frames if frame.split == split])
    ]
    title = f"Imported {done.format} with {len(done.names)} classes"
    print_parts([Part(title, notes, ["split", "frames", "drives", "boxes"], rows)])
    print(f"The set is in {to}")


@app.command()
def export(
    source: ASet,
    to: Annotated[Path, Option(help="A new folder.")],
    format_: Annotated[Format, Option("--format", case_sensitive=False)] = Format.COCO,
) -> None:
    """Write a set as COCO, as VOC, or with its outlines as YOLO segments."""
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
) -> None:
    """Show a set's classes, sizes, positions, brightness and conditions, and flag mismatches."""
    from signstage.datasets import open_set
    from signstage.datasets.classes import pack_aliases, pack_of, read_aliases
    from signstage.datasets.pages import print_parts, write_page
    from signstage.datasets.report import audit

    labelled, real = open_set(source), open_set(against) if against else None
    named = read_aliases(aliases) if aliases else {}
    parts = audit(labelled, real, size, named, pack_aliases(pack or pack_of([labelled])))
    page = page or Path("out/reports") / f"set-{labelled.root.name}.html"
    write_page(page, f"{labelled.root.name} against {real.root.name}" if real else labelled.root.name, parts)
    print_parts(parts)
    print(f"The page is {page}")
