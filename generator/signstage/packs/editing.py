"""Changes to `pack.yaml` that leave every other byte as it was: comments, order, quotes and line ends."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import yaml

from signstage.documents import Document, parse_document, quoted
from signstage.errors import InputError, suggestion
from signstage.files import write_atomically
from signstage.packs import folder
from signstage.packs.load import inspect_pack
from signstage.packs.schema import PackFile

Splice = tuple[int, int, str]

_TEXT_KEYS = frozenset({"aliases", "credit", "extends", "licence", "mirror", "mounts"})
_NOT_TEXT = frozenset({"false", "n", "no", "null", "off", "on", "true", "y", "yes"})


class Section(dict[str, Any]):
    """A mapping whose keys are set one by one. Any other value takes the old one's place whole."""

    remark = ""  # written beside it, if it is new


def set_class(pack: Path, name: str, assignments: list[str]) -> Path:
    """Apply KEY=VALUE to one class. The file is left alone if the result has a fault that it lacked."""
    pack = editable(folder.find_pack(pack), pack)
    contents, faults = inspect_pack(pack)
    if name not in contents.classes:
        raise InputError(f"{pack}: no class '{name}'; {suggestion(name, contents.classes)}")
    path = pack / folder.PACK_FILE
    typed = Document(path)
    for assignment in assignments:
        if not re.match(r"\s*\w+\s*=", assignment):
            raise InputError(f"{assignment}: write KEY=VALUE, such as widths_m=0.6 or 'mounts={{pole: 1}}'")
    typed.override(assignments)
    before = path.read_bytes() if path.exists() else b""
    write_atomically(path, edited(path, Section(classes=Section({name: Section(typed.data or {})}))))

    def causes(messages: list[str]) -> list[str]:
        return [message.partition(": ")[2] for message in messages]  # lines may have moved

    if added := [cause for cause in causes(inspect_pack(pack)[1]) if cause not in causes(faults)]:
        write_atomically(path, before)
        raise InputError(f"{name}: {added[0]}")
    return path


def editable(found: Path, typed: Path) -> Path:
    if found.parent == folder.BUILT_IN and found != (typed.parent if typed.is_file() else typed).resolve():
        raise InputError(
            f"'{typed}' is a built-in pack; make your own, with 'extends: {typed}' in its pack.yaml"
        )
    return found


def edited(path: Path, changes: Section, start: str = "") -> bytes:
    """The file, or `start` if there is none, with these changes. Nothing is written."""
    try:
        text = path.read_bytes().decode() if path.exists() else start
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    newline = "\r\n" if "\r\n" in text else "\n"
    expected = _applied(parse_document(text.encode(), path).data, changes)
    try:
        root = yaml.compose(text, yaml.BaseLoader)  # libyaml's marks leave out a byte-order mark
    except yaml.YAMLError:
        raise InputError(f"{path}: holds tabs or other YAML that cannot be edited; edit it by hand") from None
    if isinstance(root, yaml.MappingNode):
        splices = list(_splices(text, root, changes, depth=0))
    else:
        splices = [(len(text), len(text), _lines(changes, 0, 0).removeprefix("" if text else "\n") + "\n")]
    pieces: list[str] = []
    done = 0
    for begin, end, replacement in sorted(splices, key=lambda splice: splice[0]):
        pieces += text[done:begin], replacement.replace("\n", newline)
        done = end
    text = "".join([*pieces, text[done:]])
    try:
        result: Document | None = Document(path, parse_document(text.encode(), path).data)
    except InputError:
        result = None
    if result is None or result.data != expected:
        raise InputError(f"{path}: the change would reach other keys through a YAML anchor; edit it by hand")
    result.as_model(PackFile)
    return text.encode()


def _applied(data: Any, change: Any) -> Any:
    """What the reader should find after the change. It reads every scalar as text."""
    if isinstance(change, Mapping):
        old = deepcopy(data) if isinstance(change, Section) and isinstance(data, dict) else {}
        return old | {key: _applied(old.get(key), value) for key, value in change.items()}
    if isinstance(change, list | tuple):
        return [_applied(None, item) for item in change]
    return None if change is None else str(change)


def _flow(value: Any, is_text: bool = False) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_flow(key, True)}: {_flow(item, key in _TEXT_KEYS)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_flow(item, is_text) for item in value) + "]"
    if value is None:
        return "null"
    text = str(value)
    # Quotes tell other YAML readers that 1.10 and no are names.
    is_plain = re.fullmatch(r"\w(?:[\w. -]*\w)?", text) and not (is_text and text[0].isdigit())
    return text if is_plain and text.lower() not in _NOT_TEXT else quoted(text)


def _lines(entries: Mapping[str, Any], indent: int, depth: int) -> str:
    """Each after a line break: sections as blocks, and what is in them on one line each."""
    lines = ""
    for key, value in entries.items():
        lines += f"\n{' ' * indent}{_flow(key, True)}:"
        if isinstance(value, Section) and value and depth == 0:
            lines += _lines(value, indent + 2, depth + 1)
        else:
            remark = f"  # {value.remark}" if getattr(value, "remark", "") else ""
            lines += f" {_flow(value, key in _TEXT_KEYS)}{remark}"
    return lines


def _end(text: str, node: yaml.Node) -> int:
    """Just after its last character. A block's own end mark lies past the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    end = node.end_mark.index
    while text[end - 1].isspace():
        end -= 1
    return end


def _line_end(text: str, index: int) -> int:
    return next(re.compile(r"\r?\n|\Z").finditer(text, index)).start()


def _splices(text: str, mapping: yaml.MappingNode, changes: Section, depth: int) -> Iterator[Splice]:
    present = {key.value: (key, value) for key, value in mapping.value}
    for name in changes.keys() & present.keys():
        (key, old), new = present[name], changes[name]
        begin, end, column = key.end_mark.index, _end(text, old), key.start_mark.column
        if isinstance(new, Section) and isinstance(old, yaml.MappingNode):
            yield from _splices(text, old, new, depth + 1)
        elif isinstance(new, Section) and old.value == "" and depth == 0 and not mapping.flow_style:
            yield _line_end(text, end), _line_end(text, end), _lines(new, column + 2, depth + 1)
        else:
            remarks = re.findall(r"\s(#[^\r\n]*)(?=\r?\n)", text[begin:end])
            kept = "".join(f" {remark}\n{' ' * (column + 2)}" for remark in remarks)
            yield begin, end, f": {kept}{_flow(new, name in _TEXT_KEYS)}"
    if not (added := {name: value for name, value in changes.items() if name not in present}):
        return
    if not mapping.flow_style:
        end = _line_end(text, _end(text, mapping))
        yield end, end, _lines(added, mapping.value[0][0].start_mark.column, depth)
    elif mapping.value:
        end = _end(text, mapping.value[-1][1])
        yield end, end, f", {_flow(added)[1:-1]}"
    else:
        yield mapping.end_mark.index - 1, mapping.end_mark.index - 1, _flow(added)[1:-1]
