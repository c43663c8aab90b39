"""Training views: an outlined picture reframed, wetted, darkened, and given a bonnet and pasted signs."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import yaml
from artwork import any_face

from signstage.pictures import Array, BoxXyxy, encode, read_rgb
from signstage.plates.heads import Surface

SIZES_PX = [(1280, 720)] * 5 + [(1242, 400), (1080, 720)]
GAMMA = 2.2


@dataclass(frozen=True)
class View:
    rgb: Array
    surfaces: Array  # uint8 values of Surface
    horizon_row: float
    signs: Array  # the coverage of pasted signs, 0 to 1
    sign_boxes: tuple[BoxXyxy, ...] = ()
    night: bool = False
    wet: bool = False
    warp: Array | None = None  # from the picture's pixels to the view's


def outlined(real: Path) -> dict[str, View]:
    outlines = yaml.safe_load(Path(__file__).with_name("outlines.yaml").read_text())
    return {name: _draw(read_rgb(real / name), shapes) for name, shapes in outlines.items()}


def _draw(rgb: Array, shapes: dict) -> View:
    height, width = rgb.shape[:2]
    surfaces = np.full((height, width), Surface.UPRIGHT, np.uint8)
    order = {"sky": Surface.SKY, "ground": Surface.VERGE, "road": Surface.ROAD}
    for key, surface in (order | {"vehicles": Surface.VEHICLE, "bonnet": Surface.BONNET}).items():
        for shape in shapes.get(key, ()):
            points = np.array(shape.split(), float).reshape(-1, 2)
            if key in ("ground", "bonnet"):
                points = np.vstack([points, [(100, 100), (0, 100)]])
            elif len(points) == 2:
                points = np.array(
                    [points[0], (points[1, 0], points[0, 1]), points[1], (points[0, 0], points[1, 1])]
                )
            corners = np.int32(points * (width, height) / 100)
            inside = cv2.fillPoly(np.zeros_like(surfaces), [corners], 1) > 0
            if key == "sky":
                inside = _snapped_sky(rgb, inside)
            surfaces[inside] = surface
    return View(rgb, surfaces, shapes["horizon"] * height / 100, np.zeros((height, width), np.float32))


def _snapped_sky(rgb: Array, rough: Array) -> Array:
    """Less what is too dark to be sky, and with the sky-coloured pixels that touch it nearby."""
    sky = rough & (rgb[..., 2] > 0.72 * np.median(rgb[..., 2][rough]))
    near_colour = cv2.blur(np.float32(rgb) * sky[..., None], (121, 121))
    near_share = cv2.blur(np.float32(sky), (121, 121))[..., None]
    alike = np.abs(rgb - near_colour / np.maximum(near_share, 1e-4)).max(axis=2) < 12
    _, parts = cv2.connectedComponents(np.uint8(sky | alike), connectivity=4)
    return np.isin(parts, np.unique(parts[sky]))


def varied(view: View, rng: np.random.Generator, signs: int, sign_scale: float) -> View:
    view = _reframed(view, rng)
    view = replace(view, rgb=(view.rgb.astype(np.float32) / 255) ** GAMMA)
    if rng.random() < 0.3:
        view = _at_night(view, rng)
    elif rng.random() < 0.4:
        view = _under_clouds(view, rng)
    if not view.night and rng.random() < 0.6:
        view = _in_hard_sun(view, rng)
    if rng.random() < 0.2:
        view = _wetted(view, rng)
    if rng.random() < 0.55:
        view = _with_bonnet(view, rng)
    for _ in range(signs):
        view = _with_sign(view, sign_scale, rng)
    return replace(view, rgb=_filmed(view.rgb, rng))


def _reframed(view: View, rng: np.random.Generator) -> View:
    width, height = SIZES_PX[rng.integers(len(SIZES_PX))]
    old_height, old_width = view.surfaces.shape
    zoom = max(width / old_width, height / old_height) * rng.uniform(1, 1.45)
    left = rng.uniform(0, old_width * zoom - width)
    top = np.clip(view.horizon_row * zoom - rng.uniform(0.3, 0.65) * height, 0, old_height * zoom - height)
    warp = np.array([[zoom, 0, -left], [0, zoom, -top]])
    if rng.random() < 0.5:
        warp[0] = -zoom, 0, width - 1 + left
    rgb = cv2.warpAffine(view.rgb, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    surfaces = cv2.warpAffine(
        view.surfaces, warp, (width, height), None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE
    )
    return View(
        rgb, surfaces, view.horizon_row * zoom - top, np.zeros((height, width), np.float32), warp=warp
    )


def _noise(shape: tuple[int, ...], cells: tuple[int, int], rng: np.random.Generator) -> Array:
    coarse = rng.standard_normal(cells).astype(np.float32)
    return cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC)[..., None]


def _soft(mask: Array, sigma_px: float = 2) -> Array:
    return cv2.GaussianBlur(mask.astype(np.float32), None, sigma_px)[..., None]


def _under_clouds(view: View, rng: np.random.Generator) -> View:
    shape, sky = view.rgb.shape, _soft(view.surfaces == Surface.SKY)
    clouds = sum(_noise(shape, (5 * n, 5 * n), rng) / n for n in (1, 2, 4, 8, 16))
    cover = np.clip(0.5 * clouds + rng.uniform(-0.3, 1), 0, 1)
    clear = np.float32([0.15, 0.35, 0.8]) ** rng.uniform(0.3, 1.3)
    tint = (cover * 0.85 + (1 - cover) * clear) * rng.uniform(0.4, 1)
    return replace(view, rgb=view.rgb * (1 - sky + sky * tint))


def _in_hard_sun(view: View, rng: np.random.Generator) -> View:
    """Deep, ragged shadows across road and verge alike."""
    shape = view.rgb.shape
    leaves = sum(_noise(shape, (8 * n, 3 * n), rng) / n**0.8 for n in (1, 3, 9, 20))
    side = np.linspace(-1, 1, shape[1], dtype=np.float32)[:, None] * rng.normal(0, 2)
    ground = _soft((view.surfaces == Surface.ROAD) | (view.surfaces == Surface.VERGE))
    shade = np.clip(5 * (leaves + side), 0, 1) * ground
    dimmed = 1 - shade * (1 - np.float32([0.7, 0.85, 1.2]) * rng.uniform(0.06, 0.25))
    return replace(view, rgb=np.float32(view.rgb * dimmed * rng.uniform(1, 2)))


def _at_night(view: View, rng: np.random.Generator) -> View:
    height, width = view.surfaces.shape
    rows, columns = np.ogrid[:height, :width]
    sky = _soft(cv2.dilate(np.uint8(view.surfaces == Surface.SKY), np.ones((9, 9))), 4)
    lamp = np.float32([1, 0.6, 0.25]) ** rng.uniform(0, 1.4)
    below = np.clip((rows - view.horizon_row) / (height - view.horizon_row), -1, 1)
    beam = np.exp(-(((columns / width - 0.5) / 0.3) ** 2) - ((below - 0.5) / 0.4) ** 2)[..., None]
    light = (
        rng.uniform(0.01, 0.12) * np.exp(0.8 * _noise(view.rgb.shape, (5, 8), rng))
        + rng.uniform(0, 0.4) * beam
    )
    rgb = (np.minimum(view.rgb, 0.4) * light * (1 - sky) + sky * rng.uniform(0.001, 0.01)) * lamp
    lamps = np.zeros((height, width, 3), np.float32)
    for _ in range(rng.integers(8, 50)):
        near = rng.exponential(0.3)
        x, y = (
            width * (0.5 + rng.normal(0, 0.08 + 0.5 * near)),
            view.horizon_row - height * near * rng.uniform(-0.1, 0.7),
        )
        colour = [lamp, lamp, (1, 1, 1), (1, 0.03, 0.02), (0.05, 1, 0.6)][rng.integers(5)]
        cv2.circle(lamps, (int(x), int(y)), int(2 + 9 * near), [3.0 * float(c) for c in colour], -1)
    glow = cv2.GaussianBlur(
        cv2.resize(lamps, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA), None, 3
    )
    rgb = rgb + cv2.GaussianBlur(lamps, None, 2) + 0.6 * cv2.resize(glow, (width, height))
    return replace(view, rgb=rgb.astype(np.float32), night=True)


def _wetted(view: View, rng: np.random.Generator) -> View:
    height = len(view.rgb)
    rows = np.arange(height)
    mirrored = view.rgb[np.clip(2.06 * view.horizon_row - rows, 0, height - 1).astype(int)]
    mirrored = cv2.blur(mirrored, (int(rng.integers(5, 15)), int(rng.integers(50, 160))))
    grazing = np.exp(-2 * np.maximum(rows - view.horizon_row, 0) / height)[:, None, None]
    patches = 0.3 * _noise(view.rgb.shape, (40, 10), rng) + 0.2 * _noise(view.rgb.shape, (250, 120), rng)
    sheen = rng.uniform(0.2, 0.5) * grazing * np.exp(patches)
    ground = _soft(view.surfaces == Surface.ROAD, 5)
    rgb = view.rgb * (1 - 0.6 * ground) + ground * sheen * mirrored
    return replace(view, rgb=rgb.astype(np.float32), wet=True)


def _with_bonnet(view: View, rng: np.random.Generator) -> View:
    """Glossy paint that mirrors the scene, and often a matt dashboard with a holder under it."""
    height, width = view.surfaces.shape
    rows, across = np.arange(height)[:, None], np.linspace(-1, 1, width) + rng.normal(0, 0.15)
    top = height - rng.uniform(0.1, 0.62) * (height - view.horizon_row)
    edge = top + height * (
        rng.uniform(0.01, 0.12) * np.abs(across) ** rng.uniform(2, 4) + rng.normal(0, 0.015) * across
    )
    depth = np.maximum(rows - edge, 0) / height
    ripples = _noise(view.rgb.shape, (9, 7), rng)[..., 0]
    source_rows = view.horizon_row - height * (depth * rng.uniform(2, 7) + 0.07 * ripples)
    source_columns = np.arange(width) + 30 * ripples
    mirrored = cv2.remap(
        view.rgb, np.float32(source_columns), np.float32(source_rows), 1, None, cv2.BORDER_REFLECT
    )
    light = view.rgb.mean(axis=(0, 1))
    paint = light * np.exp(rng.uniform(-4, 0.3) + rng.normal(0, rng.choice([0.1, 0.6]), 3))
    body = paint * np.exp(0.25 * ripples[..., None]) + mirrored * rng.uniform(0.02, 0.5) * np.exp(
        -6 * depth[..., None]
    )
    inside = rows > edge
    if rng.random() < 0.65:
        dash = rows > edge + height * (rng.uniform(0, 0.1) + rng.uniform(-0.04, 0.02) * across**2)
        if rng.random() < 0.3:
            x, y = int(rng.uniform(0, 0.85) * width), int(top - rng.uniform(0, 0.12) * height)
            dash[y:, x : x + int(rng.uniform(0.08, 0.2) * width)] = True
        bands = 0.5 * _noise(view.rgb.shape, (30, 3), rng) + 0.3 * _noise(view.rgb.shape, (6, 8), rng)
        bands = cv2.remap(bands, np.float32(source_columns), np.float32(depth * height), 1)[..., None]
        body = np.where(dash[..., None], light * np.exp(rng.uniform(-4.5, -1) + bands), body)
        inside |= dash
    cover = _soft(inside, rng.uniform(1, 4))
    rgb = view.rgb * (1 - cover) + cover * cv2.GaussianBlur(np.float32(body), None, rng.uniform(1, 4))
    return replace(view, rgb=rgb, surfaces=np.where(inside, np.uint8(Surface.BONNET), view.surfaces))


def _with_sign(view: View, sign_scale: float, rng: np.random.Generator) -> View:
    height, width = view.surfaces.shape
    face = any_face(rng)
    size_px = sign_scale * np.exp(rng.uniform(np.log(16), np.log(60 if rng.random() < 0.8 else 150)))
    scale = size_px / np.sqrt(face.shape[0] * face.shape[1])
    w, h = max(8, round(face.shape[1] * scale * rng.uniform(0.7, 1))), max(8, round(face.shape[0] * scale))
    x, y = (
        int(rng.uniform(0, width - w)),
        int(view.horizon_row - h - rng.uniform(-0.1, 0.9) * view.horizon_row),
    )
    if view.sign_boxes and rng.random() < 0.2:  # in a stack
        left, _, right, bottom = view.sign_boxes[-1]
        x, y = int(left + right - w) // 2, int(bottom) + 1
    window = np.s_[y : y + h, x : x + w]
    if min(x, y) < 0 or x + w > width or y + h > height or view.signs[window].any():
        return view
    turn = cv2.getRotationMatrix2D((face.shape[1] / 2, face.shape[0] / 2), rng.normal(0, 2.5), 0.97)
    face = cv2.warpAffine(np.float32(face) / 255, turn, face.shape[1::-1])
    face = cv2.resize(
        np.dstack([face[..., :3] ** GAMMA * face[..., 3:], face[..., 3]]), (w, h), None, 0, 0, 3
    )
    face = cv2.GaussianBlur(face, None, rng.uniform(0.4, 1.1))
    colour, cover = face[..., :3], face[..., 3:]
    fading = rng.uniform(0, 0.4)
    colour = (1 - fading) * colour + fading * colour.mean(axis=2, keepdims=True)
    ambient = float(np.median(view.rgb[::16, ::16])) ** 0.7
    light = ambient * np.exp(rng.uniform(-1.0, 1.9) + view.night + rng.normal(0, 0.1, 3))
    if rng.random() < 0.7:
        foot = int(min(view.horizon_row + 0.6 * size_px, y + 8 * size_px))
        pole = view.rgb[y + h // 2 : foot, x + w // 2 : x + w // 2 + max(2, round(size_px / 11))]
        pole[view.signs[y + h // 2 : foot, x + w // 2] < 0.1] = light * rng.uniform(0.05, 0.5)
    veil = np.percentile(view.rgb[window], 3, axis=(0, 1)).clip(max=0.2 * light)
    view.rgb[window] = view.rgb[window] * (1 - cover) + colour * light + veil * cover
    view.signs[window] = cover[..., 0]
    return replace(view, sign_boxes=(*view.sign_boxes, (x, y, x + w, y + h)))


def _filmed(linear: Array, rng: np.random.Generator) -> Array:
    exposed = linear * np.exp(rng.normal(0, 0.3) + rng.normal(0, 0.08, 3)).astype(np.float32)
    levels = cv2.GaussianBlur(
        exposed.clip(0, 1) ** (rng.uniform(0.8, 1.15) / GAMMA), None, rng.uniform(0.3, 1.1)
    )
    grain = rng.standard_normal(levels.shape[:2], np.float32)[..., None] * rng.uniform(0, 3)
    jpeg = encode(np.uint8((levels * 255 + grain).clip(0, 255)), ".jpg", int(rng.integers(35, 92)))
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
