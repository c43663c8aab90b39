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
SHARING_SHARE, WIDEST_SHARING_M = 0.6, 1.3  # of the distractors that are no wider than a sign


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


def share_mounts(
    groups: list[list[Sign]], others: list[Sign], rng: Rng
) -> tuple[list[list[Sign]], list[Sign]]:
    """The groups, with some distractors hung under them, and the distractors that stand alone.

    Detectors train on crops round labels, where a distractor across the road would seldom show.
    """
    groups, alone = [list(group) for group in groups], []
    for sign in others:
        roomy = [group for group in groups if len(group) < TALLEST_STACK]
        if roomy and max(sign.face.widths_m) <= WIDEST_SHARING_M and rng.random() < SHARING_SHARE:
            group = pick(rng, roomy)
            group.append(replace(sign, shade=group[0].shade))
        else:
            alone.append(sign)
    return groups, alone
