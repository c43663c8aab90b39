"""An experiment as a list of runs, checked and described before any of them starts."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from pathlib import Path

from signstage.datasets.pages import Part
from signstage.datasets.survey import fingerprint
from signstage.errors import InputError
from signstage.exam.history import history_of
from signstage.exam.report import exam_part
from signstage.files import digest
from signstage.training.arms import Stage, schedule, stages
from signstage.training.cautions import cautions
from signstage.training.estimate import estimate_s
from signstage.training.experiment import Experiment
from signstage.training.material import Material, gather
from signstage.training.run import Run
from signstage.training.trainer import Setup
from signstage.training.weights import fetch_pretrained, history_to_start_from, new_model

RANDOM = "random"


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    out: Path
    material: Material
    runs: list[Run]  # seed by seed, so that an experiment cut short has tried every arm
    notes: list[str]


def make_plan(experiment: Experiment) -> Plan:
    assert experiment.out and experiment.optimizer and experiment.rate
    architecture = experiment.model if experiment.model.endswith(".yaml") else f"{experiment.model}.yaml"
    earlier = {
        arm.weights: history_to_start_from(arm.weights) for arm in experiment.arms.values() if arm.weights
    }
    material = gather(experiment, list(earlier.values()))
    pretrained, notes = _pretrained(experiment, experiment.out, architecture)
    notes = material.notes + notes
    rounds, round_steps = schedule(experiment, material)
    frames = material.real or next(iter(material.renders.values()))
    camera_px = Counter(frame.size_px for frame in frames).most_common(1)[0][0]
    validation = material.validation
    setup = Setup(
        material.names,
        0,
        experiment.batch,
        experiment.size_px,
        experiment.exam_size_px,
        experiment.optimizer,
        experiment.rate,
    )

    runs = []
    for name, arm in experiment.arms.items():
        own_stages, start = stages(arm, material, rounds, round_steps), arm.weights or pretrained
        used = list(
            {f.image: f for stage in own_stages for pool in stage.pools for f in pool.frames}.values()
        )
        history = history_of(used, material.looks_of(used), validation.looks if validation else ())
        history.weather = own_stages[-1].weather
        if arm.weights:
            history = history.after(earlier[arm.weights])
            if not earlier[arm.weights].seen:
                notes.append(
                    f"What {arm.weights.name} was trained on is not known, "
                    "so the exam was not checked against it."
                )
        settings = asdict(setup) | {
            "model": digest(Path(architecture).read_bytes())
            if Path(architecture).is_absolute()
            else experiment.model,
            "weights": digest(start.read_bytes()) if start else RANDOM,
            "steps": {stage.name: stage.steps for stage in own_stages},
            "data": [_data_of(stage, material) for stage in own_stages],
            "validation": validation and fingerprint(validation.frames, validation.looks),
        }
        about = {
            "arm": name,
            "method": digest(json.dumps(settings)),
            "terms": material.terms,
            "camera_px": camera_px,
        }
        settings["exam"] = (
            material.exam.card.fingerprint if material.exam and material.exam.card.real else None
        )
        runs += [
            Run(
                experiment.out / name / f"seed-{seed}",
                json.loads(json.dumps(settings | {"seed": seed})),
                replace(setup, seed=seed),
                own_stages,
                architecture,
                start,
                validation,
                material.exam,
                history.model_copy(update=about | {"seed": seed}),
            )
            for seed in experiment.seeds
        ]
    for run in runs:
        _check_unchanged(run)
    notes += cautions(experiment, material, rounds * round_steps)
    runs.sort(key=lambda run: experiment.seeds.index(run.setup.seed))
    return Plan(experiment, experiment.out, material, runs, list(dict.fromkeys(notes)))


def describe(plan: Plan, devices: list[str]) -> list[Part]:
    experiment, material = plan.experiment, plan.material
    rows = [
        [name, stage.name, str(stage.steps), _contents(stage)]
        for name, run in {run.history.arm: run for run in plan.runs}.items()
        for stage in run.stages
    ]
    validation = material.validation
    notes = [
        f"{len(material.names)} classes; {experiment.optimizer} at {experiment.rate:g}; "
        f"batch {experiment.batch}; "
        f"trained at {experiment.size_px} px and scored at {experiment.exam_size_px} px; "
        f"seeds {', '.join(map(str, experiment.seeds))}.",
        *(
            [f"Checkpoints and thresholds are chosen on {len(validation.frames)} real frames."]
            if validation
            else []
        ),
        *plan.notes,
        f"Time on {', '.join(devices)}: about {timedelta(seconds=round(estimate_s(plan.runs, devices)))}.",
    ]
    exam = [exam_part(material.exam.card)] if material.exam else []
    return [*exam, Part("Plan", notes, ["arm", "stage", "steps", "frames"], rows)]


def _contents(stage: Stage) -> str:
    pools = [
        f"{len(pool.frames)} {'rendered' if pool.frames[0].rendered else 'real'}"
        + (f" ({pool.share:.0%})" if len(stage.pools) > 1 else "")
        for pool in stage.pools
    ]
    return " + ".join(pools) + (f", weather: {' and '.join(stage.weather)}" if stage.weather else "")


def _data_of(stage: Stage, material: Material) -> dict[str, object]:
    pools = [
        {
            "frames": len(pool.frames),
            "share": pool.share,
            "fingerprint": fingerprint(pool.frames, material.looks_of(pool.frames)),
        }
        for pool in stage.pools
    ]
    return {"pools": pools, "weather": stage.weather}


def _pretrained(experiment: Experiment, out: Path, architecture: str) -> tuple[Path | None, list[str]]:
    """What the arms that have no weights of their own start from, and a note if that is nothing."""
    if all(arm.weights for arm in experiment.arms.values()):
        return None, []
    new_model(architecture, 1)  # a wrong name fails here, before anything is fetched
    if not experiment.pretrained:
        return None, ["Starting from random weights: as asked."]
    if not _began_at_random(out) and (weights := fetch_pretrained(experiment.model)):
        return weights, []
    return None, [f"Starting from random weights: no pretrained {Path(experiment.model).stem} can be had."]


def _began_at_random(out: Path) -> bool:
    """If so, later runs do too, though the pretrained weights may have come within reach."""
    begun = (file for file in out.glob("*/seed-*/run.json") if any(file.parent.glob("*/rounds.json")))
    return any(json.loads(file.read_text())["settings"]["weights"] == RANDOM for file in begun)


def _check_unchanged(run: Run) -> None:
    if not (run.record.is_file() and any(run.folder.glob("*/rounds.json"))):
        return
    before = json.loads(run.record.read_text())["settings"]
    for key, value in run.settings.items():
        if before.get(key) != value and (key != "exam" or before.get(key)):
            other_exam = "; `signstage eval` scores its weights on another exam" if key == "exam" else ""
            raise InputError(
                f"{run.folder}: was trained with other settings ('{key}' has changed); "
                f"give the experiment a new 'out', or remove that folder{other_exam}"
            )
