"""A set's `manifest.json`: its recipe or source, versions, inputs and credits."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from signstage.errors import InputError
from signstage.files import write_atomically
from signstage.reading import parse_json, read_bytes

FORMAT = 1
RENDERED, IMPORTED = "signstage-set", "signstage-import"
_SECTIONS = {"recipe": dict, "inputs": dict, "credits": list, "versions": dict}


def read_manifest(root: Path, kinds: Collection[str] = (RENDERED,)) -> dict[str, Any] | None:
    """None unless the folder is a set of one of these kinds. Other tools write a manifest.json too."""
    path = root / "manifest.json"
    content = read_bytes(path) if path.is_file() else b""
    if b'"signstage-' not in content:
        return None
    manifest = parse_json(content, path)
    if not isinstance(manifest, dict) or str(manifest.get("kind")) not in kinds:
        return None
    manifest = {section: kind() for section, kind in _SECTIONS.items()} | manifest
    if isinstance(manifest.get("format"), int) and manifest["format"] > FORMAT:
        raise InputError(
            f"{root}: made by a later signstage (set format {manifest['format']}); upgrade to open it"
        )
    for key, kind in (_SECTIONS | {"format": int}).items():
        if not isinstance(manifest.get(key), kind):
            raise InputError(f"{path}: its '{key}' is damaged; restore the file")
    return manifest


def write_manifest(root: Path, content: dict[str, Any], kind: str = RENDERED) -> None:
    text = json.dumps({"format": FORMAT, "kind": kind} | content, indent=1, ensure_ascii=False)
    write_atomically(root / "manifest.json", text.encode(errors="backslashreplace"))
