"""The functions of the Python API. Each imports its work when it runs, so that Blender can start first."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from signstage.errors import InputError

if TYPE_CHECKING:
    from signstage.exam.scores import Score
    from signstage.plan.project import Project
    from signstage.recipe import Recipe
    from signstage.run.frames import LabelledFrame

AnyPath = str | PathLike[str]


def load_recipe(path: AnyPath, overrides: Sequence[str] = ()) -> Recipe:
    """Read a recipe file, or the recipe of a rendered set. `overrides` are `KEY=VALUE`, as for `--set`."""
    from signstage.recipe import read_recipe

    return read_recipe(_path(path), _listed(overrides))[0]


def build_recipe(base: Recipe | None = None, /, **keys: Any) -> Recipe:
    """A recipe from the keys of a recipe file. Paths count from the current folder.

    With a `base`, the keys change it: `signs={"per_frame": 2}` keeps the rest of its `signs`, while
    `classes`, `conditions` and `plates` are replaced whole.
    """
    from signstage.documents import Document, Settings
    from signstage.recipe import located_recipe

    data = dict(base or {})
    for key, value in keys.items():
        if isinstance(value, Mapping) and isinstance(data.get(key), Settings) and "preset" not in value:
            value = dict(data[key]) | dict(value)
        data[key] = str(value) if key == "pack" and isinstance(value, PathLike) else value
    return located_recipe(Document(Path("recipe"), data), Path("recipe"))


def render(
    recipe: Recipe | AnyPath,
    out: AnyPath | None = None,
    *,
    overrides: Sequence[str] = (),
    device: str = "auto",
    blender: AnyPath | None = None,
    workers: int | None = None,
    shard: tuple[int, int] = (0, 1),
    ray_address: str | None = None,
) -> Path:
    """Render a YOLO set, or whatever of it is missing, and return its folder.

    `shard` (i, n) makes every nth frame, from frame i. The other options are those of `signstage render`.
    """
    from signstage.run.crew import Crew

    if not 0 <= shard[0] < shard[1]:
        raise InputError(f"shard {shard[0]}/{shard[1]}: write I/N with I from 0 to N-1, such as 0/8")
    _check_workers(workers)
    executable, crew = _path(blender) if blender else None, None
    with ExitStack() as stack:
        if ray_address is None:
            # Blender takes as long to start as all of the rest below, so they go side by side.
            try:
                crew = stack.enter_context(Crew(executable, device, workers))
            except InputError:
                open_recipe(recipe, overrides, executable)  # a fault in the recipe is named first
                raise
        from signstage.run.render import render_set

        return render_set(
            open_recipe(recipe, overrides, executable, out),
            device=device,
            blender=executable,
            shard=shard,
            ray_address=ray_address,
            crew=crew,
        )


def iter_frames(
    recipe: Recipe | AnyPath,
    numbers: Iterable[int] | None = None,
    *,
    device: str = "auto",
    blender: AnyPath | None = None,
    workers: int | None = None,
) -> Generator[LabelledFrame, None, None]:
    """Frames in memory, with the pixels and boxes that `render` would write. No set is made.

    `numbers` defaults to the recipe's `frames`, and may be endless. Blender starts with the first frame,
    and stops when the iterator ends, is closed or is dropped.
    """
    from signstage.run.crew import known_device
    from signstage.run.frames import labelled_frames

    _check_workers(workers)
    executable = _path(blender) if blender else None
    project = open_recipe(recipe, (), executable)
    numbers = range(project.recipe.frames) if numbers is None else numbers
    return labelled_frames(project, numbers, executable, known_device(device), workers)


def score(
    weights: AnyPath,
    exam: AnyPath | Sequence[AnyPath],
    *,
    json_file: AnyPath | None = None,
    size_px: int | None = None,
    device: str = "auto",
    pack: AnyPath | None = None,
    aliases: Mapping[str, Sequence[str]] | None = None,
    classes: Sequence[str] = (),
    any_class: bool = False,
    frames_per_drive: int | None = None,
    drop_seen: bool = False,
    trained_on: AnyPath | Sequence[AnyPath] = (),
    val: AnyPath | None = None,
    threshold: float | None = None,
    ids: AnyPath | None = None,
    split: Literal["test", "val"] = "test",
) -> Score:
    """Score a `.pt` or `.onnx` detector, or COCO predictions, on one or more sets of real frames.

    `json_file` stores the scores for `signstage compare`. The other options are those of `signstage eval`.
    """
    from signstage.datasets.pages import check_report_path, write_report
    from signstage.exam.evaluate import ExamOptions, evaluate

    if not (exams := [_path(each) for each in _listed(exam)]):
        raise InputError("exam: name at least one set of real frames")
    if json_file:
        check_report_path(_path(json_file))
    options = ExamOptions(
        size_px=size_px,
        device=device,
        pack=str(pack) if pack else None,
        aliases={name: _listed(others) for name, others in (aliases or {}).items()},
        classes=_listed(classes),
        any_class=any_class,
        frames_per_drive=frames_per_drive,
        drop_seen=drop_seen,
        trained_on=[_path(each) for each in _listed(trained_on)],
        val=_path(val) if val else None,
        threshold=threshold,
        ids=_path(ids) if ids else None,
        split=split,
    )
    results, _ = evaluate(_path(weights), exams, options)
    if json_file:
        write_report(_path(json_file), results.model_dump_json())
    [only] = results.scores
    return only.model_copy(update={"notes": [*results.notes, *only.notes]})


def open_recipe(
    recipe: Recipe | AnyPath, overrides: Sequence[str], blender: Path | None, out: AnyPath | None = None
) -> Project:
    """A recipe with its pack and plates. From a file, its errors name their lines."""
    from signstage.plan.project import open_project
    from signstage.recipe import Recipe, read_recipe

    if not isinstance(recipe, Recipe):
        settings, document = read_recipe(_path(recipe), _listed(overrides))
    elif overrides:
        raise InputError("overrides are for a recipe file; change a Recipe with build_recipe(recipe, ...)")
    else:
        settings, document = build_recipe(recipe), None
    if out:
        settings = settings.model_copy(update={"out": _path(out).resolve()})
    return open_project(settings, document, blender)


def _path(path: AnyPath) -> Path:
    return Path(path).expanduser()


def _listed(values: Any) -> list[Any]:
    """A lone string is one item, not its letters."""
    return [values] if isinstance(values, str | PathLike) else list(values)


def _check_workers(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise InputError(f"workers is {workers}; give 1 or more, or None for one a GPU or core")
