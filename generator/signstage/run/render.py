"""Render a recipe into its folder, or whatever of it is still missing."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

from signstage.errors import SignstageError, require_extra
from signstage.plan.project import Project
from signstage.progress import say, track
from signstage.run.cluster import render_on_ray
from signstage.run.crew import Crew, known_device
from signstage.run.folder import SetFolder
from signstage.run.frames import in_order
from signstage.run.writer import FrameWriter, Outcome

MOST_FAILURES_IN_A_ROW = 5  # then it is the machine that is at fault, not a frame


def render_set(
    project: Project,
    *,
    device: str = "auto",
    blender: Path | None = None,
    workers: int | None = None,
    shard: tuple[int, int] = (0, 1),
    ray_address: str | None = None,
    crew: Crew | None = None,
) -> Path:
    """Return the set's folder. `shard` (i, n) makes every nth frame, from frame i.

    A `crew` that was started ahead is used in place of a new one.
    """
    assert project.recipe.out is not None
    folder = SetFolder(project.recipe.out, project)
    folder.check()
    started_s = time.time()
    count, numbers = folder.missing(range(shard[0], project.recipe.frames, shard[1]))
    if ray_address is None:
        outcomes = _render_here(folder, numbers, crew or Crew(blender, device, workers))
    else:
        require_extra("ray", "ray")
        outcomes = render_on_ray(ray_address, folder, numbers, blender, known_device(device))
    with closing(outcomes):
        _report(outcomes, count, folder)
    folder.finish(started_s)
    if shard[1] > 1:
        left = folder.missing(range(project.recipe.frames))[0]
        say(
            f"Shard {shard[0]}/{shard[1]} is done; the set lacks {left} of its {project.recipe.frames} frames"
        )
    return folder.root


def _render_here(folder: SetFolder, numbers: Iterator[int], crew: Crew) -> Generator[Outcome, None, None]:
    with crew:
        say(crew.ready().description)
        folder.prepare(crew.version)
        yield from in_order(FrameWriter(folder), numbers, crew)


def _report(outcomes: Iterator[Outcome], count: int, folder: SetFolder) -> None:
    """Show progress, and raise if any frame failed."""
    failures = in_a_row = signs = wanted_signs = 0
    for outcome in track(outcomes, count, "frames"):
        signs, wanted_signs = signs + outcome.signs, wanted_signs + outcome.wanted_signs
        in_a_row = in_a_row + 1 if outcome.error else 0
        if outcome.error:
            say(outcome.error)
            failures += 1
        if in_a_row == MOST_FAILURES_IN_A_ROW:
            break
    if failures:
        raise SignstageError(
            f"{failures} frames failed, and are logged in {folder.root / 'failed'}; run again to retry"
        )
    if signs < 0.9 * wanted_signs:
        say(
            f"Only {signs} of {wanted_signs} signs found a place in view; "
            "a wider signs.width_px leaves more room"
        )
