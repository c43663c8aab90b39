import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from exam.toy_sets import snapshot
from signstage.cli import app
from signstage.datasets import open_set
from signstage.documents import parse_document
from signstage.errors import InputError
from signstage.exam.evaluate import ExamOptions, evaluate
from signstage.pictures import write_picture
from signstage.plan.project import open_project
from signstage.recipe import Recipe, read_recipe
from signstage.steering.change import Change
from signstage.steering.conditions import CLEAR, kind_named, kind_of
from signstage.steering.evidence import trouble
from signstage.steering.next_recipe import write_next_recipe
from signstage.steering.writing import recipe_text

SIDE_PX = 256
CLASSES = "stop", "yield", "1.10", "no"
SIGN = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-5 -5 10 10"><circle r="4" fill="{}"/></svg>'
BASE = """
frames: 50
out: ../sets/roads
pack: ../пак 1
plates: ../plates
signs: {per_frame: [1, 2], width_px: [16, 40]}
camera: as_filmed
conditions:
  clear: {share: 8}
  night: {share: 1, light: night, high_beam_share: 0.5}
  fog: {share: 1, visibility_m: [60, 400]}
"""


def real_set(root, names, frames):
    """Each frame is a split, a condition, and its signs as (class, width)."""
    rng = np.random.default_rng(0)
    for index, (split, condition, signs) in enumerate(frames):
        rgb = cv2.resize(rng.integers(60, 200, (12, 12, 3), np.uint8), (SIDE_PX, SIDE_PX))
        write_picture(
            root / f"images/{split}/{index}.jpg", rgb // 10 if condition == "untagged night" else rgb
        )
        rows = (
            f"{names.index(name)} {0.15 + place % 4 * 0.23} {0.15 + place // 4 * 0.23} "
            + f"{px / SIDE_PX} " * 2
            for place, (name, px) in enumerate(signs)
        )
        (root / "labels" / split).mkdir(parents=True, exist_ok=True)
        (root / f"labels/{split}/{index}.txt").write_text("\n".join(rows))
        if condition and "untagged" not in condition:
            (root / "frames").mkdir(exist_ok=True)
            (root / f"frames/{index}.json").write_text(json.dumps({"condition": condition}))
    (root / "data.yaml").write_text(f"names: {json.dumps(names)}")
    return root


def scored(file, real, is_found=lambda frame, box: True, split="val"):
    predictions = file.with_suffix(".found.json")
    items = [
        {"image_id": frame.image.stem, "category_name": box.name, "bbox": box.box_xywh, "score": 0.9}
        for frame in open_set(real).frames
        for box in frame.boxes
        if is_found(frame, box)
    ]
    predictions.write_text(json.dumps(items))
    file.write_text(evaluate(predictions, [real], ExamOptions(split=split))[0].model_dump_json())
    return file


@pytest.fixture
def base(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "пак 1/signs").mkdir(parents=True)
    for name, colour in zip(CLASSES, ("red", "blue", "green", "orange"), strict=True):
        (tmp_path / f"пак 1/signs/{name}.svg").write_text(SIGN.format(colour))
    (tmp_path / "пак 1/pack.yaml").write_text("classes: {stop: {aliases: [Halt Sign]}}")
    write_picture(tmp_path / "plates/a.jpg", np.full((SIDE_PX, SIDE_PX, 3), 128, np.uint8))
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes/roads.yaml").write_text(BASE, "utf-8")
    return tmp_path / "recipes/roads.yaml"


@pytest.fixture
def real(tmp_path):
    """Plenty of stop signs under an alias, few of another class, and one that the pack lacks."""
    frames = [("train", "", [("halt_sign", 30)] * 12 + [("YIELD", 30)] * (n < 2)) for n in range(10)]
    frames += [("val", "", [("tram", 30)]), ("test", "", [("YIELD", 30)] * 6)]
    return real_set(tmp_path / "real", ["halt_sign", "YIELD", "tram"], frames)


def following(sources, base=None, **options):
    return read_recipe(write_next_recipe(sources, base, **options).path)[0]


def shares(recipe):
    total = sum(each.share for each in recipe.conditions.values())
    return {name: each.share / total for name, each in recipe.conditions.items()}


