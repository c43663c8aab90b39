import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signstage.packs import load_pack
from signstage.packs.lookalikes import lookalike
from signstage.packs.schema import LOOKALIKES
from signstage.packs.wear import Wear, weathered

EFFECTS = ("fading", "dirt", "stickers", "graffiti", "dappled_shade")
AMOUNT = st.floats(0, 1)


@pytest.fixture(scope="module")
def speed_limits():
    classes = load_pack("de").classes
    return [
        min(classes[f"274-{speed}"].variants, key=lambda face: face.artwork.path.stem != "standard")
        for speed in (30, 50, 60, 80)
    ]


@given(st.builds(Wear, *[AMOUNT] * 5, st.integers(0, 2**31)), st.integers(1, 200), st.integers(1, 200))
def test_wear_is_pure_and_stays_an_albedo(wear, rows, columns):
    pixels = np.random.default_rng(0).random((rows, columns, 3), np.float32)
    before, worn = pixels.copy(), weathered(pixels, wear)
    assert worn.dtype == np.float32 and worn.shape == pixels.shape and 0 <= worn.min() <= worn.max() <= 1.001
    assert np.array_equal(pixels, before) and np.array_equal(worn, weathered(pixels, wear))


def test_no_wear_changes_nothing_and_red_fades_first():
    inks = np.array([[(0.6, 0.01, 0.01), (0.01, 0.08, 0.35), (0.01, 0.01, 0.01)]], np.float32)
    assert np.array_equal(weathered(inks, Wear(seed=3)), inks)
    red, blue, black = np.abs(weathered(inks, Wear(fading=1)) - inks).sum(axis=2)[0]
    assert red > 2 * blue > 4 * black


@pytest.mark.parametrize("effect", EFFECTS)
def test_the_pattern_is_the_same_at_any_size(effect):
    wear = Wear(**{effect: 1}, seed=5)
    small, large = (
        np.sqrt(weathered(np.full((side, side, 3), (0.7, 0.2, 0.2), np.float32), wear)) for side in (32, 256)
    )
    change = np.abs(small - np.sqrt((0.7, 0.2, 0.2))).mean()
    assert np.abs(cv2.resize(large, (32, 32), interpolation=cv2.INTER_AREA) - small).mean() < 0.15 * change


@pytest.mark.parametrize("effect", EFFECTS)
def test_speed_limits_can_still_be_told_apart_at_the_worst(speed_limits, effect):
    def detail(pixels):
        tones = np.sqrt(pixels[..., 1])
        return (tones - cv2.GaussianBlur(tones, (0, 0), 3)).ravel()

    clean = [detail(face.pixels(32)) for face in speed_limits]
    for seed in range(40):
        worn = detail(weathered(speed_limits[seed % 4].pixels(32), Wear(**{effect: 1}, seed=seed)))
        assert np.argmax([np.corrcoef(worn, each)[0, 1] for each in clean]) == seed % 4


@pytest.mark.parametrize("kind", LOOKALIKES)
def test_lookalikes_are_seeded_varied_solid_plates(kind):
    faces = [lookalike(np.random.default_rng(seed), [kind]) for seed in range(12)]
    assert len({face.key for face in faces}) >= 11 and faces[0] == lookalike(np.random.default_rng(0), [kind])
    for face in faces:
        assert face.outline.geom_type == "Polygon" and not face.outline.interiors
        assert face.pixels(48).std() > 0.02 and min(face.widths_m) >= 0.3
