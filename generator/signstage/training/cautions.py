"""What would make an experiment's result mislead, said before it starts."""

from signstage.exam.significance import MIN_DRIVES, MIN_SEEDS
from signstage.training.experiment import Experiment
from signstage.training.material import Material

MIN_REAL_PASSES, MIN_STEPS = 50, 3000  # below either, the real-only arm is taken to be undertrained


def cautions(experiment: Experiment, material: Material, steps: int) -> list[str]:
    notes = []
    passes = steps * experiment.batch / max(len(material.real), 1)
    if material.real and (passes < MIN_REAL_PASSES or steps < MIN_STEPS):
        notes.append(
            f"The real-only arm is undertrained ({steps} steps, {passes:.0f} passes over its frames; "
            f"it should have {MIN_STEPS} and {MIN_REAL_PASSES}), and that flatters renders. Raise 'steps'."
        )
    exam = material.exam
    shared = (
        {frame.drive for frame in material.real} & {frame.drive for frame in exam.frames} - {""}
        if exam
        else set()
    )
    if shared:
        notes.append(
            f"The exam shares drives with training, such as '{min(shared)}'; other roads will score lower."
        )
    if exam is None or not exam.card.real:
        notes.append(
            "There is no real exam. Name one under 'exam', or score the weights with `signstage eval`."
        )
    elif len(experiment.arms) > 1 and (exam.card.drives < MIN_DRIVES or len(experiment.seeds) < MIN_SEEDS):
        notes.append(
            f"The arms cannot be told apart: that takes {MIN_SEEDS} seeds and {MIN_DRIVES} exam drives. "
            "If the exam is unrelated stills, or one long drive, 'frames_per_drive' cuts it into blocks."
        )
    return notes
