"""The few rectangles of a frame in which rays tell something new."""

import math
from collections import defaultdict

import numpy as np
import shapely

from signstage.labels.silhouettes import hull
from signstage.optics.blur import confusion_px
from signstage.optics.grids import Rect
from signstage.pictures import Array
from signstage.plan.frame import FramePlan
from signstage.plan.scenery import Placed
from signstage_blender.shot import Layer, Light, Window

CALL_COST_RAYS = 1600  # starting a render takes as long as tracing this many
SMALLEST_PX = 4  # Blender's least resolution
FEWEST_SAMPLES = 8
THIN_PX = 5  # on a thicker mount, speckle outlasts the plate's blur
# Seen from a car, a shadow is a pixel or two tall and many wide, so only its columns are thinned.
SHADOW_COLUMN_PX = 2
POST_ROW_PX, POST_ASPECT = 2, 5  # a post hardly changes along its length, so only its rows are
NEAREST_SHADOW_M = 1.0


def body_windows(plan: FramePlan) -> list[Window]:
    """The coarsest first, and signs last: where windows overlap, the later one is kept."""
    samples, frame = plan.shot.samples, Rect.around(plan.view.frame.bounds, 2)
    signs = sign_rects(plan)
    on_signs = shapely.union_all([shapely.box(*rect) for rect in signs])
    mounts = defaultdict(list)
    for item in (item for item in plan.placed if item.part.sign is None):
        outline = hull(item.solid.points_px).buffer(_blur_px(plan, item) + 0.01, quad_segs=1)
        left, top, right, bottom = outline.bounds
        row_px = POST_ROW_PX if bottom - top > POST_ASPECT * (right - left) else 1
        is_thin = 2 * outline.area < THIN_PX * outline.length
        mounts[row_px, _fewer(samples) if is_thin else samples].append(outline)
    windows = [
        _window("bodies", rect, count, row_px=row_px)
        for row_px, count in sorted(mounts, key=lambda kind: (-kind[0], kind[1]))
        for rect in cover(shapely.union_all(mounts[row_px, count]) - on_signs, frame, count / row_px)
    ]
    return windows + [_window("bodies", rect, samples) for rect in signs]


def sign_rects(plan: FramePlan) -> list[Rect]:
    """They end on a post's rows, so that no traced pixel smears a sign down its post."""
    frame = Rect.around(plan.view.frame.bounds, 2)
    signs = (item for item in plan.placed if item.part.sign is not None)
    rects = (Rect.around(item.solid.box_xyxy, _blur_px(plan, item)).within(frame) for item in signs)
    return [
        rect._replace(top=rect.top - rect.top % POST_ROW_PX, bottom=rect.bottom + -rect.bottom % POST_ROW_PX)
        for rect in rects
        if rect.area
    ]


def _blur_px(plan: FramePlan, item: Placed) -> float:
    return float(confusion_px(plan.shot.camera, item.solid.vertices_m[:, 1]).max()) / 2


def shadow_windows(plan: FramePlan) -> list[Window]:
    shot, view = plan.shot, plan.view
    if not any(shot.light.sun) or not plan.placed:
        return []
    rays = _rim_of_sun(shot.light)
    shadows = []
    for item in plan.placed:
        points_m = item.solid.vertices_m[:, None]
        on_ground = hull(
            (points_m - rays * np.maximum(points_m[..., 2:], 0) / rays[:, 2:]).reshape(-1, 3)[:, :2]
        )
        ahead = shapely.clip_by_rect(on_ground, -1e4, NEAREST_SHADOW_M, 1e4, 1e4)
        shadows.append(
            shapely.transform(ahead, lambda flat: view.site.project(np.insert(flat, 2, 0, axis=1)))
        )
    samples = _fewer(shot.samples)
    rects = cover(shapely.union_all(shadows), Rect.around(view.frame.bounds, 2), samples / SHADOW_COLUMN_PX)
    return [
        _window("shadows", rect, samples, SHADOW_COLUMN_PX)
        for rect in rects
        if view.site.ground(view.on_plate(shapely.box(*rect) & view.frame)).any()
    ]


def cover(shape: shapely.Geometry, within: Rect, rays_a_pixel: float) -> list[Rect]:
    """Rectangles over a shape, halved for as long as the pixels saved are worth another render call."""

    def cheapest(shape: shapely.Geometry, limits: Rect) -> tuple[float, list[Rect]]:
        part = shapely.clip_by_rect(shape, *limits)
        if part.is_empty:
            return 0, []
        rect = Rect.around(part.bounds).within(limits)
        whole = CALL_COST_RAYS + rect.area * rays_a_pixel, [rect]
        if (rect.area - part.area) * rays_a_pixel < 2 * CALL_COST_RAYS:
            return whole
        x, y = (rect.left + rect.right) // 2, (rect.top + rect.bottom) // 2
        if rect.width > rect.height:
            halves = rect._replace(right=x), rect._replace(left=x)
        else:
            halves = rect._replace(bottom=y), rect._replace(top=y)
        (first_cost, first), (second_cost, second) = (cheapest(part, half) for half in halves)
        return min(whole, (first_cost + second_cost, first + second))

    return [rect for piece in shapely.get_parts(shape) for rect in cheapest(piece, within)[1] if rect.area]


def _fewer(samples: int) -> int:
    """Thin mounts and shadows need fewer rays than print, and their edges are blurred afterwards."""
    return max(samples // 2, min(samples, FEWEST_SAMPLES))


def _window(layer: Layer, rect: Rect, samples: int, column_px: int = 1, row_px: int = 1) -> Window:
    left, top = rect.left - rect.left % column_px, rect.top - rect.top % row_px  # neighbours share one grid
    columns = max(math.ceil((rect.right - left) / column_px), SMALLEST_PX)
    rows = max(math.ceil((rect.bottom - top) / row_px), SMALLEST_PX)
    return Window(layer, left, top, columns, rows, samples, column_px, row_px)


def _rim_of_sun(light: Light) -> Array:
    """Directions to the corners of a square round the sun's disc."""
    toward = np.array(light.toward_sun)
    sideways = np.cross(toward, (0, 0, 1)) if toward[2] < 0.999 else np.array([1.0, 0, 0])
    sideways /= np.linalg.norm(sideways)
    corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) @ [sideways, np.cross(toward, sideways)]
    return np.maximum(toward + math.tan(light.sun_angle_rad / 2) * corners, (-np.inf, -np.inf, 0.01))
