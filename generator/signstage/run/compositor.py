"""A Python process that plans and composites frames, and has its parent's Blenders trace them.

Most of that work holds the interpreter's lock, so threads alone stop gaining at a few cores.
"""

import os
import pickle
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import cv2

from signstage.errors import SignstageError
from signstage.run.blender import Trace, Traced
from signstage.run.child import Child, UnansweredError
from signstage_blender.shot import Job

Result = TypeVar("Result")
Work: TypeAlias = Callable[[int, Trace], Result]
"""Makes the frame of a number. It and its result must pickle."""

PATIENCE_S = 600.0  # for the work before or after one trace
_BOOT = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class CompositorError(SignstageError):
    """The process ended or hung, and another may do better."""


class Compositor(Child):
    def __init__(self) -> None:
        # Not `multiprocessing`: it would run the user's script again, and its workers outlive a kill.
        super().__init__([sys.executable, "-P", "-c", _BOOT, *sys.path])
        self._work: Work[Any] | None = None

    def make(self, work: Work[Result], number: int, trace: Trace) -> Result:
        # The work holds the whole project, so it travels once.
        kind, value = self._ask((None if work is self._work else work, number))
        self._work = work
        while kind == "trace":
            try:
                answer: tuple[Any, BaseException | None] = trace(value), None
            except Exception as error:
                answer = error, error.__cause__
            kind, value = self._ask(answer)
        if kind == "failed":
            raise value
        return cast(Result, value)

    def _ask(self, request: Any) -> Any:
        try:
            return self._exchange(pickle.dumps(request, pickle.HIGHEST_PROTOCOL), PATIENCE_S)
        except UnansweredError as error:
            fault = "hanging" if error.hung else "ending"
            raise CompositorError(
                f"a compositing process keeps {fault}, perhaps for lack of memory; use fewer --workers"
            ) from None


class Compositors:
    """As many as are asked for at once. Safe to call from many threads."""

    def __init__(self) -> None:
        self._all: set[Compositor] = set()
        self._idle: list[Compositor] = []
        self._lock, self._killed = threading.Lock(), False

    def make(self, work: Work[Result], number: int, trace: Trace) -> Result:
        with self._lock:
            if self._killed:
                raise CompositorError("stopped")
            compositor = self._idle.pop() if self._idle else Compositor()
            self._all.add(compositor)
        try:
            result = compositor.make(work, number, trace)
        except BaseException:
            self._retire(compositor)
            raise
        if compositor.has_grown():
            self._retire(compositor)
        else:
            self._idle.append(compositor)
        return result

    def _retire(self, compositor: Compositor) -> None:
        compositor.close()
        with self._lock:
            self._all.discard(compositor)

    def kill(self) -> None:
        with self._lock:
            self._killed = True
            for compositor in self._all:
                compositor.kill()

    def close(self) -> None:
        self.kill()
        for compositor in list(self._all):
            compositor.close()


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not reach the pipe
    cv2.setNumThreads(1)

    def exchange(*message: Any) -> Any:
        try:
            if message:
                replies.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
                replies.flush()
            return pickle.load(sys.stdin.buffer)
        except (OSError, EOFError, pickle.UnpicklingError):
            os._exit(0)  # the parent has gone, which is no frame's failure

    def trace(job: Job) -> list[Traced]:
        traced, cause = exchange("trace", job)
        if isinstance(traced, Exception):
            raise traced from cause
        return cast(list[Traced], traced)

    work, number = exchange()
    while True:
        try:
            reply = "made", work(number, trace)
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = "failed", error
        new_work, number = exchange(*reply)
        work = new_work or work
