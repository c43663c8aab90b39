"""The `signstage` command: argument parsing and printing only.

Commands import their work when they run, so that `--help` answers at once.
"""

import sys

import typer

from signstage.cli import data, exam, pack, plates, render, train
from signstage.errors import SignstageError

app = typer.Typer(
    help="Render labelled traffic-sign scenes over filmed plates, train on them, and score on real frames.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(render.render)
app.command()(render.preview)
app.add_typer(plates.app, name="plates")
app.add_typer(pack.app, name="pack")
app.add_typer(data.app, name="data")
app.command()(train.train)
app.command("eval")(exam.evaluate)
app.command()(exam.compare)
app.command()(exam.stress)
app.command()(train.export)
app.command()(render.doctor)


def main() -> None:
    try:
        app(prog_name="signstage")
    except SignstageError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}")
