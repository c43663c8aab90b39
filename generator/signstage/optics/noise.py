"""Random fields that cost almost nothing to draw."""

from functools import lru_cache

import cv2
import numpy as np

from signstage.pictures import Array

_SPARE_PX = 256


@lru_cache(maxsize=2)
def _bank(rows: int, columns: int) -> Array:
    white = np.random.default_rng(0).standard_normal((rows, columns, 3), np.float32)
    # Demosaicing and a camera's own denoiser leave grain that is mostly grey and wider than a pixel.
    grain = cv2.GaussianBlur(cv2.transform(white, 0.55 * np.eye(3) + 0.45), (3, 3), 0.5)
    return grain / grain[:64].std()


def grain(rng: np.random.Generator, rows: int, columns: int) -> Array:
    """Read-only RGB noise of unit deviation: a window on a field that is drawn once."""
    top, left = rng.integers(_SPARE_PX, size=2)
    bank = _bank(*(-(-side // _SPARE_PX) * _SPARE_PX + _SPARE_PX for side in (rows, columns)))
    return bank[top : top + rows, left : left + columns]


def clouds(rng: np.random.Generator, size_px: tuple[int, int], cells: int) -> Array:
    """Smooth noise of about unit deviation, with `cells` bumps across."""
    rows = max(2, round(cells * size_px[1] / size_px[0]))
    return cv2.resize(rng.standard_normal((rows, cells), np.float32), size_px, interpolation=cv2.INTER_CUBIC)
