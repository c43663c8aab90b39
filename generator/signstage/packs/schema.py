"""What `pack.yaml` may hold."""

import json
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, NonNegativeFloat, field_validator

from signstage.documents import NameOrPath, OneOrMore, Range, Settings

FORMAT = 1

Shape = Literal["disc", "triangle", "octagon", "diamond", "square", "rectangle"]
Lookalike = Literal["billboard", "shop-sign", "logo", "direction-board", "mirror", "signal"]
LOOKALIKES: tuple[Lookalike, ...] = get_args(Lookalike)
TURNED_SHARE = 0.1
BUILT_IN_MOUNTS = ("pole", "arm", "gantry")
Widths = Annotated[OneOrMore[Annotated[float, Field(ge=0.05, le=15)]], Field(min_length=1)]


class Fitting(Settings):
    """How a sign is made and where it stands."""

    sheeting: Annotated[OneOrMore[Literal["RA1", "RA2", "RA3"]], Field(min_length=1)] | None = Field(
        None, description="Retroreflection classes to draw from."
    )
    lower_edge_m: Range[Annotated[float, Field(ge=0, le=15)]] | None = Field(
        None, description="Height of the lower edge above the ground, on a pole."
    )
    mounts: dict[str, NonNegativeFloat] | None = Field(
        None, description="Weights of pole, arm, gantry and the models in the pack's mounts folder."
    )

    @field_validator("mounts", mode="before")
    @classmethod
    def _weigh_names_alike(cls, value: object) -> object:
        names = [value] if isinstance(value, str) else value
        return {str(name): 1 for name in names} if isinstance(names, list) else value

    @field_validator("mounts")
    @classmethod
    def _need_one(cls, value: dict[str, float]) -> dict[str, float]:
        if not any(value.values()):
            raise ValueError("give at least one mount a weight above 0")
        return value


class Defaults(Fitting):
    """What holds for every sign of the pack that does not say otherwise."""

    widths_m: dict[Shape, Widths] = Field({}, description="Real widths in metres, for each shape.")


class SignSettings(Fitting):
    """One class or distractor."""

    widths_m: Widths | None = Field(None, description="Real widths in metres; default: those of its shape.")
    aliases: OneOrMore[str] = Field((), description="What other datasets call this class.")
    mirror: str | None = Field(None, description="The class that this one looks like in a mirror.")
    frequency: Annotated[float, Field(ge=0.001, le=1000)] = Field(
        1, description="How common it is on the road. Only merged classes and supplementary plates use it."
    )
    turned_share: Annotated[float, Field(ge=0, le=1)] = Field(
        TURNED_SHARE, description="The share that face a side road or the kerb."
    )


class PackFile(Settings):
    """A signstage sign pack."""

    format: int = Field(FORMAT, description="The version of this file's layout.")
    name: str = Field("", description="Default: the folder's name.")
    extends: NameOrPath | None = Field(None, description="A built-in pack, or a folder relative to this one.")
    licence: str = Field("", description="The terms on which the artwork may be used.")
    credit: str = Field("", description="Who made the artwork.")
    defaults: Defaults = Defaults()
    classes: dict[str, SignSettings] = Field({}, description="Settings by the name of a picture in signs/.")
    distractors: dict[str, SignSettings] = Field(
        {}, description="Settings by the name of a picture in distractors/."
    )
    texts: dict[str, Annotated[OneOrMore[str], Field(min_length=1)]] = Field(
        {}, description="What may stand for each {field} in an SVG's text; 1..40 is any of those numbers."
    )
    lookalikes: Annotated[OneOrMore[Lookalike], Field(min_length=1)] | None = Field(
        None, description="The kinds of generated non-signs that suit this pack; default: all."
    )

    @field_validator("format")
    @classmethod
    def _is_known(cls, value: int) -> int:
        if value != FORMAT:
            raise ValueError(f"this signstage reads format {FORMAT}, not {value}; update signstage")
        return value


FALLBACK = Defaults(
    sheeting=("RA1", "RA2"),
    lower_edge_m=(2.0, 2.6),
    mounts={"pole": 8, "arm": 1, "gantry": 1},
    widths_m={
        "disc": (0.6, 0.75),
        "triangle": (0.9,),
        "octagon": (0.75, 0.9),
        "diamond": (0.85,),
        "square": (0.6, 0.75),
        "rectangle": (0.6, 0.9),
    },
)
"""For whatever no pack says."""


def json_schema() -> str:
    """For editors. It is as lenient as the reader: a lone item for a list, bare numbers for names."""

    def lenient(part: Any) -> Any:
        if isinstance(part, list):
            return [*map(lenient, part)]
        if not isinstance(part, dict):
            return part
        part = {key: value if key == "default" else lenient(value) for key, value in part.items()}
        kind = part.get("type")
        if kind == "array":
            return {"anyOf": [part, part.get("items") or part["prefixItems"][0]]} | (
                {"description": part["description"]} if "description" in part else {}
            )
        if kind == "object":
            is_weights = part["additionalProperties"] == {"minimum": 0, "type": "number"}
            return part | {"type": ["object", "null", *(("array", "string") if is_weights else ())]}
        return part | {"type": ["string", "number", "boolean"]} if kind == "string" else part

    return json.dumps(lenient(PackFile.model_json_schema()), indent=1) + "\n"
