"""Nothing in a pack, a library or a set leads to a write outside the output folder."""

import json
import shutil
from pathlib import Path

import pytest

from exam.toy_sets import snapshot
from packs.drawings import disc, svg
from plates.filming import add, drive, scene, write_video
from signstage.datasets import open_set
from signstage.datasets.exporting import export_set
from signstage.datasets.importing import ImportOptions, import_set
from signstage.errors import InputError
from signstage.packs import load_pack
from signstage.packs.importing import import_pictures
from signstage.pictures import write_picture
from signstage.plates.sources import open_plates

STORED = Path(__file__).parents[1] / "stored/format1"


def outside(root, output):
    return {path: content for path, content in snapshot(root).items() if not path.is_relative_to(output)}


@pytest.mark.parametrize("name", ["../../escaped", "{root}/escaped", "..\\..\\escaped"])
def test_a_source_in_an_index_cannot_name_a_plate_outside(tmp_path, name):
    write_picture(tmp_path / "in/a.jpg", scene(0))
    add(tmp_path / "in", library := tmp_path / "library")
    *lines, source = map(json.loads, (library / "index.jsonl").read_text().splitlines())
    source["plates"] = {name.format(root=tmp_path): ["", "", ""]}
    (library / "index.jsonl").write_text("\n".join(map(json.dumps, [*lines, source])))
    before = outside(tmp_path, library)
    with pytest.raises(InputError, match="the index is damaged"):
        add(tmp_path / "in", library, credit="Ada")
    assert outside(tmp_path, library) == before


@pytest.mark.parametrize("link", ["images", "meta", "timelines", ".spool", "index.jsonl", ".lock"])
def test_a_link_in_a_library_is_not_written_through(tmp_path, link):
    library = shutil.copytree(STORED / "library", tmp_path / "library")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/.lock").write_text("mine")
    (tmp_path / "elsewhere/.spool").mkdir()
    if (library / link).exists():
        shutil.move(library / link, tmp_path / "elsewhere")
    (library / link).symlink_to(tmp_path / "elsewhere" / link)
    video, before = write_video(tmp_path / "a.mp4", drive(3)), outside(tmp_path, library)
    try:
        [refusal] = add(video, library).unreadable
    except InputError as error:
        refusal = str(error)
    assert "leads outside" in refusal
    assert outside(tmp_path, library) == before


def test_a_link_in_a_pack_is_not_written_through(tmp_path):
    for folder in ("pack", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "pack/signs").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "a.svg").write_text(disc())
    with pytest.raises(InputError, match="leads outside"):
        import_pictures([tmp_path / "a.svg"], tmp_path / "pack")
    with pytest.raises(InputError, match="cannot name a class"):
        import_pictures([tmp_path / "a.svg"], tmp_path / "other", name="../../a")
    assert list(snapshot(tmp_path)) == [tmp_path / "a.svg"]


def test_artwork_cannot_fetch_a_private_picture_from_where_it_is_not_drawn(tmp_path):
    write_picture(tmp_path / "private.png", scene(0))
    (tmp_path / "pack/signs").mkdir(parents=True)
    hidden = f'<metadata><image id="a" href="{tmp_path}/private.png"/></metadata><use href="#a"/>'
    (tmp_path / "pack/signs/a.svg").write_text(svg(hidden))
    with pytest.raises(InputError, match="outside file"):
        load_pack(tmp_path / "pack")


def test_a_set_whose_paths_and_names_climb_is_copied_into_its_output_alone(tmp_path):
    write_picture(tmp_path / "far/a.jpg", scene(0))
    (tmp_path / "far/a.txt").write_text("0 0.5 0.5 0.2 0.2")
    (tmp_path / "set").mkdir()
    (tmp_path / "set/train.txt").write_text("../far/a.jpg")
    (tmp_path / "set/data.yaml").write_text("train: train.txt\nnames: [../../../a]")
    out, before = tmp_path / "out", snapshot(tmp_path)
    import_set(tmp_path / "set", out / "set", ImportOptions(condition="../../b"))
    for format_name in ("coco", "voc"):
        export_set(open_set(tmp_path / "set"), out / format_name, format_name)
    add(tmp_path / "set", out / "library", drive="../../c")
    assert outside(tmp_path, out) == before


def test_paths_with_spaces_and_cyrillic(tmp_path):
    root = shutil.copytree(STORED, tmp_path / "мои данные")
    (root / "pack/signs/267.svg").rename(root / "въезд запрещён.svg")
    import_pictures([root / "въезд запрещён.svg"], root / "мой набор")
    assert list(load_pack(root / "мой набор").classes) == ["въезд запрещён"]
    add(write_video(root / "моя поездка.mp4", drive(3)), root / "мои кадры")
    assert open_plates([root / "мои кадры"])[0].name.startswith("моя поездка-")
    for old in [*root.glob("set/*/val/000001.*")]:
        old.rename(old.with_stem("мой кадр"))
    export_set(open_set(root / "set"), root / "в формате VOC", "voc")
    import_set(root / "в формате VOC", root / "и обратно", ImportOptions(keep_split=True))
    assert [frame.image.name for frame in open_set(root / "и обратно").split("val")] == ["мой кадр.jpg"]
