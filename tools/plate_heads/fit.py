"""Fit the heads in assets/models/plate_heads.npz. About half an hour on one core.

    python tools/plate_heads/fit.py REAL_DATA WORK_FOLDER [HEAD...]

Only the pictures of plates/driveai, plates/udacity and the first 240 of gtsdb/train are read, and none
of their published labels.
"""

import pickle
import sys
from collections.abc import Iterator
from itertools import chain, product
from pathlib import Path

import cv2
import numpy as np
import torch
import yaml
from network import binary_loss, fit_head, fit_ridge
from scipy.special import expit
from views import View, outlined, varied

from signstage.files import digest, write_atomically
from signstage.pictures import Array, read_rgb
from signstage.plates import backbone, conditions, filmed_signs, heads
from signstage.plates.heads import HORIZON_REACH_PATCHES, SCENE_SPLIT, Surface
from signstage.plates.surfaces import read_scene

# Each outlined picture gives one view a round, with this many pasted signs of this scale.
SIGNS_BY_ROUND = ((22, 1), (12, 1), (22, 1), (0, 1), (22, 1), (12, 1), (10, 2.8))
FILMED_WET = ("00104", "00106", "00108", "00116", "00118", "00124", "00218")  # model-labelled
HERE = Path(__file__).parent

Weights = dict[str, Array]


def training_views(real: Path, work: Path) -> Iterator[tuple[str, View]]:
    pictures = outlined(real)
    yield from pictures.items()
    for (round_, signs), (number, name) in product(enumerate(SIGNS_BY_ROUND), enumerate(pictures)):
        path = work / f"view-{number}-{round_}.pickle"
        if not path.exists():
            view = varied(pictures[name], np.random.default_rng([number, round_]), *signs)
            write_atomically(path, pickle.dumps(view))
        yield name, pickle.loads(path.read_bytes())


def by_patch(layer: Array, grid: tuple[int, ...], split: int) -> Array:
    """A layer's mean over each cell, one row for each patch, as `heads.unfold` expects."""
    rows, columns = grid[:2]
    cells = cv2.resize(np.float32(layer), (columns * split, rows * split), interpolation=cv2.INTER_AREA)
    return cells.reshape(rows, split, columns, split, -1).swapaxes(1, 2).reshape(rows * columns, -1)