def test_the_command_explains_itself_and_says_what_to_run(base, real):
    result = CliRunner().invoke(app, ["next", "real", "--recipe", str(base)], catch_exceptions=False)
    assert result.output.splitlines()[-1].endswith("Next: signstage render recipes/roads-2.yaml")
    assert "lacks 1 of the real classes: tram" in result.output
    assert "# was 1; 2 real training boxes" in base.with_name("roads-2.yaml").read_text("utf-8")
    result = CliRunner().invoke(app, ["next", "real", "--recipe", str(base), "--json"])
    facts = json.loads(result.stdout)
    assert (Path(facts["recipe"]).name, facts["lacking_classes"]) == ("roads-3.yaml", ["tram"])


def test_scarce_classes_gain_and_none_is_lost_however_often_it_is_run(base, real):
    first = following([real], base).classes
    assert first["yield"] > 2 * first["stop"] > 2 * first["no"]
    for _ in range(6):
        base = write_next_recipe([real], base).path
    last = read_recipe(base)[0].classes
    assert set(last) == set(CLASSES)
    assert max(last.values()) / min(last.values()) == pytest.approx(8, rel=0.02)


def test_other_settings_and_paths_hold_from_the_new_place_and_nothing_is_replaced(base, real, tmp_path):
    (tmp_path / "sets/round").mkdir(parents=True)
    before, to = snapshot(tmp_path), tmp_path / "a/b/round.yaml"
    old, new = read_recipe(base)[0], following([real], base, to=to)
    assert {key for key in Recipe.model_fields if getattr(old, key) != getattr(new, key)} == {
        "seed",
        "out",
        "classes",
    }
    assert new.out == tmp_path / "sets/round-2"
    assert str(tmp_path) not in to.read_text("utf-8")
    assert open_project(new.model_copy(update={"analyse_plates": False})).weights == new.classes
    with pytest.raises(InputError, match="never replaced"):
        write_next_recipe([real], base, to=base)
    assert snapshot(tmp_path) == before | {to: to.read_bytes()}


def test_the_test_split_is_never_read(base, real):
    expected = following([real], base).classes
    for file in real.glob("*/test/*"):
        file.write_text("neither a label nor a picture")
    assert following([real], base).classes == expected


def test_an_exams_scores_and_sets_are_refused(base, real, tmp_path):
    for results in (
        scored(tmp_path / "s.json", real, split="test"),
        Path(__file__).parents[1] / "exam/format1",
    ):
        with pytest.raises(InputError, match=r"--split val|no validation scores"):
            write_next_recipe([results], base)
    frames = [("train", "", [("stop", 30)])]
    with pytest.raises(InputError, match="named as an exam"):
        write_next_recipe([real_set(tmp_path / "night-exam", ["stop"], frames)], base)
    base.write_text(BASE + "keep_away: ../other", "utf-8")
    with pytest.raises(InputError, match="keep_away"):
        write_next_recipe([real_set(tmp_path / "other", ["stop"], frames)], base)
    assert list(base.parent.iterdir()) == [base]


def test_a_failing_class_gains_but_not_on_the_word_of_one_box(base, tmp_path):
    signs = [("stop", 30)] * 8 + [("yield", 30)] * 4
    frames = [("val", "", signs + [("no", 30)] * (n == 0)) for n in range(8)]
    real = real_set(tmp_path / "real", list(CLASSES), frames)
    weights = following([scored(tmp_path / "v.json", real, lambda _, box: box.name == "stop")], base).classes
    assert weights["yield"] > 1.5 * weights["no"] > 2.5 * weights["stop"]
    assert weights["no"] == pytest.approx(weights["1.10"], rel=0.2)  # against a class with no figure


@given(st.floats(0, 1), st.floats(0, 1), st.integers(0, 1000))
def test_more_boxes_move_a_weight_further(error, average, boxes):
    assert abs(trouble(error, boxes, average) - 1) <= abs(trouble(error, boxes + 1, average) - 1) + 1e-12


def test_sizes_widen_toward_failing_signs_and_never_shrink_to_match(base, tmp_path):
    tiny = real_set(tmp_path / "tiny", ["stop"], [("train", "", [("stop", 6)] * 12)] * 3)
    assert following([tiny], base).signs.width_px == (11, 40)
    real = real_set(tmp_path / "real", ["stop"], [("val", "", [("stop", 30)] * 6 + [("stop", 55)] * 6)] * 6)
    scores = scored(tmp_path / "v.json", real, lambda _, box: box.width_px < 48)
    signs = following([scores], base).signs
    assert (signs.width_px, signs.per_frame) == ((16, 60), (1, 2))


