import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from plates.filming import built_in
from signstage.likeness import ALIKE_BITS, HASH_BITS, bits_apart, find_alike, perceptual_hash
from signstage.pictures import encode


def test_a_hash_survives_stretching_dimming_and_compression():
    rgb = built_in("town-sunny")
    jpeg = encode(np.uint8(cv2.resize(rgb, (416, 416)) * 0.7), ".jpg", 40)
    copy = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
    assert bits_apart(perceptual_hash(rgb), perceptual_hash(copy)) <= ALIKE_BITS / 2
    assert bits_apart(perceptual_hash(rgb), perceptual_hash(built_in("village-sunny"))) > ALIKE_BITS


@given(st.integers(0, 2**32 - 1))
def test_the_lookup_agrees_with_comparing_every_pair(seed):
    rng = np.random.default_rng(seed)
    known_bits = rng.random((30, HASH_BITS)) < 0.5
    flipped = rng.permuted(np.arange(HASH_BITS) < rng.choice([0, 10, 25, 60], (20, 1)), axis=1)
    query_bits = known_bits[rng.integers(30, size=20)] ^ flipped
    known, queries = ([np.packbits(row).tobytes().hex() for row in bits] for bits in (known_bits, query_bits))
    known += known[:5]
    distances = np.array([[bits_apart(query, other) for other in known] for query in queries])
    assert find_alike(queries, known) == [
        row.argmin() if row.min() <= ALIKE_BITS else None for row in distances
    ]


def test_nothing_is_alike_in_an_empty_list():
    assert find_alike(["0" * 64], []) == [None]
    assert find_alike([], ["0" * 64]) == []
