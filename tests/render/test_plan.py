"""Planning, which needs no Blender."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import shapely
import shapely.affinity

from signstage.composite.town_lights import shine
from signstage.errors import InputError
from signstage.labels.carried import carried_labels
from signstage.optics.grids import Rect
from signstage.plan import cast, schedule
from signstage.plan.frame import plan_frame
from signstage.plan.project import BUILT_IN_PLATES, suitable_plates
from signstage.plates.plate import Region
from signstage.recipe import DEFAULT_CONDITIONS, Condition


@pytest.fixture(scope="module")
def plans(project):
    opened = project(conditions=DEFAULT_CONDITIONS, camera="varied", classes=["205", "274-30", "222", "306"])
    return [plan_frame(opened, number) for number in range(60)]


def library_with(folder, **meta):
    """One built-in day plate, with more in its meta."""
    name = next(
        p.stem for p in sorted((BUILT_IN_PLATES / "meta").iterdir()) if not json.loads(p.read_text())["night"]
    )
    for path in BUILT_IN_PLATES.glob(f"*/{name}.*"):
        (folder / path.parent.name).mkdir()
        shutil.copy(path, folder / path.parent.name)
    path = folder / "meta" / f"{name}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | meta))
    return folder


@pytest.mark.parametrize("frames", [10, 37, 1000, 2500])
def test_conditions_come_out_in_their_shares(project, frames):
    opened = project(conditions=DEFAULT_CONDITIONS)
    counts = Counter(schedule.condition_and_plate(opened, number)[0] for number in range(frames))
    for name, condition in DEFAULT_CONDITIONS.items():
        assert counts[name] == pytest.approx(frames * condition.share / 10, abs=1 + 2 * (frames // 1000))


def test_classes_are_balanced_unless_weighted(project):
    def census(**keys):
        opened = project(**keys)
        return Counter(name for number in range(300) for name in schedule.classes_for(opened, number))

    assert np.ptp(list(census().values())) <= 5
    weighted = census(classes={"205": 3, "stop": 1})
    assert weighted["205"] / weighted["206"] == pytest.approx(3, rel=0.03)


def test_no_condition_contradicts_its_plate(project, plans):
    for plan in plans:
        assert plan.plate_ref.night == ("night" in plan.condition)
        assert not (plan.plate_ref.wet and plan.shot.water)
    with pytest.raises(InputError, match="needs daylight"):
        suitable_plates([ref for ref in project().plates if ref.night], "clear", Condition())


def test_every_selected_sign_that_faces_us_has_a_sound_label(plans):
    for plan in plans:
        signs = [item.part.sign for item in plan.placed if item.part.sign and not item.part.sign.turned_away]
        selected = [sign.kind.name for sign in signs if sign.kind.name in ("205", "274-30", "222", "306")]
        assert selected == [label.name for label in plan.labels]
        for label in plan.labels:
            x0, y0, x1, y1 = label.box_xyxy
            assert 0 <= x0 < x1 - 2 < x1 <= 960
            assert 0 <= y0 < y1 - 2 < y1 <= 540
            assert 15.9 <= label.full_box_xyxy[2] - label.full_box_xyxy[0] <= 130.1
            assert label.visible_share >= 0.65
    assert sum(len(plan.labels) for plan in plans) > 0.97 * sum(plan.wanted_signs for plan in plans)


def test_scenes_hold_every_kind_of_thing(plans):
    parts = [item.part for plan in plans for item in plan.placed]
    signs = [part.sign for part in parts if part.sign]
    assert any(sign.turned_away for sign in signs)
    assert {"lookalike", "206"} & {sign.kind.name for sign in signs if sign.label is None}
    heights_m = [part.matrix[2, 3] for part in parts if part.sign]
    assert 2 < np.median(heights_m) < 3.6
    assert max(heights_m) > 4.8
    for part in (part for part in parts if part.sign):
        assert (
            min(abs(np.linalg.norm(part.matrix[:3, 0]) - width_m) for width_m in part.sign.face.widths_m)
            < 1e-6
        )


def test_mounts_stand_off_the_road(plans):
    regions = []
    for plan in plans:
        site = plan.view.site
        for item in plan.placed:
            if item.part.sign is None and abs(item.part.matrix[2, 3]) < 0.1:
                column, row = site.project(item.part.matrix[None, :3, 3])[0]
                if 0 <= column < 960 and row < 540:
                    regions.append(site.regions[int(row), int(column)])
    assert len(regions) > 100
    assert np.mean(np.array(regions) == Region.ROAD) < 0.01


def test_the_middle_of_a_sign_that_must_be_read_shows(plans):
    hidden = []
    for item in (item for plan in plans for item in plan.placed if item.shape):
        hidden.append(1 - item.visible.area / item.shape.area)
        middle = shapely.affinity.scale(item.shape, 0.4, 0.4, origin="centroid")
        assert (middle & item.visible).area > 0.7 * middle.area
    assert max(hidden) > 0.15


def test_small_signs_are_as_common_as_was_asked(project):
    opened = project(pack="us", merge="sign", signs={"width_px": [8, 72]})
    boxes = np.array([label.full_box_xyxy for n in range(25) for label in plan_frame(opened, n).labels])
    assert np.median(boxes[:, 2] - boxes[:, 0]) == pytest.approx(24, rel=0.25)


def test_narrow_distractors_hang_under_signs_and_none_is_lost(project):
    opened, rng = project(signs={"distractors": 12}), np.random.default_rng(0)
    groups, others = cast.labelled_groups(opened, ["205"] * 12, 1, rng), cast.distractors(opened, 1, rng)
    shared, alone = cast.share_mounts(groups, others, rng)
    hung = [sign for old, new in zip(groups, shared, strict=True) for sign in new[len(old) :]]
    assert hung and len(hung) + len(alone) == 12
    assert all(sign.label is None and max(sign.face.widths_m) < 1.4 for sign in hung)


def test_left_hand_traffic_moves_signs_to_the_left(project):
    def right_share(traffic):
        # Bare images, since the built-in roads' masks put the camera in the right-hand lane.
        opened = project(
            plates=[BUILT_IN_PLATES / "images"],
            analyse_plates=False,
            signs={"traffic": traffic, "distractors": 0},
        )
        return np.mean([label.box_xyxy[0] > 480 for n in range(15) for label in plan_frame(opened, n).labels])

    assert right_share("left") + 0.2 < right_share("right")


def test_a_plates_labels_carry_over_by_name_and_are_never_covered(project, tmp_path):
    boxes = {"Stop": (600, 150, 700, 250), "tractor": (200, 200, 330, 300)}
    library = library_with(tmp_path, labels=[{"name": name, "box_xyxy": box} for name, box in boxes.items()])
    opened = project(plates=[library], classes=["205"], signs={"per_frame": 8})
    assert opened.names == ("205", "206", "tractor")
    assert "206" not in [sign.name for sign in opened.unselected]
    for plan in (plan_frame(opened, number) for number in range(8)):
        assert [(label.name, label.box_xyxy) for label in carried_labels(opened, plan)] == [
            ("206", boxes["Stop"]),
            ("tractor", boxes["tractor"]),
        ]
        assert not any(
            item.solid.silhouette.intersects(shapely.box(*box))
            for item in plan.placed
            for box in boxes.values()
        )
    assert project(plates=[library], signs={"per_frame": 0}).names == ("Stop", "tractor")


def test_a_plate_is_mirrored_with_its_mask_depth_and_filmed_signs(project, tmp_path):
    library = library_with(tmp_path, filmed_signs=[[700, 200, 730, 230]])
    filmed, mirrored = (
        plan_frame(project(plates=[library], camera={"mirrored_share": share}), 0) for share in (0, 1)
    )
    assert (filmed.plate_is_mirrored, mirrored.plate_is_mirrored) == (False, True)
    before, after = filmed.view.site.plate, mirrored.view.site.plate
    for layer in ("rgb", "regions", "depth_m"):
        assert np.array_equal(getattr(after, layer), getattr(before, layer)[:, ::-1])
    assert np.array_equal(
        after.rgb[mirrored.repairs[0].slices], before.rgb[filmed.repairs[0].slices][:, ::-1]
    )
    assert after.meta.perceptual_hash == before.meta.perceptual_hash  # by which an exam finds a leak


@pytest.mark.parametrize(
    ("labels", "count"), [([{"name": "222", "box_xyxy": [600, 150, 700, 250]}], 3), ([], 0)]
)
def test_a_users_labelled_or_weathered_frame_is_never_mirrored(project, tmp_path, labels, count):
    keys = {"plates": [library_with(tmp_path, labels=labels)], "signs": {"per_frame": count}}
    plan, filmed = (plan_frame(project(**keys, camera={"mirrored_share": share}), 0) for share in (1, 0))
    assert not plan.plate_is_mirrored
    assert np.array_equal(plan.view.site.plate.rgb, filmed.view.site.plate.rgb)


def test_filmed_signs_are_repaired_with_decoys(project, tmp_path):
    plan = plan_frame(project(plates=[library_with(tmp_path, filmed_signs=[[700, 200, 730, 230]])]), 0)
    assert plan.repairs[0].within(Rect(700, 200, 730, 230)).area == 900
    assert len(plan.repairs) == 2


def test_a_doubtful_find_is_often_left_and_never_replaced(project, tmp_path):
    filmed = [560, 150, 600, 190]
    library = library_with(tmp_path, filmed_signs=[filmed], doubtful_signs=[filmed])
    signs = {"per_frame": 1, "distractors": 0, "width_px": [30, 50]}
    opened = project(plates=[library], classes=["274-50"], signs=signs)
    plans = [plan_frame(opened, number) for number in range(40)]
    assert 8 <= sum(bool(plan.repairs) for plan in plans) <= 24
    assert all(any(item.part.sign is None for item in plan.placed) for plan in plans)


def test_a_relit_night_has_lights_that_keep_off_labels(project, tmp_path):
    def lights(folder, light, per_frame=1, **meta):
        (tmp_path / folder).mkdir()
        opened = project(
            plates=[library_with(tmp_path / folder, **meta)],
            conditions={"any": {"light": light}},
            signs={"per_frame": per_frame},
        )
        return [plan_frame(opened, number) for number in range(6)]

    plan = max(lights("night", "night"), key=lambda plan: len(plan.town_lights))
    linear = np.zeros(plan.view.site.plate.rgb.shape, np.float32)
    shine(linear, plan.view.site, plan.weather, plan.town_lights)
    assert linear.min() == 0
    assert linear.max() > 1
    assert (linear.max(axis=2) > 0.05).mean() < 0.05

    everywhere = [{"name": "bus", "box_xyxy": list(plan.view.site.frame)}]
    for plans in (
        lights("day", "day"),
        lights("bare", "night", 0),
        lights("full", "night", labels=everywhere),
    ):
        assert not any(plan.town_lights for plan in plans)


def test_a_rendered_sign_takes_the_place_of_a_filmed_one_without_a_mount(project, tmp_path):
    filmed = 560, 150, 600, 190
    signs = {"per_frame": 1, "distractors": 0}
    opened = project(plates=[library_with(tmp_path, filmed_signs=[filmed])], classes=["274-50"], signs=signs)
    plans = [plan_frame(opened, number) for number in range(12)]
    covering = [
        plan for plan in plans if shapely.box(*plan.labels[0].box_xyxy).contains(shapely.Point(580, 170))
    ]
    assert len(covering) >= 4
    assert not any(item.part.shape.name in ("tube", "bar") for plan in covering for item in plan.placed)


def test_merging_under_one_name_labels_every_sign_that_faces_us(project):
    opened = project(merge="sign", signs={"distractors": 3})
    assert (opened.names, opened.unselected) == (("sign",), ())
    signs = [item.part.sign for n in range(10) for item in plan_frame(opened, n).placed if item.part.sign]
    assert {sign.kind.name for sign in signs if sign.label is None} == {"lookalike"}
    assert {sign.kind.name for sign in signs if sign.label == "sign"} - set(opened.pack.classes)


def test_merged_labels_are_balanced_and_their_classes_come_as_on_the_road(project):
    opened = project(pack="us", merge={"guide": ["E1-1", "destination"], "205": "yield"})
    assert {"guide", "205", "R1-1"} <= set(opened.names)
    assert not {"E1-1", "D1-1", "R1-2"} & set(opened.names)
    weights, classes = opened.weights, opened.pack.classes
    assert weights["E1-1"] + weights["D1-1"] == pytest.approx(weights["R1-1"])
    assert weights["E1-1"] / weights["D1-1"] == pytest.approx(
        classes["E1-1"].frequency / classes["D1-1"].frequency
    )
    chosen = project(merge={"speed": ["274-30", "274-50"]}, classes={"speed": 1, "stop": 2})
    assert (chosen.names, chosen.weights) == (("speed", "206"), {"274-30": 0.5, "274-50": 0.5, "206": 2})
    with pytest.raises(InputError, match="also under 'a'"):
        project(merge={"a": "205", "b": "give way"})


def test_a_plates_labels_are_merged_too(project, tmp_path):
    labels = [{"name": name, "box_xyxy": (600, 150, 700, 250)} for name in ("Stop", "SIGN", "tractor")]
    opened = project(plates=[library_with(tmp_path, labels=labels)], merge="sign")
    assert opened.class_of == {"Stop": "sign", "SIGN": "sign", "tractor": "tractor"}


def test_a_frame_is_the_same_alone_and_one_stage_leaves_the_others_alone(project):
    first, again = (plan_frame(project(frames=frames), 7) for frames in (10, 1_000_000))
    assert (first.shot, first.labels) == (again.shot, again.labels)
    opened = project()
    camera = opened.recipe.camera.model_copy(update={"sharpening": (1, 2)})
    assert (
        plan_frame(replace(opened, recipe=opened.recipe.model_copy(update={"camera": camera})), 7).labels
        == first.labels
    )


def test_a_repair_never_reaches_a_labelled_object(project, tmp_path):
    library = library_with(
        tmp_path,
        filmed_signs=[[600, 100, 700, 200]],
        labels=[{"name": "205", "box_xyxy": [700, 120, 724, 144]}],
    )
    assert plan_frame(project(plates=[library]), 0).repairs[0] == Rect(600, 100, 700, 200)
