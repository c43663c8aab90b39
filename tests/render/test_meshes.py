"""Plates and the mounts that hold them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signstage.packs import load_pack
from signstage.plan import meshes, mounts
from signstage.plan.mounts import Sized
from signstage.plan.signs import make_sign
from signstage.recipe import Wear


@given(st.sampled_from(sorted(load_pack("de").classes)), st.integers(0, meshes.BEND_KINDS))
def test_a_plate_is_a_closed_solid_of_its_outline(name, bend):
    face = load_pack("de").classes[name].variants[0]
    mesh = meshes.plate(face, bend).mesh
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    assert (np.cross(a, b) * c).sum() / 6 == pytest.approx(
        face.outline.area * meshes.THICKNESS_WIDTHS, rel=1e-3
    )
    assert (np.cross(b - a, c - a)[mesh.printed, 1] <= 0).all()


def test_a_street_name_hangs_by_one_end_or_its_middle_on_one_post():
    rng, kind = np.random.default_rng(0), load_pack("us").classes["D3-1"]
    blades = [Sized(make_sign(kind, None, Wear(), 1, rng), 1.5) for _ in range(40)]
    feet_x_m = {mounts.pole_feet_x_m([blade], rng) for blade in blades}
    assert feet_x_m == {(-0.77,), (0.0,), (0.77,)}
