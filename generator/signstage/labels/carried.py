"""A labelled plate's own boxes and segmentation mask, after the weather and the camera."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from signstage.composite.visibility import hidden_pixels, still_visible
from signstage.datasets.masks import VOID, legend_of, read_mask, relabel
from signstage.labels.view import Label
from signstage.optics.grids import resampled
from signstage.pictures import Array
from signstage.plan.frame import FramePlan
from signstage.plan.project import Project
from signstage.plates.library import fit


def carried_labels(project: Project, plan: FramePlan) -> Iterator[Label]:
    """Those that the weather has hidden are left out."""
    filmed = plan.view.site.plate.meta.labels
    shown = still_visible(plan.view.site, plan.weather, [label.box_xyxy for label in filmed])
    for label, shows in zip(filmed, shown, strict=True):
        if shows and (moved := plan.view.carried(project.class_of[label.name], label.box_xyxy)):
            yield moved


def carried_mask(project: Project, plan: FramePlan) -> Array | None:
    """Its values count `project.mask_names`, and are VOID where nothing can be seen any more."""
    site, folder = plan.view.site, project.mask_folders.get(plan.plate_ref.image)
    if folder is None:
        return None
    legend = legend_of(folder)
    mask = read_mask(folder / f"{Path(site.plate.meta.source).stem}.png", legend)
    mask = fit(relabel(mask, list(legend.names), list(project.mask_names)), site.frame[2:])
    mask[hidden_pixels(site, plan.weather, site.frame)] = VOID
    return resampled(mask, plan.view.warp.source_of, site.frame, cv2.INTER_NEAREST)
