"""One picture of a whole pack: each sign as artwork, as Cycles renders it, and at 24 px."""

from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from signstage.errors import InputError, suggestion
from signstage.packs import fonts
from signstage.packs.artwork import to_srgb
from signstage.packs.cutout import mask_of
from signstage.packs.face import Face
from signstage.packs.load import load_pack
from signstage.pictures import Array, sheet, write_picture
from signstage.plan import meshes
from signstage.plan.mounts import pose
from signstage.plan.signs import WHITE_ALBEDO
from signstage.progress import track
from signstage.run.blender import Blender
from signstage_blender.shot import Body, Camera, Job, Light, Matrix, Shot, Window

TILE_PX, SMALL_PX, CAPTION_PX = 112, 24, 22
FILL = 6 / 7  # of a tile, which makes the smallest view 24 px in 28, shown four times as large
MOST_SIGNS = 3000
SAMPLES = 8
DISTANCE_M = 8.0
BACKDROP = np.array((0.2, 0.25, 0.3), np.float32)
DAYLIGHT = Light((0.45, 0.52, 0.62), (0.12, 0.12, 0.1), (2.3, 2.2, 2.0), (-0.48, -0.6, 0.64))


def draw_sheet(
    name_or_folder: str, out: Path, names: list[str], every_picture: bool, blender: Path | None
) -> int:
    """Returns the number of signs drawn. `every_picture` adds variants and distractors."""
    if out.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"{out}: the sheet is a picture; end its name in .png or .jpg")
    pack = load_pack(name_or_folder, blender)
    for name in names:
        if name not in pack.classes:
            raise InputError(f"pack '{pack.name}' has no class '{name}'; {suggestion(name, pack.classes)}")
    signs = [(name, pack.classes[name]) for name in names or pack.classes]
    if every_picture and not names:
        signs += [(f"({sign.name})", sign) for sign in (*pack.distractors, *pack.supplementary)]
    faces = []
    for caption, sign in signs:
        plain_first = sorted(sign.variants, key=lambda face: face.artwork.on_board)
        for face in plain_first if every_picture else plain_first[:1]:
            variant = f" / {face.artwork.path.stem}" if every_picture and len(plain_first) > 1 else ""
            faces.append((caption + variant, sign.worded(face)))
    if len(faces) > MOST_SIGNS:
        raise InputError(
            f"{len(faces)} signs are too many for one sheet; choose {MOST_SIGNS} or fewer with --class"
        )
    with closing(Blender(blender)) as tracer:
        cells = [_cell(caption, face, tracer) for caption, face in track(faces, len(faces), "signs")]
    height_px, width_px = cells[0].shape[:2]
    write_picture(out, sheet(cells, max(4, round(len(cells) ** 0.5 / 2)), (width_px + 2, height_px + 2)))
    return len(cells)


def _cell(caption: str, face: Face, tracer: Blender) -> Array:
    rendered = _rendered(face, tracer)
    small = cv2.resize(rendered, (round(SMALL_PX / FILL),) * 2, interpolation=cv2.INTER_AREA)
    views = _flat(face), rendered, cv2.resize(small, (TILE_PX,) * 2, interpolation=cv2.INTER_NEAREST)
    cell = Image.fromarray(
        np.pad(to_srgb(np.hstack(views)), ((CAPTION_PX, 0), (0, 0), (0, 0)), constant_values=24)
    )
    sizes = ", ".join(f"{width_m:.2f}" for width_m in face.widths_m)
    pen, font = ImageDraw.Draw(cell), ImageFont.truetype(fonts.BUNDLED[-1], 14)
    pen.text((3, CAPTION_PX - 5), caption, "white", font, anchor="ls")
    if pen.textlength(f"{caption}  {sizes} m", font) < cell.width:
        pen.text((cell.width - 3, CAPTION_PX - 5), f"{sizes} m", "#999", font, anchor="rs")
    return np.asarray(cell)


def _flat(face: Face) -> Array:
    """Cut to its outline, at four times the size and then shrunk, for a smooth edge."""
    side_px = 4 * TILE_PX
    pixels = face.pixels(max(1, round(FILL * side_px / max(1, face.aspect))))
    height_px, width_px = pixels.shape[:2]
    outline_px = shapely.transform(
        face.outline, lambda xy: (xy * (1, -1 / face.aspect) + 0.5) * (width_px, height_px)
    )
    inside = mask_of([outline_px], (height_px, width_px)) > 0
    tile, top, left = (
        np.tile(BACKDROP, (side_px, side_px, 1)),
        (side_px - height_px) // 2,
        (side_px - width_px) // 2,
    )
    np.copyto(tile[top : top + height_px, left : left + width_px], pixels, where=inside[..., None])
    return cv2.resize(tile, (TILE_PX,) * 2, interpolation=cv2.INTER_AREA)


def _rendered(face: Face, tracer: Blender) -> Array:
    """In the sun, on a pole, a little turned."""

    def rows(matrix: Array) -> Matrix:
        return tuple(map(tuple, matrix[:3].tolist()))

    width_m, middle_m = min(face.widths_m), 2.5
    plate, pole = meshes.plate(face), meshes.tube()
    turned = pose((0, DISTANCE_M, middle_m), yaw=-0.3)
    behind = turned @ pose((0, 0.035 + meshes.THICKNESS_WIDTHS * width_m, -middle_m))
    bodies = (
        Body(plate.name, rows(turned @ pose(scale=width_m)), (0.3, 0.3, 0.3), gloss=0.03, texture="face"),
        Body(pole.name, rows(behind @ np.diag([0.06, 0.06, middle_m, 1])), (0.36, 0.37, 0.38)),
    )
    focal_px = FILL * TILE_PX * DISTANCE_M / (width_m * max(1, face.aspect))
    camera = Camera(TILE_PX, TILE_PX, focal_px, (TILE_PX / 2, TILE_PX / 2), middle_m)
    job = Job(
        Shot(camera, DAYLIGHT, bodies, samples=SAMPLES),
        (Window("bodies", 0, 0, TILE_PX, TILE_PX, SAMPLES),),
        {shape.name: shape.mesh for shape in (plate, pole)},
        {"face": face.pixels(TILE_PX) * WHITE_ALBEDO},
    )
    [traced] = tracer.trace(job)
    return (traced.rgb + (1 - traced.coverage[..., None]) * BACKDROP).astype(np.float32)
