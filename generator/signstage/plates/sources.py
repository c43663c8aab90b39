"""Whatever a recipe names under `plates`, as a list of plates."""

from collections.abc import Sequence
from pathlib import Path

from signstage.errors import InputError
from signstage.files import cache_folder, digest
from signstage.pictures import picture_size, read_rgb
from signstage.plates.footage import Footage, find_footage, is_library
from signstage.plates.heads import HEADS_FILE
from signstage.plates.index import has_index
from signstage.plates.keep_away import away_from
from signstage.plates.library import PlateRef, describe
from signstage.plates.listing import listed_plates
from signstage.plates.plate import PlateMeta, looks_like_night
from signstage.plates.sidecars import SIDECAR_SUFFIXES, decode_meta
from signstage.plates.video import is_video
from signstage.progress import say
from signstage.reading import read_bytes


def open_plates(
    sources: Sequence[Path], *, analyse: bool = True, keep_away: Sequence[Path] = ()
) -> list[PlateRef]:
    """The plates of libraries, image folders, single files, videos and labelled sets, in a fixed order.

    Raw footage is analysed once, into a cached library, unless `analyse` is off. `keep_away` names
    validation and exam sets: plates filmed near their frames are left out.
    """
    refs = [
        ref for source in dict.fromkeys(path.resolve() for path in sources) for ref in _open(source, analyse)
    ]
    if not keep_away:
        return refs
    kept = away_from(refs, keep_away)
    if not kept:
        raise InputError(
            f"{keep_away[0]}: every plate was filmed next to one of these frames; add footage of other drives"
        )
    if len(kept) < len(refs):
        say(f"left out {len(refs) - len(kept)} plates that were filmed next to validation or exam frames")
    return kept


def _open(source: Path, analyse: bool) -> list[PlateRef]:
    if has_index(source):
        plates = listed_plates(source)
        if not plates:
            raise InputError(f"{source}: this library has no plates yet; fill it with: signstage plates add")
        return plates
    footage = find_footage(source)
    if is_library(source):
        return [_handmade(source, item) for item in footage]
    if analyse:
        return _cached(source, footage, analyse=True)
    videos = [item for item in footage if is_video(item.path)]
    stills = [_bare(item) for item in footage if not is_video(item.path)]
    return stills + (_cached(source, videos, analyse=False) if videos else [])


def _cached(source: Path, footage: list[Footage], *, analyse: bool) -> list[PlateRef]:
    # Only raw footage needs these, and they are slow to import.
    from signstage.plates.adding import add_footage
    from signstage.plates.intake import Options

    version = digest(HEADS_FILE.read_bytes()) if analyse else "bare"
    library = cache_folder("plates") / f"{source.stem[:40]}-{digest(f'{source!r} {version}')[:12]}"
    outcome = add_footage(footage, library, Options(analyse=analyse), cached=True)
    if outcome.added or outcome.set_aside:
        say(f"{source}: {outcome.summary()}; cached in {library}")
    if not outcome.plates:
        raise InputError(
            f"{source}: no frame here is a driver's view; see why with: signstage plates probe {source}"
        )
    return [outcome.plates[name] for name in sorted(outcome.plates)]


def _handmade(library: Path, item: Footage) -> PlateRef:
    files = {kind: read_bytes(path) for kind, path in item.sidecars.items()}
    meta = decode_meta(item.sidecars["meta"], files["meta"]) if "meta" in files else PlateMeta()
    digests = [
        _picture_digest(item.path),
        *(digest(files[k]) if k in files else "" for k in SIDECAR_SUFFIXES),
    ]
    ref = describe(item.name, library, item.path.relative_to(library).as_posix(), digests, meta)
    return ref._replace(drive=meta.drive or item.drive)


def _bare(item: Footage) -> PlateRef:
    if item.sidecars:  # a library inside a folder of footage
        return _handmade(item.path.parents[item.name.count("/") + 1], item)
    content = read_bytes(item.path)
    night = looks_like_night(read_rgb(item.path, content))
    meta = PlateMeta(drive=item.drive, labels=item.labels or (), night=night)
    digests = digest(content), "", "", digest(meta.model_dump_json())
    return describe(item.name, item.path.parent, item.path.name, digests, meta)._replace(bare_meta=meta)


def _picture_digest(path: Path) -> str:
    content = read_bytes(path)
    picture_size(path, content)
    return digest(content)
