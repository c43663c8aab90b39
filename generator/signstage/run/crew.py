"""The Blenders and compositors of a run: how many, on which devices, and their replacement when one fails."""

import itertools
import queue
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import TracebackType

from signstage.errors import InputError, SignstageError, suggestion
from signstage.run.batching import GPU_CALL_COST_RAYS, trace_batched
from signstage.run.blender import PATIENCE_S, Blender, BlenderError, Traced
from signstage.run.compositor import CompositorError, Compositors, Result, Work
from signstage.run.cores import confine, release, usable_cores
from signstage_blender.shot import GPU_KINDS, Job

DEVICES = ("auto", "cpu", "gpu", *GPU_KINDS)
TRIES = 3
MOST_CPU_WORKERS = 16  # more would wait for the one Python that carries their windows
FRAMES_A_GPU = 4  # in hand, so that others are planned and composited while the GPU traces one
MOST_THREADS_ALONE = 2  # with more frames in hand, each gets a process
# A hang is anything far slower than the slowest processor.
LEAST_PATIENCE_S, SLOWEST_RAYS_PER_S = 120.0, 20_000


def known_device(name: str) -> str:
    if name.lower() not in DEVICES:
        raise InputError(f"unknown device '{name}'; {suggestion(name, DEVICES)}")
    return name.lower()


class StoppedError(SignstageError):
    """The run is ending, through no fault of this frame."""


class Crew:
    """`make` and `trace` may be called from many threads. Blender starts at once; `ready` waits for it."""

    def __init__(
        self,
        executable: Path | None = None,
        device: str = "auto",
        workers: int | None = None,
        cores: int | None = None,
    ):
        self._executable, self._device, self._workers = executable, known_device(device), workers
        self._cores = cores or usable_cores()
        # Small windows do not divide well among threads, so each core gets a Blender of its own.
        self._cpu_workers = workers or min(self._cores, MOST_CPU_WORKERS)
        self._idle: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._released: set[Blender] = set()
        self._compositors = Compositors()
        self._frames_begun = itertools.count()
        self.stopped = False
        self._blenders = [self._start(0)]
        self.version = self.description = ""
        self.threads = 0  # how many frames to keep in hand

    def ready(self) -> "Crew":
        self.version, self._device, gpus = self._blenders[0].greet()
        count = (self._workers or len(gpus)) if gpus else self._cpu_workers
        self._blenders += [self._start(index) for index in range(1, count)]
        for index in range(count):
            self._idle.put(index)
        self.threads = max(count, min(count * FRAMES_A_GPU, self._cores)) if gpus else count
        where = f"{self._device.upper()} ({', '.join(gpus[:count])})" if gpus else "the CPU"
        self.description = f"Blender {self.version} on {where}, {count} worker{'s' * (count > 1)}"
        return self

    def make(self, work: Work[Result], number: int) -> Result:
        # The first frame does not wait for a process to start.
        if self.threads <= MOST_THREADS_ALONE or not next(self._frames_begun):
            return work(number, self.trace)
        return self._retried(partial(self._compositors.make, work, number, self.trace), CompositorError)

    def _retried(self, attempt: Callable[[], Result], passing: type[Exception]) -> Result:
        failures = 0
        while True:
            try:
                return attempt()
            except passing:
                failures += 1
                if self.stopped:
                    raise StoppedError("stopped") from None
                if failures == TRIES:
                    raise

    def trace(self, job: Job) -> list[Traced]:
        if self._device == "cpu":
            return self._trace(job)
        return trace_batched(job, GPU_CALL_COST_RAYS, self._trace)

    def _trace(self, job: Job) -> list[Traced]:
        index = self._idle.get()
        try:
            return self._retried(partial(self._trace_on, index, job), BlenderError)
        finally:
            self._idle.put(index)

    def stop(self) -> None:
        """Make every `make` and `trace` return at once, with an error."""
        self.stopped = True
        self._compositors.kill()
        for blender in self._blenders:
            blender.kill()

    def __enter__(self) -> "Crew":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self.stop()
        self._compositors.close()
        for blender in self._blenders:
            blender.close()

    def _start(self, index: int) -> Blender:
        threads = max(1, self._cores // self._cpu_workers)
        blender = Blender(self._executable, self._device, index, threads)
        confine(blender.pid, index * threads, threads)
        return blender

    def _trace_on(self, index: int, job: Job) -> list[Traced]:
        blender = self._blenders[index]
        rays = sum(window.rays for window in job.windows)
        # A GPU may compile more kernels whenever a frame first uses some feature.
        least_s = LEAST_PATIENCE_S if self._device == "cpu" else PATIENCE_S
        try:
            if blender not in self._released:
                blender.greet()
                release(blender.pid)
                self._released.add(blender)
            traced = blender.trace(job, least_s + rays / SLOWEST_RAYS_PER_S)
        except BlenderError:
            self._replace(index)
            raise
        if blender.has_grown():
            self._replace(index)
        return traced

    def _replace(self, index: int) -> None:
        self._released.discard(self._blenders[index])
        self._blenders[index].close()
        if not self.stopped:
            self._blenders[index] = self._start(index)
