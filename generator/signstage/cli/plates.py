"""`signstage plates add`, `probe` and `show`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from signstage.cli.ending import AsJson, command, counted, finish, prose, use_in_recipe
from signstage.errors import InputError

app = typer.Typer(help="Turn footage into plates, and look at them.", no_args_is_help=True)

Sources = Annotated[
    list[Path], Argument(metavar="SOURCE...", help="Videos, images, folders, labelled sets or libraries.")
]


class LensModel(StrEnum):
    OPENCV = "opencv"
    FISHEYE = "fisheye"


@app.command()
def add(
    sources: Sources,
    to: Annotated[Path, Option(metavar="LIBRARY", help="A library, or a new folder for one.")],
    licence: Annotated[str | None, Option("--licence", "--license", help="The footage's licence.")] = None,
    credit: Annotated[str | None, Option(help="Who filmed it.")] = None,
    fov: Annotated[float | None, Option(help="Horizontal field of view in degrees.  [default: 70]")] = None,
    calibration: Annotated[
        Path | None, Option(help="An OpenCV or ROS calibration, in place of --fov.")
    ] = None,
    lens: Annotated[LensModel | None, Option(case_sensitive=False, help="The lens model of either.")] = None,
    camera_height: Annotated[
        float | None, Option(min=0.2, max=6, help="Metres above the road.  [default: estimated]")
    ] = None,
    every: Annotated[
        float | None, Option(min=0.02, help="At most one plate in this many seconds of video.  [default: 1]")
    ] = None,
    drive: Annotated[str | None, Option(help="The drive's name.  [default: from the file names]")] = None,
    keep_all: Annotated[bool, Option("--keep-all", help="Keep what the probe would set aside.")] = False,
    depth_model: Annotated[str | None, Option(help="A Hugging Face depth model, or its folder.")] = None,
    segmentation_model: Annotated[str | None, Option(help="The same, for semantic segmentation.")] = None,
    as_json: AsJson = False,
) -> None:
    """Analyse footage into a library of plates.

    It chooses frames, estimates their masks, depth and horizon, and finds their signs.

    \b
    Examples:
      signstage plates add dashcam.mp4 --to library --fov 110
      signstage plates add frames/ --to library --licence CC-BY-4.0 --credit 'Ada Example'
    """
    from signstage.documents import Document
    from signstage.plates.adding import add_footage
    from signstage.plates.calibration import chosen_calibration
    from signstage.plates.footage import find_footage
    from signstage.plates.intake import Options

    said = {
        "calibration": chosen_calibration(fov, calibration, lens.value if lens else None),
        "camera_height_m": camera_height,
        "licence": licence,
        "credit": credit,
        "drive": drive,
        "every_s": every,
        "keep_all": keep_all or None,
        "depth_model": depth_model,
        "segmentation_model": segmentation_model,
    }
    options = Document(Path("plates add"), said).as_model(Options)
    footage = [item for source in sources for item in find_footage(source.resolve(), skip=to.resolve())]
    outcome = add_footage(footage, to, options)
    with prose(as_json):
        print(outcome.summary())
    if len(outcome.unreadable) == len(footage):
        raise InputError(f"{sources[0]}: none of the footage could be added; see the lines above")
    if not outcome.library_size:
        raise InputError(f"{sources[0]}: every frame was set aside; add --keep-all to use them anyway")
    finish(
        f"{counted(outcome.library_size, 'plate')} in {to}",
        command("plates", "show", to),
        as_json,
        library=to,
        plates=outcome.library_size,
        added=outcome.added,
        set_aside=outcome.set_aside,
        unreadable=outcome.unreadable,
    )


@app.command()
def probe(
    sources: Sources,
    every: Annotated[float, Option(min=0.02, help="Seconds between the frames judged in a video.")] = 5,
    as_json: AsJson = False,
) -> None:
    """List the frames that are not driver's views, and why.

    \b
    Example:
      signstage plates probe downloads/
    """
    from signstage.plates import review
    from signstage.plates.footage import find_footage

    footage = [item for source in sources for item in find_footage(source.resolve())]
    judged, faulty = 0, []
    with prose(as_json):
        for verdict in review.probe(footage, every):
            judged += 1
            if verdict.fault:
                print(f"{verdict.place}: {verdict.fault}")
                faulty.append(verdict)
    finish(
        f"{judged - len(faulty)} of {judged} frames are driver's views; {len(faulty)} would be set aside",
        command("plates", "add", *sources, "--to", "library"),
        as_json,
        judged=judged,
        set_aside=faulty,
    )


@app.command()
def show(
    sources: Sources,
    out: Annotated[Path, Option(help="The sheet, a .jpg or .png file.")] = Path("out/plates.jpg"),
    count: Annotated[int, Option(min=1, max=200, help="How many plates, spread over all of them.")] = 12,
) -> None:
    """Draw masks, horizon, filmed signs and depth on one sheet.

    \b
    Example:
      signstage plates show library --count 24
    """
    from signstage.pictures import write_picture
    from signstage.plates.review import plate_sheet
    from signstage.plates.sources import open_plates

    if out.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise InputError(f"--out {out}: name a .jpg or .png file")
    write_picture(out, plate_sheet(open_plates(sources), count))
    print("violet road, blue sky, red vehicles and people, green filmed signs, yellow bonnet and captions")
    finish(f"The sheet is {out}", use_in_recipe("plates", *sources))
