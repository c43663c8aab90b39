"""A process that answers requests over its pipes, and that may end, hang or grow."""

import pickle
import subprocess
import threading
import time
from contextlib import suppress
from typing import IO, Any, cast

import psutil

MEMORY_LIMIT_BYTES = 2_000_000_000


class UnansweredError(Exception):
    def __init__(self, hung: bool):
        self.hung = hung


class Child:
    def __init__(self, command: list[str], log: IO[bytes] | None = None, env: dict[str, str] | None = None):
        # In a session of its own, so that Ctrl-C reaches only the parent, which then stops it.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
            env=env,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._family: list[psutil.Process] = []
        self._first_bytes: int | None = None

    @property
    def pid(self) -> int:
        return self._process.pid

    def memory_bytes(self) -> int:
        total = 0
        with suppress(psutil.Error):
            self._family = self._family or self._processes()  # which reads every process of the machine
        for process in self._family:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def has_grown(self) -> bool:
        """Past the limit, and to twice the size that it had when this was first asked."""
        now_bytes = self.memory_bytes()
        self._first_bytes = self._first_bytes or now_bytes
        return now_bytes > max(MEMORY_LIMIT_BYTES, 2 * self._first_bytes)

    def kill(self) -> None:
        """Safe to call from any thread."""
        with suppress(psutil.Error):
            for process in self._processes() if self._process.poll() is None else []:
                process.kill()
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()

    def _processes(self) -> list[psutil.Process]:
        """What was started may be a launcher script, with the program as its child."""
        started = psutil.Process(self.pid)
        return [*started.children(recursive=True), started]

    def _exchange(self, request: bytes, patience_s: float, after_line: bytes | None = None) -> Any:
        """The unpickled answer. Whatever is printed up to a line that ends in `after_line` is passed over."""
        deadline_s = time.monotonic() + patience_s
        watchdog = threading.Timer(patience_s, self.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            self._requests.write(request)
            self._requests.flush()
            if after_line:
                next(line for line in self._replies if line.rstrip().endswith(after_line))
            return pickle.load(self._replies)
        except (OSError, EOFError, StopIteration, pickle.UnpicklingError):
            raise UnansweredError(hung=time.monotonic() >= deadline_s) from None
        finally:
            watchdog.cancel()
