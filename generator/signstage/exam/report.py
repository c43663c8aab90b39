"""Results as tables, plots and pictures."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from signstage.datasets.pages import Part, close_up, plot, print_parts, write_page, write_report
from signstage.exam.paper import MIN_JUDGED_BOXES, Exam, ExamCard
from signstage.exam.results import OVERALL, Results
from signstage.exam.scores import Measure, Score
from signstage.exam.significance import MIN_DRIVES, MIN_SEEDS, Difference
from signstage.pictures import read_rgb

NOT_REAL = (
    "These are scores on renders, not real ones: a model scores far higher on its own renders than on a road."
)
NOT_AN_EXAM = "These frames choose checkpoints and steer `signstage next`, so their scores are flattered."
_CLASSES_PLOTTED = 60


def publish(results: Results, exam: Exam | None, json_file: Path, page: Path) -> None:
    """Write the JSON and the page, and print the tables. With the exam's frames, the page shows mistakes."""
    *details, result = describe(results)  # the answer comes last in a terminal, and first on a page
    pictures = _galleries(results, exam) if exam else []
    write_report(json_file, results.model_dump_json())
    write_page(page, f"{', '.join(results.arms())} on {results.exam.source}", [result, *details, *pictures])
    print_parts([*details, result])


def exam_part(card: ExamCard) -> Part:
    notes = [
        f"{card.source}: {card.frames} frames, {card.boxes} boxes, "
        f"{card.drives} drive{'s' * (card.drives != 1)}.",
        f"Judged, with {MIN_JUDGED_BOXES} boxes or more: {', '.join(card.judged)}.",
    ]
    if card.validation:
        return Part(f"Validation {card.fingerprint}", [notes[0], NOT_AN_EXAM])
    return (
        Part(f"Exam {card.fingerprint}", notes) if card.real else Part("No real exam", [notes[0], NOT_REAL])
    )


def describe(results: Results) -> list[Part]:
    arms, slices = results.arms(), results.slices()
    cautions = dict.fromkeys([*results.notes, *(note for each in results.scores for note in each.notes)])
    return [
        exam_part(results.exam),
        Part("Read with care", list(cautions)),
        _classes(arms),
        _confusions(arms),
        _operating_points(arms),
        _slices(results, slices),
        _summary(results, arms),
    ]


def _mean(values: Sequence[float]) -> str:
    return f"{np.mean(values):.3f}"


def _summary(results: Results, arms: dict[str, list[Score]]) -> Part:
    header = ["", "mAP50", "mAP50-95"]
    rows = [
        [arm, _mean([s.map50 for s in runs]), _mean([s.map50_95 for s in runs])] for arm, runs in arms.items()
    ]
    if len(results.scores) > len(arms):
        header.append("mAP50 of each seed")
        for row, runs in zip(rows, arms.values(), strict=True):
            row.append(", ".join(f"{run.map50:.3f}" for run in runs))
    notes = [_sentence(arm, next(iter(arms)), each[OVERALL]) for arm, each in results.differences.items()]
    if sizes := dict.fromkeys(str(each.size_px) for each in results.scores if each.size_px):
        caution = " Size alone can double a score, so this compares sizes too." * (len(sizes) > 1)
        notes.append(f"Scored at {' and '.join(sizes)} px.{caution}")
    return Part("Result", notes if results.exam.real else [NOT_REAL], header, rows)


def _sentence(arm: str, baseline: str, found: Difference) -> str:
    text = f"{arm} against {baseline}: {found.verdict}; mAP50 {found.gap:+.3f}"
    if found.verdict == "too few drives":
        return f"{text}. A test takes {MIN_DRIVES} drives."
    if found.interval is None:
        return f"{text} (p over drives alone {found.p_over_drives:.3f}). A test takes {MIN_SEEDS} seeds each."
    return (
        f"{text} (95% interval {found.interval[0]:+.3f} to {found.interval[1]:+.3f}; standard error "
        f"{found.seed_error:.3f} from seeds and {found.drive_error:.3f} from drives; "
        f"corrected p {found.p:.3f})."
    )


