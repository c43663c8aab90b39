"""The experiment file."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, PositiveInt, field_validator

from signstage.documents import Document, NameOrPath, OneOrMore, Settings, read_document
from signstage.errors import suggestion

Kind = Literal["real", "pretrain", "renders", "mixed", "library", "weather"]
Optimizer = Literal["AdamW", "SGD", "MuSGD"]
KINDS: tuple[Kind, ...] = get_args(Kind)
RATES: dict[Optimizer, float] = {"AdamW": 0.001, "SGD": 0.01, "MuSGD": 0.01}
MAX_SEEDS = 100

Size = Annotated[int, Field(ge=64, le=8192, multiple_of=32)]


def _any_case(names: Iterable[str]) -> BeforeValidator:
    spellings = {name.lower(): name for name in names}
    return BeforeValidator(lambda value: spellings.get(str(value).lower(), value))


class Arm(Settings):
    kind: Annotated[Kind, _any_case(KINDS)]
    weights: Path | None = None
    renders: OneOrMore[Path] = ()
    real_repeats: Annotated[int, Field(ge=1, le=1000)] = 4
    pretrain_share: Annotated[float, Field(gt=0, lt=1)] = 0.5


class Experiment(Settings):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    out: Path | None = None
    renders: OneOrMore[Path] = ()
    real: OneOrMore[Path] = ()
    val: OneOrMore[Path] = ()
    exam: OneOrMore[Path] = ()
    pack: NameOrPath | None = None
    aliases: dict[str, OneOrMore[str]] = Field(default_factory=dict)
    classes: OneOrMore[str] = ()
    model: NameOrPath = "yolov8s"
    pretrained: bool = True
    weights: Path | None = None
    arms: dict[str, Arm] = Field(default_factory=dict)
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**31)], ...] = Field(
        (0, 1, 2), min_length=1, max_length=MAX_SEEDS
    )
    steps: Annotated[int, Field(ge=2, le=10**8)] | None = None
    batch: Annotated[int, Field(ge=2, le=4096)] = 16
    size_px: Size = 640
    exam_size_px: Size = 1280
    optimizer: Annotated[Optimizer, _any_case(RATES)] | None = None
    rate: Annotated[float, Field(gt=0, lt=1)] | None = None
    frames_per_drive: PositiveInt | None = None
    drop_seen: bool = False

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_or_list(cls, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(dict.fromkeys(map(str, value)))
        if not (str(value).isdecimal() and 1 <= int(value) <= MAX_SEEDS):
            raise ValueError(f"give how many, from 1 to {MAX_SEEDS}, or a list such as [0, 1, 2]")
        return list(range(int(value)))

    @field_validator("arms", mode="before")
    @classmethod
    def _named_arms(cls, value: Any) -> Any:
        """`[real, mixed]`, or names of the user's own with a kind or a mapping each."""
        if not isinstance(value, dict):
            value = {str(name).lower(): {} for name in (value if isinstance(value, list) else [value])}
        if len({name.casefold() for name in value}) < len(value):
            raise ValueError("two arms' names differ only in letter case, and name folders; rename one")
        arms = {}
        for name, arm in value.items():
            if not re.fullmatch(r"\w[\w+-]{0,59}", name):
                raise ValueError(f"'{name}' names a folder; use letters, digits, '-' and '_'")
            arms[name] = {"kind": name} | (arm if isinstance(arm, dict) else {"kind": arm or name})
            if str(kind := arms[name]["kind"]).lower() not in KINDS:
                raise ValueError(f"unknown kind of arm '{kind}'; {suggestion(str(kind), KINDS)}")
        return arms


def read_experiment(path: Path, assignments: Iterable[str] = ()) -> Experiment:
    """With its defaults filled in. Paths count from the file's folder, or in `--set` from the current one."""
    document = read_document(path)
    document.override(assignments)
    given = document.as_model(Experiment)

    def located(value: Any, *key: str) -> Any:
        if isinstance(value, tuple):
            return tuple(located(each, *key) for each in value)
        from_option = any(
            document.places.get(key[:n], "").startswith("--set") for n in range(1, len(key) + 1)
        )
        return value and ((Path() if from_option else path.parent) / Path(value).expanduser()).resolve()

    update = {
        key: located(getattr(given, key), key) for key in ("out", "renders", "real", "val", "exam", "weights")
    }
    update["out"] = update["out"] or located(Path("out") / path.stem)
    if given.pack and located(given.pack, "pack").is_dir():
        update["pack"] = str(located(given.pack, "pack"))
    update["model"] = given.model.lower().removesuffix(".pt").removesuffix(".yaml")
    if given.model.endswith((".pt", ".yaml")) and (file := located(given.model, "model")).is_file():
        update |= {"weights": update["weights"] or file} if file.suffix == ".pt" else {"model": str(file)}
    kinds: list[Kind] = (
        ["real", "pretrain"] if given.real and given.renders else ["real" if given.real else "renders"]
    )
    update["arms"] = {
        name: arm.model_copy(
            update={
                "weights": located(arm.weights, "arms", name, "weights") or update["weights"],
                "renders": located(arm.renders, "arms", name, "renders") or update["renders"],
            }
        )
        for name, arm in (given.arms or {kind: Arm(kind=kind) for kind in kinds}).items()
    }
    # Published work found each of these right for its family. All arms get the same.
    update["optimizer"] = given.optimizer or ("MuSGD" if "yolo26" in Path(update["model"]).name else "AdamW")
    update["rate"] = given.rate or RATES[update["optimizer"]]
    experiment = given.model_copy(update=update)
    _check_sets(experiment, document)
    return experiment


def uses_real(arm: Arm) -> bool:
    return arm.kind != "renders"


def uses_renders(arm: Arm) -> bool:
    return arm.kind in ("pretrain", "renders", "mixed")


def _check_sets(experiment: Experiment, document: Document) -> None:
    for name, arm in experiment.arms.items():
        if uses_real(arm) and not experiment.real:
            raise document.error(
                ("arms", name), f"the arm '{name}' trains on real frames; name a set under 'real'"
            )
        if uses_renders(arm) and not arm.renders:
            raise document.error(
                ("arms", name), f"the arm '{name}' trains on renders; name a set under 'renders'"
            )
    for key in ("renders", "real", "val", "exam"):
        for path in getattr(experiment, key):
            if not path.exists():
                fix = "make it with `signstage render`" if key == "renders" else "check the path"
                raise document.error((key,), f"{key}: {path} does not exist; {fix}")
            if experiment.out and experiment.out.is_relative_to(path):
                raise document.error(("out",), f"out lies inside the set {path}; choose a folder outside it")
