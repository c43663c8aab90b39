"""Metric depth from the road plane: z = h / (y / z - horizon), for a camera h metres above level ground.

Whatever stands on that ground is as far away as its foot. All maps here are indexed by row and column,
and `below` holds each pixel's y / z less the horizon's.
"""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from signstage.pictures import Array
from signstage.plates.heads import Surface

USUAL_CAMERA_HEIGHT_M = 1.45
CAR_HEIGHT_M = 1.52
FARTHEST_M = 250.0
TALLEST_M = 20.0  # a branch over the road is nearer than the ground that shows under it
BONNET_M = 1.0


def camera_height_m(surfaces: Array, below: Array) -> float:
    """The horizon cuts a car at the camera's height. With few cars in view, the usual height counts too."""
    height, width = surfaces.shape
    count, parts, stats, _ = cv2.connectedComponentsWithStats(
        np.asarray(surfaces == Surface.VEHICLE, np.uint8)
    )
    ratios = []
    for part in range(1, count):
        x, y, w, h, _ = stats[part]
        if h < 0.035 * width or w < 0.9 * h or y + h >= height - 1 or x == 0 or x + w == width:
            continue
        inside, slope = parts[y : y + h, x : x + w] == part, below[y : y + h, x : x + w]
        foot, roof = np.percentile(slope[inside], (98, 2))
        if (surfaces[y + h, x : x + w] != Surface.BONNET).all() and 0.6 < foot / (foot - roof) < 2:
            ratios.append(np.log(CAR_HEIGHT_M * foot / (foot - roof) / USUAL_CAMERA_HEIGHT_M))
    trust = len(ratios) / (len(ratios) + 1)
    return round(float(USUAL_CAMERA_HEIGHT_M * np.exp(trust * np.median(ratios or [0]))), 2)


def plane_depth_m(surfaces: Array, below: Array, height_m: float) -> Array:
    """Depth along the optical axis for every pixel; the sky is infinite."""
    rows, columns = surfaces.shape
    nearness = np.maximum(below / height_m, 1 / FARTHEST_M).astype(np.float32)  # 1 / z, of the ground
    ground = (surfaces == Surface.ROAD) | (surfaces == Surface.VERGE)
    vehicle, bonnet = surfaces == Surface.VEHICLE, surfaces == Surface.BONNET
    row = np.arange(rows, dtype=np.int16)[:, None]

    # A vehicle's foot is the end of its run of pixels down the column.
    end = np.minimum.accumulate(np.where(vehicle, rows - 1, row)[::-1], axis=0)[::-1]
    of_vehicles = np.take_along_axis(nearness, end, axis=0)

    # Everything else stands at the far edge of the ground. Behind a vehicle that edge is hidden, and
    # is taken to run straight between the places where it shows.
    level = cv2.erode(np.asarray((ground | vehicle | bonnet) & (below > 0), np.uint8), np.ones((5, 1)))
    edge = np.where(level.any(axis=0), level.argmax(axis=0) - 2, rows - 1).clip(0)
    column = np.arange(columns)
    at_edge = nearness[edge, column]
    shown = ~vehicle[(edge + 2).clip(max=rows - 1), column]
    if shown.any():
        in_front = 0.75 * of_vehicles[(edge + 2).clip(max=rows - 1), column]
        at_edge = np.where(
            shown, at_edge, np.minimum(np.interp(column, column[shown], at_edge[shown]), in_front)
        )
    at_edge = median_filter(np.log(at_edge), columns // 20 | 1, mode="nearest")
    at_edge = np.exp(gaussian_filter1d(at_edge, columns / 70), dtype=np.float32)  # a step would show in fog
    upright = np.maximum(np.maximum(at_edge, -below / TALLEST_M), nearness)

    nearness = np.where(ground, nearness, np.where(vehicle, of_vehicles, upright))
    depth_m = np.asarray(1 / np.maximum(nearness, 1 / FARTHEST_M), np.float32)
    depth_m[bonnet] = BONNET_M
    depth_m[surfaces == Surface.SKY] = np.inf
    return np.asarray(depth_m)


def scaled_to_road(nearness: Array, surfaces: Array, plane_m: Array) -> Array:
    """A depth model's inverse depth, whose scale and offset are unknown, fitted to the road plane."""
    ground = ((surfaces == Surface.ROAD) | (surfaces == Surface.VERGE)) & (plane_m < 60)
    if ground.sum() < 100 or np.ptp(nearness[ground]) == 0:
        return plane_m
    scale, offset = np.polyfit(nearness[ground][::7], 1 / plane_m[ground][::7], 1)
    if scale <= 0:
        return plane_m
    modelled_m = 1 / np.maximum(scale * nearness + offset, 1 / FARTHEST_M)
    standing = (surfaces == Surface.UPRIGHT) | (surfaces == Surface.VEHICLE)
    return np.asarray(np.where(standing, modelled_m, plane_m), np.float32)
