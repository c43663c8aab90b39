"""`signstage render`, `preview` and `doctor`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from signstage import api
from signstage.cli.completion import recipe_keys, render_devices
from signstage.cli.ending import RECIPE, AsJson, command, finish, print_json, prose, shown
from signstage.errors import InputError, SignstageError

RecipePath = Annotated[
    Path, typer.Argument(metavar="RECIPE", help="A recipe file, or a rendered set's folder.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a key, such as 'signs.width_px=[12,80]'; may be repeated.",
        autocompletion=recipe_keys,
    ),
]
Device = Annotated[
    str,
    typer.Option(
        help="auto, cpu, gpu, optix, cuda, hip, oneapi or metal. An absent GPU is an error.",
        autocompletion=render_devices,
    ),
]
BlenderPath = Annotated[
    Path | None, typer.Option(help="A Blender executable to use in place of the bpy wheel.")
]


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
    as_json: AsJson = False,
) -> None:
    """Render a recipe into a YOLO set.

    Running it again resumes or extends the set.

    \b
    Examples:
      signstage render recipe.yaml
      signstage render recipe.yaml --set frames=12 --out out/trial --sheet out/trial.jpg
      signstage render recipe.yaml --device gpu --shard 0/8
    """
    if sheet:
        from signstage.run.preview import check_picture_name

        check_picture_name(sheet)
    root = api.render(
        recipe,
        out,
        overrides=assignments or (),
        device=device,
        blender=blender,
        workers=workers,
        shard=_parse_shard(shard),
        ray_address=ray,
    )
    where = f"The set is in {shown(root)}"
    if sheet:
        from signstage.run.preview import contact_sheet

        contact_sheet(root, sheet)
        where += f", and its contact sheet is {sheet}"
    finish(where, command("data", "report", root), as_json, set=root, sheet=sheet)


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
    as_json: AsJson = False,
) -> None:
    """Draw one frame with its boxes, or save it as a scene.

    \b
    Examples:
      signstage preview recipe.yaml --frame 7
      signstage preview out/renders --frame 7 --blend frame7.blend
    """
    from signstage.run.preview import preview as draw

    picture = out or (None if blend else Path("preview.png"))
    signs = draw(api.open_recipe(recipe, assignments or (), blender), frame, picture, blend, device, blender)
    changes = [word for assignment in assignments or () for word in ("--set", assignment)]
    where = " and ".join(str(path) for path in (picture, blend) if path)
    then = command("render", recipe, *changes)
    finish(f"Frame {frame} is in {where}", then, as_json, picture=picture, blend=blend, signs=signs)


def doctor(device: Device = "auto", blender: BlenderPath = None, as_json: AsJson = False) -> None:
    """Check this machine, and say what to fix.

    It reports Blender, devices and models, and renders one frame.

    \b
    Example:
      signstage doctor --device gpu
    """
    from signstage.run.doctor import examine

    findings = []
    with prose(as_json):
        for finding in examine(device, blender):
            print(f"{finding.state:7}{finding.subject}: {finding.detail}", flush=True)
            findings.append(finding)
    if as_json:
        print_json(findings=findings)
    if broken := [finding.subject for finding in findings if finding.state == "broken"]:
        raise SignstageError(f"broken: {', '.join(broken)}; fix that as said above, and run this again")
    with prose(as_json):
        finish("This machine can render", command("render", RECIPE) if RECIPE.exists() else command("init"))
