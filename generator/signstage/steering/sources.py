"""Real sets, scores and experiments, opened so that nothing of an exam is read or used."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from signstage.datasets import is_set
from signstage.errors import InputError, suggestion
from signstage.exam.paper import open_without_exam
from signstage.exam.results import EXPERIMENT_FILE, VALIDATION_FILE, Results, read_results
from signstage.manifest import read_manifest
from signstage.reading import MAX_SETTINGS_BYTES, read_json
from signstage.steering.evidence import Evidence

SCORE_VALIDATION = "signstage eval WEIGHTS SET --split val --json val.json"
_RENDERED_ARMS = ("pretrain", "renders", "mixed")


class _Arm(BaseModel):
    kind: str
    renders: tuple[Path, ...] = ()


class _Experiment(BaseModel):
    """The little that is needed of an experiment, whose own model would bring torch with it."""

    format: Literal[1]
    real: tuple[Path, ...]
    exam: tuple[Path, ...]
    renders: tuple[Path, ...]
    pack: str | None
    aliases: dict[str, tuple[str, ...]]
    classes: tuple[str, ...]
    arms: dict[str, _Arm]


class _Record(BaseModel):
    experiment: _Experiment


@dataclass
class Sources:
    real: list[Path] = field(default_factory=list)
    trained_on: list[Path] = field(default_factory=list)
    exams: list[Path] = field(default_factory=list)
    results: list[Results] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What an experiment brings with it.
    rendered_set: Path | None = None
    pack: str | None = None
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    classes: tuple[str, ...] = ()

    def evidence(self, keep_away: Sequence[Path]) -> Evidence:
        exams = [*self.exams, *(path for path in keep_away if path not in self.trained_on)]
        sets = [open_without_exam(path, exams) for path in dict.fromkeys(self.real)]
        for each in sets:
            if any(frame.rendered for frame in each.frames):
                raise InputError(
                    f"{each.root}: its frames are rendered; give real frames, and this set as --recipe"
                )
        return Evidence(sets, self.results)


def find_sources(paths: Sequence[Path], arm: str | None = None) -> Sources:
    sources = Sources()
    experiments = {path: root for path in paths if (root := _experiment_around(path))}
    if arm and not experiments:
        raise InputError(f"--arm {arm}: chooses among an experiment's arms; give its folder, or drop --arm")
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder; check the path")
        if path in experiments:
            _add_experiment(sources, experiments[path], path.resolve(), arm)
        elif is_set(path):
            sources.real.append(path)
        else:
            sources.results += map(_validation_results, _score_files(path))
    return sources


def _experiment_around(path: Path) -> Path | None:
    """From its own folder, an arm's, a run's, or a run's weights."""
    if not (path.is_dir() or path.suffix.lower() in (".pt", ".onnx")) or (path.is_dir() and is_set(path)):
        return None
    here = path.resolve()
    return next((each for each in (here, *here.parents[:3]) if (each / EXPERIMENT_FILE).is_file()), None)


def _score_files(path: Path) -> list[Path]:
    files = sorted(path.glob("*.json")) if path.is_dir() else [path] * (path.suffix.lower() == ".json")
    if not files:
        raise InputError(
            f"{path}: not a YOLO set, scores or an experiment's folder; convert labels with "
            f"`signstage data import`, or score a model with `{SCORE_VALIDATION}`"
        )
    return files


def _validation_results(file: Path) -> Results:
    results = read_results(file)
    if not results.exam.validation:
        root = _experiment_around(file.parent)
        fix = (
            f"give the experiment's folder, {root}, whose validation scores are used"
            if root
            else f"score the validation split with `{SCORE_VALIDATION}`, and give that file"
        )
        raise InputError(f"{file}: these are an exam's scores, and an exam must never steer training; {fix}")
    return results


def _add_experiment(sources: Sources, root: Path, within: Path, wanted_arm: str | None) -> None:
    try:
        experiment = _Record.model_validate(read_json(root / EXPERIMENT_FILE, MAX_SETTINGS_BYTES)).experiment
    except ValidationError:
        raise InputError(f"{root / EXPERIMENT_FILE}: not of this signstage; run `signstage train`") from None
    inside = within.relative_to(root).parts[:2]
    wanted_arm = wanted_arm or next(iter(inside), None)
    if wanted_arm and wanted_arm not in experiment.arms:
        raise InputError(f"{root}: has no arm '{wanted_arm}'; {suggestion(wanted_arm, experiment.arms)}")
    by_arm: dict[str, list[Results]] = defaultdict(list)
    for file in sorted(root.glob(f"*/seed-*/{VALIDATION_FILE}")):
        run = file.parent.relative_to(root).parts
        if run[0] in ([wanted_arm] if wanted_arm else experiment.arms) and run[: len(inside)] == inside:
            by_arm[run[0]].append(_validation_results(file))

    def merit(name: str) -> tuple[bool, float]:
        """The errors that are left after renders are the ones for the next renders to mend."""
        scores = [each.scores[0].map50 for each in by_arm.get(name, ())]
        return experiment.arms[name].kind in _RENDERED_ARMS, float(np.mean(scores or [0]))

    arm = wanted_arm or max(by_arm or experiment.arms, key=merit)
    if results := by_arm.get(arm):
        sources.results += results
        sources.notes.append(f"The scores are those of the arm '{arm}' on validation frames.")
    else:
        fix = "run `signstage train` again, which adds them if it has enough real validation frames"
        if not any(path.exists() for path in experiment.real):
            raise InputError(
                f"{root}: has no validation scores and no real set; name one under 'val', and {fix}"
            )
        sources.notes.append(f"The experiment has no validation scores, so only labels were used; {fix}.")
    sources.real += filter(Path.exists, experiment.real)
    sources.notes += [
        f"{path} is gone, and was not counted." for path in experiment.real if not path.exists()
    ]
    sources.trained_on += experiment.real
    sources.exams += experiment.exam
    renders = experiment.arms[arm].renders or experiment.renders
    sources.rendered_set = sources.rendered_set or next(
        (path for path in renders if path.is_dir() and read_manifest(path)), None
    )
    sources.pack = sources.pack or experiment.pack
    sources.aliases |= experiment.aliases
    sources.classes += experiment.classes
