"""A recipe: what to render. Every key has a default."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator

from signstage.documents import Document, NameOrPath, OneOrMore, Range, Settings, read_document
from signstage.errors import InputError
from signstage.manifest import read_manifest

MAX_SIGNS = 100
MAX_FRAMES = 100_000_000

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=MAX_SIGNS)]


class Signs(Settings):
    per_frame: Range[Count] = Field((4, 10), description="Labelled signs in a frame.")
    width_px: Range[Annotated[float, Field(ge=4, le=2000)]] = Field(
        (16, 130), description="Their boxes' widths."
    )
    distractors: Range[Count] | None = Field(
        None,
        description="Unlabelled backs, look-alikes and other classes. Default: 2 to 4, or 0 with no signs.",
    )
    min_visible_share: Annotated[float, Field(ge=0.1, le=1)] = Field(
        0.65, description="A sign that would show less of itself is not placed."
    )
    traffic: Literal["right", "left"] = Field("right", description="The side of the road that cars keep to.")


class Wear(Settings):
    """Each is the share of signs that show it."""

    fading: Share = Field(0.35, description="Bleached by the sun, red first.")
    dirt: Share = Field(0.35, description="Grime and streaks.")
    stickers: Share = Field(0.06, description="A few small ones.")
    graffiti: Share = Field(0.03, description="A sprayed scrawl.")
    dents: Share = Field(0.1, description="Too shallow to change the outline.")
    bends: Share = Field(0.05, description="One edge folded forward.")
    leaves: Share = Field(0.05, description="A twig in front, which the box follows.")
    shade: Share = Field(0.3, description="Standing in the even shade of something unseen.")
    dappled_shade: Share = Field(0.12, description="The patchy shade of a tree.")


class Condition(Settings):
    share: NonNegativeFloat = Field(1, description="Its weight among the conditions.")
    light: Literal["day", "low_sun", "dusk", "night", "as_filmed"] = Field(
        "day", description="`as_filmed` takes any plate, by day or night."
    )
    sunny_share: Share | None = Field(None, description="Of day frames. Default: by how blue the sky is.")
    air: Literal["fog", "haze", "dust"] = Field("fog", description="What limits the visibility.")
    visibility_m: Range[Annotated[float, Field(ge=10)]] | None = Field(
        None, description="Where contrast falls to 5%. Default: clear air."
    )
    patchiness: Range[Share] = Field((0, 0), description="How far the density strays from its mean.")
    rain_mm_h: Range[Annotated[float, Field(ge=0, le=200)]] | None = Field(
        None, description="0 is a wet road after rain. Default: dry."
    )
    high_beam_share: Share = Field(0.15, description="Of night frames.")
    street_lamp_share: Share = Field(0.6, description="Of the night frames that are relit from day plates.")


class CameraSettings(Settings):
    """Where a range includes 0, half of the frames go without that effect. The defaults add nothing."""

    exposure_ev: Range[Annotated[float, Field(ge=-8, le=8)]] = Field(
        (0, 0), description="Stops brighter than the plate."
    )
    white_balance_mired: Range[Annotated[float, Field(ge=-150, le=150)]] = Field(
        (0, 0), description="Up is warmer."
    )
    saturation: Range[Annotated[float, Field(ge=0, le=3)]] = Field(
        (1, 1), description="1 leaves colours as they are."
    )
    contrast: Range[Annotated[float, Field(ge=0.3, le=3)]] = Field(
        (1, 1), description="The tone curve's slope."
    )
    linearity: Range[Share] = Field(
        (0, 0), description="0 is the sRGB response of video; 1 is a machine-vision camera's straight line."
    )
    black_level: Range[Annotated[float, Field(ge=0, le=0.5)]] = Field(
        (0, 0), description="What black is written as, where white is 1. It has a slight colour cast."
    )
    gain: Range[Annotated[float, Field(ge=0, le=1000)]] = Field(
        (0, 0),
        description="Sets shot and read noise: white is 10,000 / gain electrons. Higher in poor light.",
    )
    blur_px: Range[Annotated[float, Field(ge=0, le=20)]] = Field((0, 0), description="Gaussian sigma.")
    sharpening: Range[Annotated[float, Field(ge=0, le=4)]] = Field((0, 0), description="Unsharp mask amount.")
    vignetting: Range[Share] = Field((0, 0), description="The light lost in the corners.")
    bloom: Range[Share] = Field((0, 0), description="The share of highlights that spreads.")
    distortion: Range[Annotated[float, Field(ge=-0.2, le=0.4)]] = Field(
        (0, 0),
        description="Radial, at the corners; up is barrel. Not put on a plate that has a lens of its own.",
    )
    chromatic_aberration_px: Range[Annotated[float, Field(ge=0, le=10)]] = Field(
        (0, 0), description="At the corners."
    )
    aperture_mm: Range[Annotated[float, Field(ge=0, le=100)]] = Field(
        (0, 0), description="The thin lens's diameter."
    )
    focus_m: Range[Annotated[float, Field(ge=1)]] = Field((30, 30), description="The distance that is sharp.")
    speed_km_h: Range[Annotated[float, Field(ge=0, le=300)]] = Field(
        (0, 0), description="The car's, for motion blur and the rolling shutter."
    )
    shake_deg_s: Range[Annotated[float, Field(ge=0, le=100)]] = Field(
        (0, 0), description="How fast bumps and bends turn the camera, which smears far signs too."
    )
    exposure_ms: Range[Annotated[float, Field(ge=0, le=50)]] = Field(
        (0, 0), description="Longer in poor light."
    )
    readout_ms: Range[Annotated[float, Field(ge=0, le=50)]] = Field(
        (0, 0), description="The rolling shutter's."
    )
    bayer_share: Share = Field(0, description="The share of frames that show a colour mosaic's fringes.")
    mirrored_share: Share = Field(
        0,
        description="The share of frames whose plate is mirrored, if it carries no labels. Signs never are.",
    )
    jpeg_quality: Range[Annotated[int, Field(ge=5, le=100)]] = Field((95, 95), description="Of JPEG output.")
    video_share: Share = Field(0, description="The share of frames that pass through a video codec (VP8).")
    video_quality: Range[Annotated[int, Field(ge=1, le=100)]] = Field(
        (35, 85), description="Of the frames that do."
    )


CAMERAS: dict[str, dict[str, Any]] = {
    "as_filmed": {},
    "varied": {
        "exposure_ev": (-1.3, 0.7),
        "white_balance_mired": (-30, 30),
        "saturation": (0.8, 1.35),
        "contrast": (0.85, 1.3),
        "linearity": (0, 0.85),
        "black_level": (0, 0.08),
        "gain": (0.3, 5),
        "blur_px": (0, 0.8),
        "sharpening": (0, 1.2),
        "vignetting": (0, 0.4),
        "bloom": (0, 0.25),
        "distortion": (0, 0.12),
        "chromatic_aberration_px": (0, 1.2),
        "aperture_mm": (0, 2),
        "speed_km_h": (0, 90),
        "shake_deg_s": (0, 40),
        "exposure_ms": (0.5, 6),
        "readout_ms": (0, 25),
        "bayer_share": 0.25,
        "mirrored_share": 0.5,
        "jpeg_quality": (70, 96),
        "video_share": 0.25,
    },
}

DEFAULT_CONDITIONS = {
    "clear": Condition(share=6.0),
    "low-sun": Condition(share=0.5, light="low_sun"),
    "dusk": Condition(share=0.7, light="dusk"),
    "fog": Condition(share=0.4, visibility_m=(60, 400), patchiness=(0, 0.4)),
    "rain": Condition(share=0.8, rain_mm_h=(1, 25)),
    "night": Condition(share=1.2, light="night"),
    "wet-night": Condition(share=0.4, light="night", rain_mm_h=(0, 10)),
}


class Render(Settings):
    mode: Literal["windowed", "full"] = Field(
        "windowed", description="`full` traces every pixel, as a reference."
    )
    samples: int = Field(8, ge=1, le=65536, description="Rays a pixel on signs.")


class Output(Settings):
    format: Literal["jpg", "png"] = Field("jpg", description="Of the images.")
    long_side_px: int = Field(1408, ge=64, le=8192, description="Larger plates shrink to this.")

    @field_validator("format", mode="before")
    @classmethod
    def _usual_spelling(cls, name: Any) -> str:
        return str(name).lower().lstrip(".").replace("jpeg", "jpg")


class Recipe(Settings):
    seed: int = Field(0, ge=0, description="Another seed gives other frames.")
    frames: int = Field(2000, ge=1, le=MAX_FRAMES, description="How many the set holds.")
    out: Path | None = Field(None, description="The set's folder. Default: out/ and the recipe's name.")
    pack: NameOrPath = Field("de", description="A built-in name or a folder.")
    classes: dict[str, PositiveFloat] | None = Field(
        None, min_length=1, description="A list of names, or weights by name. Default: the whole pack."
    )
    merge: str | dict[str, OneOrMore[str]] | None = Field(
        None,
        description="One name to label every sign with, or the classes that each name of yours stands for.",
    )
    plates: OneOrMore[Path] = Field(
        (), description="Image folders, videos, labelled sets and libraries. Default: the built-in plates."
    )
    analyse_plates: bool = Field(True, description="If off, a bare image is flat ground, and needs no torch.")
    keep_away: OneOrMore[Path] = Field(
        (), description="Exam sets. Footage near them, or near `val`, is left out."
    )
    signs: Signs = Signs()
    wear: Wear = Wear()
    conditions: dict[str, Condition] = Field(DEFAULT_CONDITIONS, description="Under names of your own.")
    camera: CameraSettings = Field(
        CameraSettings(**CAMERAS["varied"]),
        description="`varied`, `as_filmed`, or a mapping that changes `varied` or its own `preset`.",
    )
    render: Render = Render()
    output: Output = Output()
    val: Path | None = Field(None, description="A real set for data.yaml's `val`. Default: one render in 20.")

    @field_validator("classes", mode="before")
    @classmethod
    def _equal_weights(cls, classes: Any) -> Any:
        if isinstance(classes, dict) or classes is None:
            return classes
        names = classes if isinstance(classes, list | tuple) else [classes]
        if any(isinstance(name, dict | list) or name is None for name in names):
            raise ValueError("give a list of names, or a mapping of names to weights")
        return dict.fromkeys(names, 1.0)

    @field_validator("camera", mode="before")
    @classmethod
    def _from_preset(cls, camera: Any) -> Any:
        if not isinstance(camera, str | dict):
            return camera
        changes = {"preset": camera} if isinstance(camera, str) else dict(camera)
        preset = str(changes.pop("preset", "varied")).lower()
        if preset not in CAMERAS:
            raise ValueError(
                f"unknown camera '{preset}'; use {' or '.join(CAMERAS)}, or a mapping of settings"
            )
        return CAMERAS[preset] | {key: value for key, value in changes.items() if value is not None}

    @field_validator("conditions")
    @classmethod
    def _some_share(cls, conditions: dict[str, Condition]) -> dict[str, Condition]:
        if not any(condition.share for condition in conditions.values()):
            raise ValueError("give at least one condition a share above 0, such as clear: {share: 1}")
        return conditions

    @property
    def distractors(self) -> tuple[int, int]:
        return self.signs.distractors or ((2, 4) if self.signs.per_frame[1] else (0, 0))


def read_recipe(path: Path, assignments: Iterable[str] = ()) -> tuple[Recipe, Document]:
    """The recipe with absolute paths, and the document that knows the line of each key."""
    if path.is_dir():
        manifest = read_manifest(path)
        if manifest is None:
            raise InputError(f"{path}: a folder, but not a rendered set; name a recipe file")
        stored = manifest["recipe"] | {"out": str(path.resolve())}
        if isinstance(stored.get("camera"), dict):  # it lists every effect that the set was made with
            stored["camera"] = {"preset": "as_filmed"} | stored["camera"]
        document = Document(path / "manifest.json", stored)
    else:
        document = read_document(path)
    assignments = list(assignments)
    _spell_out(
        document,
        {
            text.partition("=")[0].strip().partition(".")[0]
            for text in assignments
            if "." in text.partition("=")[0]
        },
    )
    document.override(assignments)
    return located_recipe(document, path), document


def located_recipe(document: Document, path: Path) -> Recipe:
    """With absolute paths, as if the document were the file at `path`."""
    recipe = document.as_model(Recipe)

    def located(key: str, value: Path) -> Path:
        """Paths in the file are relative to it; those typed on the command line, to the shell's folder."""
        typed = document.places.get((key,), "").startswith("--set ")
        return ((Path() if typed else path.parent) / value.expanduser()).resolve()

    folder = located("pack", Path(recipe.pack))
    paths = {
        "out": located("out", recipe.out or Path("out", path.stem)),
        "pack": str(folder)
        if (folder / "pack.yaml").exists() or Path(recipe.pack).name != recipe.pack
        else recipe.pack,
        "plates": tuple(located("plates", source) for source in recipe.plates),
        "keep_away": tuple(located("keep_away", source) for source in recipe.keep_away),
        "val": recipe.val and located("val", recipe.val),
    }
    return recipe.model_copy(update=paths)


def _spell_out(document: Document, sections: set[str]) -> None:
    """Turn short forms and defaults into mappings, so that `--set section.key` keeps the other keys."""
    data = document.data = document.data or {}
    if "camera" in sections and isinstance(data.get("camera"), str):
        data["camera"] = {"preset": data["camera"]}
    if "conditions" in sections and data.get("conditions") is None:
        data["conditions"] = {name: condition.model_dump() for name, condition in DEFAULT_CONDITIONS.items()}
    if "classes" in sections:
        data["classes"] = document.as_model(Recipe).classes
        if data["classes"] is None:
            raise InputError(
                "--set classes.NAME changes a class that the recipe lists; use --set 'classes={NAME: 3}'"
            )
