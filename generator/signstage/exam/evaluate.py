"""`signstage eval`: weights, an ONNX export or COCO predictions on an exam."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from signstage.datasets import open_set
from signstage.datasets.classes import Aliases, pack_aliases
from signstage.datasets.survey import look_at
from signstage.errors import InputError, require_extra
from signstage.exam.detections import Detections, read_predictions
from signstage.exam.history import History, history_of, unseen_exam
from signstage.exam.matching import match
from signstage.exam.paper import Exam, Terms, open_exam, open_validation, read_terms
from signstage.exam.results import Results
from signstage.exam.scores import Score, best_threshold, score
from signstage.files import digest

if TYPE_CHECKING:
    from signstage.training.detector import Detector

UNKNOWN_TRAINING = (
    "Its training data is not known, so the exam was not checked against it; name it with --trained-on."
)


@dataclass(frozen=True)
class ExamOptions:
    size_px: int | None = None  # default: 1280, or the size that an export is fixed at
    device: str = "auto"
    pack: str | None = None
    aliases: Aliases = field(default_factory=dict)
    classes: Sequence[str] = ()
    any_class: bool = False
    frames_per_drive: int | None = None
    drop_seen: bool = False
    trained_on: Sequence[Path] = ()
    val: Path | None = None
    threshold: float | None = None
    ids: Path | None = None
    split: Literal["test", "val"] = "test"

    def terms(self, history: History) -> Terms:
        """Those of the model's own experiment, except where the user gave others."""
        given = {
            "aliases": self.aliases,
            "pack_aliases": pack_aliases(self.pack),
            "classes": self.classes,
            "any_class": self.any_class,
            "frames_per_drive": self.frames_per_drive,
        }
        return Terms.model_validate(
            dict(history.terms) | {key: value for key, value in given.items() if value}
        )


def open_detector(path: Path, options: ExamOptions) -> "Detector":
    require_extra("train", "ultralytics", "onnxruntime")
    from signstage.training.detector import load_detector

    return load_detector(path, options.size_px, options.device)


def evaluate(path: Path, exam_paths: Sequence[Path], options: ExamOptions) -> tuple[Results, Exam]:
    detector = None if path.suffix.lower() == ".json" else open_detector(path, options)
    history = detector.history if detector else History()
    terms = options.terms(history)
    exam = (open_validation if options.split == "val" else open_exam)(exam_paths, terms)
    for name in options.classes:  # an experiment may train more classes than its exam labels; --class may not
        if options.any_class or terms.match([*exam.names, name])[name] not in exam.names:
            raise InputError(
                f"--class {name}: the exam does not label it; check its spelling, or drop --any-class"
            )
    history = with_user_training(history, options.trained_on, terms)
    history = history.as_trained() if exam.card.validation else history
    notes = [] if history.seen else [UNKNOWN_TRAINING]

    def detect(on: Exam) -> Detections:
        return detector.detect(on.frames) if detector else read_predictions(path, on.frames, options.ids)

    if options.val:
        validation = open_validation([options.val], terms, by_name=False)
        seen = history.seen | {"a frame of --val": [look.likeness for look in validation.looks]}
        history = history.model_copy(update={"seen": seen})
    exam = unseen_exam(exam, [history], options.drop_seen, "--drop-seen")
    if options.val:
        history = history.model_copy(
            update={"threshold": best_threshold(match(validation, detect(validation)))}
        )
    if detector:
        Detections(detector.names, []).in_terms_of(exam)  # names that do not match fail before the long part
    result = score_detections(exam, detect(exam), path, history, options.threshold)
    return Results(exam=exam.card, scores=[result], notes=notes), exam


def score_detections(
    exam: Exam, detections: Detections, path: Path, history: History, threshold: float | None = None
) -> Score:
    name = f"{history.arm}, seed {history.seed}" if history.arm else path.name
    result = score(exam, match(exam, detections), name, history, threshold)
    result.model, result.size_px = digest(path.read_bytes()), detections.size_px
    if unknown := detections.unknown_to_detector(exam):
        result.notes.append(f"Judged classes that the detector does not know score 0: {', '.join(unknown)}.")
    return result


def with_user_training(history: History, paths: Sequence[Path], terms: Terms) -> History:
    """Add the sets that the user says it was trained on."""
    if not paths:
        return history
    sets = [open_set(path) for path in paths]
    frames, names = read_terms(sets, [each.split("train") for each in sets], terms)
    validation = [frame for each in sets for frame in each.split("val")]
    history = history.model_copy(update={"real_boxes": history.real_boxes_under(names, terms)})
    return history.after(history_of(frames, look_at(frames), look_at(validation)))
