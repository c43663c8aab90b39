"""Finding the real signs in a plate: a glance at the whole frame, then a close look at likely spots."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.special import expit

from signstage.pictures import Array, BoxXyxy
from signstage.plates import backbone
from signstage.plates.heads import run_head, unfold

GLANCE_SPLIT, CLOSE_SPLIT = 2, 4  # cells along one side of a patch
WINDOW_PATCHES = 3  # a close look spans this many of the frame's patches
WINDOW_PX = 7 * backbone.PATCH_PX
MAX_WINDOWS = 20
WORTH_A_LOOK = 0.08
GLANCE_WEIGHT = 0.3
# A sign left in a plate does more harm than a needless repair, so both lean towards marking.
MARKED, JOINED = 0.2, 0.1
SURE = 0.55  # below it, five finds in six are shop signs, lamps and the like
MARGIN = 0.06
MIN_SIDE_PATCHES = 0.25

_FINE = 10  # cells of the joined map along one side of a frame patch


def find_signs(
    rgb: Array, patches: Array, allowed: Array, labelled: Sequence[BoxXyxy] = ()
) -> dict[BoxXyxy, bool]:
    """Boxes round the signs, less the `labelled` ones, and whether each is sure. A stack may be one box.

    `allowed` is a mask of any size.
    """
    probability = sign_map(rgb, patches, allowed)
    cells_per_px = np.tile(np.divide(probability.shape, rgb.shape[:2])[::-1], 2)
    for box in np.reshape(labelled, (-1, 4)) * cells_per_px:
        margin = 1 + 2 * MARGIN * (box[2] - box[0])  # or the sign's rim would be left as a find of its own
        x0, y0, x1, y1 = np.round(box + np.array([-1, -1, 1, 1]) * margin).clip(0).astype(int)
        probability[y0:y1, x0:x1] = 0
    finds = boxes_of(probability, rgb.shape[1::-1])
    return {rest: sure for box, sure in finds.items() if (rest := _clear_of(box, labelled))}


def _clear_of(box: BoxXyxy, labelled: Sequence[BoxXyxy]) -> BoxXyxy | None:
    """The largest part of a box that touches no labelled object, since repairing it would damage that."""
    for left, top, right, bottom in labelled:
        x0, y0, x1, y1 = box
        if x0 < right and left < x1 and y0 < bottom and top < y1:
            parts = (x0, y0, left, y1), (right, y0, x1, y1), (x0, y0, x1, top), (x0, bottom, x1, y1)
            box = max(parts, key=lambda part: (part[2] - part[0]) * (part[3] - part[1]))
            if min(box[2] - box[0], box[3] - box[1]) < 0.3 * min(x1 - x0, y1 - y0):
                return None
    return box


def sign_map(rgb: Array, patches: Array, allowed: Array) -> Array:
    """For each cell of a fine grid over the frame, the probability that it shows a sign."""
    glance = unfold(run_head("glance", patches), GLANCE_SPLIT)[..., 0]
    glance[
        cv2.resize(np.asarray(allowed, np.float32), glance.shape[::-1], interpolation=cv2.INTER_AREA) < 0.5
    ] = -20
    spots = likely_spots(expit(glance))
    rows, columns = patches.shape[0] * _FINE, patches.shape[1] * _FINE
    glance = cv2.resize(glance, (columns, rows))
    total, weight = np.zeros_like(glance), np.zeros_like(glance)
    if len(spots):
        side = WINDOW_PATCHES * _FINE
        taper = np.outer(np.hanning(side + 2)[1:-1], np.hanning(side + 2)[1:-1])
        total, weight = np.pad(total, side), np.pad(weight, side)
        close, _ = backbone.features(windows(rgb, patches.shape[1::-1], spots))
        for cells, spot in zip(run_head("close", close), spots, strict=True):
            x, y = np.asarray(np.round(spot * _FINE), np.int32) + side // 2
            logits = cv2.resize(unfold(cells, CLOSE_SPLIT), (side, side))
            total[y : y + side, x : x + side] += taper * logits
            weight[y : y + side, x : x + side] += taper
        total, weight = total[side:-side, side:-side], weight[side:-side, side:-side]
    looked = (1 - GLANCE_WEIGHT) * total / np.maximum(weight, 1e-6) + GLANCE_WEIGHT * glance
    return np.asarray(expit(np.where(weight > 0.01, looked, glance - 2)))


def likely_spots(glance: Array) -> Array:
    """The centres of the windows to look at, best first, as x and y in patches."""
    left, spots = glance.copy(), list[tuple[float, float]]()
    while len(spots) < MAX_WINDOWS and left.max() > WORTH_A_LOOK:
        row, column = divmod(int(left.argmax()), left.shape[1])
        spots.append(((column + 0.5) / GLANCE_SPLIT, (row + 0.5) / GLANCE_SPLIT))
        left[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3] = 0
    return np.array(spots).reshape(-1, 2)


def windows(pixels: Array, grid: tuple[int, ...], spots: Array) -> Array:
    """The window round each spot, at the size that the network reads. `grid` is columns and rows."""
    size = tuple(round(patches * WINDOW_PX / WINDOW_PATCHES) for patches in grid)
    filtering = cv2.INTER_AREA if pixels.shape[1] > 1.5 * size[0] else cv2.INTER_LINEAR
    edge = (WINDOW_PX // 2,) * 4
    padded = cv2.copyMakeBorder(
        cv2.resize(pixels, size, interpolation=filtering), *edge, cv2.BORDER_REPLICATE
    )
    corners = np.asarray(spots * WINDOW_PX / WINDOW_PATCHES, np.int32)
    return np.stack([padded[y : y + WINDOW_PX, x : x + WINDOW_PX] for x, y in corners])


def boxes_of(probability: Array, size_px: tuple[int, ...]) -> dict[BoxXyxy, bool]:
    _, parts, stats, _ = cv2.connectedComponentsWithStats(
        np.asarray(probability > JOINED, np.uint8), connectivity=4
    )
    cell_px = np.divide(size_px, probability.shape[::-1])
    peaks = {}
    for part in np.unique(parts[probability > MARKED]):
        corner, sides = stats[part, :2], stats[part, 2:4]
        if sides.min() >= MIN_SIDE_PATCHES * _FINE:
            margin = 0.3 + MARGIN * sides.min()
            x0, y0 = np.maximum((corner - margin) * cell_px, 0).round().tolist()
            x1, y1 = np.minimum((corner + sides + margin) * cell_px, size_px).round().tolist()
            peaks[x0, y0, x1, y1] = probability[parts == part].max()
    return {
        box: any(peak > SURE for part, peak in peaks.items() if part == box or _lies_within(part, box))
        for box in peaks
        if not any(_lies_within(box, other) for other in peaks)
    }


def _lies_within(box: BoxXyxy, other: BoxXyxy) -> bool:
    return (
        box != other and min(box[0] - other[0], box[1] - other[1], other[2] - box[2], other[3] - box[3]) >= 0
    )
