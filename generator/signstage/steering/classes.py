"""Which classes to render, and how often."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from signstage.datasets.classes import Aliases, match_classes
from signstage.errors import InputError
from signstage.packs import Pack
from signstage.plan.project import Project
from signstage.steering.change import Advice, Change
from signstage.steering.evidence import Evidence, Figure, scarcity

LEAST_SHARE = 1 / 8  # of the heaviest weight: no class fades away, however often the loop is run
NOTICEABLE = 1.05


@dataclass(frozen=True)
class Naming:
    """Real and rendered classes under one set of names."""

    matched: dict[str, str]
    real: list[str]  # matched names
    of_pack: dict[str, str]  # the real class that each class of the pack stands for, if any
    lacking: list[str]


def name_classes(
    real_names: Sequence[str],
    pack: Pack,
    aliases: Aliases,
    label_of: Mapping[str, str],
    only: Sequence[str] = (),
) -> Naming:
    """`label_of` is what a recipe's `merge` makes of the pack's classes; `only` narrows the real ones."""
    of_pack = {name: sign.aliases for name, sign in pack.classes.items()}
    matched = match_classes([*real_names, *label_of.values(), *pack.classes, *only], aliases, of_pack)
    wanted = {matched[name] for name in only or real_names}
    real = [name for name in dict.fromkeys(matched[name] for name in real_names) if name in wanted]
    stands_for = {
        name: matched[spelling]
        for name in pack.classes
        for spelling in (name, label_of.get(name, name))
        if matched[spelling] in real
    }
    served = set(stands_for.values())
    return Naming(matched, real, stands_for, [name for name in real if name not in served])


def merge_for(naming: Naming, pack: Pack) -> Change | None:
    """One class that the pack does not know is taken to mean any sign. Several are a mistake."""
    if naming.of_pack or not naming.real:
        return None
    if len(naming.real) > 1:
        raise InputError(
            f"the real classes ({_some(naming.real)}) and those of pack '{pack.name}' "
            f"({_some(list(pack.classes))}) share no name; give --pack or --aliases"
        )
    [name] = naming.real
    return Change(
        "merge",
        name,
        f"The only real class, '{name}', is none of the pack's, so it is taken to mean any sign. "
        "If it is one kind of sign, name that with --aliases instead.",
    )


def steer_classes(project: Project, naming: Naming, evidence: Evidence, narrow: bool) -> Advice:
    """With `narrow`, the real frames choose the classes; otherwise all of the recipe's stay."""
    boxes = evidence.training_boxes(naming.matched)
    figures = evidence.figures(
        lambda score: score.classes,
        lambda name: known if (known := naming.matched.get(name)) in naming.real else None,
    )
    usual = _geometric_mean(list(project.weights.values()))
    old = {name: weight for name, weight in project.weights.items() if name in naming.of_pack or not narrow}
    rendered = {naming.of_pack.get(name) for name in old}
    added = {name: usual for name, real in naming.of_pack.items() if real not in rendered}

    def need(name: str) -> float:
        real = naming.of_pack.get(name, "")
        return (scarcity(boxes[real]) if real in boxes else 1) * (
            figures[real].trouble if real in figures else 1
        )

    before = old | added
    average_need = _geometric_mean([need(name) for name in before])
    wanted = {name: weight * need(name) / average_need for name, weight in before.items()}
    heaviest, was_heaviest = max(wanted.values()), max(before.values())
    weights, reasons = {}, {}
    for name, weight in before.items():
        least = heaviest * min(LEAST_SHARE, weight / was_heaviest)
        weights[name] = float(f"{max(wanted[name], least):.3g}")
        was = "added" if name in added else f"was {weight:.3g}"
        reasons[name] = f"{was}; {_facts(naming.of_pack.get(name), boxes, figures)}"

    advice = Advice(notes=_lacking(naming, project.pack, boxes))
    moved = max(max(weights[name] / weight, weight / weights[name]) for name, weight in before.items())
    if moved > NOTICEABLE or weights.keys() != project.weights.keys():
        why = "Classes with few real boxes, or with low scores, are rendered more often."
        if len(old) < len(project.weights):
            why += " These are the ones that the real frames label; the pack's others become distractors."
        advice.changes.append(Change("classes", weights, why, reasons))
    elif len(set(naming.of_pack.values())) > 1:
        advice.notes.append("No class stands out as scarce or failing, so their weights stay.")
    return advice


def _facts(real: str | None, boxes: Mapping[str, int], figures: Mapping[str, Figure]) -> str:
    if real is None:
        return "the real frames say nothing of it"
    facts = [f"{boxes[real]} real training box{'es' * (boxes[real] != 1)}"] if real in boxes else []
    return ", ".join(facts + ([str(figures[real])] if real in figures else []))


def _lacking(naming: Naming, pack: Pack, boxes: Mapping[str, int]) -> list[str]:
    names = sorted(naming.lacking, key=lambda name: -boxes.get(name, 0))
    if not names:
        return []
    return [
        f"Pack '{pack.name}' lacks {len(names)} of the real classes: {', '.join(names)}. "
        "Add their artwork with `signstage pack import`, or match their names with --aliases."
    ]


def _geometric_mean(values: Sequence[float]) -> float:
    return float(np.exp(np.mean(np.log(values))))


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + ", ..." * (len(names) > 3)
