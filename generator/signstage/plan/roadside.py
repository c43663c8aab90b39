"""Where the carriageway ends, on each side and at each distance."""

from dataclasses import dataclass

import numpy as np

from signstage.optics.grids import Rect
from signstage.pictures import Array
from signstage.plan.draws import Rng
from signstage.plan.site import Site
from signstage.plates.plate import Region

DEPTHS_M = np.geomspace(4, 120, 24)
CELL_M = 0.25
ACROSS_M = np.arange(-20, 20 + CELL_M, CELL_M)
NEAREST_SEEN_M, NEAREST_UNSEEN_M = 1.3, 2.3  # from our own path, for a foot that shows and one that does not
# Road that reaches further aside than three lanes or a bend is a crossing, where the mask fades with no edge.
FURTHEST_ASIDE_M, BEND_SLOPE = 11.0, 0.3
OUTWARD_M = np.arange(0.5, 6, 0.5)
CLEARANCE_M = 0.5
MASK_BLUR_WIDTHS = 0.009  # how far an estimated edge strays, as a share of the frame
FAR_M = 40.0
UNSEEN = 255


@dataclass(frozen=True)
class Roadside:
    site: Site
    edges_m: dict[int, Array]  # x at each of DEPTHS_M, for the sides -1 (left) and 1

    def edge_m(self, side: int, depth_m: float) -> float:
        return float(np.interp(depth_m, DEPTHS_M, self.edges_m[side]))

    def is_off_road(self, x_m: float, depth_m: float, behind_vehicles: bool) -> bool:
        """Clear of the road that shows, and outside its edges where it is hidden."""
        if abs(x_m) > max(FURTHEST_ASIDE_M, BEND_SLOPE * depth_m):
            return False
        camera = self.site.camera
        blur_px = MASK_BLUR_WIDTHS * camera.width_px
        across_m = max(CLEARANCE_M, 2 * blur_px * depth_m / camera.focal_px)
        nearer = 1 / (1 + blur_px * depth_m / (camera.focal_px * camera.height_m))  # that many rows lower
        scales = np.array([1, 1, 1, nearer, 2 - nearer])
        regions = _regions_at(
            self.site, (x_m + across_m * np.array([0, -1, 1, 0, 0])) * scales, depth_m * scales
        )
        if (regions == Region.ROAD).any():
            return False
        # Road further out, or a vehicle standing close by, says that the mask has missed some carriageway.
        outward = _regions_at(self.site, x_m + np.sign(x_m) * OUTWARD_M, np.full(len(OUTWARD_M), depth_m))
        may_hide = behind_vehicles and regions[0] == Region.VEHICLE
        if (outward == Region.ROAD).any() or (not may_hide and Region.VEHICLE in (*regions, *outward[:5])):
            return False
        shows = self.site.plate.regions is not None and (regions == Region.OTHER).all()
        return (
            abs(x_m) > NEAREST_SEEN_M
            if shows
            else not min(self.edge_m(-1, depth_m), -NEAREST_UNSEEN_M)
            < x_m
            < max(self.edge_m(1, depth_m), NEAREST_UNSEEN_M)
        )

    def is_out_of_sight(self, x_m: float, depth_m: float) -> bool:
        """Far off, aside from our path, and behind something: where the road ends there, nobody can tell."""
        if depth_m < FAR_M or abs(x_m) < NEAREST_UNSEEN_M or self.site.plate.depth_m is None:
            return False
        column, row = self.site.lens.to_plate(self.site.project(np.array([[x_m, depth_m, 0]])))[0].tolist()
        foot = Rect.around((column, row, column, row), 1).within(self.site.frame)
        return bool(foot.area and (self.site.occluder_depth_m(foot) < 0.8 * depth_m).all())


def _regions_at(site: Site, x_m: Array, depth_m: Array) -> Array:
    pinhole = site.project(np.column_stack([x_m, depth_m, np.zeros_like(x_m)]))
    columns, rows = np.floor(site.lens.to_plate(pinhole)).astype(int).T
    seen = (columns >= 0) & (columns < site.camera.width_px) & (rows >= 0) & (rows < site.camera.height_px)
    if site.lens.lens is not None:  # a lens's polynomial folds far points back into the frame
        seen &= ((pinhole >= site.reach_px[0]) & (pinhole <= site.reach_px[1])).all(1)
    regions = np.full(len(x_m), UNSEEN, np.uint8)
    regions[seen] = site.regions[rows[seen], columns[seen]]
    return regions


def find_roadside(site: Site, kerb_side: int, rng: Rng) -> Roadside:
    """From the plate's mask. Without one, a road of a usual width with our lane at its kerb."""
    edges_m = {
        kerb_side: np.full(len(DEPTHS_M), kerb_side * rng.uniform(1.6, 3.0)),
        -kerb_side: np.full(len(DEPTHS_M), -kerb_side * rng.uniform(2.0, 5.5)),
    }
    if site.plate.regions is None:
        return Roadside(site, edges_m)
    across_m, depths_m = np.meshgrid(ACROSS_M, DEPTHS_M)
    plan_view = _regions_at(site, across_m.ravel(), depths_m.ravel()).reshape(across_m.shape)
    for side in (-1, 1):
        found = {row: _edge_m(cells[::side], side) for row, cells in enumerate(plan_view)}
        seen = {row: edge[0] for row, edge in found.items() if edge and edge[1]}
        if seen:
            edges_m[side] = np.interp(np.arange(len(DEPTHS_M)), list(seen), list(seen.values()))
        for row, edge in found.items():
            if edge and side * edge[0] > side * edges_m[side][row]:
                edges_m[side][row] = edge[0]
    return Roadside(site, edges_m)


def _edge_m(cells: Array, side: int) -> tuple[float, bool] | None:
    """Going outward from the middle: where the road ends, and whether the verge beyond it shows."""
    road = np.flatnonzero(cells == Region.ROAD)
    if not len(road):
        return None
    start = road[np.argmin(np.abs(road - len(cells) // 2))]
    verge = (cells[:-1] == Region.OTHER) & (cells[1:] == Region.OTHER)
    beyond = np.flatnonzero(verge[start:])
    end = start + beyond[0] if len(beyond) else len(cells)
    last = road[road < end][-1]
    # A vehicle at the edge of the road that shows stands on more of it.
    hidden_m = min((cells[last:end] == Region.VEHICLE).sum() * CELL_M, 1.8)
    return side * (ACROSS_M[last] + CELL_M / 2 + hidden_m), len(beyond) > 0
