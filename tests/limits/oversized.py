"""Inputs past each limit. Run as a program, it reads them all under a cap on memory and processor time."""

import json
import resource
import struct
import sys
import zlib
from base64 import b64encode
from pathlib import Path
from unittest.mock import patch

from signstage.datasets import open_set
from signstage.datasets.importing import list_boxes
from signstage.datasets.masks import legend_of
from signstage.datasets.readers.yolo_rows import read_labels
from signstage.documents import read_document
from signstage.errors import InputError
from signstage.packs import load_pack, painter
from signstage.packs.artwork import artwork_of_file, check_artwork, read_limited
from signstage.packs.importing import import_pictures
from signstage.packs.models import read_model
from signstage.pictures import read_rgb
from signstage.plates.calibration import read_calibration
from signstage.plates.sidecars import decode_meta
from signstage.recipe import read_recipe

EXTRA_BYTES = 600_000_000
CPU_S = 15  # for each


def png_header(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"")) + chunk(b"IEND", b"")


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle id="a0" r="4"/>{body}</svg>'


def artwork(path):
    check_artwork(artwork_of_file(path, read_limited(path)))


def hurried(path):
    with patch.object(painter, "MAX_DRAW_S", 1):
        artwork(path)


def boxes(path):
    return list(list_boxes(path))


def rows(path):
    return read_labels(path, ["a"], (100, 100))


def extended(path):
    for depth in range(18):
        (path.parent / f"pack{depth}").mkdir()
        (path.parent / f"pack{depth}/pack.yaml").write_text(f"extends: ../pack{depth + 1}")
    load_pack(path.parent / "pack0")


def template(path):
    pack = path.parent / "templates"
    (pack / "signs").mkdir(parents=True, exist_ok=True)
    (pack / "signs/a.svg").write_text(svg('<text font-family="Overpass">{a}</text>'))
    (pack / "pack.yaml").write_bytes(path.read_bytes())
    load_pack(pack)


def loose(path, depth=0, count=1):
    (folder := path.with_suffix("").joinpath(*"a" * depth)).mkdir(parents=True)
    for number in range(count):
        (folder / f"{number}.svg").touch()
    import_pictures([path.with_suffix("")], path.parent / "new", subfolders="groups")


def levels(form):
    return "".join(form(n, n - 1) for n in range(1, 13))


ALIASES = "a0: &a0 x\n" + levels(lambda n, m: f"a{n}: &a{n} [{f'*a{m},' * 9}]\n")
ENTITIES = '<!DOCTYPE a [<!ENTITY a0 "x">' + levels(lambda n, m: f'<!ENTITY a{n} "{f"&a{m};" * 9}">') + "]>"
CLONES = levels(lambda n, m: f'<g id="a{n}">' + f'<use href="#a{m}"/>' * 9 + "</g>")
MASKS = levels(lambda n, m: f'<mask id="a{n}">' + f'<circle r="4" mask="url(#a{m})"/>' * 9 + "</mask>")
CORNERS = 'xtl="1" ytl="1" xbr="5" ybr="5"'
TRACK = f'<track label="a"><box frame="0" {CORNERS}/><box frame="999999" {CORNERS}/></track>'
PATTERN = '<pattern id="p" width="9000" height="9000" patternUnits="userSpaceOnUse"><circle r="4"/></pattern>'
NOISE = '<filter id="f"><feTurbulence baseFrequency="1" numOctaves="1000000"/></filter>'
EMBEDDED = f'<image href="data:image/png;base64,{b64encode(png_header(9000, 9000)).decode()}"/>'

