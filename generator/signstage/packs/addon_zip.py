"""Builds the Blender extension: `python -m signstage.packs.addon_zip FOLDER`."""

import sys
import tomllib
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from signstage.files import write_atomically
from signstage_blender import shot

MANIFEST = "blender_manifest.toml"


def build_zip(folder: Path) -> Path:
    """The same sources give the same bytes."""
    source, buffer = Path(shot.__file__).parent, BytesIO()
    manifest = tomllib.loads((source / MANIFEST).read_text(encoding="utf-8"))
    with ZipFile(buffer, "w") as archive:
        for path in [source / MANIFEST, *sorted(source.rglob("*.py"))]:
            archive.writestr(ZipInfo(path.relative_to(source).as_posix()), path.read_bytes(), ZIP_DEFLATED)
    path = folder / f"{manifest['id']}-{manifest['version']}.zip"
    write_atomically(path, buffer.getvalue())
    return path


if __name__ == "__main__":
    print(f"Install from disk in Blender: {build_zip(Path(sys.argv[1] if sys.argv[1:] else 'dist'))}")
