"""Frames to look at: one with its boxes, one as a Blender scene, or a sheet of a whole set."""

from pathlib import Path

from signstage.composite.frame import scene_job
from signstage.datasets import open_set
from signstage.errors import InputError
from signstage.labels.view import Label
from signstage.pictures import PICTURE_SUFFIXES, draw_boxes, read_rgb, sheet, write_picture
from signstage.plan.frame import plan_frame
from signstage.plan.project import Project
from signstage.progress import say
from signstage.run.crew import Crew
from signstage.run.frames import make_frame

SHEET_FRAMES, SHEET_COLUMNS, SHEET_CELL_PX = 12, 3, (640, 360)


def check_picture_name(path: Path | None) -> None:
    if path and path.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(f"{path}: not a picture's name; end it with .png or .jpg")


def preview(
    project: Project, number: int, picture: Path | None, blend: Path | None, device: str, blender: Path | None
) -> tuple[Label, ...]:
    check_picture_name(picture)
    if blend and blend.suffix != ".blend":
        raise InputError(f"{blend}: not a scene's name; end it with .blend")
    with Crew(blender, device, workers=1) as crew:
        plan = plan_frame(project, number)
        if len(plan.labels) < plan.wanted_signs:
            say(f"Only {len(plan.labels)} of {plan.wanted_signs} signs found a place in view")
        crew.ready()
        if blend:
            blend.parent.mkdir(parents=True, exist_ok=True)
            crew.trace(scene_job(plan, str(blend.resolve())))
        if picture:
            frame = make_frame(project, plan, crew.trace)
            write_picture(
                picture, draw_boxes(frame.rgb, [(label.name, label.box_xyxy) for label in frame.labels])
            )
    return plan.labels


def contact_sheet(root: Path, path: Path) -> None:
    """The first frames of a set, with the boxes of its label files."""
    frames = sorted(open_set(root).frames, key=lambda frame: frame.image.name)[:SHEET_FRAMES]
    pictures = [
        draw_boxes(read_rgb(frame.image), [(box.name, box.box_xyxy) for box in frame.boxes])
        for frame in frames
    ]
    write_picture(path, sheet(pictures, SHEET_COLUMNS, SHEET_CELL_PX))
