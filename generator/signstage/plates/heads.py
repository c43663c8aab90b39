"""The small networks that read DINOv2 features. `tools/plate_heads` fits them."""

from enum import IntEnum
from functools import cache

import numpy as np

from signstage.files import ASSETS
from signstage.pictures import Array

HEADS_FILE = ASSETS / "models" / "plate_heads.npz"
SCENE_SPLIT = 2  # cells along one side of a patch
HORIZON_REACH_PATCHES = 4  # the scene head says how far below the horizon a patch is, up to this far


class Surface(IntEnum):
    UPRIGHT = 0
    ROAD = 1
    SKY = 2
    VEHICLE = 3  # or a person
    VERGE = 4  # level ground that is not carriageway
    BONNET = 5


def run_head(name: str, features: Array) -> Array:
    """One hidden layer, applied along the last axis."""
    weights = stored()
    hidden = np.maximum(features @ weights[f"{name}.in"] + weights[f"{name}.in_bias"], 0)
    return np.asarray(hidden @ weights[f"{name}.out"] + weights[f"{name}.out_bias"])


def unfold(cells: Array, split: int) -> Array:
    """A head answers for `split` x `split` cells of each patch; lay those out as a finer grid."""
    rows, columns = cells.shape[:2]
    by_cell = cells.reshape(rows, columns, split, split, -1)
    return by_cell.swapaxes(1, 2).reshape(rows * split, columns * split, -1)


@cache
def stored() -> dict[str, Array]:
    with np.load(HEADS_FILE, allow_pickle=False) as file:
        return {name: file[name].astype(np.float32) for name in file.files}
