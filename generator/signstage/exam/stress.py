"""`signstage stress`: several models on the same real frames and boxes, in rising synthetic weather."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from signstage.datasets.pages import Part, plot
from signstage.datasets.survey import horizon_share, spread_out
from signstage.exam.corruptions import CORRUPTIONS, corrupt
from signstage.exam.detections import Detections
from signstage.exam.evaluate import ExamOptions, open_detector
from signstage.exam.history import unseen_exam
from signstage.exam.matching import match
from signstage.exam.paper import Exam, open_exam
from signstage.exam.report import exam_part
from signstage.exam.scores import mean_average_precision
from signstage.pictures import Array, BoxXyxy, read_rgb
from signstage.plates.library import fit
from signstage.plates.plate import Plate, PlateMeta
from signstage.progress import track
from signstage.weather import apply_weather

SYNTHETIC = (
    "Synthetic: this weather was generated on real frames, "
    "so it ranks models and does not predict real scores. "
    "A model trained on renders, or by a 'weather' arm, has met our generator; trust the independent rows."
)
LEVEL_STREET = (
    "Our weather took each frame for a level street; with the footage extra it finds sky and depth."
)
_FOCAL_WIDTHS = 0.8  # a usual dashcam
_VISIBILITIES_M = (300, 120, 60)
OURS: dict[str, dict[str, dict[str, Any]]] = {
    "fog": {f"{metres} m": {"visibility_m": metres} for metres in _VISIBILITIES_M},
    "rain": {f"{rate} mm/h": {"rain_mm_h": rate} for rate in (5, 20, 60)},
    "night": {
        "dusk": {"light": "dusk"},
        "lit street": {"light": "night", "street_lamp_share": 1},
        "unlit road": {"light": "night", "street_lamp_share": 0},
    },
    "dust": {f"{metres} m": {"air": "dust", "visibility_m": metres} for metres in _VISIBILITIES_M},
}


@dataclass(frozen=True)
class Stress:
    kind: str
    generator: str = ""  # "ours" or "independent"
    level: int = 0
    label: str = ""
    condition: dict[str, Any] = field(default_factory=dict)

    def apply(self, plate: Plate, boxes_xyxy: list[BoxXyxy], seed: int) -> Array:
        if self.generator == "ours":
            scene: dict[str, Any] = {"depth_m": plate.depth_m, "regions": plate.regions, "meta": plate.meta}
            return apply_weather(plate.rgb, self.condition, seed=seed, boxes_xyxy=boxes_xyxy, **scene).rgb
        return corrupt(plate.rgb, self.kind, self.level, seed) if self.generator else plate.rgb


def can_analyse() -> bool:
    return all(map(find_spec, ("timm", "transformers")))


def _as_plate(rgb: Array, horizon: float | None) -> Plate:
    """With its sky and depth estimated, unless a guess at the horizon is given to stand in for them."""
    if horizon is not None:
        return Plate("", rgb, PlateMeta(horizon_row=horizon * len(rgb)))
    from signstage.plates.analysis import Models, analyse, glance_at

    size_px = rgb.shape[1::-1]
    meta = PlateMeta(focal_px=_FOCAL_WIDTHS * size_px[0], filmed_signs=())
    plate = analyse(Plate("", rgb, meta), glance_at(rgb), Models())
    assert plate.regions is not None and plate.depth_m is not None
    return Plate("", rgb, plate.meta, fit(plate.regions, size_px), fit(plate.depth_m, size_px))


def stresses(kinds: Sequence[str]) -> list[Stress]:
    found = [Stress("as filmed")]
    for kind in kinds or CORRUPTIONS:
        found += [Stress(kind, "independent", level, f"level {level}") for level in (1, 2, 3)]
        found += [
            Stress(kind, "ours", level, *each) for level, each in enumerate(OURS.get(kind, {}).items(), 1)
        ]
    return found


def stress_table(
    exam_path: Path, weights: Sequence[Path], kinds: Sequence[str], frame_count: int, options: ExamOptions
) -> tuple[str, list[Part]]:
    """The results as JSON, and as parts of a report. Seeds of one arm are averaged."""
    detectors = [open_detector(path, options) for path in weights]
    histories = [each.history for each in detectors]
    exam = unseen_exam(
        open_exam([exam_path], options.terms(histories[0])), histories, options.drop_seen, "--drop-seen"
    )
    if len(exam.frames) > frame_count:
        everything = range(len(exam.frames))
        exam = exam.without(set(everything) - set(spread_out(everything, frame_count)))
    for each in detectors:
        Detections(each.names, []).in_terms_of(exam)  # names that do not match fail before the long part

    rows, pictures = stresses(kinds), Part("One frame under each stress")
    has_ours = any(row.generator == "ours" for row in rows)
    horizon = None if has_ours and can_analyse() else horizon_share(exam.frames)
    shown = max(range(len(exam.frames)), key=lambda index: len(exam.frames[index].boxes))
    found: list[list[list[Array]]] = [[[] for _ in detectors] for _ in rows]
    for index, frame in track(enumerate(exam.frames), len(exam.frames), "frames stressed"):
        plate, boxes_xyxy = _as_plate(read_rgb(frame.image), horizon), [box.box_xyxy for box in frame.boxes]
        for stress, by_detector in zip(rows, found, strict=True):
            rgb = stress.apply(plate, boxes_xyxy, seed=index)
            for detector, by_frame in zip(detectors, by_detector, strict=True):
                by_frame.append(detector.detect_in(rgb))
            if index == shown and stress.generator:
                small = cv2.resize(rgb, None, None, *[350 / rgb.shape[1]] * 2, cv2.INTER_AREA)
                pictures.pictures.append((f"{stress.kind}, {stress.generator}, {stress.label}", small))

    columns: dict[str, str] = {}
    scores: dict[str, list[list[float]]] = {}
    for position, (path, detector) in enumerate(zip(weights, detectors, strict=True)):
        name = detector.history.arm if detector.history.arm not in ("", *columns.values()) else str(path)
        runs = scores.setdefault(columns.setdefault(detector.history.method or str(path), name), [])
        runs.append(
            [_map50(exam, Detections(detector.names, by_detector[position])) for by_detector in found]
        )
    means = {name: np.mean(runs, axis=0).tolist() for name, runs in scores.items()}
    notes = [
        SYNTHETIC,
        *([LEVEL_STREET] if has_ours and horizon is not None else []),
        *(
            f"The training data of {path} is not known."
            for path, history in zip(weights, histories, strict=True)
            if not history.seen
        ),
    ]
    return _stored(exam, rows, means), [exam_part(exam.card), _table(rows, means, notes), pictures]


def _map50(exam: Exam, detections: Detections) -> float:
    return mean_average_precision(exam, match(exam, detections))[0]


def _stored(exam: Exam, rows: list[Stress], means: dict[str, list[float]]) -> str:
    table = [
        {
            "stress": row.kind,
            "generator": row.generator,
            "level": row.level,
            "map50": {name: values[index] for name, values in means.items()},
        }
        for index, row in enumerate(rows)
    ]
    stored = {"kind": "signstage-report", "format": 1, "synthetic": True, "exam": exam.card.model_dump()}
    return json.dumps(stored | {"rows": table}, indent=1)


def _table(rows: list[Stress], means: dict[str, list[float]], notes: list[str]) -> Part:
    cells = [
        [row.kind, row.generator, row.label, *(f"{values[index]:.3f}" for values in means.values())]
        for index, row in enumerate(rows)
    ]
    part = Part("mAP50 under synthetic stress", notes, ["stress", "generator", "", *means], cells)
    kinds = list(dict.fromkeys(row.kind for row in rows[1:]))
    with plot(part, columns=len(kinds)) as panels:
        for axes, kind in zip(panels, kinds, strict=True):
            for colour, values in enumerate(means.values()):
                for generator, style in (("independent", "-"), ("ours", ":")):
                    own = [
                        values[i]
                        for i, row in enumerate(rows)
                        if (row.kind, row.generator) == (kind, generator)
                    ]
                    axes.plot([values[0], *own], style, color=f"C{colour}", marker=".")
            axes.set(title=kind, ylim=(0, 1), xticks=range(4), xlabel="level (dotted: ours)")
        panels[0].figure.legend(
            panels[0].lines[::2], list(means), loc="outside upper right", ncols=4, frameon=False
        )
    return part
