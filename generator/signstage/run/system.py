"""The system libraries that Blender links to, though it opens no window, and how to get them."""

import ctypes
import re
import shutil
import sys
from importlib.util import find_spec

DEBIAN_PACKAGES = {
    "libGL.so.1": "libgl1",
    "libICE.so.6": "libice6",
    "libSM.so.6": "libsm6",
    "libX11.so.6": "libx11-6",
    "libXext.so.6": "libxext6",
    "libXfixes.so.3": "libxfixes3",
    "libXi.so.6": "libxi6",
    "libXrender.so.1": "libxrender1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
# Some of Blender's executables want these too.
_OTHER_PACKAGES = {"libEGL.so.1": "libegl1", "libXxf86vm.so.1": "libxxf86vm1"}


def missing_libraries() -> list[str]:
    return [name for name in DEBIAN_PACKAGES if not _loads(name)] if sys.platform == "linux" else []


def remedy(log: str) -> str | None:
    """What a Blender that would not start lacks, with the command that installs it."""
    if "No module named 'numpy'" in log:
        return f"this Blender has no numpy; {_install(['python3-numpy'], ['python3-numpy'])}"
    first = re.search(r"(\S+): cannot open shared object file", log)
    if first is None:
        return None
    packages = DEBIAN_PACKAGES | _OTHER_PACKAGES
    if first[1] not in packages:
        return f"Blender lacks {first[1]}; install the package that holds it, or Blender again"
    # The loader stops at the first one, and nobody should have to find the others one by one.
    names = sorted({first[1], *missing_libraries()})
    command = _install([packages[name] for name in names], [f"'{name}()(64bit)'" for name in names])
    return f"Blender lacks {', '.join(names)}; {command}"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _install(debian_names: list[str], rpm_names: list[str]) -> str:
    for manager, names in (("apt-get", debian_names), ("dnf", rpm_names), ("zypper", rpm_names)):
        if shutil.which(manager):
            return f"as root, run: {manager} install {' '.join(names)}"
    return "use your system's package manager"


if __name__ == "__main__":  # the Makefile and the Dockerfile install what this prints
    print(*(DEBIAN_PACKAGES[name] for name in missing_libraries() if find_spec("bpy")))
