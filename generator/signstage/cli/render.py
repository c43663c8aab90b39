"""`signstage render`, `preview` and `doctor`."""

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from signstage.errors import InputError

if TYPE_CHECKING:
    from signstage.plan.project import Project

RecipePath = Annotated[
    Path, typer.Argument(metavar="RECIPE", help="A recipe file, or a rendered set's folder.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key, such as signs.width_px=[12,80]."),
]
Device = Annotated[
    str, typer.Option(help="auto, cpu, gpu, optix, cuda, hip, oneapi or metal. An absent GPU is an error.")
]
BlenderPath = Annotated[
    Path | None, typer.Option(help="A Blender executable to use in place of the bpy wheel.")
]


def _open(
    recipe_path: Path, assignments: list[str] | None, blender: Path | None, out: Path | None = None
) -> "Project":
    from signstage.plan.project import open_project
    from signstage.recipe import read_recipe

    recipe, document = read_recipe(recipe_path, assignments or ())
    return open_project(
        recipe.model_copy(update={"out": out.resolve()}) if out else recipe, document, blender
    )


def _parse_shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text.strip())
    if not match or int(match[1]) >= int(match[2]):
        raise InputError(f"--shard {text}: write I/N with I from 0 to N-1, such as 0/8")
    return int(match[1]), int(match[2])


def render(
    recipe: RecipePath,
    out: Annotated[Path | None, typer.Option(help="The set's folder. Default: the recipe's `out`.")] = None,
    assignments: Assignments = None,
    device: Device = "auto",
    blender: BlenderPath = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Blenders. Default: one a GPU, or one a core.")
    ] = None,
    shard: Annotated[
        str, typer.Option(metavar="I/N", help="Make every Nth frame, from frame I (0 to N-1).")
    ] = "0/1",
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Ray cluster, or `auto`.")
    ] = None,
    sheet: Annotated[
        Path | None, typer.Option(help="Also draw a contact sheet of the first frames' boxes.")
    ] = None,
) -> None:
    """Render a recipe into a YOLO set. Running it again resumes or extends the set.

    Example: signstage render recipes/de.yaml --set frames=500 --out out/trial
    """
    from signstage.run.preview import check_picture_name, contact_sheet
    from signstage.run.render import render_set

    check_picture_name(sheet)
    part = _parse_shard(shard)
    root = render_set(
        _open(recipe, assignments, blender, out),
        device=device,
        blender=blender,
        workers=workers,
        shard=part,
        ray_address=ray,
    )
    if sheet:
        contact_sheet(root, sheet)
        print(f"Contact sheet: {sheet}")
    print(f"The set is in {root}. Next: signstage data report {shlex.quote(str(root))}")


def preview(
    recipe: RecipePath,
    frame: Annotated[int, typer.Option(min=0, help="The frame's number.")] = 0,
    out: Annotated[
        Path | None, typer.Option(help="The picture. Default: preview.png, unless --blend is given.")
    ] = None,
    blend: Annotated[Path | None, typer.Option(help="Save the frame as a whole Blender scene.")] = None,
    assignments: Assignments = None,
    device: Device = "auto",
    blender: BlenderPath = None,
) -> None:
    """Draw one frame with its boxes, or save it as a scene.

    Example: signstage preview recipes/de.yaml --frame 7 --blend frame7.blend
    """
    from signstage.run.preview import preview as draw

    picture = out or (None if blend else Path("preview.png"))
    draw(_open(recipe, assignments, blender), frame, picture, blend, device, blender)
    print(f"Frame {frame} is in {' and '.join(str(path) for path in (picture, blend) if path)}")


def doctor(device: Device = "auto", blender: BlenderPath = None) -> None:
    """Report Blender, devices and models, render one frame, and say what to fix."""
    from signstage.run.doctor import examine

    broken = False
    for finding in examine(device, blender):
        print(f"{finding.state:7}{finding.subject}: {finding.detail}", flush=True)
        broken |= finding.state == "broken"
    if broken:
        raise typer.Exit(1)
