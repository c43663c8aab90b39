"""Looking at plates: the probe's verdict on each frame, and a sheet of what is known of each scene."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from signstage.errors import InputError
from signstage.pictures import Array, draw_boxes, read_rgb, sheet
from signstage.plates.analysis import glance_at
from signstage.plates.backbone import ModelError
from signstage.plates.conditions import fault_in_pixels
from signstage.plates.footage import Footage
from signstage.plates.library import PlateRef, load_plate
from signstage.plates.plate import Plate, Region
from signstage.plates.video import Timeline, is_video, varied_frames
from signstage.progress import track

CELL_WIDTH_PX = 480
PLATES_ACROSS = 2
DEPTH_RANGE_M = 3.0, 150.0
COLOURS = {
    Region.ROAD: (170, 60, 255),
    Region.SKY: (0, 170, 255),
    Region.VEHICLE: (255, 40, 40),
    Region.FILMED_SIGN: (0, 255, 90),
    Region.OVERLAY: (255, 220, 0),
}


@dataclass(frozen=True)
class Verdict:
    place: str
    fault: str | None


def probe(footage: Sequence[Footage], every_s: float) -> Iterator[Verdict]:
    """Whether each still, and a video's frame every few seconds, is a driver's view."""
    for item in track(footage, len(footage), "files"):
        try:
            if is_video(item.path):
                for time_s, rgb in varied_frames(item.path, every_s, Timeline()):
                    yield Verdict(f"{item.path} at {time_s:.1f} s", fault_of(rgb))
            else:
                yield Verdict(str(item.path), fault_of(read_rgb(item.path)))
        except ModelError:
            raise
        except InputError as error:
            yield Verdict(str(item.path), str(error).removeprefix(f"{item.path}: "))


def fault_of(rgb: Array) -> str | None:
    return fault_in_pixels(rgb) or glance_at(rgb).fault


def plate_sheet(refs: Sequence[PlateRef], count: int) -> Array:
    """Masks, horizon and signs beside depth, for `count` plates spread evenly over the list."""
    chosen = np.unique(np.linspace(0, len(refs) - 1, count).round().astype(int))
    panels = [panel for at in chosen for panel in _panels(load_plate(refs[at], CELL_WIDTH_PX))]
    return sheet(panels, 2 * PLATES_ACROSS, (CELL_WIDTH_PX, max(len(panel) for panel in panels)))


def _panels(plate: Plate) -> tuple[Array, Array]:
    meta, masks = plate.meta, plate.rgb.copy()
    for region, colour in COLOURS.items() if plate.regions is not None else ():
        inside = plate.regions == region
        masks[inside] = 0.6 * masks[inside] + np.multiply(0.4, colour)
    if meta.horizon_row is not None and 0 <= meta.horizon_row < len(masks):
        masks[int(meta.horizon_row)] = 255
    masks = draw_boxes(masks, [("", box) for box in meta.filmed_signs])
    masks = draw_boxes(masks, [(label.name, label.box_xyxy) for label in meta.labels], "white")

    depth = np.zeros_like(masks)
    if plate.depth_m is not None:
        nearness = np.interp(np.log(plate.depth_m + 1e-3), np.log(DEPTH_RANGE_M), (255, 0))
        depth = cv2.applyColorMap(np.uint8(nearness), cv2.COLORMAP_TURBO)[..., ::-1].copy()
        depth[(plate.depth_m == 0) | np.isinf(plate.depth_m)] = 0
    notes = [plate.name[-36:], *["night"] * meta.night, *["wet"] * meta.wet]
    notes += [f"camera at {meta.camera_height_m:.2f} m"] if meta.camera_height_m else []
    return masks, draw_boxes(depth, [(", ".join(notes), (4, len(depth) + 1, 4, len(depth) + 9))], "white")
