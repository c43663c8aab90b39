from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from signstage.errors import InputError
from signstage.pictures import picture_size, read_rgb
from signstage.plates.sidecars import decode_regions

UPRIGHT = np.arange(6, dtype=np.uint8).reshape(2, 3).repeat(16, 0).repeat(16, 1) * 50
# How a picture is stored under each EXIF orientation.
STORED_AS = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.T,
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].T,
    8: np.rot90(UPRIGHT, -1),
}


def saved(image, kind, **options):
    image.save(file := BytesIO(), kind, **options)
    return Path("a"), file.getvalue()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_size_and_pixels_follow_every_exif_orientation(kind):
    for orientation, pixels in STORED_AS.items():
        exif = Image.Exif()
        exif[0x0112] = orientation
        file = saved(Image.fromarray(pixels).convert("RGB"), kind, exif=exif)
        assert picture_size(*file) == (48, 32)
        assert np.abs(read_rgb(*file)[..., 0] - np.int16(UPRIGHT)).mean() < 3


def test_an_editors_xmp_turns_nothing():
    file = saved(Image.fromarray(UPRIGHT), "JPEG", xmp=b'<rdf:Description tiff:Orientation="6"/>')
    assert picture_size(*file) == read_rgb(*file).shape[1::-1] == (48, 32)


def test_postscript_is_never_run():
    with pytest.raises(InputError, match="not a readable picture"):
        picture_size(*saved(Image.fromarray(UPRIGHT), "EPS"))


@pytest.mark.parametrize(
    ("palette", "values"),
    [([0, 0, 0, 2, 2, 2, 5, 5, 5], [0, 2, 5]), ([0, 0, 0, 255, 0, 0, 0, 0, 255], [0, 1, 2])],
)
def test_a_masks_palette_is_read_by_its_greys_or_else_by_its_order(palette, values):
    image = Image.frombytes("P", (3, 1), bytes([0, 1, 2]))
    image.putpalette(palette)
    assert decode_regions(*saved(image, "PNG"), (3, 1)).tolist() == [values]
