"""From a frame's number to its files."""

import threading
from dataclasses import dataclass, field

from signstage.errors import InputError
from signstage.plan.frame import plan_frame
from signstage.run.crew import Crew
from signstage.run.folder import SetFolder
from signstage.run.frames import make_frame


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
        project, plan = self.folder.project, None
        try:
            plan = plan_frame(project, number)
            frame = make_frame(project, plan, self.crew)
        except Exception as error:
            if self.crew.stopped or isinstance(error, InputError | OSError):
                raise
            # One bad frame must not end a night's work.
            self.folder.log_failure(number, plan, error)
            return Outcome(error=f"frame {number}: {error}")
        with self._crediting:
            for source in (project.pack, plan.view.site.plate.meta):
                if (source.licence, source.credit) not in self._credited:
                    self.folder.credit(source.licence, source.credit)
                    self._credited.add((source.licence, source.credit))
        self.folder.write(frame)
        return Outcome(len(plan.labels), plan.wanted_signs)
