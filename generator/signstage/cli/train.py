"""`signstage train` and `signstage export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from signstage.cli.data import tables
from signstage.cli.ending import AsJson, command, finish, prose, shown
from signstage.errors import require_extra

Device = Annotated[str, Option(help="auto, cpu, mps, or GPU numbers such as 0,1.")]


def train(
    experiment: Annotated[
        Path, Argument(help="A YAML file that names the sets, the model, the arms and the seeds.")
    ],
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting.")
    ] = None,
    device: Device = "auto",
    estimate: Annotated[
        bool, Option("--estimate", help="Show the exam, the plan and the time; train nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Train detectors, and compare them on real frames.

    Each arm is trained with each seed. Run it again to resume.

    \b
    Examples:
      signstage train experiment.yaml --estimate
      signstage train experiment.yaml --set seeds=5 --device 0,1
    """
    from signstage.datasets.pages import print_parts
    from signstage.training.experiment import read_experiment

    settings = read_experiment(experiment, assignments or ())
    require_extra("train", "ultralytics", "albumentations")
    from signstage.exam.report import publish
    from signstage.training.conduct import check_out, conduct, validation_scores
    from signstage.training.machine import pick_devices, use_cores
    from signstage.training.plan import describe, make_plan

    assert settings.out is not None
    check_out(settings.out)
    devices = pick_devices(device)
    use_cores()
    plan = make_plan(settings)
    parts = describe(plan, devices)
    with prose(as_json):
        print_parts(parts)
    if estimate:
        changes = [word for assignment in assignments or () for word in ("--set", assignment)]
        finish("Nothing was trained", command("train", experiment, *changes), as_json, tables=tables(parts))
        return
    scores, page = plan.out / "results.json", plan.out / "results.html"
    with prose(as_json):
        if results := conduct(plan, devices):
            publish(results, plan.material.exam, scores, page)
        else:
            print_parts([validation_scores(plan)])
    weights = [run.weights for run in plan.runs]
    # No run is picked by its exam score, which would then flatter it.
    pattern = shown(plan.out) / "ARM/seed-N" / weights[0].name if len(weights) > 1 else shown(weights[0])
    examined = results is not None and results.exam.real
    finish(
        f"The weights are {pattern}" + (f", and the page is {shown(page)}" if results else ""),
        command("export", pattern) if examined else command("eval", pattern, "REAL_SET"),
        as_json,
        weights=weights,
        scores=scores if results else None,
        page=page if results else None,
    )


def export(
    weights: Annotated[Path, Argument(help="A trained .pt file.")],
    to: Annotated[Path | None, Option(help="The ONNX file.  [default: beside the weights]")] = None,
    camera: Annotated[
        str | None, Option(help="Its size, as 1920x1080, or one of its frames.  [default: as in training]")
    ] = None,
    size: Annotated[int, Option(min=64, max=8192, help="The input's long side in pixels.")] = 1280,
    as_json: AsJson = False,
) -> None:
    """Write a detector as ONNX, at the camera's aspect ratio.

    The export is checked against the checkpoint.

    \b
    Example:
      signstage export weights.pt --camera 1920x1080
    """
    require_extra("train", "ultralytics", "onnx", "onnxruntime")
    from signstage.training.export import export_onnx

    to = to or weights.with_suffix(".onnx")
    done = export_onnx(weights, to, size, camera)
    gaps = f"{done.box_gap_px:.4f} px and {done.score_gap:.6f} in score"
    with prose(as_json):
        print(f"It differs from the checkpoint by at most {gaps}.")
    where = f"The {done.size_px[0]}x{done.size_px[1]} export is {to}"
    finish(where, command("eval", to, "REAL_SET"), as_json, onnx=to, **vars(done))