def fit_scene(real: Path, work: Path) -> Weights:
    features, targets = [], []
    for _, view in training_views(real, work):
        patches, _ = backbone.frame_features(view.rgb)
        surfaces = np.where(view.signs > 0.5, Surface.UPRIGHT, view.surfaces)[::3, ::3]
        shares = np.dstack([by_patch(surfaces == surface, patches.shape, SCENE_SPLIT) for surface in Surface])
        below = np.arange(len(patches)) + 0.5 - view.horizon_row / len(view.rgb) * len(patches)
        targets.append(np.column_stack([shares.reshape(len(shares), -1), below.repeat(patches.shape[1])]))
        features.append(np.float16(patches).reshape(len(shares), -1))

    def loss(answers: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        logits, shares = (values[:, :-1].reshape(-1, len(Surface)) for values in (answers, wanted))
        below = wanted[:, -1].clamp(-HORIZON_REACH_PATCHES, HORIZON_REACH_PATCHES)
        off_horizon = torch.nn.functional.smooth_l1_loss(answers[:, -1], below, beta=0.5)
        return torch.nn.functional.cross_entropy(logits, shares, label_smoothing=0.01) + 0.3 * off_horizon

    wanted = np.float16(np.concatenate(targets))
    return fit_head("scene", np.concatenate(features), wanted, wanted.shape[1], loss, steps=5000, hidden=192)


def sign_views(real: Path, work: Path) -> Iterator[tuple[Array, Array, Array]]:
    """Pictures, the coverage of their signs, and where that is unknown."""
    found = _found_signs()

    def drawn(name: str, kind: str, view: View | None, rgb: Array) -> Array:
        mask = np.zeros((1000, 1400), np.float32)
        for box in found.get(name, {}).get(kind, ()):
            x0, y0, x1, y1 = map(int, box.split())
            mask[y0:y1, x0:x1] = 1
        warp = np.eye(2, 3) if view is None or view.warp is None else view.warp
        return cv2.warpAffine(mask, warp, rgb.shape[1::-1])

    def labelled(name: str, view: View | None, rgb: Array) -> tuple[Array, Array, Array]:
        boxed, pasted = drawn(name, "signs", view, rgb), view.signs if view else 0
        # A box's corners may not be sign, and at night an unlit sign cannot be seen.
        core = cv2.blur(boxed, (15, 15)) > (1 if view and view.night else 0.8)
        cover = np.maximum(pasted, np.float32(core))
        return (
            rgb,
            cover,
            np.maximum(cv2.dilate(boxed, np.ones((17, 17))), drawn(name, "unsure", view, rgb))
            * (cover < 0.5),
        )

    for name, view in training_views(real, work):
        if view.warp is not None:
            yield labelled(name, view, view.rgb)
    for name in found:
        yield labelled(name, None, read_rgb(real / name))


def fit_glance(real: Path, work: Path) -> Weights:
    rng, features, targets = np.random.default_rng(0), [], []
    for rgb, cover, unknown in sign_views(real, work):
        patches, _ = backbone.frame_features(rgb)
        wanted = np.minimum(3 * by_patch(cover, patches.shape, filmed_signs.GLANCE_SPLIT), 1)
        wanted[(by_patch(unknown, patches.shape, filmed_signs.GLANCE_SPLIT) > 0.02) & (wanted < 0.6)] = -1
        kept = (wanted.max(axis=1) > 0) | (rng.random(len(wanted)) < 0.4)
        features.append(np.float16(patches).reshape(len(wanted), -1)[kept])
        targets.append(wanted[kept])
    wanted = np.concatenate(targets)
    return fit_head("glance", np.concatenate(features), wanted, wanted.shape[1], binary_loss, steps=3000)


def fit_close(real: Path, work: Path) -> Weights:
    """On the windows that the glance asks for, so that its mistakes are the negatives."""
    features, targets = [], []
    for rgb, cover, unknown in sign_views(real, work):
        patches, _ = backbone.frame_features(rgb)
        path, grid = work / f"spots-{digest(rgb.tobytes())}.npy", patches.shape[1::-1]
        if not path.exists():
            glance = expit(heads.unfold(heads.run_head("glance", patches), filmed_signs.GLANCE_SPLIT)[..., 0])
            away = cv2.resize(cover, glance.shape[::-1], interpolation=cv2.INTER_AREA) == 0
            mistakes = filmed_signs.likely_spots(10 * glance * cv2.erode(np.uint8(away), np.ones((3, 3))))[:7]
            np.save(path, np.vstack([filmed_signs.likely_spots(glance * ~away)[::2], mistakes]))
        if not len(spots := np.load(path)):
            continue
        close, _ = backbone.features(filmed_signs.windows(rgb, grid, spots))
        features.append(np.float16(close).reshape(-1, close.shape[-1]))
        for pair in filmed_signs.windows(np.dstack([cover, unknown]), grid, spots):
            wanted, unsure = (
                by_patch(pair[..., at], close.shape[1:], filmed_signs.CLOSE_SPLIT) for at in (0, 1)
            )
            targets.append(np.where(unsure > 0.2, -1, wanted))
    wanted = np.float16(np.concatenate(targets))
    return fit_head("close", np.concatenate(features), wanted, wanted.shape[1], binary_loss, steps=4000)


def fit_conditions(real: Path, work: Path) -> Weights:
    """Linear scores for night and a wet road, and the mean look of a street."""
    views = ((name, view.rgb, view.night, view.wet) for name, view in training_views(real, work))
    plain = ((name, read_rgb(real / name), False, False) for name in _found_signs())
    rows = []
    for name, rgb, night, wet in chain(views, plain):
        patches, whole = backbone.frame_features(rgb)
        summary = conditions.road_summary(patches, whole, read_scene(patches)[0])
        rows.append((whole, night, summary, wet or Path(name).stem in FILMED_WET, conditions.gist(patches)))
    wholes, nights, summaries, wets, gists = (np.array(column, float) for column in zip(*rows, strict=True))
    street = gists.mean(axis=0) / np.linalg.norm(gists.mean(axis=0))
    return {"night": fit_ridge(wholes, nights), "wet": fit_ridge(summaries, wets), "street": street}


def fit_turned(real: Path, work: Path) -> Weights:
    """A linear score for a frame that is upside down or on its side."""
    views = [view.rgb for _, view in training_views(real, work)]
    turned = [np.rot90(rgb, (2, 1, 2, 3)[at % 4]).copy() for at, rgb in enumerate(views[::7])]
    wholes = np.array([backbone.frame_features(rgb)[1] for rgb in views + turned], float)
    return {"turned": fit_ridge(wholes, np.float64(np.arange(len(wholes)) >= len(views)), penalty=600)}


def _found_signs() -> dict[str, dict[str, list[str]]]:
    return yaml.safe_load((HERE / "signs.yaml").read_text())


FITS = {
    "scene": fit_scene,
    "glance": fit_glance,
    "close": fit_close,
    "conditions": fit_conditions,
    "turned": fit_turned,
}

if __name__ == "__main__":
    real_data, work_folder, *names = sys.argv[1:]
    for head in names or FITS:
        fitted = FITS[head](Path(real_data), Path(work_folder))
        heads.stored.cache_clear()
        weights = (heads.stored() if heads.HEADS_FILE.exists() else {}) | fitted
        np.savez_compressed(heads.HEADS_FILE, **{key: np.float16(value) for key, value in weights.items()})
        heads.stored.cache_clear()
        print(f"fitted {head}: {heads.HEADS_FILE}")