# The file's name: its reader, its content (or its size), and a part of the message.
CASES = {
    "large.yaml": (read_document, 4_000_001, "larger than 4 MB"),
    "deep.yaml": (read_document, "a: " + "[" * 1_000_000, "nested more than 32"),
    "aliases.yaml": (read_document, ALIASES, "500,000 values"),
    "circle.yaml": (read_document, "a: &a [*a]", "nested more than 32"),
    "signs.yaml": (read_recipe, "signs: {per_frame: [1, 101]}", "equal to 100"),
    "frames.yaml": (read_recipe, "frames: 100000001", "equal to 100000000"),
    "side.yaml": (read_recipe, "output: {long_side_px: 8193}", "equal to 8192"),
    "deep-calibration.yml": (read_calibration, "%YAML:1.0\na: " + "[" * 1_000_000, "nested more than 32"),
    "deep-calibration.xml": (read_calibration, "<a>" * 1_000_000, "nested more than 64"),
    "large.png": (read_rgb, png_header(9000, 9000), "80 megapixels"),
    "vast.png": (read_rgb, png_header(10**5, 10**5), "80 megapixels"),
    "long.png": (read_rgb, png_header(32_001, 1), "32,000 px"),
    "large-sign.png": (artwork, png_header(9000, 9000), "80 megapixels"),
    "large.svg": (artwork, 50_000_001, "larger than 50 MB"),
    "deep.svg": (artwork, svg("<metadata>" * 1_000_000), "nested more than 200"),
    "many.svg": (artwork, svg("<g/>" * 2_000_000), "100,000 elements"),
    "clones.svg": (artwork, svg(CLONES), "100,000 elements"),
    "masks.svg": (artwork, svg(MASKS), "100,000 elements"),
    "entities.svg": (artwork, ENTITIES + svg("<desc>&a12;</desc>"), "amplification"),
    "embedded.svg": (artwork, svg(EMBEDDED), "80 megapixels"),
    "pattern.svg": (artwork, svg(PATTERN + '<rect width="9" height="9" fill="url(#p)"/>'), "GB of memory"),
    "filter.svg": (hurried, svg(NOISE + '<rect width="9" height="9" filter="url(#f)"/>'), "take over 1 s"),
    "large.glb": (lambda path: read_model(path, False), 50_000_001, "larger than 50 MB"),
    "pack.yaml": (extended, "", "over 16 deep"),
    "fields.yaml": (template, 'texts: {a: "{a}{a}"}', "nested more than 8"),
    "letters.yaml": (template, f"texts: {{a: {'x' * 201}}}", "200 letters"),
    "deep-folders.txt": (lambda path: loose(path, depth=9), "", "more than 8 deep"),
    "many-pictures.txt": (lambda path: loose(path, count=20_001), "", "1 to 20,000"),
    "classes.txt": (lambda path: open_set(path.parent), 4_000_001, "larger than 4 MB"),
    "meta.json": (lambda path: decode_meta(path, path.read_bytes()), 4_000_001, "larger than 4 MB"),
    "frames.xml": (
        boxes,
        f"<annotations>{TRACK.replace('999999', '1000000')}</annotations>",
        "up to 1,000,000",
    ),
    "large.json": (boxes, 2_000_000_001, "larger than 2,000 MB"),
    "deep.json": (boxes, "[" * 1_000_000, "nested too deeply"),
    "deep.xml": (boxes, "<annotation>" * 1_000_000, "nested more than 64"),
    "entities.xml": (boxes, ENTITIES + "<annotation>&a12;</annotation>", "entity"),
    "tracks.xml": (boxes, f"<annotations>{TRACK * 1000}</annotations>", "1,000,000 boxes"),
    "gt.txt": (boxes, "".join(f"a.ppm;0;0;{n};9;1\n" for n in range(5001)), "5,000 boxes"),
    "large.txt": (rows, 20_000_001, "larger than 20 MB"),
    "many.txt": (rows, "0 .5 .5 .1 .1\n" * 1_000_000, "5,000 boxes"),
    "labelmap.txt": (
        lambda p: legend_of(p.parent),
        "".join(f"a:{n},0,0\n" for n in range(256)),
        "255 at most",
    ),
}


def main(folder):
    held_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (held_bytes + EXTRA_BYTES,) * 2)
    for name, (read, content, _) in CASES.items():
        with (folder / name).open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)
        used_s = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
        resource.setrlimit(resource.RLIMIT_CPU, (int(used_s) + CPU_S, resource.RLIM_INFINITY))
        try:
            read(folder / name)
            message = "it was read"
        except InputError as error:
            message = str(error)
        (folder / name).unlink()
        cost_s = sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - used_s
        print(json.dumps([name, message, round(cost_s, 2)]), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
