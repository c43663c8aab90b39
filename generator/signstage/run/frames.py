"""Finished frames in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import cv2

from signstage.composite.frame import render_frame
from signstage.labels.carried import carried_labels, carried_mask
from signstage.labels.view import Label
from signstage.pictures import Array
from signstage.plan.frame import FramePlan
from signstage.plan.project import Project
from signstage.run.crew import Crew

Result = TypeVar("Result")


@dataclass(frozen=True)
class Frame:
    rgb: Array
    labels: tuple[Label, ...]
    mask: Array | None
    plan: FramePlan


def make_frame(project: Project, plan: FramePlan, crew: Crew) -> Frame:
    rgb = render_frame(plan, project.recipe.render.mode, crew.trace)
    return Frame(rgb, (*plan.labels, *carried_labels(project, plan)), carried_mask(project, plan), plan)


def in_order(work: Callable[[int], Result], numbers: Iterable[int], crew: Crew) -> Iterator[Result]:
    """Run `work` on the crew's threads, a bounded number of frames ahead of the caller."""
    cv2.setNumThreads(1)  # frames are the unit of parallel work
    numbers = iter(numbers)
    with ThreadPoolExecutor(crew.threads) as pool:
        pending: deque[Future[Result]] = deque(
            pool.submit(work, n) for n in islice(numbers, 4 * crew.threads)
        )
        try:
            while pending:
                result = pending.popleft().result()
                pending.extend(pool.submit(work, n) for n in islice(numbers, 1))
                yield result
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            crew.stop()
            raise
