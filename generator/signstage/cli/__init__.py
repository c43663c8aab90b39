"""The `signstage` command: argument parsing and printing only.

Commands import their work when they run, so that `--help` answers at once.
"""

import sys
from io import TextIOWrapper
from typing import Annotated, NoReturn

import typer

from signstage.cli import data, exam, init, pack, plates, render, train
from signstage.cli.next import next_recipe
from signstage.errors import InputError, SignstageError

WRONG_PATH = FileExistsError, FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit status: 0 done, 1 the job failed, 2 a wrong file or option, 130 interrupted.",
)
app.command()(init.init)
app.command()(render.render)
app.command()(render.preview)
app.add_typer(plates.app, name="plates")
app.add_typer(pack.app, name="pack")
app.add_typer(data.app, name="data")
app.command()(train.train)
app.command("eval")(exam.evaluate)
app.command()(exam.compare)
app.command()(exam.stress)
app.command("next")(next_recipe)
app.command()(train.export)
app.command()(render.doctor)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"signstage {version('signstage')}")
        raise typer.Exit


@app.callback()
def _signstage(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Render labelled traffic-sign scenes over filmed plates, train on them, and score on real frames.

    \b
    Examples:
      signstage init
      signstage render recipe.yaml
      signstage train experiment.yaml
    """


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show is no fault
    try:
        app(prog_name="signstage")
    except SignstageError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        place = f"{error.filename2 or error.filename}: " if error.filename else ""
        if isinstance(error, WRONG_PATH):
            _fail(f"{place}{error.strerror or error}; check the path", InputError.exit_status)
        _fail(f"{place}{error.strerror or error}", SignstageError.exit_status)
    except MemoryError:
        _fail("out of memory; use fewer workers or a smaller size", SignstageError.exit_status)


def _fail(message: str, status: int) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)
