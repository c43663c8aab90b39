"""Loose pictures into a pack, new or not. Nothing that the pack holds is replaced."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from signstage.errors import InputError
from signstage.files import check_inside, digest, write_atomically
from signstage.packs import folder
from signstage.packs.artwork import ARTWORK_SUFFIXES
from signstage.packs.editing import Section, edited
from signstage.packs.load import defaults_of
from signstage.packs.schema import BUILT_IN_MOUNTS, FORMAT, Defaults, json_schema
from signstage.packs.survey import Find, Notes, class_name, survey
from signstage.progress import track

SCHEMA_FILE = "pack.schema.json"
MAX_PICTURES = 20_000
MAX_DEPTH = 8


@dataclass(frozen=True)
class Imported:
    classes: list[str]
    picture_count: int
    notes: Notes


def import_pictures(
    sources: Sequence[Path],
    pack: Path,
    *,
    name: str | None = None,
    subfolders: str | None = None,
    like: str | None = None,
    extends: str | None = None,
    licence: str | None = None,
    credit: str | None = None,
) -> Imported:
    """`name` makes them all variants of one class; `like` takes another pack's sizes and mounting.

    `subfolders` says whether those hold "classes" or "groups" of classes.
    """
    _check_destination(pack)
    notes = Notes()
    named = [
        (folder.as_typed(name or own), path)
        for source in sources
        for own, path in _pictures(source, pack, subfolders, notes)
    ]
    if not 0 < len(named) <= MAX_PICTURES:
        raise InputError(f"{sources[0]}: {len(named)} SVG or PNG files; give from 1 to {MAX_PICTURES:,}")
    for own, path in named:
        if not re.fullmatch(r'[^.\s/\\:*?"<>|][^/\\:*?"<>|\x00-\x1f]{0,99}(?<![. ])', own):
            raise InputError(f"{path}: '{own}' cannot name a class, since it cannot name a file; rename it")
    changes, layers = _header(pack, like, extends, licence, credit)
    defaults = defaults_of(layers + (folder.read_layers(folder.find_pack(like)) if like else []))
    finds = survey(track(named, len(named), "pictures"), folder.own_fonts(layers), notes)
    if not finds:
        topic, reasons = list(notes.by_topic.items())[-1]
        reason = notes.by_topic.get("Refused", [f"{topic}: {reasons[0]}"])[0]
        raise InputError(reason if len(named) == 1 else f"no picture could be imported; the first: {reason}")
    held = folder.pictures_by_name(pack, folder.SIGNS)
    classes = _new_to(held, finds, name is not None, notes)
    for layer in layers[:-1]:
        inherited = folder.pictures_by_name(layer.folder, folder.SIGNS)
        for each in [each for each in classes if each in inherited and each not in held]:
            notes.add(f"Used in place of the pictures in {layer.folder.name}", each)
    listed = {each for layer in layers for each, own in layer.file.classes.items() if own.widths_m}
    unsized = {each: own for each, own in classes.items() if each not in held and each not in listed}
    if sizes := _sizes(unsized, defaults, notes):
        changes["classes"] = sizes
    start = f"# yaml-language-server: $schema={SCHEMA_FILE}\nformat: {FORMAT}\n"
    pack_file = edited(pack / folder.PACK_FILE, changes, start)
    for each in classes:
        check_inside(pack, pack / folder.SIGNS / each)
    if not (pack / folder.PACK_FILE).exists():
        write_atomically(pack / SCHEMA_FILE, json_schema())
    for each, variants in classes.items():
        _write_class(pack / folder.SIGNS, each, variants, each in held)
    write_atomically(pack / folder.PACK_FILE, pack_file)
    return Imported(list(classes), sum(map(len, classes.values())), notes)


def _check_destination(pack: Path) -> None:
    parts = {folder.SIGNS, folder.DISTRACTORS, folder.FONTS, folder.MOUNTS, folder.PROPS, SCHEMA_FILE}
    holds_other = not {entry.name for entry in folder.entries(pack)} <= parts
    if pack.is_file() or (holds_other and not (pack / folder.PACK_FILE).exists()):
        raise InputError(f"{pack}: holds something that is not a pack; give --to a new folder")


def _header(
    pack: Path, like: str | None, extends: str | None, licence: str | None, credit: str | None
) -> tuple[Section, list[folder.Layer]]:
    """The top of pack.yaml, and the layers that the pack will have."""
    layers = folder.read_layers(pack.resolve())
    given = {"extends": extends, "licence": licence, "credit": credit}
    changes = Section({key: value for key, value in given.items() if value})
    if extends:
        base = folder.find_pack(extends)
        layers = [*folder.read_layers(base), layers[-1]]
        if pack.resolve() in [layer.folder for layer in layers[:-1]]:
            raise InputError(f"--extends {extends}: a pack cannot extend itself; name another")
        changes["extends"] = base.name if base.parent == folder.BUILT_IN else folder.relative(base, pack)
    if like:
        country = defaults_of(folder.read_layers(folder.find_pack(like)))
        # A model of the other pack's is not in this one.
        mounts = {key: weight for key, weight in (country.mounts or {}).items() if key in BUILT_IN_MOUNTS}
        changes["defaults"] = Section(country.model_dump() | {"mounts": mounts or None})
    return changes, layers


def _pictures(
    source: Path, pack: Path, subfolders: str | None, notes: Notes, trail: tuple[str, ...] = ()
) -> Iterator[tuple[str, Path]]:
    """Each picture under `source`, and its class."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder; check the path")
    if len(trail) > MAX_DEPTH:
        raise InputError(
            f"{source}: folders are nested more than {MAX_DEPTH} deep; import one nearer the pictures"
        )
    for entry in folder.entries(source) if source.is_dir() else [source]:
        if entry.is_dir():
            if entry.resolve() != pack.resolve():
                yield from _pictures(entry, pack, subfolders, notes, (*trail, entry.name))
        elif entry.suffix.lower() not in ARTWORK_SUFFIXES:
            notes.add("Not SVG, PNG, WebP or JPEG, left out", entry.name)
        elif trail and subfolders is None:
            raise InputError(
                f"{source}: pictures in a subfolder; add '--subfolders classes' if each subfolder holds one "
                "class, or '--subfolders groups' if each picture is a class"
            )
        else:
            yield trail[-1] if trail and subfolders == "classes" else class_name(entry), entry


