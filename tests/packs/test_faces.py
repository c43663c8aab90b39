import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from packs.drawings import OBLONG, TRIANGLE, bitmap_disc, circle, disc, svg
from signstage.errors import InputError
from signstage.files import ASSETS
from signstage.packs import load_pack

UNIT_DISC = shapely.Point(0, 0).buffer(0.5, quad_segs=64)


@pytest.fixture
def face_of(make_pack):
    def load(content, suffix=".svg", **files):
        return load_pack(make_pack({f"signs/a{suffix}": content, **files})).classes["a"].variants[0]

    return load


def distance(one, other):
    return shapely.hausdorff_distance(one.boundary, other.boundary, densify=0.1)


@settings(max_examples=12)
@given(st.lists(st.floats(25, 50), min_size=4, max_size=9), st.floats(0, 1))
def test_the_outline_is_within_three_thousandths_of_the_width(tmp_path_factory, radii, phase):
    turns = (np.arange(len(radii)) + phase) * 2 * np.pi / len(radii)
    corners = 60 + np.c_[np.cos(turns), np.sin(turns)] * np.c_[radii]
    drawn = shapely.Polygon(corners).buffer(5)
    points = " ".join(f"{x},{y}" for x, y in drawn.exterior.coords)
    signs = tmp_path_factory.mktemp("pack") / "signs"
    signs.mkdir()
    (signs / "a.svg").write_text(svg(f'<polygon points="{points}"/>', 'viewBox="0 0 120 120"'))
    face = load_pack(signs.parent).classes["a"].variants[0]
    left, top, right, bottom = drawn.bounds
    middle = (left + right) / 2, (top + bottom) / 2
    expected = shapely.transform(drawn, lambda xy: (xy - middle) * (1, -1) / (right - left))
    assert distance(face.outline, expected) < 0.003
    assert face.outline.bounds == (-0.5, -face.aspect / 2, 0.5, face.aspect / 2)
    assert shapely.get_num_coordinates(face.outline) < 90


@pytest.mark.parametrize(
    ("content", "shape"),
    [
        (disc(), "disc"),
        (TRIANGLE, "triangle"),
        (svg('<path d="M0 0H100L50 87z"/>'), "triangle"),
        (svg('<path d="M50 0 100 50 50 100 0 50z"/>'), "diamond"),
        (svg('<path d="M29 0H71L100 29V71L71 100H29L0 71V29z"/>'), "octagon"),
        (svg('<rect width="100" height="100" rx="8"/>'), "square"),
        (OBLONG, "rectangle"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_shapes_are_named(face_of, content, shape):
    assert face_of(content).shape == shape


def test_pixels_are_linear_upright_and_run_on_past_the_outline(face_of):
    halves = (
        '<path d="M0 50a50 50 0 0 0 100 0z" fill="#808080"/><path d="M0 50a50 50 0 0 1 100 0z" fill="#f00"/>'
    )
    pixels = face_of(svg(halves)).pixels(64)
    assert pixels.dtype == np.float32 and pixels.shape == (64, 64, 3)
    assert np.allclose(pixels[:28], (1, 0, 0), atol=0.02)
    assert np.allclose(pixels[36:], 0.216, atol=0.02)


def test_small_pixels_average_light_and_not_levels(face_of):
    bars = "".join(f'<rect x="{x}" width="1" height="128" fill="#fff"/>' for x in range(1, 127, 2))
    face = face_of(svg(f'<rect width="128" height="128"/>{bars}', 'viewBox="0 0 128 128"'))
    assert face.pixels(8)[:, 1:-1].mean() == pytest.approx(0.5, abs=0.02)


def test_a_hole_is_kept(face_of):
    face = face_of(svg('<circle cx="50" cy="50" r="35" fill="none" stroke="red" stroke-width="30"/>'))
    assert distance(face.outline, UNIT_DISC - shapely.Point(0, 0).buffer(0.2)) < 0.003


def test_an_unfilled_rim_is_white_sheeting_and_a_caption_is_no_part_of_the_sign(face_of):
    rim = '<circle cx="50" cy="50" r="49.5" fill="none" stroke="#000"/>'
    caption = '<rect x="40" y="110" width="20" height="6"/>'
    face = face_of(svg(rim + circle(radius=46) + caption, 'viewBox="0 0 100 120"'))
    assert distance(face.outline, UNIT_DISC) < 0.003
    assert np.allclose(face.pixels(200)[100, 5], 1, atol=0.02)


@pytest.mark.parametrize(
    "content",
    [
        svg(circle(x=300, y=500, radius=40), 'width="210mm" height="297mm"'),
        svg(circle(), 'width="8in" height="2in" viewBox="0 0 100 100"'),
        '<!DOCTYPE svg [<!ENTITY ink "red">]>' + disc("&ink;"),
        disc().encode("utf-16"),
        disc().encode("utf-8-sig"),
        svg(f'<switch><foreignObject requiredExtensions="urn:editor"/>{circle()}</switch>'),
        svg(f'<defs><g id="a">{circle()}</g></defs><use xlink:href="#a"/>'),
        svg(circle() + '<text display="none" font-family="Missing">note</text>'),
    ],
    ids=["small on A4", "inches", "entity", "utf-16", "bom", "switch", "use", "hidden text"],
)
def test_awkward_svg_is_drawn_right(face_of, content):
    face = face_of(content)
    assert distance(face.outline, UNIT_DISC) < 0.003
    assert np.allclose(face.pixels(16), (1, 0, 0), atol=0.02)


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".png", bitmap_disc((0, 0, 0, 0))),
        (".PNG", bitmap_disc((0, 0, 0, 0), mode="P")),
        (".png", bitmap_disc("white", mode="RGB")),
        (".jpg", bitmap_disc("white", "JPEG", "RGB")),
    ],
    ids=["clear", "palette", "on white", "jpeg"],
)
def test_a_bitmap_is_cut_out(face_of, suffix, content):
    face = face_of(content, suffix)
    assert distance(face.outline, UNIT_DISC) < 0.01
    assert face.pixels(16)[8, 8, 2] > 0.9


