"""Perceptual hashes of frames, and the search for near-duplicates among many of them.

Road scenes all look alike to the usual 64-bit hash, so this one has 256 bits: the signs of the
lowest 16 x 16 cosine terms of the picture's brightness. It survives resizing, stretching,
recompression and a change of exposure.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from signstage.pictures import Array

HASH_BITS = 256
HASH_PATTERN = rf"^[0-9a-f]{{{HASH_BITS // 4}}}$"
THUMBNAIL_PX = 64
ALIKE_BITS = 40  # the same view: a copy, or a frame a moment later

_BANDS, _BAND_BITS = 128, 16
_QUERIES_AT_ONCE = 2048
_BITS_IN_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).sum(axis=1, dtype=np.uint8)


def perceptual_hash(rgb: Array) -> str:
    """64 hexadecimal digits for an RGB or grey picture."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) if rgb.ndim == 3 else rgb
    thumbnail = cv2.resize(grey, (THUMBNAIL_PX, THUMBNAIL_PX), interpolation=cv2.INTER_AREA)
    terms = cv2.dct(thumbnail.astype(np.float32))[:16, :16]
    return np.packbits(terms > np.median(terms)).tobytes().hex()


def bits_apart(first: str, second: str) -> int:
    return (int(first, 16) ^ int(second, 16)).bit_count()


def find_alike(queries: Sequence[str], known: Sequence[str], max_bits: int = ALIKE_BITS) -> list[int | None]:
    """For each query, the position in `known` of the nearest hash within `max_bits`, or None.

    Only pairs that agree on one of 128 fixed samples of 16 bits are compared, which is about one
    unrelated pair in 300. A pair 40 bits apart is missed once in 3,000 times; at 30 bits, never in practice.
    """
    if not len(queries) or not len(known):
        return [None] * len(queries)
    asked, query_rows = np.unique(_as_bytes(queries), axis=0, return_inverse=True)
    held, known_rows = np.unique(_as_bytes(known), axis=0, return_index=True)
    asked_bits, held_bits = (np.unpackbits(hashes, axis=1).T.copy() for hashes in (asked, held))
    # Distance and position share one number, so that a minimum picks the nearest, then the first.
    best = np.full(len(asked), (max_bits + 1) * len(known), np.int64)
    weights = (1 << np.arange(_BAND_BITS, dtype=np.uint16))[:, None]
    bands = np.random.RandomState(0)
    for _ in range(_BANDS):
        band = bands.permutation(HASH_BITS)[:_BAND_BITS]
        asked_keys, held_keys = (
            (bits[band] * weights).sum(axis=0, dtype=np.uint16) for bits in (asked_bits, held_bits)
        )
        order = np.argsort(held_keys, kind="stable")
        starts, ends = (np.searchsorted(held_keys[order], asked_keys, side) for side in ("left", "right"))
        hits = np.flatnonzero(ends > starts)
        for first in range(0, len(hits), _QUERIES_AT_ONCE):
            some = hits[first : first + _QUERIES_AT_ONCE]
            counts = ends[some] - starts[some]
            left = np.repeat(some, counts)
            right = order[np.arange(counts.sum()) + np.repeat(ends[some] - np.cumsum(counts), counts)]
            bits = _BITS_IN_BYTE[asked[left] ^ held[right]].sum(axis=1, dtype=np.int64)
            np.minimum.at(best, left, bits * len(known) + known_rows[right])
    found = (divmod(int(score), len(known)) for score in best[query_rows.ravel()])
    return [position if bits <= max_bits else None for bits, position in found]


def _as_bytes(hashes: Sequence[str]) -> Array:
    return np.frombuffer(bytes.fromhex("".join(hashes)), np.uint8).reshape(len(hashes), HASH_BITS // 8)