def _new_to(
    held: dict[str, list[Path]], finds: list[Find], adds_variants: bool, notes: Notes
) -> dict[str, list[Find]]:
    """By class, less what the pack has. Names that differ only in case are one, as on most disks."""
    owners = {digest(path.read_bytes()): name for name, paths in held.items() for path in paths}
    spellings = {name.casefold(): name for name in held}
    classes = defaultdict(list)
    for find in sorted(finds, key=lambda find: folder.natural_order(find.name)):
        name = spellings.setdefault(find.name.casefold(), find.name)
        if owner := owners.get(digest(find.content)):
            notes.add("Already in the pack", find.file_name + ("" if owner == name else f" (as {owner})"))
        elif name in held and not adds_variants:
            notes.add("The pack has this class, left out; add a variant with --name", find.file_name)
        else:
            classes[name].append(find)
    for name, variants in classes.items():
        if len(variants) > 1:
            notes.add("Variants of one class", f"{name} ({len(variants)})")
    return classes


def _sizes(classes: dict[str, list[Find]], defaults: Defaults, notes: Notes) -> Section:
    """Entries for the classes that the pack's widths by shape do not suit."""
    sizes, by_shape = Section(), Counter[str]()
    for name, variants in classes.items():
        find = min(variants, key=lambda variant: folder.BOARD_SUFFIX in variant.file_name.lower())
        if find.width_m:
            width_m, remark = find.width_m, "from the drawing"
            notes.add("Sizes read from the drawing", f"{name} {width_m:.2f} m")
        elif find.shape == "rectangle":
            # Oblong signs are about as large in area as square ones.
            width_m, remark = min(median(defaults.widths_m["square"]) / find.aspect**0.5, 6), "guessed"
            notes.add("Sizes guessed from the proportions", f"{name} {width_m:.2f} m")
        else:
            by_shape[find.shape] += 1
            continue
        sizes[name] = Section(widths_m=[max(0.05, round(width_m, 2))])
        sizes[name].remark = remark
    for shape, widths_m in defaults.widths_m.items():
        if by_shape[shape]:
            sizes_m = " or ".join(f"{width_m:g}" for width_m in widths_m)
            notes.add("Sizes guessed from the shape", f"{shape} {sizes_m} m ({by_shape[shape]})")
    return sizes


def _write_class(signs: Path, name: str, variants: list[Find], exists: bool) -> None:
    for find in variants:
        file = Path(find.file_name)
        path = signs / name / file if exists or len(variants) > 1 else signs / f"{name}{file.suffix.lower()}"
        number = 1
        while path.exists():
            number += 1
            path = path.with_name(f"{number}-{file}")
        write_atomically(path, find.content)
