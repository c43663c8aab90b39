"""Traced windows, gathered and laid on the plate in linear light."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from signstage.labels.view import View
from signstage.optics.blur import gaussian
from signstage.optics.finish import Finish, finished
from signstage.optics.grids import Rect, resampled
from signstage.optics.noise import grain
from signstage.pictures import Array
from signstage.run.blender import Traced
from signstage_blender.shot import BLACK, Air, Window


@dataclass(frozen=True)
class Bodies:
    """Signs and mounts over the whole plate. Only `rects` hold anything."""

    rgba: Array  # premultiplied; alpha is surface coverage alone
    depth_m: Array
    rects: Sequence[Rect]


def _gathered(view: View, windows: Sequence[Window], pictures: Sequence[Array]) -> tuple[Array, list[Rect]]:
    """Windows on one canvas of the plate's size, through the plate's lens. Untouched memory costs nothing."""
    site = view.site
    rects = [Rect(*window.bounds_px) for window in windows]
    extent = site.frame if site.lens.lens is None else Rect.around(view.frame.bounds, 2)
    canvas = np.zeros((extent.height, extent.width, pictures[0].shape[2]), np.float32)
    for rect, picture in zip(rects, pictures, strict=True):
        if picture.shape[:2] != (rect.height, rect.width):
            picture = np.atleast_3d(cv2.resize(picture, (rect.width, rect.height)))
        inside = rect.within(extent)
        if inside.area:
            canvas[inside.relative_to(extent).slices] = picture[inside.relative_to(rect).slices]
    if site.lens.lens is None:
        return canvas, [inside for rect in rects if (inside := rect.within(extent)).area]
    bent = np.zeros((site.frame.height, site.frame.width, canvas.shape[2]), np.float32)
    rects = [view.on_plate(shapely.box(*Rect.around(rect, 1)) & view.frame) for rect in rects]
    rects = [rect for rect in rects if rect.area]
    for rect in rects:
        bent[rect.slices] = np.atleast_3d(
            resampled(canvas, lambda points: site.lens.to_pinhole(points) - extent[:2], rect)
        )
    return bent, rects


def gather_bodies(
    view: View, windows: Sequence[Window], traced: Sequence[Traced], air: Air | None, hide: bool
) -> Bodies:
    """`hide` takes out what the plate has in front, for windows that were traced without it."""
    airlight = np.array(air.airlight if air else BLACK, np.float32)
    layers, summed_m = [], []
    for window in traced:
        coverage = window.coverage[..., None]
        # The rest of each pixel looked into endless fog. The plate brings its own.
        rgb = (window.rgb - (1 - coverage) * airlight if air else window.rgb) * (coverage > 0)
        layers.append(np.concatenate([rgb, coverage], 2))
        summed_m.append(window.depth_m[..., None] * coverage)
    rgba, rects = _gathered(view, windows, layers)
    depth_m = _gathered(view, windows, summed_m)[0][..., 0]
    _replace_all(
        depth_m,
        [(rect, depth_m[rect.slices] / np.maximum(rgba[rect.slices][..., 3], 1e-6)) for rect in rects],
    )
    for rect in rects if hide else ():
        rgba[rect.slices][view.site.occluder_depth_m(rect) < depth_m[rect.slices]] = 0
    return Bodies(rgba, depth_m, rects)


def _blurred(
    canvas: Array, rects: Sequence[Rect], blur_px: float, coded: Callable[[Array], Array] = np.asarray
) -> list[tuple[Rect, Array]]:
    frame, reach_px = Rect(0, 0, canvas.shape[1], canvas.shape[0]), 2.5 * blur_px
    blurred = []
    for rect in rects:
        spread = Rect.around(rect, reach_px).within(frame)
        read = Rect.around(spread, reach_px).within(frame)
        blurred.append(
            (spread, gaussian(coded(canvas[read.slices]), blur_px)[spread.relative_to(read).slices])
        )
    return blurred


def _replace_all(picture: Array, patches: list[tuple[Rect, Array]]) -> None:
    """Patches are all worked out before any is written, so those that overlap do not count twice."""
    for rect, patch in patches:
        picture[rect.slices] = patch


def cast_shadows(
    linear: Array, view: View, windows: Sequence[Window], traced: Sequence[Traced], finish: Finish
) -> None:
    if not windows:
        return
    darkness, rects = _gathered(view, windows, [np.clip(1 - window.rgb, 0, 1) for window in traced])
    black = np.array(finish.black, np.float32)
    patches = []
    for rect, lost in _blurred(darkness, rects, finish.blur_px):
        lit = linear[rect.slices]
        patches.append((rect, lit - np.maximum(lit - black, 0) * lost * view.site.ground(rect)[..., None]))
    _replace_all(linear, patches)


def lay_bodies(linear: Array, bodies: Bodies, finish: Finish, seed: int) -> None:
    """A plate's blur is measured on its levels, and much of it comes from scaling and coding them.

    So colours are blurred as square roots. In linear light, white would eat the print beside it.
    """
    noise = grain(np.random.default_rng([seed, 1]), *linear.shape[:2])
    patches = []
    for rect, tones in _blurred(bodies.rgba, bodies.rects, finish.blur_px, _as_tones):
        coverage = tones[..., 3:]
        rgb = tones[..., :3] ** 2 / np.maximum(coverage, 1e-6)
        layer = finished(rgb, coverage[..., 0], finish, noise[rect.slices])
        patches.append((rect, layer + linear[rect.slices] * (1 - coverage)))
    _replace_all(linear, patches)


def _as_tones(rgba: Array) -> Array:
    """The square root of each colour, premultiplied like it. Coverage stays as it is."""
    return np.sqrt(np.maximum(rgba * rgba[..., 3:], 0))
