"""A rendered set on disk. A frame exists once its image does, and its image is written last."""

import json
import math
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from signstage.datasets.masks import LEGEND_FILE, legend_text
from signstage.datasets.writing import centre_and_size, portable_picture, write_data_yaml, yolo_row
from signstage.errors import InputError
from signstage.files import PARTIAL_SUFFIX, digest, write_atomically
from signstage.labels.view import Label
from signstage.manifest import read_manifest, write_manifest
from signstage.pictures import BoxXyxy, encode, is_picture
from signstage.plan.draws import stage_rng
from signstage.plan.frame import FramePlan
from signstage.plan.project import Project
from signstage.recipe import CameraSettings
from signstage.run.frames import Frame

VAL_SHARE = 0.05
LOCK = ".lock"
LITTER = frozenset({LOCK, ".DS_Store", "lost+found"})
# Where inputs and output live may change, and `frames` may grow. The inputs are pinned by content.
FREE_KEYS = frozenset({"frames", "out", "pack", "plates", "keep_away", "val"})


def yolo_lines(boxes: Iterable[tuple[int, BoxXyxy]], size_px: tuple[int, int]) -> str:
    return "".join(yolo_row(index, centre_and_size(box), size_px) for index, box in boxes)


@dataclass(frozen=True)
class SetFolder:
    root: Path
    project: Project

    def check(self) -> None:
        """Refuse a folder that holds anything but this same set. Nothing is written."""
        if not self.root.exists():
            return
        if not self.root.is_dir():
            raise InputError(f"{self.root}: is a file; choose another folder with --out")
        holds_files = any(
            path.name not in LITTER and path.suffix != PARTIAL_SUFFIX for path in self.root.iterdir()
        )
        old = read_manifest(self.root)
        if old is None and holds_files:
            raise InputError(
                f"{self.root}: holds other files, and is left alone; choose an empty folder with --out"
            )
        if old is not None and (changed := _first_difference(old, self._identity())):
            raise InputError(
                f"{self.root}: holds a set made with different {changed}; choose another folder with --out, "
                "or delete this one"
            )

    def prepare(self, blender_version: str) -> None:
        """Start the set, or join it. Any number of runs may do so at once."""
        self.root.mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / LOCK):
            self.check()
            old = read_manifest(self.root) or {}
            manifest = {**self._identity(), "credits": old.get("credits", [])}
            manifest["recipe"]["frames"] = max(
                self.project.recipe.frames, old.get("recipe", {}).get("frames", 0)
            )
            running = {"signstage": version("signstage"), "blender": blender_version}
            manifest["versions"] = {
                name: _with_version(str(old.get("versions", {}).get(name, now)), now)
                for name, now in running.items()
            }
            write_manifest(self.root, manifest)
            if self.project.mask_names:
                write_atomically(
                    self.root / "masks" / LEGEND_FILE, legend_text(list(self.project.mask_names))
                )
            self._copy_val()
            self._describe()

    def missing(self, numbers: range) -> tuple[int, Iterator[int]]:
        """How many of these frames are still to be made, and which."""
        done = {
            int(path.stem)
            for path in self.root.glob(f"images/*/*.{self.project.recipe.output.format}")
            if path.stem.isdecimal() and int(path.stem) in numbers
        }
        return len(numbers) - len(done), (number for number in numbers if number not in done)

    def write(self, frame: Frame) -> None:
        plan, recipe = frame.plan, self.project.recipe
        stem = f"{plan.number:06}"
        split = self._split(plan)
        boxes = ((self.project.names.index(label.name), label.box_xyxy) for label in frame.labels)
        image = encode(frame.rgb, f".{recipe.output.format}", plan.look.jpeg_quality)
        write_atomically(self.root / "frames" / f"{stem}.json", _as_json(_record(plan, frame.labels)))
        write_atomically(
            self.root / "labels" / split / f"{stem}.txt", yolo_lines(boxes, plan.view.site.frame[2:])
        )
        if frame.mask is not None:
            write_atomically(self.root / "masks" / f"{stem}.png", encode(frame.mask, ".png"))
        opens_val = split == "val" and not (self.root / "images/val").exists()
        write_atomically(self.root / "images" / split / f"{stem}.{recipe.output.format}", image)
        if opens_val:  # now, or a run that is stopped would leave `val` naming the training frames
            with FileLock(self.root / LOCK):
                self._describe()
        (self.root / "failed" / f"{stem}.json").unlink(missing_ok=True)

    def finish(self, before_s: float) -> None:
        """Remove what killed runs left half written. A live run's files are newer than this one's start."""
        with FileLock(self.root / LOCK):
            self._describe()
        for path in self.root.rglob(f".*{PARTIAL_SUFFIX}"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < before_s:
                    path.unlink()

    def log_failure(self, number: int, plan: FramePlan | None, error: BaseException) -> None:
        record = _record(plan, plan.labels) if plan else {}
        record["error"] = "".join(traceback.format_exception(error))
        write_atomically(self.root / "failed" / f"{number:06}.json", _as_json(record))

    def credit(self, licence: str, credit: str) -> None:
        """Add to the manifest's credits. This comes before the first frame that needs it."""
        with FileLock(self.root / LOCK):
            manifest = read_manifest(self.root)
            entry = {"licence": licence, "credit": credit}
            if manifest is not None and any(entry.values()) and entry not in manifest["credits"]:
                manifest["credits"] = sorted([*manifest["credits"], entry], key=json.dumps)
                write_manifest(self.root, manifest)

    def _describe(self) -> None:
        has_val = any(is_picture(path) for path in self.root.glob("images/val/*"))
        write_data_yaml(self.root, self.project.names, ["train", "val"][: 1 + has_val])

    @cached_property
    def _held_out_plates(self) -> set[Path]:
        """The last of the labelled plates. Their filmed objects must not be in both splits."""
        labelled = [plate.image for plate in self.project.plates if plate.label_names]
        return set(labelled[-math.ceil(len(labelled) * VAL_SHARE) :]) if len(labelled) > 1 else set()

    def _split(self, plan: FramePlan) -> str:
        """At random, since conditions and plates come round in cycles that every nth frame would follow."""
        if plan.plate_ref.label_names:
            held_out = plan.plate_ref.image in self._held_out_plates
        else:
            held_out = plan.number == 1 or stage_rng(0, plan.number, "split").random() < VAL_SHARE
        return "val" if held_out and not self.project.val_frames else "train"

    def _identity(self) -> dict[str, Any]:
        project = self.project
        plates = digest(" ".join(" ".join(plate.file_digests) for plate in project.plates))
        inputs = {
            "pack": project.pack.digest,
            "plates": plates,
            "plate_count": len(project.plates),
            "val": digest(repr([(frame.image.name, frame.boxes) for frame in project.val_frames])),
        }
        return {"recipe": project.recipe.model_dump(mode="json"), "inputs": inputs}

    def _copy_val(self) -> None:
        """A copy moves with the set, and can be given its class numbers."""
        copied = {path.stem for path in self.root.glob("images/val/real-*")}
        for frame in self.project.val_frames:
            stem = f"real-{digest(frame.image.read_bytes())[:8]}-{frame.image.stem}"
            if stem not in copied:
                boxes = ((self.project.names.index(box.name), box.box_xyxy) for box in frame.boxes)
                write_atomically(self.root / "labels/val" / f"{stem}.txt", yolo_lines(boxes, frame.size_px))
                content, suffix = portable_picture(frame)
                write_atomically(self.root / "images/val" / f"{stem}{suffix}", content)


def _with_version(recorded: str, now: str) -> str:
    """A set that was resumed elsewhere names every version that made some of it."""
    return ", ".join(dict.fromkeys([*recorded.split(", "), now]))


def _first_difference(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    for key, value in new["inputs"].items():
        if old["inputs"].get(key) != value:
            return {"pack": "artwork or pack settings", "val": "'val'"}.get(key, "plates")
    stored = dict(old["recipe"])
    if isinstance(stored.get("camera"), dict):  # an effect that it does not list was off
        stored["camera"] = CameraSettings().model_dump(mode="json") | stored["camera"]
    for key, value in new["recipe"].items():
        # As text, since the order of classes and conditions decides each frame.
        if key not in FREE_KEYS and json.dumps(stored.get(key)) != json.dumps(value):
            return f"'{key}'"
    return None


def _record(plan: FramePlan, labels: Iterable[Label]) -> dict[str, Any]:
    meta = plan.view.site.plate.meta
    signs = [
        {"class": label.name} | {k: v for k, v in vars(label).items() if k != "name"} for label in labels
    ]
    return {
        "plate": plan.plate_ref.name,
        "plate_mirrored": plan.plate_is_mirrored,
        "plate_drive": meta.drive,
        "plate_hash": meta.perceptual_hash,
        "condition": plan.condition,
        "signs": signs,
        "shot": plan.shot,
        "camera": plan.look,
    }


def _as_json(record: dict[str, Any]) -> str:
    return json.dumps(record, default=vars, ensure_ascii=False)
