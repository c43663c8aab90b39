"""The mixture of conditions. Clear days keep the lead: a set that rain or night dominates lost accuracy."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from signstage.recipe import DEFAULT_CONDITIONS, Condition, Recipe
from signstage.steering.change import Advice, Change
from signstage.steering.evidence import Evidence, Figure, scarcity

LEAST_CLEAR = 0.5  # of the frames, unless the recipe had less
MOST_OF_ONE = 0.25  # for any other kind of weather, unless the recipe had more
NEWCOMER = 0.05
NOTICEABLE = 0.01

Kind = frozenset[str]
"""What sets a condition apart from a clear day."""

CLEAR: Kind = frozenset()
_WORDS = {
    "night": r"night(time|s)?|dark",
    "dusk": r"dusk|dawn|twilight|evening",
    "low_sun": r"low ?sun|glare|sunset|sunrise",
    "rain": r"rain(y|ing)?|wet|drizzle|showers?",
    "fog": r"fog(gy)?|mist(y)?",
    "haze": r"haz[ey]|smog",
    "dust": r"dust(y)?|sand(storm)?",
    "": r"clear|day(time|light|s)?|sun(ny)?|overcast|cloudy|dry",
}


def kind_of(condition: Condition) -> Kind:
    traits = [
        condition.light if condition.light not in ("day", "as_filmed") else "",
        "rain" if condition.rain_mm_h else "",
        condition.air if condition.visibility_m else "",
    ]
    return frozenset(filter(None, traits))


def kind_named(name: str, recipe: Recipe) -> Kind | None:
    """By the recipe's own condition of that name, else by the words in it."""
    words = re.sub(r"[\W_\d]+", " ", name.casefold())
    for own, condition in recipe.conditions.items():
        if own.casefold() == name.casefold():
            return kind_of(condition)
    traits = {trait for trait, pattern in _WORDS.items() if re.search(rf"\b({pattern})\b", words)}
    return frozenset(traits - {""}) if traits else None


def steer_conditions(recipe: Recipe, evidence: Evidence, given: Mapping[str, Any]) -> Advice:
    """`given` is the recipe's `conditions` as they were written, if they were."""
    sightings = evidence.sightings(lambda name: kind_named(name, recipe) is not None)
    figures = evidence.figures(lambda score: score.conditions, lambda name: kind_named(name, recipe))
    scored = [name for each in evidence.results for score in each.scores for name in score.conditions]
    frames: dict[Kind, float] = defaultdict(float)
    boxes: dict[Kind, float] = defaultdict(float)
    frame_count = sum(each.frames for each in sightings.values())
    for name, sighting in sightings.items():
        if (kind := kind_named(name, recipe)) is not None:
            frames[kind] += sighting.frames / frame_count
            boxes[kind] += sighting.training_boxes

    conditions = dict(recipe.conditions)
    old = _shares_by_kind(conditions)
    advice = Advice()
    if strange := [name for name in dict.fromkeys([*sightings, *scored]) if kind_named(name, recipe) is None]:
        advice.notes.append(
            f"These real conditions match none of the recipe's, and steer nothing: {', '.join(strange)}. "
            "Give a condition of the recipe the same name."
        )
    if CLEAR not in old:
        advice.notes.append(
            "The recipe has no clear days, and a set that bad weather dominates trains worse."
        )

    wanted = dict(old)
    for kind in sorted({*frames, *figures} - {CLEAR}, key=sorted):
        if kind not in old and not _can_add(kind, conditions):
            continue
        share = old.get(kind, NEWCOMER)
        raised = share * (scarcity(boxes[kind]) if kind in boxes else 1)
        raised = max(raised, (share + frames.get(kind, 0)) / 2)  # halfway to how common it really is
        raised *= figures[kind].trouble if kind in figures else 1
        wanted[kind] = min(max(raised, min(share, NEWCOMER)), max(share, MOST_OF_ONE))
        if kind not in old:
            name = _free_name("-".join(sorted(kind)).replace("_", "-"), conditions)
            conditions[name] = _new_condition(kind)
    new = _with_clear_days(wanted, old)
    if max(abs(share - old.get(kind, 0)) for kind, share in new.items()) < NOTICEABLE:
        return advice

    own_totals = _shares_by_kind(conditions)
    total = sum(each.share for each in conditions.values())
    old_total = sum(each.share for each in recipe.conditions.values())
    values, reasons = {}, {}
    for name, condition in conditions.items():
        kind = kind_of(condition)
        share = condition.share and new[kind] * condition.share / total / own_totals[kind]
        written = given[name] or {} if name in given else condition.model_dump(exclude_defaults=True)
        values[name] = {"share": float(f"{100 * share:.3g}")} | {
            k: v for k, v in written.items() if k != "share"
        }
        was = f"was {100 * condition.share / old_total:.3g}" if name in recipe.conditions else "added"
        reasons[name] = "; ".join([was, *_facts(frames.get(kind), boxes.get(kind), figures.get(kind))])
    why = "In percent. Weather that is common, short of real boxes, or failing gets more."
    advice.changes.append(Change("conditions", values, why + " Clear days stay." * (CLEAR in old), reasons))
    return advice


def _shares_by_kind(conditions: Mapping[str, Condition]) -> dict[Kind, float]:
    shares: dict[Kind, float] = defaultdict(float)
    for condition in conditions.values():
        if condition.share:
            shares[kind_of(condition)] += condition.share / sum(each.share for each in conditions.values())
    return dict(shares)


def _with_clear_days(wanted: Mapping[Kind, float], old: Mapping[Kind, float]) -> dict[Kind, float]:
    """Shares that sum to 1. Clear days give up what the others gain, down to their floor."""
    others = sum(share for kind, share in wanted.items() if kind != CLEAR)
    if not others:
        return dict(wanted)
    clear = max(1 - others, min(old[CLEAR], LEAST_CLEAR)) if CLEAR in old else 0
    return {kind: clear if kind == CLEAR else share * (1 - clear) / others for kind, share in wanted.items()}


def _can_add(kind: Kind, conditions: Mapping[str, Condition]) -> bool:
    """Not if the user turned it off, nor daylight to a recipe that may have only night plates."""
    if any(kind_of(each) == kind for each in conditions.values()):
        return False
    by_day = any(each.share and each.light not in ("night", "as_filmed") for each in conditions.values())
    return (by_day or "night" in kind) and kind_of(_new_condition(kind)) == kind


def _new_condition(kind: Kind) -> Condition:
    defaults = {kind_of(each): each for each in DEFAULT_CONDITIONS.values()}
    settings: dict[str, Any] = {}
    for trait in sorted(kind):
        if trait in ("fog", "haze", "dust"):
            settings |= {"air": trait, "visibility_m": (60, 400) if trait != "haze" else (400, 3000)}
        else:
            settings |= (
                {"rain_mm_h": DEFAULT_CONDITIONS["rain"].rain_mm_h} if trait == "rain" else {"light": trait}
            )
    return defaults.get(kind) or Condition(**settings)


def _free_name(name: str, taken: Mapping[str, Condition]) -> str:
    return _free_name(f"real-{name}", taken) if name in taken else name


def _facts(real_share: float | None, boxes: float | None, figure: Figure | None) -> list[str]:
    seen = [f"{real_share:.0%} of real frames, {boxes:.0f} training boxes"] if real_share else []
    return seen + ([str(figure)] if figure else [])
