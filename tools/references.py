"""Write the manual's reference tables from the schemas and the command line: `make docs`.

A table stands between `<!-- generated: NAME -->` and `<!-- end -->`; the rest of a page is written by hand.
A section that has no such place yet is added at the end of its page.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import typer
from pydantic import BaseModel

from signstage.cli import app
from signstage.packs.schema import FALLBACK, PackFile
from signstage.recipe import Recipe

DOCS = Path(__file__).parents[1] / "docs"
PLAIN_TYPES = {"boolean": "yes or no", "integer": "whole number", "number": "number", "string": "text"}


def pages() -> dict[Path, str]:
    """Each page with generated tables, as it should be."""
    tables = {
        "recipes.md": dict(key_tables(Recipe())),
        "packs.md": dict(key_tables(PackFile(defaults=FALLBACK))),
        "cli.md": {"commands": table(["Command", "Does", "JSON"], command_rows(typer.main.get_command(app)))},
    }
    return {DOCS / name: filled((DOCS / name).read_text("utf-8"), own) for name, own in tables.items()}


def filled(page: str, tables: dict[str, str]) -> str:
    for name in tables:
        if f"<!-- generated: {name} -->" not in page:
            page += f"\n## `{name}`\n\n<!-- generated: {name} -->\n<!-- end -->\n"
    place = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
    return place.sub(lambda found: f"{found[1]}{tables.get(found[2], '')}{found[3]}", page)


def key_tables(defaults: BaseModel, name: str = "top") -> Iterator[tuple[str, str]]:
    """A table for these settings, and one for each section under them, named by its key."""
    model, rows, sections = type(defaults), [], {}
    schemas, values = model.model_json_schema()["properties"], defaults.model_dump(mode="json")
    for key, field in model.model_fields.items():
        meaning, said_default = [*re.split(r"[Dd]efault: ", field.description or "", maxsplit=1), ""][:2]
        default = said_default.rstrip(".") or written(values[key])
        kind = takes(schemas[key])
        if inner := section_in(field.annotation):
            value = getattr(defaults, key)
            # Two keys may hold the same kind of section.
            first = sections.setdefault(inner, (key, value if isinstance(value, inner) else inner()))[0]
            kind = kind.replace("section", f"[section](#{first})")
            default = ", ".join(f"`{each}`" for each in value) if isinstance(value, dict) else ""
        rows.append([f"`{key}`", kind, default, re.sub(r";$", ".", meaning.strip())])
    yield name, table(["Key", "Takes", "Default", "Meaning"], rows)
    for key, value in sections.values():
        yield from key_tables(value, key)


def section_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


def takes(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(takes(each) for each in schema["anyOf"] if each.get("type") != "null")
    if "$ref" in schema:
        return "section"
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{choice}`" for choice in schema.get("enum") or [schema["const"]])
    if "prefixItems" in schema:
        return "range" + bounds(schema["prefixItems"][0])
    if schema["type"] == "array":
        return f"one or a list: {takes(schema['items'])}"
    if schema["type"] == "object":
        return f"by name: {takes(schema['additionalProperties'])}"
    return "path" if schema.get("format") == "path" else PLAIN_TYPES[schema["type"]] + bounds(schema)


def bounds(schema: dict[str, Any]) -> str:
    words = {"minimum": "from", "exclusiveMinimum": "over", "maximum": "to", "exclusiveMaximum": "under"}
    return "".join(f" {word} {schema[key]:,.10g}" for key, word in words.items() if key in schema)


def written(value: Any) -> str:
    """As a user would type it in YAML."""

    def flow(part: Any) -> str:
        if isinstance(part, dict):
            return "{" + ", ".join(f"{key}: {flow(each)}" for key, each in part.items()) + "}"
        if isinstance(part, list):
            return flow(part[0]) if len(set(part)) == 1 else f"[{', '.join(map(flow, part))}]"
        if isinstance(part, bool):
            return "yes" if part else "no"
        return f"{part:g}" if isinstance(part, float) else str(part)

    return "" if value in (None, "", [], {}) else f"`{flow(value)}`"


def leaf_commands(command: Any, words: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield " ".join(words), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from leaf_commands(inner, (*words, name))


def command_rows(top: Any) -> list[list[str]]:
    rows = []
    for name, command in leaf_commands(top):
        option = next((each for each in command.params if "--json" in each.opts), None)
        json = "" if option is None else "`--json`" if option.is_flag else "`--json FILE`"
        rows.append([f"`{name}`", " ".join(command.help.partition("\n\n")[0].split()), json])
    return rows


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (header, *rows)]
    return f"| {lines[0]} |\n{'|---' * len(header)}|\n" + "".join(f"| {line} |\n" for line in lines[1:])


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
