from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from signstage.errors import InputError
from signstage.recipe import DEFAULT_CONDITIONS, read_recipe


def test_class_names_need_no_quotes(tmp_path):
    path = tmp_path / "r.yaml"
    path.write_bytes(
        "\ufeffclasses: [205, 1.10, 5_19_1, no]\r\nplates: кадры\r\n"
        "camera: As_Filmed\r\nrender: {mode: FULL}".encode()
    )
    recipe, _ = read_recipe(path, ["camera.blur_px=1"])
    assert recipe.render.mode == "full"
    assert list(recipe.classes) == ["205", "1.10", "5_19_1", "no"]
    assert (recipe.plates, recipe.out) == ((tmp_path / "кадры",), tmp_path / "out/r")
    assert (recipe.camera.blur_px, recipe.camera.gain) == ((1, 1), (0, 0))


@given(st.text("abc:[]{},&*-<!#'\" \n\t01", max_size=40))
def test_any_text_is_a_recipe_or_one_clear_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzz.yaml"
    path.write_text(f"frames: 5\nconditions: {text}")
    try:
        assert read_recipe(path)[0].frames == 5
    except InputError as error:
        assert str(error).startswith(str(path))


def test_the_shipped_recipes_open():
    top = Path(__file__).parents[2]
    recipes = {
        path.stem: read_recipe(path)[0] for path in top.glob("recipes/*.yaml") if path.stem != "experiment"
    }
    assert recipes["mixture"].conditions == recipes["de"].conditions


def test_setting_one_key_of_a_section_keeps_the_rest(tmp_path):
    (tmp_path / "r.yaml").write_text("classes: [205, 274.2]")
    recipe, _ = read_recipe(tmp_path / "r.yaml", ["conditions.fog.share=2", "classes.274.2=3"])
    assert recipe.classes == {"205": 1, "274.2": 3}
    assert recipe.conditions == DEFAULT_CONDITIONS | {
        "fog": DEFAULT_CONDITIONS["fog"].model_copy(update={"share": 2})
    }
