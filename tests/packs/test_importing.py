import json
import subprocess
import sys

import numpy as np
import pytest

from packs.drawings import OBLONG, TRIANGLE, bitmap_disc, circle, disc, svg
from signstage.errors import InputError
from signstage.packs import load_pack
from signstage.packs.importing import import_pictures
from signstage.packs.sheet import CAPTION_PX, TILE_PX
from signstage.pictures import read_rgb


def signstage(*arguments, cwd=None):
    command = [sys.executable, "-m", "signstage", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd)


def colour_of(pack, name):
    return tuple(pack.classes[name].variants[0].pixels(8)[4, 4].round())


def test_variants_are_grouped_and_numbered_names_are_not(make_pack, tmp_path):
    names = ["stop", "Stop (2)", "stop_v3", "stop-old", "stop--g2", "274-30", "274-50", "5_19_1", "5_19_2"]
    source = make_pack({f"{name}.svg": disc(f"#{index}0{index}") for index, name in enumerate(names)}, "in")
    import_pictures([source], tmp_path / "out")
    classes = load_pack(tmp_path / "out").classes
    assert [name.lower() for name in classes] == ["5_19_1", "5_19_2", "274-30", "274-50", "stop"]
    assert len([*classes.values()][-1].variants) == 5


def test_sizes_are_read_or_guessed_and_reported(make_pack, tmp_path):
    files = {
        "measured.svg": svg(circle(radius=25), 'width="1500mm" height="1500mm" viewBox="0 0 100 100"'),
        "on-a3.svg": svg(circle("blue"), 'width="297mm" height="420mm" viewBox="0 0 100 141"'),
        "oblong.svg": OBLONG,
        "triangle.svg": TRIANGLE,
    }
    notes = import_pictures([make_pack(files, "in")], tmp_path / "out", like="ru").notes.by_topic
    widths_m = {name: sign.variants[0].widths_m for name, sign in load_pack(tmp_path / "out").classes.items()}
    assert widths_m["measured"] == (0.75,) and widths_m["oblong"] == pytest.approx((1.4,), abs=0.02)
    assert 0.9 in widths_m["triangle"] and 0.7 in widths_m["on-a3"]
    assert sum(len(notes[topic]) for topic in notes if "guessed" in topic) == 3


def test_repeats_sheets_and_bad_files_are_reported(make_pack, tmp_path):
    def pair(first, second, radius=20):
        return svg(circle(first, 25, 50, 20) + circle(second, 75, 50, radius))

    files = {
        "a.svg": disc(),
        "b.svg": disc() + "\n",
        "1.9.svg": pair("lime", "blue"),
        "1.10.svg": pair("lime", "blue"),
    }
    files |= {
        "set.svg": pair("cyan", "yellow"),
        "stack.svg": pair("red", "blue", 10),
        "bad.svg": "",
        "c.pdf": "",
    }
    notes = import_pictures([make_pack(files, "in")], tmp_path / "out").notes.by_topic
    pack = load_pack(tmp_path / "out")
    assert list(pack.classes) == ["1.9", "1.10", "a", "set"] and len(pack.classes["set"].variants) == 2
    assert (colour_of(pack, "1.9"), colour_of(pack, "1.10")) == ((0, 1, 0), (0, 0, 1))
    assert all(name in json.dumps(notes) for name in files)


def test_subfolders_are_not_guessed_at(make_pack, tmp_path):
    source = make_pack({"round/a.svg": disc(), "round/b.png": bitmap_disc((0, 0, 0, 0))}, "in")
    with pytest.raises(InputError, match="--subfolders"):
        import_pictures([source], tmp_path / "out")
    assert import_pictures([source], tmp_path / "one", subfolders="classes").classes == ["round"]
    assert import_pictures([source], tmp_path / "two", subfolders="groups").classes == ["a", "b"]


