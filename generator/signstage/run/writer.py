"""From a frame's number to its files."""

from dataclasses import dataclass, field

from signstage.errors import InputError
from signstage.plan.frame import plan_frame
from signstage.run.blender import Trace
from signstage.run.crew import StoppedError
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
    _credited: set[tuple[str, str]] = field(default_factory=set)

    def __call__(self, number: int, trace: Trace) -> Outcome:
        project, plan = self.folder.project, None
        try:
            plan = plan_frame(project, number)
            frame = make_frame(project, plan, trace)
        except (StoppedError, InputError, OSError):
            raise
        except Exception as error:
            # One bad frame must not end a night's work.
            self.folder.log_failure(number, plan, error)
            return Outcome(error=f"frame {number}: {error}")
        for source in (project.pack, plan.view.site.plate.meta):
            if (source.licence, source.credit) not in self._credited:
                self.folder.credit(source.licence, source.credit)
                self._credited.add((source.licence, source.credit))
        self.folder.write(frame)
        return Outcome(len(plan.labels), plan.wanted_signs)
