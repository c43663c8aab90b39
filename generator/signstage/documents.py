"""YAML files read into pydantic models, with errors that give the file, the line and the fix.

Every scalar is read as text and the model converts it, so that class names such as 205, 1.10,
5_19_1 and no need no quotes.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from signstage.errors import InputError, suggestion
from signstage.reading import MAX_SETTINGS_BYTES, read_bytes

MAX_DEPTH = 32
MAX_VALUES = 500_000  # counted with aliases expanded
_TOO_MUCH = f"nested more than {MAX_DEPTH} deep, or over {MAX_VALUES:,} values; simplify it"

Key = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)


class Settings(BaseModel):
    """A section of a user's file: an unknown key is an error that names the nearest known one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {} if data is None else data
        known = [about.alias or name for name, about in cls.model_fields.items()]
        for key in data:
            if key not in known:
                context = {"key": key, "fix": suggestion(str(key), known)}
                raise PydanticCustomError("unknown_key", "unknown key '{key}'; {fix}", context)
        return {key: value for key, value in data.items() if value is not None}  # an empty key is its default

    @field_validator("*", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[info.field_name or ""].annotation
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        return next(
            (choice for choice in choices if str(choice).lower() == str(value).strip().lower()), value
        )

    @field_validator("*")
    @classmethod
    def _check_paths(cls, value: Any) -> Any:
        for item in value if isinstance(value, tuple) else (value,):
            if isinstance(item, Path):
                _possible_path(item)
        return value


def _possible_path(text: str | Path) -> str | Path:
    """pathlib raises for these, where it would say of any other wrong path that it does not exist."""
    if len(bytes(Path(text))) > 4000 or any(len(bytes(Path(part))) > 255 for part in Path(text).parts):
        raise ValueError("too long for a path; shorten it")
    try:
        Path(text).expanduser()
    except RuntimeError:
        raise ValueError(f"'{text}' names an unknown user's home; write ~/ for your own") from None
    return text


def _as_pair(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return value, value
    if len(value) not in (1, 2):
        raise ValueError("give one number, or a range [low, high]")
    return value[0], value[-1]


def _in_order(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError(f"a range is [low, high]; write [{pair[1]:g}, {pair[0]:g}]")
    return pair


Number = TypeVar("Number")
Item = TypeVar("Item")
Range = Annotated[tuple[Number, Number], BeforeValidator(_as_pair), AfterValidator(_in_order)]
"""`[low, high]`, or one number for a fixed value."""
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])]
"""A list, or its only item without brackets."""
NameOrPath = Annotated[str, AfterValidator(_possible_path)]


@dataclass
class Document:
    """A file's values, and the place where each was written."""

    path: Path
    data: Any = None
    places: dict[Key, str] = field(default_factory=dict)

    def error(self, key: Key, message: str) -> InputError:
        """An error at the line of `key`, or of the nearest enclosing key that the file has."""
        found: Key = ()
        for part in key:
            if (*found, part) in self.places:
                found = (*found, part)
        return InputError(f"{self.places.get(found, self.path)}: {message}")

    def override(self, assignments: Iterable[str]) -> None:
        """Apply `--set a.b=VALUE` options, whose values are YAML."""
        for assignment in assignments:
            dotted, equals, text = assignment.partition("=")
            if not equals:
                raise InputError(f"--set {assignment}: write KEY=VALUE, such as frames=100")
            key = tuple(dotted.strip().split("."))
            if key[0] == "classes":  # a class's name may hold dots
                key = tuple(dotted.strip().split(".", 1))
            place = f"--set {assignment}"
            self.places = {k: v for k, v in self.places.items() if k[: len(key)] != key}
            section = self.data = self.data or {}
            for depth, part in enumerate(key[:-1], 1):
                if not isinstance(section.get(part), dict):
                    section[part] = {}
                    self.places[key[:depth]] = place
                section = section[part]
            section[key[-1]] = _parse(text.encode(errors="surrogateescape"), Path(place)).data
            self.places[key] = place

    def as_model(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data or {})
        except ValidationError as faults:
            raise self._explain(faults.errors()[0]) from None

    def _explain(self, fault: ErrorDetails) -> InputError:
        key = fault["loc"]
        if fault["type"] == "unknown_key":
            return self.error((*key, fault["ctx"]["key"]), fault["msg"])
        message = fault["msg"].removeprefix("Value error, ").replace("Input should be", "should be")
        message = re.sub(r" or instance of \w+|, unable to parse .*", "", message)
        message = message.replace("valid dictionary", "mapping of keys to values").replace(
            "valid tuple", "list"
        )
        if isinstance(fault["input"], str) and fault["type"] != "value_error":
            message += f", not '{fault['input']}'"
        name = ".".join(part for part in key if isinstance(part, str))
        return self.error(key, f"{name}: {message}" if name else message)


