"""Finished frames in memory."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from signstage.composite.frame import render_frame
from signstage.errors import InputError
from signstage.labels.carried import carried_labels, carried_mask
from signstage.labels.view import Label
from signstage.pictures import Array, encode, read_rgb
from signstage.plan.frame import FramePlan, plan_frame
from signstage.plan.project import Project
from signstage.run.blender import Trace
from signstage.run.compositor import Result, Work
from signstage.run.crew import Crew


@dataclass(frozen=True)
class Frame:
    rgb: Array
    labels: tuple[Label, ...]
    mask: Array | None
    plan: FramePlan


@dataclass(frozen=True, eq=False)
class LabelledFrame:
    """A frame as the Python API gives it. Boxes, ids and labels are in one order."""

    number: int
    condition: str
    rgb: Array = field(repr=False)  # uint8, rows x columns x 3
    boxes_xyxy: Array  # float32, boxes x 4, in pixels
    class_ids: Array  # int64, positions in `class_names`
    class_names: tuple[str, ...] = field(repr=False)  # all of the set's, as in its data.yaml
    labels: tuple[Label, ...] = field(repr=False)  # with name, outline, distance_m and visible_share
    mask: Array | None = field(repr=False)  # carried over from a plate that has one


def make_frame(project: Project, plan: FramePlan, trace: Trace) -> Frame:
    rgb = render_frame(plan, project.recipe.render.mode, trace)
    return Frame(rgb, (*plan.labels, *carried_labels(project, plan)), carried_mask(project, plan), plan)


def labelled_frames(
    project: Project, numbers: Iterable[int], blender: Path | None, device: str, workers: int | None
) -> Generator[LabelledFrame, None, None]:
    """Blender lives for as long as this generator runs."""
    make = partial(_labelled, project)
    own_threads = cv2.getNumThreads()
    try:
        with Crew(blender, device, workers) as crew, closing(in_order(make, numbers, crew.ready())) as frames:
            yield from frames
    finally:
        cv2.setNumThreads(own_threads)  # the caller's program goes on


def _labelled(project: Project, number: int, trace: Trace) -> LabelledFrame:
    if not isinstance(number, int | np.integer) or number < 0:
        raise InputError(f"{number!r} is not a frame's number; give whole numbers from 0")
    frame = make_frame(project, plan_frame(project, int(number)), trace)
    rgb, plan = frame.rgb, frame.plan
    if project.recipe.output.format == "jpg":  # compression is the last stage of the camera
        rgb = read_rgb(Path(f"frame {plan.number}"), encode(rgb, ".jpg", plan.look.jpeg_quality))
    return LabelledFrame(
        plan.number,
        plan.condition,
        rgb,
        np.array([label.box_xyxy for label in frame.labels], np.float32).reshape(-1, 4),
        np.array([project.names.index(label.name) for label in frame.labels], np.int64),
        project.names,
        frame.labels,
        frame.mask,
    )


def in_order(work: Work[Result], numbers: Iterable[int], crew: Crew) -> Generator[Result, None, None]:
    """Run `work` on the crew's threads, a bounded number of frames ahead of the caller."""
    cv2.setNumThreads(1)  # frames are the unit of parallel work
    numbers = iter(numbers)
    with ThreadPoolExecutor(crew.threads) as pool:
        pending: deque[Future[Result]] = deque(
            pool.submit(crew.make, work, n) for n in islice(numbers, 4 * crew.threads)
        )
        try:
            while pending:
                result = pending.popleft().result()
                pending.extend(pool.submit(crew.make, work, n) for n in islice(numbers, 1))
                yield result
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            crew.stop()
            raise
