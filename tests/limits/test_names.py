"""Names that YAML would take for numbers or booleans stay text, on the way in and on the way out."""

import yaml
from hypothesis import given
from hypothesis import strategies as st

from exam.toy_sets import toy_set
from packs.drawings import disc
from signstage.datasets import open_set
from signstage.datasets.classes import read_aliases
from signstage.datasets.writing import write_data_yaml
from signstage.documents import parse_document, quoted
from signstage.packs import load_pack
from signstage.packs.editing import set_class
from signstage.recipe import read_recipe
from signstage.training.experiment import read_experiment

NAMES = ["205", "1.10", "5_19_1", "no", "010", "1e3", "On", "2024-01-02"]
LISTED = f"[{', '.join(NAMES)}]"
AS_KEYS = "{" + ", ".join(f"{name}: {name}" for name in NAMES) + "}"


def test_they_are_read_without_quotes(tmp_path):
    def file(text):
        (tmp_path / "data.yaml").write_text(text)
        return tmp_path / "data.yaml"

    toy_set(tmp_path / "set", 0, {"train": 1})
    assert list(read_recipe(file(f"classes: {LISTED}"))[0].classes) == NAMES
    assert list(read_recipe(file(""), [f"classes={LISTED}"])[0].classes) == NAMES
    assert list(open_set(file(f"train: set/images\nnames: {LISTED}")).names) == NAMES
    experiment = read_experiment(file(f"real: set\nclasses: {LISTED}\naliases: {AS_KEYS}"))
    assert list(experiment.classes) == NAMES
    assert experiment.aliases == read_aliases(file(AS_KEYS)) == {name: (name,) for name in NAMES}


def test_other_yaml_readers_find_text_in_what_we_write(tmp_path):
    write_data_yaml(tmp_path, NAMES, ["train"])
    assert list(yaml.safe_load((tmp_path / "data.yaml").read_bytes())["names"].values()) == NAMES
    (tmp_path / "signs").mkdir()
    for name in NAMES:
        (tmp_path / f"signs/{name}.svg").write_text(disc())
    for name in NAMES:
        path = set_class(tmp_path, name, [f"mirror={name}", f"aliases=[{name}]", "widths_m=0.6"])
    expected = {name: {"mirror": name, "aliases": [name], "widths_m": 0.6} for name in NAMES}
    assert yaml.safe_load(path.read_bytes())["classes"] == expected
    assert all(sign.mirror == name for name, sign in load_pack(tmp_path).classes.items())


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_any_text_survives_quoting(text):
    line = f"a: {quoted(text)}".encode()
    assert yaml.safe_load(line) == parse_document(line, "a.yaml").data == {"a": text}