def read_document(path: Path) -> Document:
    """Read a YAML file that holds a mapping, or nothing."""
    return parse_document(read_bytes(path, MAX_SETTINGS_BYTES), path)


def parse_document(content: bytes, path: Path) -> Document:
    document = _parse(content, path)
    if not isinstance(document.data, dict | None):
        raise InputError(f"{path}:1: expected lines of 'key: value', with a space after the colon")
    return document


def quoted(text: str) -> str:
    """A scalar that every YAML reader takes for this text, though it be 205, 1.10 or no."""
    return yaml.dump(text, default_style='"', allow_unicode=True, width=float("inf")).strip()


def _parse(content: bytes, path: Path) -> Document:
    document = Document(path)
    try:
        _check_extent(content, path)
        root = yaml.compose(content, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}:{line}: {_syntax_fault(error.problem or '', content)}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    if root is not None:
        document.data = _values(root, (), document)
    return document


def _syntax_fault(problem: str, content: bytes) -> str:
    if "nesting" in problem:
        return _TOO_MUCH
    fix = "check indents, brackets and quotes"
    if re.search("escape|hexdecimal", problem):  # libyaml's spelling
        fix = "put a path with backslashes in single quotes"
    elif b"```" in content:
        fix = "remove Markdown's ``` lines"
    elif re.search(b"\t|\xc2\xa0", content):
        fix = "use plain spaces, not tabs or no-break spaces"
    return f"not YAML ({problem}); {fix}"


def _check_extent(content: bytes, path: Path) -> None:
    """Before the tree is built, which libyaml does by recursion in C."""
    depth = values = 0
    for event in yaml.parse(content, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        values += isinstance(event, yaml.NodeEvent)
        if depth > MAX_DEPTH or values > 2 * MAX_VALUES + 1:  # keys count here
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise InputError(f"{path}:{line}: {_TOO_MUCH}")


def _values(node: yaml.Node, key: Key, document: Document) -> Any:
    if len(key) > MAX_DEPTH or len(document.places) > MAX_VALUES:
        raise document.error(key, _TOO_MUCH)
    if isinstance(node, yaml.ScalarNode):
        if "\0" in node.value:  # as in "D:\0521\a.mp4"
            raise document.error(key, "a backslash in double quotes starts an escape; use single quotes")
        return None if not node.style and node.value in ("", "~", "null", "Null", "NULL") else node.value

    def child(name: str | int, start: yaml.Node, value: yaml.Node) -> Any:
        document.places[(*key, name)] = f"{document.path}:{start.start_mark.line + 1}"
        return _values(value, (*key, name), document)

    if isinstance(node, yaml.SequenceNode):
        return [child(index, item, item) for index, item in enumerate(node.value)]
    mapping: dict[str, Any] = {}
    for name, value in node.value:
        if not isinstance(name, yaml.ScalarNode):
            raise document.error(key, "a key must be a plain name; check the brackets")
        parsed = child(name.value, name, value)
        if name.value in mapping:
            raise document.error((*key, name.value), f"'{name.value}' is given twice; keep one")
        mapping[name.value] = parsed
    merged = mapping.pop("<<", [])
    for base in merged if isinstance(merged, list) else [merged]:
        if not isinstance(base, dict):
            raise document.error((*key, "<<"), "'<<' merges mappings; give it an alias of one")
        mapping = base | mapping
    return mapping
