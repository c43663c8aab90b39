"""Scores on one exam as a stored file, and the comparison of their arms."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from signstage.errors import InputError
from signstage.exam.paper import ExamCard
from signstage.exam.scores import Measure, Score, Stored, by_real_boxes, mean_of
from signstage.exam.significance import Difference, as_a_family, difference
from signstage.reading import read_json

OVERALL = "all judged classes"
EXPERIMENT_FILE = "experiment.json"  # in an experiment's folder
VALIDATION_FILE = "validation.json"  # in the folder of each of its runs


class Results(Stored):
    kind: Literal["signstage-report"] = "signstage-report"
    format: Literal[1] = 1
    exam: ExamCard
    notes: list[str] = Field(default_factory=list)
    # From the first arm, by arm and slice.
    differences: dict[str, dict[str, Difference]] = Field(default_factory=dict)
    scores: list[Score]

    def arms(self) -> dict[str, list[Score]]:
        arms: dict[str, list[Score]] = {}
        for each in self.scores:
            arms.setdefault(each.arm or each.name, []).append(each)
        return arms

    def slices(self) -> dict[str, dict[str, list[Measure]]]:
        """By arm and slice, a measure for each seed. All arms share one grouping of classes by real boxes."""
        fullest = max(self.scores, key=lambda each: sum(c.real_boxes or 0 for c in each.classes.values()))
        groups = {OVERALL: list(self.exam.judged)} | by_real_boxes(fullest.classes)

        def of_one(score: Score) -> dict[str, Measure]:
            grouped = {
                label: mean_of([score.classes[name] for name in names]) for label, names in groups.items()
            }
            sizes = {f"size {label}": each for label, each in score.sizes.items()}
            return grouped | sizes | {f"condition {label}": each for label, each in score.conditions.items()}

        by_arm = {arm: [of_one(score) for score in scores] for arm, scores in self.arms().items()}
        return {
            arm: {label: [run[label] for run in runs] for label in runs[0]} for arm, runs in by_arm.items()
        }

    def compared(self) -> "Results":
        """With each arm tested against the first: overall as one family of tests, by slice as another."""
        (_, baseline), *others = self.slices().items()
        differences: dict[str, dict[str, Difference]] = {arm: {} for arm, _ in others}
        for labels in ([OVERALL], [label for label in baseline if label != OVERALL]):
            raw = {
                (arm, label): difference(baseline[label], own[label])
                for arm, own in others
                for label in labels
            }
            for (arm, label), corrected in zip(raw, as_a_family(list(raw.values())), strict=True):
                differences[arm][label] = corrected
        return self.model_copy(update={"differences": differences})


def read_results(path: Path) -> Results:
    try:
        results = Results.model_validate(read_json(path))
    except ValidationError:
        results = None
    if (
        results is None
        or not results.scores
        or any(set(s.classes) != set(results.exam.judged) for s in results.scores)
    ):
        raise InputError(
            f"{path}: not box scores from this version of signstage; make them with `signstage eval`"
        )
    return results


def compare(paths: Sequence[Path]) -> Results:
    """Each path is a file of scores, a folder of one arm's seeds, or an experiment's folder."""
    first: tuple[Path, Results] | None = None
    arms: dict[str, str] = {}
    scores: dict[str, Score] = {}
    notes: list[str] = []
    for path in paths:
        for file in _score_files(path):
            results = read_results(file)
            first = first or (file, results)
            if results.exam.fingerprint != first[1].exam.fingerprint:
                raise InputError(
                    f"{file}: scored on exam {results.exam.fingerprint}, but {first[0]} on "
                    f"{first[1].exam.fingerprint}; scores from different exams are never compared"
                )
            notes += results.notes
            for each in results.scores:
                name = each.arm or path.stem
                name = f"{name} ({path})" if name in arms.values() else name
                arm = arms.setdefault(f"{each.method or (path, each.arm)} at {each.size_px}", name)
                # One run, scored twice or through its export, is not two seeds.
                run = f"{arm}: {each.seed if each.method else each.model}"
                scores.setdefault(run, each.model_copy(update={"arm": arm}))
    assert first is not None
    gathered = Results(exam=first[1].exam, scores=list(scores.values()), notes=list(dict.fromkeys(notes)))
    if not gathered.exam.real:
        raise InputError(
            f"{first[0]}: scored on renders, which cannot tell arms apart; score them on real frames"
        )
    if len(gathered.arms()) < 2:
        raise InputError("these scores are all of one arm or model; give the scores of another as well")
    return gathered.compared()


def _score_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder; check the path")
    if not path.is_dir():
        return [path]
    files = [path / "results.json"] if (path / "results.json").is_file() else sorted(path.glob("*.json"))
    if not files:
        raise InputError(f"{path}: holds no scores; write them there with `signstage eval --json`")
    return files
