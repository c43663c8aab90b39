"""A plate as a place: its camera, its ground, and how far away each pixel is."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from signstage.optics.grids import Rect, sampled
from signstage.optics.lens import PlateLens
from signstage.pictures import Array
from signstage.plan.guesses import guess_road, guess_sky
from signstage.plates.plate import Plate, Region, looks_like_night
from signstage_blender.shot import Camera

DEFAULT_FOCAL_WIDTHS = 0.8  # a field of 64 degrees
DEFAULT_HORIZON_SHARE = 0.5
DEFAULT_CAMERA_HEIGHT_M = 1.4
FARTHEST_GROUND_M = 2000.0
BONNET_M = 1.5
NIGHT_SKY_M = 120.0  # no mask tells a night sky from dark trees and far lamps, which fog must not erase
LARGEST_OBJECT_SHARE = 0.08  # of the frame; a larger box is round a road or a sky
# With no depth, things are taken to line a street this wide and long.
STREET_HALF_WIDTH_M, STREET_LENGTH_M = 12.0, 50.0


@dataclass(frozen=True)
class Site:
    plate: Plate
    camera: Camera
    lens: PlateLens

    @property
    def frame(self) -> Rect:
        return Rect(0, 0, self.camera.width_px, self.camera.height_px)

    def project(self, points_m: Array) -> Array:
        """World points in the pinhole's pixels."""
        camera = self.camera
        offsets = (points_m[:, ::2] - (0, camera.height_m)) / points_m[:, 1:2]
        return offsets * (camera.focal_px, -camera.focal_px) + camera.ahead_px

    def slopes(self, points_px: Array) -> Array:
        """x / y and z / y of the rays through points of the plate."""
        return (self.lens.to_pinhole(points_px) - self.camera.ahead_px) / (
            self.camera.focal_px,
            -self.camera.focal_px,
        )

    def ray_slopes(self, rect: Rect) -> tuple[Array, Array]:
        """The same for every pixel of `rect`, as two arrays that broadcast to it."""
        if self.lens.lens is not None:
            across, up = np.moveaxis(sampled(self.slopes, rect), -1, 0).copy()
            return across, up
        (column, row), focal_px = self.camera.ahead_px, self.camera.focal_px
        across = (np.arange(rect.left, rect.right, dtype=np.float32)[None] + 0.5 - column) / focal_px
        return across, (row - 0.5 - np.arange(rect.top, rect.bottom, dtype=np.float32)[:, None]) / focal_px

    def points_m(self, rect: Rect, step_px: int, depth_m: Array | None = None) -> tuple[Array, Array, Array]:
        """The world's x, y and z at every `step_px`th pixel: on the plate, or at these depths."""
        few, shape = (slice(None, None, step_px),) * 2, (rect.height, rect.width)
        across, up = (np.broadcast_to(slope, shape)[few] for slope in self.ray_slopes(rect))
        if depth_m is None:
            depth_m = np.minimum(self.depth_m[rect.slices][few], FARTHEST_GROUND_M)
        return across * depth_m, depth_m, self.camera.height_m + up * depth_m

    @cached_property
    def horizon_row(self) -> float:
        """In the plate, straight ahead."""
        return float(self.lens.to_plate(np.array([self.camera.ahead_px]))[0, 1])

    def _plane_m(self, rect: Rect) -> Array:
        down = -self.ray_slopes(rect)[1]
        reaches = down * FARTHEST_GROUND_M > self.camera.height_m
        return np.where(reaches, self.camera.height_m / np.maximum(down, 1e-9), np.float32(np.inf))

    def ground(self, rect: Rect) -> Array:
        """The pixels that lie on the plane z = 0, where shadows fall."""
        plane_m, regions = self._plane_m(rect), self.regions[rect.slices]
        level = regions == Region.ROAD
        if self.plate.depth_m is None:
            level |= (regions == Region.OTHER) & (self.plate.regions is None)
        else:
            level |= (regions == Region.OTHER) & (self.plate.depth_m[rect.slices] > 0.88 * plane_m)
        return level & np.isfinite(plane_m)

    def occluder_depth_m(self, rect: Rect) -> Array:
        """The depth of whatever can hide a sign, and infinity elsewhere. A guess hides nothing."""
        if self.plate.regions is None and self.plate.depth_m is None:
            return np.full((rect.height, rect.width), np.inf, np.float32)
        regions = self.regions[rect.slices]
        known_m = (
            np.zeros(regions.shape, np.float32)
            if self.plate.depth_m is None
            else self.plate.depth_m[rect.slices]
        )
        open_space = self.ground(rect) | (regions == Region.FILMED_SIGN) | (regions == Region.SKY)
        depth_m = np.where(
            (known_m > 0) & ~open_space, np.minimum(known_m, self._plane_m(rect)), np.float32(np.inf)
        )
        depth_m[(regions == Region.OVERLAY) | ((regions == Region.VEHICLE) & (known_m == 0))] = BONNET_M
        return depth_m

    def hides(self, column: int, row: int, depth_m: float) -> bool:
        """A quick look at one pixel above the ground, ahead of `occluder_depth_m`."""
        if not (0 <= column < self.camera.width_px and 0 <= row < self.camera.height_px):
            return True
        if self.plate.depth_m is None or self.regions[row, column] == Region.FILMED_SIGN:
            return False
        return bool(0 < self.plate.depth_m[row, column] < depth_m)

    @cached_property
    def reach_px(self) -> tuple[Array, Array]:
        """The corners of the part of the pinhole's picture that the plate shows."""
        border = self.lens.to_pinhole(self.frame.border())
        return border.min(0), border.max(0)

    @cached_property
    def regions(self) -> Array:
        """The plate's mask, or a bare one."""
        if self.plate.regions is not None:
            return self.plate.regions
        return np.zeros((self.camera.height_px, self.camera.width_px), np.uint8)

    @cached_property
    def sky(self) -> Array:
        if self.plate.regions is not None:
            return self.plate.regions == Region.SKY
        if self.plate.depth_m is not None:
            return np.isinf(self.plate.depth_m)
        return guess_sky(self.plate.rgb, self.horizon_row)

    @cached_property
    def level(self) -> Array:
        """`ground` for the whole frame, less what a guessed street's walls stand in front of."""
        return self.ground(self.frame) & (self.depth_m >= self._plane_m(self.frame))

    @cached_property
    def road(self) -> Array:
        if self.plate.regions is not None:
            return self.level & (self.plate.regions == Region.ROAD)
        return guess_road(self.plate.rgb, self.level)

    @cached_property
    def depth_m(self) -> Array:
        """Every pixel's, for the weather: known, or guessed where it is not. The sky is at infinity."""
        plane_m, known_m = self._plane_m(self.frame), self.plate.depth_m
        across = np.abs(self.ray_slopes(self.frame)[0])
        street_m = STREET_HALF_WIDTH_M / np.hypot(across, np.float32(STREET_HALF_WIDTH_M / STREET_LENGTH_M))
        depth_m = np.minimum(
            plane_m, street_m if known_m is None else np.where(known_m > 0, known_m, street_m)
        )
        if known_m is not None or self.plate.regions is not None:
            np.copyto(depth_m, plane_m, where=self.ground(self.frame))
        depth_m[self.sky] = np.inf
        if self.plate.meta.night:
            np.minimum(depth_m, NIGHT_SKY_M, out=depth_m, where=self.sky)
        depth_m[self.regions == Region.OVERLAY] = BONNET_M
        for label in self.plate.meta.labels:
            self._stand_up(depth_m, Rect.around(label.box_xyxy).within(self.frame))
        return depth_m

    def _stand_up(self, depth_m: Array, box: Rect) -> None:
        """A labelled object is never sky, and without a depth map its box says more than the street does."""
        patch = depth_m[box.slices]
        if not 0 < box.area < LARGEST_OBJECT_SHARE * self.frame.area or (
            self.plate.depth_m is not None and np.isinf(patch).mean() < 0.5
        ):
            return
        foot_m = float(self._plane_m(box)[-1].min())
        # Off the ground, it is taken for a sign of the usual size.
        sign_m = self.camera.focal_px * 0.7 / min(box.width, box.height)
        rounded = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (box.width, box.height)) > 0
        patch[rounded] = foot_m if foot_m < 3 * sign_m else sign_m


