"""A recipe with its pack and plates opened and checked against each other."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from signstage.datasets import Frame, open_set
from signstage.datasets.masks import LEGEND_FILE, legend_of
from signstage.documents import Document, Key
from signstage.errors import InputError, suggestion
from signstage.files import ASSETS
from signstage.packs import Pack, SignClass, load_pack
from signstage.plates.library import PlateRef
from signstage.plates.sources import open_plates
from signstage.progress import say
from signstage.recipe import Condition, Recipe

BUILT_IN_PLATES = ASSETS / "plates"


@dataclass(frozen=True)
class Project:
    recipe: Recipe
    pack: Pack
    weights: dict[str, float]  # of the classes to render
    label_of: dict[str, str]  # the set's name for each class of the pack
    names: tuple[str, ...]  # the set's class list: the rendered labels, then any others that the plates have
    class_of: dict[str, str]  # the set's name for each name that the plates use
    unselected: tuple[SignClass, ...]  # the pack's classes that the set does not label
    plates: tuple[PlateRef, ...]
    plates_for: dict[str, tuple[PlateRef, ...]]  # by condition
    mask_folders: dict[Path, Path]  # of segmentation masks, by a plate's image
    mask_names: tuple[str, ...]
    val_frames: tuple[Frame, ...]  # real ones, with their boxes under the set's names

    @property
    def catch_all(self) -> str | None:
        """The one label, if there is one, of anything that is a road sign: direction boards too."""
        return self.recipe.merge if isinstance(self.recipe.merge, str) else None


def open_project(recipe: Recipe, document: Document | None = None, blender: Path | None = None) -> Project:
    """`document` lets an error name the recipe's line, and `blender` bakes a pack's models."""

    @contextmanager
    def blaming(*key: str | int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise document.error(key, str(error)) if document else error from None

    with blaming("pack"):
        pack = load_pack(recipe.pack, blender)
    known = known_names(pack)

    def pack_class(name: str) -> str:
        if name not in pack.classes and name.casefold() not in known:
            raise InputError(f"pack '{pack.name}' has no class '{name}'; {suggestion(name, pack.classes)}")
        return name if name in pack.classes else known[name.casefold()]

    weights: dict[str, float] = {}
    listed = document is not None and isinstance((document.data or {}).get("classes"), list)
    for index, (name, weight) in enumerate((recipe.classes or {}).items()):
        key: Key = ("classes", index if listed else name)
        with blaming(*key):
            weights[pack_class(name)] = weight
    merged = dict.fromkeys(pack.classes, recipe.merge) if isinstance(recipe.merge, str) else {}
    for label, members in recipe.merge.items() if isinstance(recipe.merge, dict) else ():
        with blaming("merge", label):
            for name in map(pack_class, members):
                if merged.setdefault(name, label) != label:
                    raise InputError(f"class '{name}' is also under '{merged[name]}'; list it once")
    label_of = {name: merged.get(name, name) for name in pack.classes}
    if recipe.classes is None:
        weights = _balanced_by_label(pack, label_of)
    set_name_of = {alias: label_of[name] for alias, name in known.items()}
    set_name_of |= {label.casefold(): label for label in merged.values()}

    real_sets = [*recipe.keep_away, *([recipe.val] if recipe.val else [])]
    for key, paths in ((("val",), [recipe.val] if recipe.val else []), (("keep_away",), recipe.keep_away)):
        with blaming(*key):
            if missing := [path for path in paths if not path.exists()]:
                raise InputError(f"{missing[0]}: no such file or folder; check the path")
    renders_signs = recipe.signs.per_frame[1] > 0
    plates: list[PlateRef] = []
    mask_folders: dict[Path, Path] = {}
    mask_names: dict[str, None] = {}
    for index, source in enumerate(dict.fromkeys(recipe.plates or [BUILT_IN_PLATES])):
        with blaming("plates", index):
            found = open_plates([source], analyse=recipe.analyse_plates, keep_away=real_sets)
            plates += found
            if not renders_signs and (source / "masks" / LEGEND_FILE).is_file():
                mask_folders |= {plate.image: source / "masks" for plate in found}
                mask_names |= dict.fromkeys(legend_of(source / "masks").names)

    filmed_names = dict.fromkeys(name for plate in plates for name in plate.label_names)
    if filmed_names and not renders_signs and recipe.classes is None:
        weights = {}  # the user's own frames in weather keep their own classes
        set_name_of = {alias: label for alias, label in set_name_of.items() if label in merged.values()}
    labels = [label_of[name] for name in weights]
    class_of = {
        name: name if name in labels else set_name_of.get(name.casefold(), name) for name in filmed_names
    }
    names = tuple(dict.fromkeys([*labels, *sorted(class_of.values())]))
    plates_for = {}
    for name, condition in recipe.conditions.items():
        with blaming("conditions", name):
            plates_for[name] = suitable_plates(plates, name, condition) if condition.share else ()
    with blaming("val"):
        val_frames = _val_frames(recipe.val, names, set_name_of) if recipe.val else ()
    unselected = tuple(sign for name, sign in pack.classes.items() if label_of[name] not in names)
    return Project(
        recipe,
        pack,
        weights,
        label_of,
        names,
        class_of,
        unselected,
        tuple(plates),
        plates_for,
        mask_folders,
        tuple(mask_names),
        val_frames,
    )


def _balanced_by_label(pack: Pack, label_of: dict[str, str]) -> dict[str, float]:
    """Labels are equally common. Under one label, each class is as common as it is on the road."""
    totals: dict[str, float] = defaultdict(float)
    for name, sign in pack.classes.items():
        totals[label_of[name]] += sign.frequency
    return {name: sign.frequency / totals[label_of[name]] for name, sign in pack.classes.items()}


def _val_frames(path: Path, names: tuple[str, ...], known: dict[str, str]) -> tuple[Frame, ...]:
    real = open_set(path)
    ours = {name: name if name in names else known.get(name.casefold()) for name in real.names}
    strangers = [name for name in real.names if ours[name] not in names]
    if len(strangers) == len(real.names):
        raise InputError(
            f"none of the classes of {path} ({', '.join(strangers[:5])}) is one of this set's; "
            "rename them with `signstage data import`"
        )
    if strangers:
        say(f"{path}: these classes are not in the set, so their boxes are left out: {', '.join(strangers)}")
    return tuple(
        replace(
            frame,
            boxes=tuple(
                replace(box, name=name) for box in frame.boxes if (name := ours[box.name]) and name in names
            ),
        )
        for frame in real.split("val") or real.split("train") or real.frames
    )


def known_names(pack: Pack) -> dict[str, str]:
    """The class that each name or alias means, in any letter case."""
    aliases = {alias.casefold(): name for name, sign in pack.classes.items() for alias in sign.aliases}
    return aliases | {name.casefold(): name for name in pack.classes}


def suitable_plates(plates: list[PlateRef], name: str, condition: Condition) -> tuple[PlateRef, ...]:
    """Night can be put on a day plate and water on a dry road, but neither can be taken off."""
    if condition.light == "as_filmed":
        return tuple(plates)
    by_day = [plate for plate in plates if not plate.night]
    fitting = [plate for plate in plates if plate.night] or by_day if condition.light == "night" else by_day
    if not fitting:
        raise InputError(
            f"condition '{name}' needs daylight, and every plate was filmed at night; "
            "add day footage, or list only conditions with light: night"
        )
    if condition.rain_mm_h is None:
        fitting = [plate for plate in fitting if not plate.wet] or fitting
    return tuple(fitting)
