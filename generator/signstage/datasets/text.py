"""Label files as text and JSON, within a size limit."""

import json
from pathlib import Path
from typing import Any

from signstage.errors import InputError

MAX_BYTES = 2_000_000_000


def read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than {MAX_BYTES // 10**9} GB; split it")
    return path.read_bytes()


def read_text(path: Path) -> str:
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
    return text


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_bytes(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not JSON ({error.msg}); export it again") from None
    except ValueError:
        raise InputError(f"{path}: not JSON in UTF-8; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply to be labels; is this the right file?") from None
