"""The call to resvg. Run as a program, this file makes that call in a process of its own.

A few bytes of pattern, filter, marker or dash can ask for any amount of work, and resvg neither stops nor
survives running out of memory. So such drawings are made in a child, which has limits.
"""

import json
import re
import subprocess
import sys
from typing import Any

import resvg_py

MAX_DRAW_S = 60
MAX_DRAW_BYTES = 4_000_000_000
_UNBOUNDED = re.compile(r"<(\w+:)?(pattern|filter|marker|mask)\b|filter\s*[:=]|dasharray(?!\W*none)")
_REFUSED = 2


def paint(svg: str, options: dict[str, Any]) -> bytes:
    """A PNG file, or ValueError."""
    if not _UNBOUNDED.search(svg):
        return bytes(resvg_py.svg_to_bytes(svg, **options))
    job = json.dumps({"svg_string": svg} | options).encode()
    try:
        ended = subprocess.run(
            [sys.executable, "-P", __file__], input=job, capture_output=True, timeout=MAX_DRAW_S
        )
    except subprocess.TimeoutExpired:
        raise ValueError(f"its filters or patterns take over {MAX_DRAW_S} s") from None
    if ended.returncode == _REFUSED:
        raise ValueError(ended.stdout.decode(errors="replace"))
    if ended.returncode:
        raise ValueError(f"its filters or patterns are too large for {MAX_DRAW_BYTES // 10**9} GB of memory")
    return ended.stdout


def _main() -> None:
    if sys.platform == "linux":
        import resource

        held = resource.getrlimit(resource.RLIMIT_AS)[0]
        if held == resource.RLIM_INFINITY or held > MAX_DRAW_BYTES:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_DRAW_BYTES, MAX_DRAW_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        sys.stdout.buffer.write(bytes(resvg_py.svg_to_bytes(**json.load(sys.stdin))))
    except ValueError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(_REFUSED)


if __name__ == "__main__":
    _main()
