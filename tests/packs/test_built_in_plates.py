import json

import cv2
import numpy as np
import pytest

from signstage.files import ASSETS
from signstage.plates.plate import PlateMeta, Region

PLATES = ASSETS / "plates"


@pytest.mark.parametrize("name", sorted(path.stem for path in (PLATES / "images").glob("*.jpg")))
def test_the_sidecars_agree_with_each_other(name):
    meta = PlateMeta(**json.loads((PLATES / "meta" / f"{name}.json").read_text()))
    regions, depth = (
        cv2.imread(str(PLATES / kind / f"{name}.png"), cv2.IMREAD_UNCHANGED) for kind in ("masks", "depth")
    )
    assert set(np.unique(regions)) == {Region.OTHER, Region.ROAD, Region.SKY, Region.VEHICLE}
    assert (depth[regions == Region.SKY] == 65535).all()
    rows, columns = np.nonzero((regions == Region.ROAD) & (depth < 40 * 256))
    flat_ground_m = meta.focal_px * meta.camera_height_m / (rows + 0.5 - meta.horizon_row)
    assert np.allclose(depth[rows, columns] / 256, flat_ground_m, rtol=0.02)
