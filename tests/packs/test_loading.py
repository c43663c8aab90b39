import pickle
import shutil

import numpy as np
import pytest

from packs.drawings import OBLONG, TRIANGLE, disc, svg
from signstage.errors import InputError
from signstage.files import cache_folder
from signstage.packs import load_pack
from signstage.packs.check import check_pack
from signstage.packs.load import inspect_pack

TEMPLATE = svg(
    '<rect width="100" height="30" fill="#000"/><text x="50" y="22" font-family="Overpass" font-size="20" '
    'text-anchor="middle" fill="#fff" data-max-width="80">{NAME}</text>'
)


@pytest.mark.parametrize(("name", "fewest"), [("de", 43), ("ru", 50), ("us", 40)])
def test_built_in_packs_have_no_faults(name, fewest):
    pack = load_pack(name)
    assert len(pack.classes) >= fewest and pack.licence and pack.credit
    assert pickle.loads(pickle.dumps(pack)) == pack


def test_a_picture_alone_is_a_class_with_defaults_in_natural_order(make_pack):
    pack = load_pack(make_pack({f"signs/{name}.svg": disc() for name in ("1.10", "1.9", "no", "._1.9")}))
    assert list(pack.classes) == ["1.9", "1.10", "no"]
    sign = pack.classes["no"]
    assert sign.variants[0].widths_m and sign.mounts and sign.sheeting and sign.lower_edge_m


def test_opening_draws_nothing_and_moving_keeps_the_digest(make_pack, tmp_path):
    folder = make_pack({"signs/a.svg": disc("#123456")})
    pack = load_pack(folder)
    assert not (cache_folder("faces") / f"{pack.classes['a'].variants[0].key}.npz").exists()
    assert load_pack(shutil.copytree(folder, tmp_path / "moved")).digest == pack.digest
    for change in ({"pack.yaml": "defaults: {lower_edge_m: 1}"}, {"signs/a.svg": disc("#654321")}):
        before = load_pack(folder).digest
        assert load_pack(make_pack(change)).digest != before


def test_every_variant_is_picked(make_pack):
    sign = load_pack(
        make_pack({"signs/a.svg": disc(), "signs/a/b.svg": disc("blue"), "signs/a/c.svg": OBLONG})
    ).classes["a"]
    rng = np.random.default_rng(0)
    assert len({sign.pick_face(rng).key for _ in range(40)}) == 3


def test_a_pack_extends_another_key_by_key(make_pack):
    base = "licence: MIT\ndefaults: {widths_m: {disc: 0.5}}\n"
    base += "classes: {a: {aliases: x, sheeting: RA3, mirror: b}}"
    make_pack(
        {
            "pack.yaml": base,
            "signs/a.svg": disc(),
            "signs/b.svg": disc("blue"),
            "distractors/supplementary/s.svg": OBLONG,
        },
        "base",
    )
    own = "extends: ../base\nlicence: CC0-1.0\ndefaults: {mounts: [arm]}\nclasses: {a: {sheeting: RA1}}"
    pack = load_pack(make_pack({"pack.yaml": own, "signs/b.svg": TRIANGLE, "signs/c.svg": disc("green")}))
    a, b, c = pack.classes.values()
    assert (a.aliases, a.sheeting, a.mounts, a.mirror, b.mirror) == (("x",), ("RA1",), {"arm": 1}, "b", "a")
    assert b.variants[0].shape == "triangle" and len(b.variants) == 1 and c.variants[0].widths_m == (0.5,)
    assert pack.licence == "CC0-1.0 AND MIT" and len(pack.supplementary) == 1 and not pack.distractors


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"pack.yaml": "format: 2"}, r"pack.yaml:1: .*update signstage"),
        ({"pack.yaml": "classes:\n  stop: {width_m: 1}"}, r"pack.yaml:2: .*did you mean 'widths_m'"),
        ({"pack.yaml": "classes:\n  stop: {widths_m: 600}"}, r"pack.yaml:2: .*widths_m"),
        ({"pack.yaml": "classes:\n  stpo: {}"}, r"pack.yaml:2: .*did you mean 'stop'"),
        ({"pack.yaml": "classes:\n  stop:\n    mirror: go"}, r"pack.yaml:3: no picture is named 'go'"),
        ({"pack.yaml": "defaults:\n  mounts: {pol: 1}"}, r"pack.yaml:2: .*did you mean 'pole'"),
        ({"pack.yaml": "classes: {stop: {aliases: b}}", "signs/b.svg": OBLONG}, "'b' names b too"),
        ({"pack.yaml": "extends: ."}, "pack.yaml:1: .*circle"),
        ({"pack.yaml": "\nextends: ../gone"}, "pack.yaml:2: no pack"),
        ({"pack.yml": ""}, "rename it"),
        ({"distractors/twin.svg": disc()}, "twin.svg: the same picture as class 'stop'"),
        ({"signs/empty/notes.txt": ""}, "empty: holds no SVG"),
        ({"signs/b.png": "junk"}, "b.png: not a readable picture"),
        ({"signs/t.svg": TEMPLATE}, "t.svg: {NAME} is not under 'texts'"),
        ({"pack.yaml": "texts:\n  name: '{name}'"}, "pack.yaml:2: .*name itself"),
        ({"pack.yaml": "texts:\n  name:\n  - a\n  - 止"}, "pack.yaml:4: no font has"),
    ],
)
def test_a_fault_names_its_file_and_fix(make_pack, files, message):
    with pytest.raises(InputError, match=message):
        load_pack(make_pack({"signs/stop.svg": disc(), **files}))


def test_all_faults_are_found_at_once_and_the_rest_is_kept(make_pack):
    pack, faults = inspect_pack(make_pack({"signs/a.svg": "", "signs/b.svg": svg(""), "signs/c.svg": disc()}))
    assert list(pack.classes) == ["c"] and len(faults) == 2


def test_check_points_at_what_is_unused_or_repeated(make_pack):
    checked = check_pack(
        make_pack({"signs/a.svg": disc(), "signs/b.svg": disc(), "signs/c.pdf": "", "d.svg": disc()})
    )
    doubts = "\n".join(checked.doubts)
    assert not checked.faults
    assert all(
        part in doubts
        for part in ("b.svg: the same picture", "c.pdf: not used", "d.svg: not used", "licence")
    )


def test_templates_make_up_text_that_fits(make_pack):
    texts = "texts: {name: ['{number} a very long street name'], number: 1..500}"
    sign = load_pack(make_pack({"pack.yaml": texts, "signs/a.svg": TEMPLATE})).classes["a"]
    faces = [sign.pick_face(np.random.default_rng(seed)) for seed in (0, 1, 2, 3, 0)]
    assert len({face.key for face in faces}) == 4 and faces[0] == faces[-1]
    assert b"A VERY LONG" in faces[0].artwork.generated
    inked = np.flatnonzero(faces[0].pixels(100).max(axis=(0, 2)) > 0.1)
    assert 9 <= inked[0] <= 13 and 86 <= inked[-1] <= 90


def test_a_file_named_on_macos_matches_the_name_as_typed(make_pack):
    files = {"signs/gewa\u0308hren.svg": disc(), "pack.yaml": "classes: {gew\u00e4hren: {sheeting: RA3}}"}
    assert load_pack(make_pack(files)).classes["gew\u00e4hren"].sheeting == ("RA3",)