def survey(plate: Plate, aperture_m: float = 0.0, focus_m: float = 30.0) -> Site:
    """What the plate's meta leaves out takes a typical dashcam's value."""
    (height, width), meta = plate.rgb.shape[:2], plate.meta
    if "night" not in meta.model_fields_set and looks_like_night(plate.rgb):
        plate = replace(plate, meta=meta.model_copy(update={"night": True}))
    focal_px = meta.focal_px or DEFAULT_FOCAL_WIDTHS * width
    centre_px = width / 2, height / 2
    if meta.lens and meta.lens.centre_px:
        centre_px = (
            meta.lens.centre_px[0] + 0.5,
            meta.lens.centre_px[1] + 0.5,
        )  # OpenCV counts from pixel centres
    bends = meta.lens is not None and (
        meta.lens.model == "fisheye" or any(meta.lens.coefficients) or meta.lens.aspect != 1
    )
    lens = PlateLens(focal_px, centre_px, meta.lens if bends else None)
    horizon_row = DEFAULT_HORIZON_SHARE * height if meta.horizon_row is None else meta.horizon_row
    column, row = lens.to_pinhole(np.array([[centre_px[0], horizon_row]]))[0].tolist()
    height_m = meta.camera_height_m or DEFAULT_CAMERA_HEIGHT_M
    return Site(plate, Camera(width, height, focal_px, (column, row), height_m, aperture_m, focus_m), lens)
