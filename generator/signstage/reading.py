"""A user's file as bytes, text or JSON, within a size limit."""

import json
from pathlib import Path
from typing import Any

from signstage.errors import InputError

MAX_SETTINGS_BYTES = 4_000_000  # what a person types: recipes, class lists, calibrations
MAX_DATA_BYTES = 2_000_000_000  # what a tool exports: a whole set's labels or predictions


def read_bytes(path: Path, max_bytes: int = MAX_DATA_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            if (size := path.stat().st_size) <= max_bytes:
                content = file.read(-1 if path.is_file() else max_bytes + 1)  # a pipe has no size
                size = len(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    if size > max_bytes:
        raise InputError(f"{path}: larger than {max_bytes // 10**6:,} MB; shrink it, or check the path")
    return content


def read_text(path: Path, max_bytes: int = MAX_DATA_BYTES) -> str:
    try:
        text = read_bytes(path, max_bytes).decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
    return text


def read_json(path: Path, max_bytes: int = MAX_DATA_BYTES) -> Any:
    return parse_json(read_bytes(path, max_bytes), path)


def parse_json(content: bytes, path: Path) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        at = repr(error.doc[error.pos : error.pos + 20]) if error.pos < len(error.doc) else "the file's end"
        fix = "check commas and quotes" if error.doc.strip() else "the file is empty"
        raise InputError(f"{path}:{error.lineno}: not JSON ({error.msg}, at {at}); {fix}") from None
    except ValueError:
        raise InputError(f"{path}: not JSON in UTF-8; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply; is this the right file?") from None