def _slices(results: Results, slices: dict[str, dict[str, list[Measure]]]) -> Part:
    def cell(arm: str, label: str) -> str:
        found = results.differences.get(arm, {}).get(label)
        mean = _mean([each.ap50 for each in slices[arm][label]])
        return f"{mean} ({found.verdict})" if found else mean

    first = next(iter(slices.values()))
    rows = [
        [label, str(runs[0].boxes), *(cell(arm, label) for arm in slices)] for label, runs in first.items()
    ]
    part = Part(
        "mAP50 by real boxes in training, sign size and condition", header=["", "boxes", *slices], rows=rows
    )
    _dots(
        part,
        {arm: {label: [m.ap50 for m in runs] for label, runs in own.items()} for arm, own in slices.items()},
    )
    return part


def _classes(arms: dict[str, list[Score]]) -> Part:
    runs = [run for each in arms.values() for run in each]
    values = {
        arm: {name: [run.classes[name].ap50 for run in own] for name in runs[0].classes}
        for arm, own in arms.items()
    }
    rows = []
    for name, about in runs[0].classes.items():
        counts = [count for run in runs if (count := run.classes[name].real_boxes) is not None]
        rows.append(
            [
                name,
                str(about.boxes),
                str(max(counts, default="?")),
                *(_mean(v[name]) for v in values.values()),
            ]
        )
    header = ["class", "boxes", "real boxes in training", *(arms if len(arms) > 1 else ["AP50"])]
    if len(arms) == 1:
        header.append("AP50-95")
        rows = [[*row, _mean([run.classes[row[0]].ap50_95 for run in runs])] for row in rows]
    part = Part("AP50 by class", header=header, rows=rows)
    if len(rows) <= _CLASSES_PLOTTED:
        _dots(part, values)
    return part


def _dots(part: Part, values: dict[str, dict[str, list[float]]]) -> None:
    """A bar for each arm's mean, and a dot for each seed."""
    labels = list(next(iter(values.values())))
    with plot(part, height_in=1 + len(labels) * (0.1 + 0.12 * len(values))) as (axes,):
        thickness = 0.8 / len(values)
        for index, by_label in enumerate(values.values()):
            rows = np.arange(len(labels)) + (index + 0.5) * thickness - 0.4
            runs = np.array([by_label[label] for label in labels])
            axes.barh(rows, runs.mean(axis=1), thickness * 0.9)
            if runs.shape[1] > 1:
                axes.scatter(
                    runs, np.repeat(rows, runs.shape[1]), s=6, color="black", zorder=3, clip_on=False
                )
        axes.set_yticks(range(len(labels)), [label[:40] for label in labels])
        axes.set(xlim=(0, 1), ylim=(len(labels) - 0.5, -0.5), xlabel="AP at IoU 0.5")
        if len(values) > 1:
            axes.figure.legend(
                axes.containers, list(values), loc="outside upper right", ncols=4, frameon=False
            )


def _operating_points(arms: dict[str, list[Score]]) -> Part:
    keys = ("threshold", "precision", "recall", "f1", "false_alarms_a_frame")
    rows = [
        [
            arm,
            " or ".join(dict.fromkeys(run.operating_point.chosen for run in runs)),
            *(_mean([getattr(run.operating_point, key) for run in runs]) for key in keys),
        ]
        for arm, runs in arms.items()
    ]
    header = ["", "chosen", "threshold", "precision", "recall", "F1", "false alarms a frame"]
    return Part("At one threshold, over all labelled classes", header=header, rows=rows)


def _confusions(arms: dict[str, list[Score]]) -> Part:
    rows = []
    for arm, runs in arms.items():
        counts: Counter[tuple[str, str]] = Counter()
        for labelled, taken_for, times in (confusion for run in runs for confusion in run.confusions):
            counts[labelled, taken_for] += times
        rows += [[arm, *pair, f"{times / len(runs):.3g}"] for pair, times in counts.most_common(5)]
    return Part("Commonest confusions", header=["", "labelled", "taken for", "times a run"], rows=rows)


def _galleries(results: Results, exam: Exam) -> list[Part]:
    parts = []
    for run, *_ in results.arms().values():
        for title, mistakes, colour, relation in (
            ("Largest misses", run.misses, "#00ff66", "taken for"),
            ("Surest false alarms", run.false_alarms, "#ff3030", "on"),
        ):
            part = Part(f"{title}: {run.name}")
            for each in mistakes:
                words = [
                    each.name,
                    each.score and f"{each.score:.2f}",
                    each.other and f"{relation} {each.other}",
                    f"in {each.picture}",
                ]
                picture = close_up(read_rgb(exam.frames[each.frame].image), each.box_xyxy, colour)
                part.pictures.append((", ".join(word for word in words if isinstance(word, str)), picture))
            parts.append(part)
    return parts