def test_adding_to_a_pack_replaces_nothing(make_pack):
    folder = make_pack({"pack.yaml": "# mine\nname: x\n", "signs/a.svg": disc()})
    source = make_pack({"a.svg": disc("blue"), "b.svg": OBLONG}, "in")
    assert import_pictures([source], folder).classes == ["b"]
    assert import_pictures([source / "b.svg"], folder).classes == []
    assert import_pictures([source / "a.svg"], folder, name="a").classes == ["a"]
    assert (folder / "signs/a.svg").read_text() == disc() and len(
        load_pack(folder).classes["a"].variants
    ) == 2
    assert (folder / "pack.yaml").read_text().startswith("# mine\nname: x\nclasses:\n  b: ")


def test_extends_is_written_relative_to_the_pack(make_pack, tmp_path):
    base, source = make_pack({"signs/a.svg": disc()}, "base"), make_pack({"b.svg": TRIANGLE}, "in")
    import_pictures([source], tmp_path / "out", extends=str(base))
    assert 'extends: "../base"' in (tmp_path / "out/pack.yaml").read_text()
    assert list(load_pack(tmp_path / "out").classes) == ["a", "b"]


def test_a_refusal_writes_nothing(make_pack, tmp_path):
    source = make_pack({"a.svg": disc(), "bad.svg": ""}, "in")
    with pytest.raises(InputError, match="not a pack"):
        import_pictures([source], make_pack({"thesis.txt": ""}, "other"))
    with pytest.raises(InputError, match="cannot name a class"):
        import_pictures([source], tmp_path / "out", name="../a")
    with pytest.raises(InputError, match=r"bad\.svg: not an SVG"):
        import_pictures([source / "bad.svg"], tmp_path / "out")
    assert not (tmp_path / "out").exists() and len(list((tmp_path / "other").iterdir())) == 1


def test_two_commands_take_a_new_svg_to_labelled_frames(make_pack):
    folder = make_pack(
        {"new.svg": TRIANGLE, "recipe.yaml": "pack: mine\nframes: 2\nsigns: {per_frame: 1}\nout: set"}
    )
    for arguments in (
        ("pack", "import", "new.svg", "--to", "mine"),
        ("render", "recipe.yaml", "--workers", 1),
    ):
        ended = signstage(*arguments, cwd=folder)
        assert ended.returncode == 0, ended.stderr
    frames = [json.loads(path.read_text()) for path in (folder / "set/frames").glob("*.json")]
    assert [sign["class"] for frame in frames for sign in frame["signs"]] == ["new", "new"]


def test_check_lists_every_fault_and_fails(make_pack):
    ended = signstage("pack", "check", make_pack({"signs/a.svg": "", "signs/b.svg": svg("")}))
    assert ended.returncode == 2 and ended.stdout.count("fault: ") == 2 and "Traceback" not in ended.stderr


def test_the_sheet_shows_three_views_of_each_class(make_pack, tmp_path):
    folder = make_pack({"signs/a.svg": disc("red"), "signs/b.svg": disc("blue")})
    assert signstage("pack", "sheet", folder, "--out", tmp_path / "sheet.png").returncode == 0
    middles = read_rgb(tmp_path / "sheet.png")[CAPTION_PX + TILE_PX // 2, TILE_PX // 2 :: TILE_PX]
    assert np.argmax(middles, axis=1).tolist() == [0, 0, 0, 2, 2, 2] and middles.max(axis=1).min() > 180


@pytest.mark.parametrize(("country", "fewest"), [("de", 82), ("ru", 250)])
def test_official_artwork_imports_with_no_edits(real_data, tmp_path, country, fewest):
    notes = import_pictures([real_data / "artwork" / country], tmp_path).notes.by_topic
    assert len(load_pack(tmp_path).classes) >= fewest and "Refused" not in notes


def test_each_odd_file_is_imported_or_named(real_data, tmp_path):
    imported = import_pictures([real_data / "artwork/odd"], tmp_path)
    notes = imported.notes.by_topic
    left_out = " ".join(
        note for topic in notes if topic == "Refused" or "left out" in topic for note in notes[topic]
    )
    for path in (real_data / "artwork/odd").iterdir():
        assert (path.name in left_out) != any(path.stem.startswith(name) for name in imported.classes)
        assert b"<text" not in path.read_bytes() or path.name in left_out
