"""A rendered set's `manifest.json`: its recipe, versions, inputs and credits."""

import json
from pathlib import Path
from typing import Any

from signstage.errors import InputError
from signstage.files import write_atomically

FORMAT = 1
KIND = "signstage-set"


def read_manifest(root: Path) -> dict[str, Any] | None:
    """None unless the folder is a rendered set."""
    try:
        manifest = json.loads((root / "manifest.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    if not isinstance(manifest, dict) or manifest.get("kind") != KIND:
        return None
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{root}: made by a later signstage (set format {manifest['format']}); upgrade to open it"
        )
    return manifest


def write_manifest(root: Path, content: dict[str, Any]) -> None:
    manifest = {"format": FORMAT, "kind": KIND} | content
    write_atomically(root / "manifest.json", json.dumps(manifest, indent=1, ensure_ascii=False))
