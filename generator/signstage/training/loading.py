"""Frames handed to Ultralytics as a list. Its own scan rewrites JPEGs and leaves caches among labels."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ultralytics.data.augment import Albumentations, Mosaic
from ultralytics.data.dataset import YOLODataset

from signstage.datasets.survey import horizon_share
from signstage.pictures import Array
from signstage.training.arms import Stage
from signstage.training.augment import WEATHER_SHARE, add_weather


class StageDataset(YOLODataset):
    """The frames of a stage's pools, end to end."""

    def __init__(self, stage: Stage, names: tuple[str, ...], scratch: Path, arguments: Any) -> None:
        self.frames = [frame for pool in stage.pools for frame in pool.frames]
        self.shares = [pool.share for pool in stage.pools]
        self.pool_of = [number for number, pool in enumerate(stage.pools) for _ in pool.frames]
        self.weather, self.horizon_share = stage.weather, horizon_share(self.frames)
        self.indices = {name: index for index, name in enumerate(names)}
        self.visible: dict[int, Array] = {}
        data = {"names": dict(enumerate(names)), "nc": len(names)}
        super().__init__(
            "", imgsz=arguments.imgsz, batch_size=arguments.batch, hyp=arguments, pad=0, data=data
        )
        # It would read, rewrite or delete a NAME.npy that lies beside the user's NAME.jpg.
        self.npy_files = [scratch / "absent.npy"] * len(self.frames)

    def get_img_files(self, _: str) -> list[str]:
        return [str(frame.image) for frame in self.frames]

    def get_labels(self) -> list[dict[str, Any]]:
        return [
            {
                "im_file": str(frame.image),
                "shape": frame.size_px[::-1],
                "cls": np.array([self.indices[box.name] for box in frame.boxes], np.float32).reshape(-1, 1),
                "bboxes": (
                    np.array([box.box_xyxy for box in frame.boxes]).reshape(-1, 4) / (frame.size_px * 2)
                ).astype(np.float32),
                "normalized": True,
                "bbox_format": "xyxy",
            }
            for frame in self.frames
        ]

    def build_transforms(self, hyp: Any) -> Any:
        transforms = super().build_transforms(hyp)
        # Ultralytics adds these whenever the package is installed, so no arm would be a clean control.
        transforms.transforms = [
            each for each in transforms.transforms if not isinstance(each, Albumentations)
        ]
        mosaic = transforms.transforms[0].transforms[0]
        assert isinstance(mosaic, Mosaic)
        mosaic.get_indexes = self.mosaic_partners
        return transforms

    def mosaic_partners(self) -> list[int]:
        """Three frames from the buffer, by the pools' shares.

        Ultralytics draws them evenly, but a frame enters the buffer only when it is read from disk,
        so a large pool of renders would crowd out a small one of real frames.
        """
        held = Counter(self.pool_of[index] for index in self.buffer)
        weights = [self.shares[self.pool_of[index]] / held[self.pool_of[index]] for index in self.buffer]
        return random.choices(self.buffer, weights, k=3)

    def get_image_and_label(self, index: int) -> dict[str, Any]:
        """Weather goes on a frame as it is read, before any mosaic, and stays while it is buffered."""
        is_fresh = self.ims[index] is None
        label = super().get_image_and_label(index)
        if is_fresh:
            self.visible.pop(index, None)
            if self.weather and random.random() < WEATHER_SHARE:
                boxes_xyxy = label["instances"].bboxes * (label["img"].shape[1::-1] * 2)
                rgb, self.visible[index] = add_weather(
                    label["img"][..., ::-1], boxes_xyxy, random.choice(self.weather), self.horizon_share
                )
                label["img"] = self.ims[index] = np.ascontiguousarray(rgb[..., ::-1])
        if (visible := self.visible.get(index)) is not None and len(visible):
            label["cls"], label["instances"] = label["cls"][visible], label["instances"][visible]
        return label


class RoundSampler:
    """A fixed number of draws for each round, so that steps do not depend on the size of a set.

    Each pool is gone through in shuffled passes, which carry on from round to round.
    """

    def __init__(self, stage: Stage, batch: int, seed: int, first_round: int = 0) -> None:
        self.count = stage.round_steps * batch
        self.shares = np.array([pool.share for pool in stage.pools])
        self.rng = np.random.default_rng([seed, first_round])
        ends = np.cumsum([len(pool.frames) for pool in stage.pools])
        self.passes = [
            self._passes(end - len(pool.frames), end) for pool, end in zip(stage.pools, ends, strict=True)
        ]

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[int]:
        for pool in self.rng.choice(len(self.passes), self.count, p=self.shares / self.shares.sum()):
            yield next(self.passes[pool])

    def _passes(self, start: int, end: int) -> Iterator[int]:
        while True:
            yield from self.rng.permutation(np.arange(start, end)).tolist()
