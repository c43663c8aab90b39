"""`signstage train` and `signstage export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
) -> None:
    """Train each arm with each seed, score them on real frames, and compare. Run it again to resume."""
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
    print_parts(describe(plan, devices))
    if estimate:
        return
    page = plan.out / "results.html"
    if results := conduct(plan, devices):
        publish(results, plan.material.exam, page.with_suffix(".json"), page)
    else:
        print_parts([validation_scores(plan)])
    others = f" and {len(plan.runs) - 1} more like it" if len(plan.runs) > 1 else ""
    print(f"The weights are {plan.runs[0].weights}{others}" + (f"; the page is {page}" if results else ""))


def export(
    weights: Annotated[Path, Argument(help="A trained .pt file.")],
    to: Annotated[Path | None, Option(help="The ONNX file.  [default: beside the weights]")] = None,
    camera: Annotated[
        str | None, Option(help="Its size, as 1920x1080, or one of its frames.  [default: as in training]")
    ] = None,
    size: Annotated[int, Option(min=64, max=8192, help="The input's long side in pixels.")] = 1280,
) -> None:
    """Write ONNX at the camera's aspect ratio, and check it against the checkpoint."""
    require_extra("train", "ultralytics", "onnx", "onnxruntime")
    from signstage.training.export import export_onnx

    to = to or weights.with_suffix(".onnx")
    done = export_onnx(weights, to, size, camera)
    print(
        f"It differs from the checkpoint by at most {done.box_gap_px:.4f} px and {done.score_gap:.6f} in "
        "score."
    )
    print(f"The {done.size_px[0]}x{done.size_px[1]} export is {to}")
