"""Whatever a recipe names under `plates`, as a list of plates."""

from collections.abc import Sequence
from pathlib import Path

from signstage.errors import InputError
from signstage.files import digest
from signstage.pictures import is_picture, picture_size
from signstage.plates.index import has_index, read_index
from signstage.plates.library import PlateRef, read_file, sidecar_path
from signstage.plates.plate import PlateMeta
from signstage.plates.sidecars import SIDECAR_SUFFIXES, decode_meta


def open_plates(
    sources: Sequence[Path], *, analyse: bool = True, keep_away: Sequence[Path] = ()
) -> list[PlateRef]:
    """The plates of libraries, image folders, single files, videos and labelled sets, in a fixed order."""
    refs = []
    for source in (path.resolve() for path in sources):
        if not source.exists():
            raise InputError(f"{source}: no such file or folder; check the path")
        if has_index(source):
            found = [ref for _, ref in sorted(read_index(source).plates.items())]
        elif any((source / kind).is_dir() for kind in SIDECAR_SUFFIXES):
            found = [_handmade(source, p) for p in sorted((source / "images").rglob("*")) if is_picture(p)]
        else:
            found = [_bare(p) for p in (source, *sorted(source.rglob("*"))) if is_picture(p)]
        if not found:
            raise InputError(f"{source}: no plates here; name a folder of images, a video or a library")
        refs += found
    return refs


def _handmade(library: Path, image: Path) -> PlateRef:
    name = image.relative_to(library / "images").with_suffix("").as_posix()
    paths = [image, *(sidecar_path(library, kind, name) for kind in SIDECAR_SUFFIXES)]
    a, b, c, d = (digest(read_file(path)) if path.exists() else "" for path in paths)
    meta = decode_meta(paths[3], read_file(paths[3])) if d else PlateMeta()
    names = tuple(sorted({label.name for label in meta.labels}))
    file = image.relative_to(library).as_posix()
    return PlateRef(name, library, file, (a, b, c, d), meta.night, meta.wet, names, meta.drive or name)


def _bare(image: Path) -> PlateRef:
    content = read_file(image)
    picture_size(image, content)
    digests = digest(content), "", "", ""
    return PlateRef(image.stem, image.parent, image.name, digests, drive=image.stem, bare_meta=PlateMeta())
