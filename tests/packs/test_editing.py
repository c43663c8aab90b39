import json
import tempfile
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from packs.drawings import disc
from signstage.documents import read_document
from signstage.errors import InputError
from signstage.files import ASSETS
from signstage.packs.editing import Section, edited, set_class
from signstage.packs.schema import json_schema

LAYOUTS = [
    "",
    "# only a remark",
    "\ufeffformat: 1  # first\n",
    "classes:  # none yet\nname: x  # last",
    "classes: {}\n",
    '{"classes": {"a": {"mirror": "a"}}}',
    "classes:\n  a:\n  b: {}\n",
    "classes:\n    a: {widths_m: 1,}  # one\n    # tail\n\nname: x\n",
    "classes:\r\n  a:  # one\r\n    widths_m:\r\n    - 1  # low\r\n    - 2  # up\r\n  # b\r\n  b: {}\r\n",
    "credit: |\n  two\n  lines\n",
    "credit: >-\n  two\n  lines\nclasses:\n  1.10: {aliases: [no]}\n",
]
NAMES = st.sampled_from(["a", "b", "1.10", "5_19_1", "no", "null", "a: b #c", "знак", "~", "[x]"])


@given(st.sampled_from(LAYOUTS), NAMES, NAMES)
def test_an_edit_reads_back_and_keeps_every_comment(layout, name, alias):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "pack.yaml")
        path.write_bytes(layout.encode())
        result = edited(path, Section(classes=Section({name: Section(widths_m=[0.6], aliases=[alias])})))
        path.write_bytes(result)
        entry = read_document(path).data["classes"][name]
    assert (entry["aliases"], entry["widths_m"]) == ([alias], ["0.6"])
    assert all(line[line.index("#") :] in result.decode() for line in layout.splitlines() if "#" in line)
    assert "\r" not in layout or result.count(b"\n") == result.count(b"\r\n")


def test_only_the_changed_bytes_differ(make_pack):
    before = "# Mine\nname:   x\nclasses:\n  'a': {sheeting: RA1,  widths_m: [1]}  # measured\n\ncredit: me\n"
    folder = make_pack({"pack.yaml": before, "signs/a.svg": disc()})
    path = set_class(folder, "a", ["widths_m=[0.6, 0.75]", "mounts={arm: 2}"])
    assert path.read_text() == before.replace("[1]", "[0.6, 0.75], mounts: {arm: 2}")


@pytest.mark.parametrize(
    ("name", "assignment", "message"),
    [
        ("c", "widths_m=1", "no class 'c'"),
        ("b", "widths_m=1", "anchor"),
        ("z", "widths_m=-1", "widths_m"),
        ("z", "size=1", "unknown key"),
        ("z", "mounts=wall", "no mount 'wall'"),
        ("z", "0.6", "KEY=VALUE"),
    ],
)
def test_a_bad_change_leaves_the_file_alone(make_pack, name, assignment, message):
    before = "classes:\n  a: &usual {widths_m: 2}\n  b: *usual\n"
    folder = make_pack({"pack.yaml": before} | {f"signs/{each}.svg": disc() for each in "abz"})
    with pytest.raises(InputError, match=message):
        set_class(folder, name, [assignment])
    assert (folder / "pack.yaml").read_text() == before


def test_a_built_in_pack_is_not_edited_by_its_name():
    with pytest.raises(InputError, match="extends: de"):
        set_class(Path("de"), "205", ["widths_m=0"])


def test_the_schema_takes_what_the_reader_takes():
    validator = jsonschema.Draft202012Validator(json.loads(json_schema()))
    for name in ("de", "ru", "us"):
        validator.validate(
            yaml.safe_load((ASSETS / "packs" / name / "pack.yaml").read_text(encoding="utf-8"))
        )
    validator.validate(
        {"classes": {"a": None, "b": {"widths_m": 1, "mounts": ["arm"], "lower_edge_m": 2, "mirror": 205}}}
    )
    for wrong in ({"width_m": 1}, {"widths_m": [600]}, {"sheeting": "RA9"}):
        assert not validator.is_valid({"classes": {"a": wrong}})
