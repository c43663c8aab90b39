"""An artist's mounts and props. A child Blender bakes each to a coloured mesh, once."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from signstage.errors import InputError
from signstage.files import cache_folder, digest, write_atomically
from signstage.packs.artwork import read_limited
from signstage_blender.shot import Mesh, Vector

MODEL_SUFFIXES = (".blend", ".glb", ".gltf")
BAKE_VERSION = 3
PATIENCE_S = 600


@dataclass(frozen=True)
class Model:
    """In metres, with its origin at its foot and z up. Signs face -y, and the road lies toward -x."""

    name: str
    key: str
    path: Path
    attach_m: Vector | None  # the middle of the sign's lower edge; a prop has none
    blender: Path | None = None

    def mesh(self) -> Mesh:
        return _mesh(self)


def read_model(path: Path, is_mount: bool, blender: Path | None = None) -> Model:
    content = read_limited(path)
    parts = [content, *map(read_limited, _files_of_gltf(path, content))]
    key = digest(f"{BAKE_VERSION} {[digest(part) for part in parts]}")
    with np.load(_baked(path, key, blender)) as baked:
        attach_m = tuple(baked["attach_m"].tolist()) or None
    if is_mount and attach_m is None:
        raise InputError(
            f"{path}: no object is named 'sign'; add an empty of that name at the sign's lower edge"
        )
    return Model(path.stem, key, path, attach_m, blender)


@lru_cache(maxsize=256)
def _mesh(model: Model) -> Mesh:
    with np.load(_baked(model.path, model.key, model.blender)) as baked:
        return Mesh(baked["vertices"], baked["triangles"], baked["colours"], smooth=True)


def _files_of_gltf(path: Path, content: bytes) -> list[Path]:
    """The buffers and textures that a glTF file keeps beside it."""
    if path.suffix.lower() == ".blend":
        return []
    if content.startswith(b"glTF"):
        content = content[20 : 20 + int.from_bytes(content[12:16], "little")]
    try:
        scene = json.loads(content)
        links = [
            str(item.get("uri", "data:")) for kind in ("buffers", "images") for item in scene.get(kind, ())
        ]
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise InputError(f"{path}: not a glTF file; export it again") from None
    files = {link: (path.parent / unquote(link)).resolve() for link in links if not link.startswith("data:")}
    for link, file in files.items():
        if not (file.is_relative_to(path.parent.resolve()) and file.is_file()):
            raise InputError(
                f"{path}: needs '{link}', which is not in its folder; export it as one .glb file"
            )
    return list(files.values())


def _baked(path: Path, key: str, blender: Path | None) -> Path:
    # Most packs have no models, and need no Blender.
    from signstage.run.blender import blender_command, blender_environment

    stored = cache_folder("models") / f"{key}.npz"
    if stored.exists():
        return stored
    with tempfile.TemporaryDirectory(prefix="signstage-") as scratch:
        baked, refusal = Path(scratch, "mesh.npz"), Path(scratch, "refusal.txt")
        paths = json.dumps([str(path.resolve()), str(baked), str(refusal)])
        environment = blender_environment(scratch) | {"SIGNSTAGE_BAKE": paths}
        command = blender_command(blender, "bake", "main")
        try:
            ended = subprocess.run(command, env=environment, capture_output=True, timeout=PATIENCE_S)
        except subprocess.TimeoutExpired:
            raise InputError(f"{path}: not baked after {PATIENCE_S} s; simplify the model") from None
        if refusal.exists():
            raise InputError(f"{path}: {refusal.read_text(encoding='utf-8')}")
        if not baked.exists():
            last_line = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"{path}: Blender could not bake it ({last_line}); export it as .glb")
        write_atomically(stored, baked.read_bytes())
    return stored
