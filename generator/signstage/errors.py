"""The errors that a user sees as one line, with no traceback."""

import json
import shlex
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class SignstageError(Exception):
    """A job failed. The message says what is wrong, where, and what to do."""

    exit_status = 1


class InputError(SignstageError):
    """The user's files or options are wrong."""

    exit_status = 2


def suggestion(word: str, known: Iterable[str]) -> str:
    """The second half of a message about an unknown name."""
    names = list(known)
    by_lower_case = {name.lower(): name for name in names}
    if nearest := get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.5):
        return f"did you mean '{by_lower_case[nearest[0]]}'?"
    return f"use one of {', '.join(names[:12])}{', ...' if len(names) > 12 else ''}"


def require_extra(extra: str, *modules: str) -> None:
    """Name the command that installs an optional dependency, before anything tries to import it."""
    for module in modules:
        if find_spec(module) is None:
            raise InputError(f"{module} is not installed; run: {install_command(extra)}")


def install_command(extra: str) -> str:
    """Into this environment, and from where signstage came: on an index, its name may be a stranger's."""
    # Slow to import, and rarely needed.
    from importlib.metadata import distribution
    from urllib.request import url2pathname

    package = distribution("signstage")
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    source = origin.get("url")
    if version_control := origin.get("vcs_info"):
        source = f"{version_control['vcs']}+{source}@{version_control['commit_id']}"
    if source is None:
        what = [f"signstage[{extra}]=={package.version}"]
    elif origin.get("dir_info", {}).get("editable"):
        what = ["-e", f"{url2pathname(source.removeprefix('file://'))}[{extra}]"]
    else:
        what = [f"signstage[{extra}] @ {source}"]
    if (package.read_text("INSTALLER") or "").strip() == "uv":
        return shlex.join(["uv", "pip", "install", "--python", sys.executable, *what])
    return shlex.join([sys.executable, "-m", "pip", "install", *what])
