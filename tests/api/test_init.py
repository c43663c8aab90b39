"""`signstage init`."""

import shutil

import pytest

from exam.toy_sets import snapshot, toy_set
from signstage import InputError, Recipe, load_recipe
from signstage.documents import read_document
from signstage.files import ASSETS
from signstage.starter import start_project


def test_a_new_project_has_the_default_recipe_and_an_experiment_on_its_output(tmp_path):
    started = start_project(tmp_path / "new")
    recipe = load_recipe(started.recipe)
    assert recipe.model_copy(update={"out": None}) == Recipe()
    assert tmp_path / "new" / read_document(started.experiment).data["renders"] == recipe.out


def test_commented_keys_work_when_uncommented(tmp_path):
    path = start_project(tmp_path).recipe
    text = path.read_text()
    for key in ("classes", "plates", "keep_away"):
        text = text.replace(f"\n# {key}:", f"\n{key}:")
    path.write_text(text)
    recipe = load_recipe(path)
    assert (len(recipe.classes), recipe.plates) == (3, (tmp_path / "library",))
    assert recipe.keep_away == (tmp_path / "data/real",)


@pytest.mark.parametrize("name", ["recipe.yaml", "experiment.yaml"])
def test_nothing_is_written_if_either_file_exists(tmp_path, name):
    (tmp_path / name).write_text("mine")
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="left alone"):
        start_project(tmp_path)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["мои дороги", "a, b: [c] #d", "it's", "null", "{{ pack }}", "de"])
def test_any_folders_name_survives(tmp_path, name):
    real = tmp_path / name
    toy_set(real, 0, {"train": 2}, shown=("stop", "rare"))
    (real / "signs").mkdir()
    shutil.copy(min(ASSETS.glob("packs/de/signs/*.svg")), real / "signs/stop.svg")
    started = start_project(tmp_path, str(real), [real], real)
    recipe = load_recipe(started.recipe)
    assert (recipe.pack, recipe.plates, recipe.keep_away) == (str(real), (real,), (real,))
    assert read_document(started.experiment).data["real"] == name


def test_real_frames_choose_the_classes_and_a_weak_exam_is_named_at_once(tmp_path):
    toy_set(tmp_path / "real", 0, {"train": 2}, shown=("stop", "rare"))
    started = start_project(tmp_path / "a", real=tmp_path / "real")
    assert list(load_recipe(started.recipe).classes) == ["206"]
    assert "real frames alone: rare" in started.notes[0]
    assert "no test split" in started.notes[1]
    toy_set(tmp_path / "small", 0, {"train": 2, "test": 2}, shown=("stop",))
    scarce, drives = start_project(tmp_path / "b", real=tmp_path / "small").notes
    assert ("1 of 1 classes" in scarce, "6 exam drives" in drives) == (True, True)


def test_frames_of_another_country_are_refused(tmp_path):
    toy_set(tmp_path / "real", 0, {"train": 2}, shown=("rare",))
    with pytest.raises(InputError, match="--pack"):
        start_project(tmp_path / "new", real=tmp_path / "real")
    assert not (tmp_path / "new").exists()
