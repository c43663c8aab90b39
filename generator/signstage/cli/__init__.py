"""The `signstage` command: argument parsing and printing only.

Commands import their work when they run, so that `--help` answers at once.
"""

import sys

import typer

from signstage.cli import pack
from signstage.errors import SignstageError

app = typer.Typer(
    help="Render labelled traffic-sign scenes over filmed plates, train on them, and score on real frames.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(pack.app, name="pack")


def main() -> None:
    try:
        app(prog_name="signstage")
    except SignstageError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}")
