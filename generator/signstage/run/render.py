"""Render a recipe into its folder, or whatever of it is still missing."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from signstage.errors import SignstageError
from signstage.plan.frame import plan_frame
from signstage.plan.project import Project
from signstage.progress import say, track
from signstage.run.blender import BlenderError
from signstage.run.crew import Crew
from signstage.run.folder import SetFolder
from signstage.run.frames import in_order, make_frame

MOST_FAILURES_IN_A_ROW = 5  # then it is the machine that is at fault, not a frame


@dataclass(frozen=True)
class Outcome:
    signs: int = 0
    wanted_signs: int = 0
    error: str | None = None


@dataclass
class FrameWriter:
    """Makes frame number n and writes it. Safe to call from many threads."""

    folder: SetFolder
    crew: Crew
    _credited: set[tuple[str, str]] = field(default_factory=set)
    _crediting: threading.Lock = field(default_factory=threading.Lock)

    def __call__(self, number: int) -> Outcome:
        project = self.folder.project
        plan = plan_frame(project, number)
        try:
            frame = make_frame(project, plan, self.crew)
        except BlenderError as error:
            if self.crew.stopped:
                raise
            self.folder.log_failure(plan, error)
            return Outcome(error=f"frame {number}: {error}")
        with self._crediting:
            for source in (project.pack, plan.view.site.plate.meta):
                if (source.licence, source.credit) not in self._credited:
                    self.folder.credit(source.licence, source.credit)
                    self._credited.add((source.licence, source.credit))
        self.folder.write(frame)
        return Outcome(len(plan.labels), plan.wanted_signs)


def render_set(
    project: Project,
    *,
    device: str = "auto",
    blender: Path | None = None,
    workers: int | None = None,
    shard: tuple[int, int] = (0, 1),
) -> Path:
    """Return the set's folder. `shard` (i, n) makes every nth frame, from frame i."""
    assert project.recipe.out is not None
    folder = SetFolder(project.recipe.out, project)
    folder.check()
    started_s = time.time()
    count, numbers = folder.missing(range(shard[0], project.recipe.frames, shard[1]))
    with Crew(blender, device, workers) as crew:
        say(crew.ready().description)
        folder.prepare(crew.version)
        report(in_order(FrameWriter(folder, crew), numbers, crew), count, folder)
    folder.sweep(started_s)
    return folder.root


def report(outcomes: Iterator[Outcome], count: int, folder: SetFolder) -> None:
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
            f"{failures} frames failed; their Shots are in {folder.root / 'failed'}. Run again to retry"
        )
    if signs < 0.9 * wanted_signs:
        say(
            f"Only {signs} of {wanted_signs} signs found a place in view; "
            "a wider signs.width_px leaves more room"
        )
