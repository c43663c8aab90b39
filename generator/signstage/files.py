"""Where signstage keeps things, and writes that a kill cannot leave half done."""

import hashlib
import os
import uuid
from pathlib import Path

import platformdirs

from signstage.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel carries the assets inside the package; a checkout has them at its top level.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parents[1] / "assets"
PARTIAL_SUFFIX = ".partial"


def cache_folder(name: str) -> Path:
    """A folder for things that can be made again, under SIGNSTAGE_CACHE or the user's cache."""
    folder = Path(os.environ.get("SIGNSTAGE_CACHE") or platformdirs.user_cache_dir("signstage")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_atomically(path: Path, content: bytes | str) -> None:
    """Readers see the old file or the whole new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def check_inside(root: Path, path: Path) -> None:
    """Before a write into a folder that somebody else may have made, whose links may lead anywhere."""
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
        raise InputError(
            f"{path}: leads outside {root}, where nothing is written; replace the link by a copy"
        )


def write_inside(root: Path, path: Path, content: bytes | str) -> None:
    check_inside(root, path.parent)  # the file itself is replaced, not followed
    write_atomically(path, content)


def digest(content: bytes | str) -> str:
    """A short name for some content: the first 128 bits of its SHA-256."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:32]
