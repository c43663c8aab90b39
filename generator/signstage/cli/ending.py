"""How every command ends: one line that says where the output is and what to run next, or one JSON object."""

import json
import shlex
import sys
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Option

JSON_FORMAT = 1
RECIPE, EXPERIMENT = Path("recipe.yaml"), Path("experiment.yaml")  # as `init` names them

AsJson = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]


def shown(path: Path) -> Path:
    """From the current folder, if it lies inside it."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def command(*words: object) -> str:
    """A command line that can be pasted into a shell."""
    return shlex.join(
        ["signstage", *(str(shown(word) if isinstance(word, Path) else word) for word in words)]
    )


def use_in_recipe(key: str, *values: str | Path) -> str:
    if RECIPE.exists():
        return f"name it under '{key}' in {RECIPE}, then {command('preview', RECIPE)}"
    return command("init", *(word for value in values for word in (f"--{key}", value)))


def prose(as_json: bool) -> AbstractContextManager[object]:
    """With --json, what is printed for people goes to standard error."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()


def print_json(**facts: Any) -> None:
    def plain(value: Any) -> Any:
        return str(value.resolve()) if isinstance(value, Path) else vars(value)

    print(json.dumps({"format": JSON_FORMAT, **facts}, default=plain))


def finish(where: str, then: str, as_json: bool = False, /, **facts: Any) -> None:
    with prose(as_json):
        print(f"{where}. Next: {then}")
    if as_json:
        print_json(**facts)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"
