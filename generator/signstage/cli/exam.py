"""`signstage eval`, `compare` and `stress`."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from signstage.cli.data import AliasFile, Classes, Pack, Page
from signstage.cli.ending import command, finish, prose
from signstage.cli.train import Device

if TYPE_CHECKING:
    from signstage.datasets.pages import Part

STANDARD_OUTPUT = Path("-")

JsonFile = Annotated[
    Path | None,
    Option("--json", help="Where to write the JSON; - prints it too.  [default: under out/reports]"),
]
Size = Annotated[int | None, Option(min=64, max=8192, help="The long side in pixels.  [default: 1280]")]
AnyClass = Annotated[bool, Option("--any-class", help="Count a sign as found whatever it is called.")]
DropSeen = Annotated[
    bool, Option("--drop-seen", help="Leave out frames that duplicate training data or plates.")
]


class Split(StrEnum):
    TEST = "test"
    VAL = "val"


class Kind(StrEnum):
    FOG = "fog"
    RAIN = "rain"
    NIGHT = "night"
    DUST = "dust"
    BLUR = "blur"


def evaluate(
    weights: Annotated[Path, Argument(help="A .pt or .onnx file, COCO predictions, or a folder of masks.")],
    exam: Annotated[list[Path], Argument(help="Real frames as YOLO sets; several become conditions.")],
    json_file: JsonFile = None,
    page: Page = None,
    size: Size = None,
    device: Device = "auto",
    pack: Pack = None,
    aliases: AliasFile = None,
    classes: Classes = None,
    any_class: AnyClass = False,
    frames_per_drive: Annotated[
        int | None, Option(min=1, help="Count blocks of this many frames as drives.")
    ] = None,
    drop_seen: DropSeen = False,
    trained_on: Annotated[
        list[Path] | None, Option(metavar="SET", help="A set that the model was trained on.")
    ] = None,
    val: Annotated[Path | None, Option(help="Real frames to choose the threshold on.")] = None,
    threshold: Annotated[float | None, Option(min=0, max=1, help="A threshold of your own.")] = None,
    ids: Annotated[Path | None, Option(help="The COCO file whose ids the predictions use.")] = None,
    split: Annotated[Split, Option(help="val scores validation frames, for `signstage next`.")] = Split.TEST,
) -> None:
    """Score a detector on real frames.

    It gives AP by class, size and condition, and the worst mistakes.

    \b
    Examples:
      signstage eval weights.pt data/real
      signstage eval weights.pt data/day data/night --json scores/new/0.json
    """
    from signstage.datasets.classes import read_aliases
    from signstage.exam.evaluate import ExamOptions, evaluate
    from signstage.exam.report import publish

    named = read_aliases(aliases) if aliases else {}
    options = ExamOptions(
        size,
        device,
        pack,
        named,
        classes or (),
        any_class,
        frames_per_drive,
        drop_seen,
        trained_on or (),
        val,
        threshold,
        ids,
        "val" if split is Split.VAL else "test",
    )
    with _report(json_file, page, weights.stem, [weights, *exam], options) as (json_file, page):
        if weights.is_dir():
            from signstage.exam.segmentation import evaluate_masks

            title = f"Masks in {weights.name}"
            _publish_table(*evaluate_masks(weights, exam, options), title, json_file, page)
            print(f"The scores are in {json_file}, and the page is {page}")
        else:
            publish(*evaluate(weights, exam, options), json_file, page)
            then = command(*(["next"] if split is Split.VAL else ["compare", "BASELINE.json"]), json_file)
            finish(f"The scores are in {json_file}, and the page is {page}", then)


def compare(
    scores: Annotated[
        list[Path], Argument(help="JSON files from eval, or folders of them; the baseline first.")
    ],
    json_file: JsonFile = None,
    page: Page = None,
) -> None:
    """Say whether arms differ by more than chance.

    Both seeds and drives count as chance.

    \b
    Example:
      signstage compare scores/old scores/new
    """
    from signstage.exam.report import publish
    from signstage.exam.results import compare

    with _report(json_file, page, "comparison", scores) as (json_file, page):
        publish(compare(scores), None, json_file, page)
        print(f"The comparison is in {json_file}, and the page is {page}")


def stress(
    exam: Annotated[Path, Argument(help="Real frames, best filmed on clear days.")],
    weights: Annotated[list[Path], Argument(help=".pt or .onnx files; seeds of one arm are averaged.")],
    only: Annotated[list[Kind] | None, Option(help="Only this stress; may be repeated.")] = None,
    frames: Annotated[int, Option(min=1, help="At most this many of the exam's frames.")] = 200,
    json_file: JsonFile = None,
    page: Page = None,
    size: Size = None,
    device: Device = "auto",
    pack: Pack = None,
    aliases: AliasFile = None,
    any_class: AnyClass = False,
    drop_seen: DropSeen = False,
) -> None:
    """Score models on real frames in rising synthetic weather.

    Every model sees the same fog, rain, night, dust and blur.

    \b
    Example:
      signstage stress data/day old.pt new.pt --only fog --only night
    """
    from signstage.datasets.classes import read_aliases
    from signstage.exam.evaluate import ExamOptions
    from signstage.exam.stress import stress_table

    named, kinds = (
        read_aliases(aliases) if aliases else {},
        [kind.value for kind in dict.fromkeys(only or ())],
    )
    options = ExamOptions(size, device, pack, named, any_class=any_class, drop_seen=drop_seen)
    with _report(json_file, page, "stress", [exam, *weights], (options, kinds, frames)) as (json_file, page):
        table = stress_table(exam, weights, kinds, frames, options)
        _publish_table(*table, "Synthetic stress", json_file, page)
        print(f"The table is in {json_file}, and the page is {page}")


def _publish_table(stored: str, parts: "list[Part]", title: str, json_file: Path, page: Path) -> None:
    from signstage.datasets.pages import print_parts, write_page, write_report

    write_report(json_file, stored)
    write_page(page, title, parts)
    print_parts(parts)


@contextmanager
def _report(
    json_file: Path | None, page: Path | None, name: str, inputs: list[Path], options: object = None
) -> Iterator[tuple[Path, Path]]:
    """The JSON file and the page to write. With `--json -`, standard output gets that JSON and no more."""
    as_json = json_file == STANDARD_OUTPUT
    json_file, page = _outputs(None if as_json else json_file, page, name, inputs, options)
    with prose(as_json):
        yield json_file, page
    if as_json:
        print(json_file.read_text(encoding="utf-8"))


def _outputs(
    json_file: Path | None, page: Path | None, name: str, inputs: list[Path], options: object = None
) -> tuple[Path, Path]:
    """Checked before the work starts. The default names differ for other inputs or options."""
    from signstage.datasets.pages import check_report_path
    from signstage.errors import InputError
    from signstage.files import digest

    resolved = [path.resolve() for path in inputs]
    json_file = json_file or Path("out/reports") / f"{name}-{digest(repr([resolved, options]))[:8]}.json"
    page = page or json_file.with_suffix(".html")
    if len({json_file.resolve(), page.resolve()} - {*resolved}) < 2:
        raise InputError("--json and --page need a file each, apart from the inputs; choose other names")
    check_report_path(json_file)
    check_report_path(page)
    return json_file, page
