"""From a recipe and real evidence to the next recipe's file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from signstage.datasets.classes import Aliases
from signstage.documents import Document
from signstage.errors import InputError
from signstage.packs import load_pack
from signstage.packs.folder import BUILT_IN, entries, find_pack
from signstage.plan.project import Project, open_project
from signstage.recipe import Condition, Recipe, read_recipe
from signstage.steering.change import Advice, Change
from signstage.steering.classes import merge_for, name_classes, steer_classes
from signstage.steering.conditions import steer_conditions
from signstage.steering.evidence import Evidence
from signstage.steering.sizes import steer_sizes
from signstage.steering.sources import find_sources
from signstage.steering.writing import moved_paths, pack_path, recipe_text, relative, successor

FIRST_NAME = "next"


@dataclass(frozen=True)
class NextRecipe:
    path: Path
    out: Path
    changes: list[Change]
    notes: list[str]
    lacking: list[str]  # real classes that the pack cannot render


def write_next_recipe(
    paths: Sequence[Path],
    base: Path | None = None,
    to: Path | None = None,
    pack: str | None = None,
    aliases: Aliases | None = None,
    arm: str | None = None,
) -> NextRecipe:
    """`paths` are real sets, validation scores or experiments; `base` is a recipe or a rendered set."""
    if to and os.path.lexists(to):
        raise InputError(f"{to}: exists, and is never replaced; choose another name with --to")
    sources = find_sources(paths, arm)
    base = base or sources.rendered_set
    recipe, document = read_recipe(base) if base else (Recipe(), Document(Path("recipe")))
    written: dict[str, Any] = document.data or {}
    evidence, aliases = sources.evidence(recipe.keep_away), {**sources.aliases, **(aliases or {})}
    to, out = _destinations(base, recipe, to)
    advice = Advice(notes=sources.notes)

    if pack or not base:
        chosen, why = _choose_pack(pack or sources.pack, evidence, aliases)
        if base and find_pack(chosen) != find_pack(recipe.pack) and (recipe.classes or recipe.merge):
            raise InputError(f"--pack {pack}: {base} names classes of pack '{recipe.pack}'; drop one of them")
        recipe = recipe.model_copy(update={"pack": chosen})
        value = pack_path(Path(chosen), to.parent) if Path(chosen).is_absolute() else chosen
        advice.changes.append(Change("pack", value, why))
    if base:
        why = "A new seed, so that the new frames add to the earlier set."
        advice.changes.append(Change("seed", recipe.seed + 1, why))
    advice.changes.append(Change("out", relative(out, to.parent), "A new folder."))

    parts, lacking = [steer_conditions(recipe, evidence, written.get("conditions") or {})], []
    if recipe.signs.per_frame[1]:  # otherwise it puts weather on the user's frames, and renders no sign
        project = _open_classes(recipe, document)
        naming = name_classes(evidence.class_names, project.pack, aliases, project.label_of, sources.classes)
        if merge := merge_for(naming, project.pack):
            advice.changes.append(merge)
        else:
            parts.append(steer_classes(project, naming, evidence, narrow=bool(evidence.sets and not base)))
            lacking = naming.lacking
        parts.append(steer_sizes(recipe, evidence, written.get("signs") or {}))
    changes = advice.changes + [change for part in parts for change in part.changes]
    notes = advice.notes + [note for part in parts for note in part.notes]

    header = [
        f"Written by `signstage next`{f' from {base.name}' if base else ''}. {_basis(evidence)}",
        *notes,
    ]
    text = recipe_text(header, written | moved_paths(written, recipe, to.parent), changes)
    to.parent.mkdir(parents=True, exist_ok=True)
    with to.open("x", encoding="utf-8") as file:
        file.write(text)
    return NextRecipe(to, out, changes, notes, lacking)


def _destinations(base: Path | None, recipe: Recipe, to: Path | None) -> tuple[Path, Path]:
    """The new recipe lies beside the old one, and its set beside the old set, under the same name."""
    folder = (to.parent if to else base.parent if base and base.is_file() else Path()).resolve()
    sets = recipe.out.parent if recipe.out else folder / "out"

    def has_set(name: str) -> bool:
        return os.path.lexists(sets / name) or sets / name == recipe.out

    def is_taken(name: str) -> bool:
        return has_set(name) or os.path.lexists(folder / f"{name}.yaml")

    if to:
        return folder / to.name, sets / (successor(to.stem, is_taken) if has_set(to.stem) else to.stem)
    name = (base.stem if base.is_file() else base.resolve().name) if base else FIRST_NAME
    name = successor(name, is_taken) if base or is_taken(name) else name
    return folder / f"{name}.yaml", sets / name


def _choose_pack(asked: str | None, evidence: Evidence, aliases: Aliases) -> tuple[str, str]:
    """A built-in pack's name or a pack's folder, and why."""
    if asked:
        folder = find_pack(asked)
        return folder.name if folder.parent == BUILT_IN else str(folder), "As asked."
    namings = {
        folder.name: name_classes(evidence.class_names, load_pack(folder.name), aliases, {})
        for folder in entries(BUILT_IN)
        if folder.is_dir()
    }
    known = {name: len(naming.real) - len(naming.lacking) for name, naming in namings.items()}
    best = [name for name, count in known.items() if count == max(known.values())]
    if len(best) == 1:
        return best[0], "Of the built-in packs, this one has the most of the real classes."
    choice = Recipe().pack if Recipe().pack in best else best[0]
    return choice, f"A guess: the real class names fit {' and '.join(best)} alike. Choose with --pack."


def _open_classes(recipe: Recipe, document: Document) -> Project:
    """The classes, weights and labels that a render would use. The user's footage is left unopened."""
    bare = {"plates": (), "keep_away": (), "val": None, "conditions": {"any": Condition(light="as_filmed")}}
    return open_project(recipe.model_copy(update=bare), document)


def _basis(evidence: Evidence) -> str:
    cards = {each.exam.fingerprint: each.exam for each in evidence.results}
    parts = [f"the labels of {len(evidence.frames)} training and validation frames"] * bool(evidence.frames)
    parts += [f"scores on {sum(card.frames for card in cards.values())} validation frames"] * bool(cards)
    return f"It learnt from {' and '.join(parts)}."
