"""A recipe with its pack and plates opened and checked against each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from signstage.datasets import Frame, open_set
from signstage.datasets.masks import LEGEND_FILE, legend_of
from signstage.documents import Document
from signstage.errors import InputError
from signstage.files import ASSETS
from signstage.packs import Pack, SignClass, load_pack
from signstage.plan.naming import Naming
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
    naming = Naming(pack)
    groups = {recipe.merge: pack.classes} if isinstance(recipe.merge, str) else recipe.merge or {}
    for label, members in groups.items():
        with blaming("merge", label):
            naming.merge(label, members)
    weights = {} if recipe.classes else naming.balanced_weights()
    listed = document is not None and isinstance((document.data or {}).get("classes"), list)
    for index, (name, weight) in enumerate((recipe.classes or {}).items()):
        with blaming("classes", index if listed else name):
            weights |= naming.weights(name, weight)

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
    # The user's own frames in weather keep their own classes.
    own_classes = bool(filmed_names) and not renders_signs and recipe.classes is None
    weights = {} if own_classes else weights
    label_of, set_name_of = naming.label_of, naming.labels_by_spelling(merged_only=own_classes)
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