def text(attributes, words="30"):
    return svg(circle("white") + f'<text x="20" y="70" font-size="50" {attributes}>{words}</text>')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text('font-family="DIN 1451"'), "needs the font 'DIN 1451'"),
        (text('style="font-family:DIN, sans-serif"'), "needs the font 'DIN'"),
        (text(""), "names no font"),
        (
            text('font-family="Overpass" class="a"').replace(
                "<text", "<style>.a{font-family:X}</style><text"
            ),
            "font",
        ),
        (text('font-family="Overpass" font-style="italic"'), "italic"),
        (text('font-family="Overpass"', "止"), "has no '止'"),
        (svg(circle() + '<image width="9" height="9" xlink:href="arrow.png"/>'), "outside file 'arrow.png'"),
        (svg(circle() + '<use href="parts.svg#arrow"/>'), "outside file"),
        (svg(circle("url(paints.svg#red)")), "outside file"),
        (svg(circle() + '<image href="data:image/png;base64,AAAA"/>'), "embedded picture is damaged"),
        (svg(circle() + "<style>@import 'a.css';</style>"), "@import"),
        (svg(circle("var(--red)")), "var"),
        (svg(f'<g style="transform: rotate(45deg)">{circle()}</g>'), "rotate"),
        (svg(circle() + "<flowRoot><flowPara>30</flowPara></flowRoot>"), "flowed text"),
        (svg(circle() + "<foreignObject/>"), "HTML"),
        (svg(circle() + "<script/>"), "script"),
        (svg('<rect width="100" height="100" fill="#fff"/>' + circle()), "white rectangle"),
        (svg("<g>" * 300 + circle() + "</g>" * 300), "nested"),
        (svg(""), "nothing solid"),
        (disc()[:-4], "not an SVG"),
        ("<html/>", "not an SVG"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_artwork_that_cannot_be_drawn_faithfully_is_refused_by_name(face_of, content, cause):
    with pytest.raises(InputError, match=rf"a\.svg: .*{cause}"):
        face_of(content)


def test_text_is_drawn_in_the_bundled_font_at_its_weight(make_pack):
    pack = load_pack(
        make_pack(
            {f"signs/{w}.svg": text(f'font-family="Overpass" font-weight="{w}"') for w in ("normal", "bold")}
        )
    )
    ink = {name: 1 - sign.variants[0].pixels(64).mean() for name, sign in pack.classes.items()}
    assert ink["bold"] > 1.2 * ink["normal"] > 0.05


def test_text_is_drawn_in_a_font_of_the_pack(face_of, tmp_path):
    from fontTools.ttLib import TTFont

    font = TTFont(ASSETS / "fonts" / "Overpass-Regular.ttf")
    for record in font["name"].names:
        record.string = str(record).replace("Overpass", "Local")
    font.save(tmp_path / "local.ttf")
    face = face_of(text('font-family="Local"'), **{"fonts/local.ttf": (tmp_path / "local.ttf").read_bytes()})
    assert face.pixels(64).min() < 0.05


def test_a_backing_board_widens_the_plate_and_not_the_sign(make_pack):
    board = svg('<rect width="100" height="100" fill="#cf2"/>' + circle(radius=40))
    files = {"signs/a/plain.svg": disc(), "signs/a/lime-board.svg": board, "signs/guide-board.svg": OBLONG}
    pack = load_pack(make_pack(files | {"pack.yaml": "classes: {a: {widths_m: 0.8}}"}))
    on_board, plain = pack.classes["a"].variants
    assert plain.widths_m == (0.8,) and on_board.widths_m == pytest.approx((1.0,), abs=0.01)
    assert distance(on_board.sign_outline, shapely.Point(0, 0).buffer(0.4)) < 0.005
    assert not pack.classes["guide-board"].variants[0].artwork.on_board
