"""The seam between the generator and Blender: plain, frozen data, standard library only.

Lengths are metres. The camera stands above the origin and looks along +y, with x to its right and z
up; the ground is z = 0. Colours are linear, on the scale where 1 is the plate's white.
"""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

Vector = tuple[float, float, float]
Rgb = tuple[float, float, float]
Matrix = tuple[tuple[float, ...], ...]
"""Three rows of four: a mesh's own coordinates to the world's."""

BLACK: Rgb = (0.0, 0.0, 0.0)
WHITE: Rgb = (1.0, 1.0, 1.0)
SKY_M = 20_000.0  # as good as infinity
ROAD_FACING: Vector = (0.0, -0.28, 0.96)
"""The normal that lamps light a road by. Its stones face a headlamp far more than its plane does."""
GPU_KINDS = ("optix", "cuda", "hip", "oneapi", "metal")  # in the order that `auto` tries them
GREETING = b"signstage worker ready"
"""Blender prints to standard output as it starts; replies follow the line that ends with this."""


@dataclass(frozen=True)
class Camera:
    """A level pinhole, or thin lens. Its picture is shifted, not pitched, to put the horizon in place."""

    width_px: int
    height_px: int
    focal_px: float
    ahead_px: tuple[float, float]  # the column straight ahead, and the horizon's row
    height_m: float
    aperture_m: float = 0.0  # diameter
    focus_m: float = 30.0


@dataclass(frozen=True)
class Body:
    """One mesh in the scene. `texture` covers its printed triangles, and `colour` the others."""

    mesh: str
    matrix: Matrix
    colour: Rgb
    roughness: float = 0.5
    gloss: float = 0.0  # the share of light that is mirrored
    texture: str | None = None
    retro_lobes: tuple[tuple[float, float], ...] = ()  # weight and GGX alpha of each, for white print


@dataclass(frozen=True)
class Lamp:
    position_m: Vector
    intensity: Rgb  # irradiance at 1 m, where the beam is 1
    beam: str | None = None  # a texture over the slopes x/y and z/y from -1 to 1; None shines all round


@dataclass(frozen=True)
class Light:
    sky: Rgb  # radiance of the upper half of the world
    ground: Rgb  # and of the lower half
    sun: Rgb = BLACK  # irradiance
    toward_sun: Vector = (0.0, 0.0, 1.0)
    sun_angle_rad: float = 0.01
    lamps: tuple[Lamp, ...] = ()

    @property
    def around(self) -> Rgb:
        """Radiance of an upright white surface under the sky alone."""
        red, green, blue = ((sky + ground) / 2 for sky, ground in zip(self.sky, self.ground, strict=True))
        return red, green, blue

    @property
    def overhead(self) -> Rgb:
        """What a white surface gains on `around`, for each unit of its normal's z."""
        red, green, blue = (sky - around for sky, around in zip(self.sky, self.around, strict=True))
        return red, green, blue

    @property
    def on_ground(self) -> Rgb:
        """Radiance of white, level ground under the sky and the sun."""
        red, green, blue = (
            sky + sun * self.toward_sun[2] / math.pi for sky, sun in zip(self.sky, self.sun, strict=True)
        )
        return red, green, blue


@dataclass(frozen=True)
class Air:
    """Extinction along the unit direction v is multiplied by 1 + sum(amplitude * sin(wave . v + phase))."""

    extinction_per_m: float
    airlight: Rgb
    banks: tuple[tuple[float, Vector, float], ...] = ()  # amplitude, wave, phase


@dataclass(frozen=True)
class Water:
    """A film on the road. The texture `water` holds the share of each pixel that is film, then puddle."""

    refractive_index: float
    film_alpha: float  # Beckmann roughness; puddles are smooth


@dataclass(frozen=True)
class Relight:
    """How filmed pixels change: plate * (dimming + albedo * lamps' irradiance / pi)."""

    dimming: Rgb = WHITE
    sky_dimming: Rgb = WHITE
    albedo: float = 0.0


@dataclass(frozen=True)
class Shot:
    camera: Camera
    light: Light
    bodies: tuple[Body, ...] = ()
    air: Air | None = None
    water: Water | None = None
    relight: Relight = Relight()
    samples: int = 32
    sampling_seed: int = 0


@dataclass(frozen=True, eq=False)
class Mesh:
    """Numpy arrays. Triangles wind anticlockwise, seen from outside."""

    vertices: Any  # n x 3
    triangles: Any  # m x 3
    colours: Any = None  # n x 3, multiplied by the body's colour
    uv: Any = None  # n x 2, with v up
    printed: Any = None  # m booleans: the triangles that show the body's texture
    smooth: bool = False
    convex: bool = False


Layer = Literal["bodies", "shadows", "backdrop", "scene"]
"""
bodies    signs and mounts, against the airlight, with their coverage and depth
shadows   the share of the ground's light that the bodies leave
backdrop  the plate on its depth, in the weather, with the bodies in its reflections alone
scene     all of it at once, as an artist sees it
"""


@dataclass(frozen=True)
class Window:
    """A part of the pinhole's picture to trace. It may lie outside the frame."""

    layer: Layer
    left_px: int
    top_px: int
    columns: int
    rows: int
    samples: int
    column_px: int = 1  # the width of one traced pixel
    row_px: int = 1  # and its height

    @property
    def bounds_px(self) -> tuple[int, int, int, int]:
        right_px = self.left_px + self.columns * self.column_px
        return self.left_px, self.top_px, right_px, self.top_px + self.rows * self.row_px

    @property
    def rays(self) -> int:
        return self.columns * self.rows * self.samples


@dataclass(frozen=True)
class Job:
    """A Shot, the things that it names, and what to make of it.

    The meshes `upright`, `undersides` and `sky` and the texture `plate` are the plate on its depth; only the
    `backdrop` and `scene` layers need them. `occluders`, if given, hides the bodies behind it.
    """

    shot: Shot
    windows: tuple[Window, ...]
    meshes: dict[str, Mesh] = field(default_factory=dict)
    textures: dict[str, Any] = field(default_factory=dict)  # arrays, which reach Blender as EXR files
    blend_path: str | None = None  # save the scene, as set for the last window, instead of tracing
