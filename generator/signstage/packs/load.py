"""A pack's folder read into a `Pack`, with every fault that would spoil a frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from signstage.errors import InputError, suggestion
from signstage.files import digest
from signstage.packs import folder, templates
from signstage.packs.artwork import artwork_of_file, check_artwork, read_limited
from signstage.packs.face import Face
from signstage.packs.folder import Layer
from signstage.packs.models import MODEL_SUFFIXES, Model, read_model
from signstage.packs.pack import Pack, SignClass
from signstage.packs.schema import (
    BUILT_IN_MOUNTS,
    FALLBACK,
    LOOKALIKES,
    TURNED_SHARE,
    Defaults,
    Fitting,
    SignSettings,
)


def load_pack(name_or_folder: str | Path, blender: Path | None = None) -> Pack:
    """A built-in pack by its name, or any pack by its folder. `blender` bakes its models, if it has any."""
    pack, faults = inspect_pack(name_or_folder, blender)
    if len(faults) > 1:
        raise InputError(f"{faults[0]} (`signstage pack check` lists {len(faults) - 1} more)")
    if faults:
        raise InputError(faults[0])
    return pack


def inspect_pack(name_or_folder: str | Path, blender: Path | None = None) -> tuple[Pack, list[str]]:
    """As much of the pack as is sound, and what is wrong with the rest."""
    reader = _Reader(folder.read_layers(folder.find_pack(name_or_folder)), blender)
    return reader.pack(), list(dict.fromkeys(reader.faults))


def defaults_of(layers: list[Layer]) -> Defaults:
    given = [FALLBACK, *(layer.file.defaults for layer in layers)]
    widths_m = {shape: widths for defaults in given for shape, widths in defaults.widths_m.items()}
    return FALLBACK.model_copy(update=_merged(given) | {"widths_m": widths_m})


def _merged(sections: list[Any]) -> dict[str, Any]:
    """The keys that each section sets, a later one's over an earlier one's."""
    return {key: getattr(section, key) for section in sections for key in section.model_fields_set}


@dataclass
class _Reader:
    layers: list[Layer]
    blender: Path | None
    faults: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.fonts, self.defaults = folder.own_fonts(self.layers), defaults_of(self.layers)
        texts = {name.lower(): options for layer in self.layers for name, options in layer.file.texts.items()}
        self.texts: templates.Texts = tuple(texts.items())

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.faults.append(str(error))
        except OSError as error:
            self.faults.append(f"{error.filename}: {error.strerror}; restore or remove it")

    def pack(self) -> Pack:
        self.check_texts()
        classes = self.signs(folder.SIGNS, "classes")
        distractors = self.signs(folder.DISTRACTORS, "distractors")
        supplementary = self.signs(folder.SUPPLEMENTARY, "distractors")
        mounts, props = self.models(folder.MOUNTS), self.models(folder.PROPS)
        self.check_names({"classes": [*classes], "distractors": [*distractors, *supplementary]})
        self.check_twins(classes, [*distractors.values(), *supplementary.values()])
        files = [layer.file for layer in self.layers]
        lookalikes = next((file.lookalikes for file in reversed(files) if file.lookalikes), LOOKALIKES)
        groups = [[*map(_described, signs.values())] for signs in (classes, distractors, supplementary)]
        models = [(name, model.key) for name, model in (*mounts.items(), *props.items())]
        return Pack(
            name=files[-1].name or self.layers[-1].folder.name,
            licence=" AND ".join(dict.fromkeys(file.licence for file in reversed(files) if file.licence)),
            credit="; ".join(dict.fromkeys(file.credit for file in reversed(files) if file.credit)),
            digest=digest(repr((groups, models, self.texts, lookalikes))),
            classes={name: sign for name, sign in classes.items() if sign.variants},
            distractors=tuple(sign for sign in distractors.values() if sign.variants),
            supplementary=tuple(sign for sign in supplementary.values() if sign.variants),
            mounts=mounts,
            props=tuple(props.values()),
            lookalikes=lookalikes,
        )

    def signs(self, kind: str, section: str) -> dict[str, SignClass]:
        pictures: dict[str, list[Path]] = {}
        for layer in self.layers:
            for name, paths in folder.pictures_by_name(layer.folder, kind).items():
                pictures[name] = paths
                if not paths:
                    self.faults.append(
                        f"{layer.folder / kind / name}: holds no SVG or PNG; add one, or remove it"
                    )
        listed = [getattr(layer.file, section) for layer in self.layers]
        mirrored = {own.mirror: name for each in listed for name, own in each.items()}
        signs = {}
        for name in sorted(pictures, key=folder.natural_order):
            own = SignSettings.model_construct(**_merged([each[name] for each in listed if name in each]))
            fitting = {key: getattr(own, key) or getattr(self.defaults, key) for key in Fitting.model_fields}
            fitting["mounts"] = {mount: weight for mount, weight in fitting["mounts"].items() if weight}
            faces = tuple(self.faces(pictures[name], own.widths_m or self.defaults.widths_m))
            mirror = own.mirror or mirrored.get(name)
            fitting |= {"frequency": own.frequency, "turned_share": own.turned_share}
            signs[name] = SignClass(
                name, faces, **fitting, aliases=own.aliases, mirror=mirror, texts=self.texts
            )
        return signs

    def faces(self, paths: list[Path], widths_m: Any) -> Iterator[Face]:
        for path in paths:
            with self.noting_faults():
                content = read_limited(path)
                artwork = artwork_of_file(path, content, self.fonts, folder.is_on_board(path, paths))
                is_template = templates.is_template(content, path)
                check_artwork(templates.worded(artwork, self.texts, 0) if is_template else artwork)
                yield Face(artwork, widths_m, is_template)

    def model_files(self, kind: str) -> dict[str, Path]:
        paths = [
            path for layer in self.layers for path in folder.files_in(layer.folder / kind, MODEL_SUFFIXES)
        ]
        return {path.stem: path for path in paths}

    def models(self, kind: str) -> dict[str, Model]:
        models = {}
        for name, path in self.model_files(kind).items():
            with self.noting_faults():
                if kind == folder.MOUNTS and name in BUILT_IN_MOUNTS:
                    raise InputError(f"{path}: '{name}' is a built-in mount; give the file another name")
                models[name] = read_model(path, kind == folder.MOUNTS, self.blender)
        return models

    def check_texts(self) -> None:
        for layer in self.layers:
            for name, choices in layer.file.texts.items():
                for index, choice in enumerate(choices):
                    if fault := templates.text_fault(choice, self.texts, self.fonts):
                        self.note(layer, ("texts", name, index), fault)

    def check_names(self, known: dict[str, list[str]]) -> None:
        """Every name in the YAML must stand for something in the folder."""
        if not known["classes"]:
            self.faults.append(
                f"{self.layers[-1].folder / folder.SIGNS}: no pictures; put an SVG or PNG there"
            )
        mounts = [*BUILT_IN_MOUNTS, *self.model_files(folder.MOUNTS)]
        owners: dict[str, str] = {name: name for name in known["classes"]}
        for layer in self.layers:
            fittings: dict[tuple[str, ...], Fitting] = {("defaults",): layer.file.defaults}
            for section, names in known.items():
                pictured = set(names)
                for name, own in getattr(layer.file, section).items():
                    fittings[section, name] = own
                    for key, named in (((section, name), name), ((section, name, "mirror"), own.mirror)):
                        if named is not None and named not in pictured:
                            fix = suggestion(named, names) if names else "add one"
                            self.note(layer, key, f"no picture is named '{named}'; {fix}")
            for name, own in layer.file.classes.items():
                for alias in own.aliases:
                    if (owner := owners.setdefault(alias, name)) != name:
                        self.note(
                            layer, ("classes", name, "aliases"), f"'{alias}' names {owner} too; keep one"
                        )
            for place, fitting in fittings.items():
                for mount in [name for name in fitting.mounts or () if name not in mounts]:
                    self.note(
                        layer, (*place, "mounts", mount), f"no mount '{mount}'; {suggestion(mount, mounts)}"
                    )

    def check_twins(self, classes: dict[str, SignClass], distractors: list[SignClass]) -> None:
        """A class's picture among the distractors would stand in frames with no label."""
        owners = {face.key: sign.name for sign in classes.values() for face in sign.variants}
        for face in [face for sign in distractors for face in sign.variants if face.key in owners]:
            self.faults.append(
                f"{face.artwork.path}: the same picture as class '{owners[face.key]}', which it would show "
                "unlabelled; remove one"
            )

    def note(self, layer: Layer, key: tuple[str | int, ...], message: str) -> None:
        self.faults.append(str(layer.document.error(key, message)))


def _described(sign: SignClass) -> tuple:
    """All that shapes a frame, and no paths, so that a pack can be moved."""
    faces = [(face.key, face.sign_widths_m) for face in sign.variants]
    # Left out at their defaults, so that a set made before these keys existed still knows its pack.
    habits: tuple[float, ...] = sign.frequency, sign.turned_share
    habits = () if habits == (1, TURNED_SHARE) else habits
    return sign.name, faces, sign.lower_edge_m, sign.mounts, sign.sheeting, sign.mirror, *habits
