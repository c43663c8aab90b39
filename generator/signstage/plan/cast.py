"""Which signs and distractors a frame shows, and which of them share a mount."""

from dataclasses import replace
from statistics import fmean

from signstage.packs import SignClass
from signstage.packs.lookalikes import lookalike
from signstage.plan.draws import Rng, by_weight, pick
from signstage.plan.project import Project
from signstage.plan.signs import Sign, make_sign, seen_from_behind

STACKED_SHARE = 0.28  # of signs, which join the one before
SUPPLEMENTED_SHARE = 0.22  # of mounts
TALLEST_STACK = 3


def labelled_groups(project: Project, names: list[str], deepest_shade: float, rng: Rng) -> list[list[Sign]]:
    groups: list[list[Sign]] = []
    for name in names:
        kind, label = project.pack.classes[name], project.label_of[name]
        sign = make_sign(kind, label, project.recipe.wear, deepest_shade, rng)
        if groups and len(groups[-1]) < TALLEST_STACK and rng.random() < STACKED_SHARE:
            groups[-1].append(replace(sign, shade=groups[-1][0].shade))
        else:
            groups.append([sign])
    plates = project.pack.supplementary
    for group in groups if plates else ():
        if rng.random() < SUPPLEMENTED_SHARE * fmean(plate.frequency for plate in plates):
            kind = by_weight({plate: plate.frequency for plate in plates}, rng.random())
            plate = make_sign(kind, project.catch_all, project.recipe.wear, deepest_shade, rng)
            group.append(replace(plate, shade=group[0].shade))
    return groups


def distractors(project: Project, deepest_shade: float, rng: Rng) -> list[Sign]:
    pack, (fewest, most) = project.pack, project.recipe.distractors
    lookalikes = [kind for kind in pack.lookalikes if kind != "direction-board" or not project.catch_all]
    weights = {
        "back": 2.0,
        "lookalike": 2.5 * bool(lookalikes),
        "distractor": 1.5 * bool(pack.distractors),
        "unselected": 4.0 * bool(project.unselected),
    }
    signs = []
    for _ in range(rng.integers(fewest, most + 1)):
        role = by_weight(weights, rng.random())
        if role == "back" and project.catch_all:
            continue  # against the light a front looks the same, and some labellers box backs too
        kinds = {"distractor": pack.distractors, "unselected": project.unselected}.get(
            role, list(pack.classes.values())
        )
        kind = pick(rng, kinds)
        if role == "lookalike":
            kind = SignClass(role, (lookalike(rng, lookalikes),), (0.8, 4.0), {"pole": 1}, ("none", "RA1"))
        label = project.catch_all if role == "distractor" else None
        sign = make_sign(kind, label, project.recipe.wear, deepest_shade, rng)
        signs.append(seen_from_behind(sign) if role == "back" else sign)
    return signs