def test_failing_weather_gains_and_clear_days_keep_half(base, tmp_path):
    tags = ["Daytime", "night", "rainy", "Rainy night", "foggy", "snow"]
    real = real_set(tmp_path / "real", ["stop"], [("val", tag, [("stop", 30)] * 12) for tag in tags * 2])
    scores = scored(tmp_path / "v.json", real, lambda frame, _: frame.condition in ("Daytime", "foggy"))
    done = write_next_recipe([scores], base)
    recipe = read_recipe(done.path)[0]
    assert shares(recipe)["night"] > 0.13 > 0.1 > shares(recipe)["fog"] > 0
    assert recipe.conditions["night"].high_beam_share == 0.5
    assert {kind_of(each) for each in recipe.conditions.values()} > {CLEAR, frozenset({"night", "rain"})}
    assert any("snow" in note for note in done.notes)
    for _ in range(4):
        done = write_next_recipe([scores, real], done.path)
    assert shares(read_recipe(done.path)[0])["clear"] == pytest.approx(0.5, abs=0.005)


def test_night_is_seen_in_frames_that_carry_no_condition(base, tmp_path):
    frames = [("train", tag, [("stop", 30)]) for tag in ("", "untagged night") * 2]
    assert shares(following([real_set(tmp_path / "real", ["stop"], frames)], base))["night"] == 0.25


def test_conditions_are_known_by_whole_words():
    assert [kind_named(name, Recipe()) for name in ("train", "terrain", "Sunday")] == [None] * 3
    assert kind_named("low_sun", Recipe()) == {"low_sun"}


def test_one_unknown_class_merges_the_pack_and_several_are_an_error(base, tmp_path):
    real = real_set(tmp_path / "one", ["road sign"], [("train", "", [("road sign", 30)])])
    done = write_next_recipe([real], base)
    for recipe in (read_recipe(done.path)[0], following([real], done.path)):
        assert (recipe.merge, recipe.classes) == ("road sign", None)
    with pytest.raises(InputError, match="share no name"):
        write_next_recipe([real_set(tmp_path / "two", ["a", "b"], [("train", "", [("a", 30)])])], base)


def test_a_merged_label_steers_all_of_its_classes(base, tmp_path):
    base.write_text(BASE + "merge: {ban: [1.10, no]}\nclasses: [1.10, no, stop]", "utf-8")
    real = real_set(tmp_path / "real", ["Ban", "stop", "yield"], [("train", "", [("stop", 30)] * 12)] * 5)
    recipe = following([real], base)
    assert recipe.merge == {"ban": ("1.10", "no")}
    assert recipe.classes["1.10"] == recipe.classes["no"] == recipe.classes["yield"] > recipe.classes["stop"]


def test_with_no_recipe_the_real_classes_choose_the_pack(base, tmp_path):
    real = real_set(tmp_path / "real", ["R1-1", "do_not_enter"], [("train", "", [("R1-1", 30)])])
    recipe = following([real])
    assert (recipe.pack, set(recipe.classes), recipe.out) == ("us", {"R1-1", "R5-1"}, tmp_path / "out/next")


def test_an_experiment_gives_its_validation_scores_sets_and_recipe(base, real, tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "exam/format1", tmp_path / "experiment")
    (renders := tmp_path / "sets/roads").mkdir(parents=True)
    old = read_recipe(base)[0]
    manifest = {"format": 1, "kind": "signstage-set", "recipe": old.model_dump(mode="json")}
    (renders / "manifest.json").write_text(json.dumps(manifest))
    record = json.loads((out / "experiment.json").read_text())
    record["experiment"] |= {"real": [str(real)], "renders": [str(renders)]}
    (out / "experiment.json").write_text(json.dumps(record))
    assert "only labels were used" in write_next_recipe([out]).notes[0]
    scored(out / "real/seed-0/validation.json", real)
    for source in (out, out / "real/seed-0"):
        done = write_next_recipe([source])
        new = read_recipe(done.path)[0]
        assert "arm 'real'" in done.notes[0]
        assert (new.camera, new.plates, new.pack, new.frames) == (old.camera, old.plates, old.pack, 50)
        assert new.classes["yield"] > new.classes["stop"]
    with pytest.raises(InputError, match="give the experiment's folder"):
        write_next_recipe([out / "results.json"])


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=12))
def test_any_name_stays_a_name(name):
    change = Change("classes", {name: 2.0, "null": 1.0}, name, {name: f"{name}\nframes: 1"})
    text = recipe_text([name], {"merge": name}, [change])
    assert parse_document(text.encode(), Path("r")).data == {
        "classes": {name: "2", "null": "1"},
        "merge": name,
    }
