"""Blender's entry point: blender -b -P render.py -- RECIPE [the options of `signstage render`]

Blender's Python lacks the generator's libraries, so this hands over to the `signstage` command and
names this Blender as its worker.
"""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import bpy


def find_signstage() -> str:
    environment = Path(__file__).resolve().parent / ".venv"
    places = [str(environment / "bin"), str(environment / "Scripts"), os.environ.get("PATH", "")]
    found = shutil.which(os.environ.get("SIGNSTAGE") or "signstage", path=os.pathsep.join(places))
    if found is None:
        raise FileNotFoundError(
            f"no signstage command; run `make core` in {environment.parent}, or set SIGNSTAGE to it"
        )
    return found


def hand_over() -> int:
    if "--" not in sys.argv:
        print(
            "error: put -- before the recipe: blender -b -P render.py -- RECIPE", file=sys.stderr, flush=True
        )
        return 2
    arguments = sys.argv[sys.argv.index("--") + 1 :]
    command = [find_signstage(), "render", "--blender", bpy.app.binary_path, *arguments]
    sys.stdout.flush()
    with suppress(OSError):
        Path(bpy.app.tempdir).rmdir()  # Blender never gets to remove it
    if os.name == "posix":
        os.execv(command[0], command)  # so a scheduler's signals reach the run itself
    return subprocess.call(command)


# After an exception, `-P` would exit with status 0.
try:
    status = hand_over()
except Exception as error:
    print(f"error: {error}", file=sys.stderr, flush=True)
    status = 1
os._exit(status)
