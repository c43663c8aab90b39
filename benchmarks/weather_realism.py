"""Rendered rain and night beside filmed ones: figures, and a sheet to look at.

    weather_realism.py LIBRARY WET_NAMES NIGHT_NAMES SHEET

Each list names plates of the library, one to a line. The rendered frames are made from dry day plates of the
same size. Figures are medians over frames, in levels of 255. Contrast is the deviation within 16 px blocks.
"""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from signstage.composite.frame import render_frame
from signstage.optics.finish import measure_finish
from signstage.pictures import sheet, write_picture
from signstage.plan.frame import plan_frame
from signstage.plan.project import open_project
from signstage.plan.site import survey
from signstage.plates.library import load_plate
from signstage.plates.plate import Region
from signstage.recipe import DEFAULT_CONDITIONS, Recipe

BANDS_M = (3, 12), (12, 30), (30, 100)


def figures(rgb, site):
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    contrast = np.sqrt(np.maximum(cv2.blur(grey**2, (16, 16)) - cv2.blur(grey, (16, 16)) ** 2, 0))
    upright = ~site.level & ~site.sky & (site.regions != Region.OVERLAY)
    bands = (upright & (site.depth_m >= near) & (site.depth_m < far) for near, far in BANDS_M)
    means = [
        values[where].mean() if where.any() else np.nan
        for values, where in ((grey, site.road), *((contrast, b) for b in bands))
    ]
    return [*means, measure_finish(rgb).noise_levels]


def main(library, wet_names, night_names, sheet_path):
    project = open_project(Recipe(plates=[library], signs={"per_frame": 0}))
    by_name, rows = {ref.name: ref for ref in project.plates}, []
    print("road brightness; contrast at 3-12, 12-30 and 30-100 m; noise")
    for name, listed in (("rain", wet_names), ("night", night_names)):
        names = [Path(line).stem for line in Path(listed).read_text().split()]
        filmed = [survey(load_plate(by_name[stem], 1408)) for stem in names if stem in by_name]
        alike = tuple(ref for ref in project.plates_for["clear"] if len(ref.name) == len(names[0]))
        recipe = project.recipe.model_copy(update={"conditions": {name: DEFAULT_CONDITIONS[name]}})
        plans = [
            plan_frame(replace(project, recipe=recipe, plates_for={name: alike}), n)
            for n in range(len(filmed))
        ]
        kinds = {
            "filmed": [(site.plate.rgb, site) for site in filmed],
            "rendered": [(render_frame(plan, "windowed", trace=None), plan.view.site) for plan in plans],
        }
        for kind, frames in kinds.items():
            print(
                name, kind, len(frames), np.nanmedian([figures(*frame) for frame in frames], axis=0).round(1)
            )
            rows += [rgb for rgb, _ in frames[:4]]
    write_picture(Path(sheet_path), sheet(rows, 4, (480, 272)))


if __name__ == "__main__":
    main(*sys.argv[1:])
