"""Weather on real training frames: a library's, as the control, and signstage's own."""

import random
from functools import cache
from typing import Any

import numpy as np

from signstage.pictures import Array
from signstage.plates.plate import PlateMeta
from signstage.training.arms import Weather
from signstage.weather import apply_weather

WEATHER_SHARE = 0.4  # of the frames; clear days lead the mixture
OURS: tuple[dict[str, Any], ...] = (
    {"visibility_m": (60, 400)},
    {"rain_mm_h": (2, 25)},
    {"light": "night"},
    {"air": "dust", "visibility_m": (80, 400)},
)


def add_weather(rgb: Array, boxes_xyxy: Array, source: Weather, horizon_share: float) -> tuple[Array, Array]:
    """The picture, and whether each box can still be seen."""
    if source == "ours":
        meta = PlateMeta(horizon_row=horizon_share * len(rgb))
        weathered = apply_weather(
            rgb, random.choice(OURS), seed=random.getrandbits(31), boxes_xyxy=boxes_xyxy, meta=meta
        )
        return weathered.rgb, weathered.kept
    library = _library()
    library.set_random_seed(random.getrandbits(31))
    return library(image=np.ascontiguousarray(rgb))["image"], np.ones(len(boxes_xyxy), bool)


@cache
def _library() -> Any:
    import albumentations as library

    effects = [
        library.RandomFog(fog_coef_range=(0.1, 0.5)),
        library.RandomRain(blur_value=3, rain_type="drizzle"),
        library.RandomShadow(),
        library.RandomBrightnessContrast(brightness_limit=(-0.35, 0.1)),
        library.RandomGamma(gamma_limit=(120, 250)),
        library.MotionBlur(blur_limit=(3, 5), allow_shifted=False),
        library.ISONoise(),
    ]
    return library.Compose([library.OneOf(effects, p=1)])
