"""`signstage init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from signstage.cli.completion import built_in_packs
from signstage.cli.ending import AsJson, command, finish, prose


def init(
    folder: Annotated[Path, Argument(help="The project's folder; it may hold other files.")] = Path(),
    pack: Annotated[
        str, Option(help="de, ru, us, or a pack's folder.", autocompletion=built_in_packs)
    ] = "de",
    plates: Annotated[
        list[Path] | None,
        Option(metavar="SOURCE", help="A library, a video or a folder of frames; may be repeated."),
    ] = None,
    real: Annotated[
        Path | None,
        Option(help="Labelled real frames. Their classes are rendered, and their exam kept apart."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start a project with a commented recipe and experiment.

    Nothing is overwritten.

    \b
    Examples:
      signstage init my-project
      signstage init --plates library --real data/real --pack ru
    """
    from signstage.starter import start_project

    started = start_project(folder, pack, plates or (), real)
    with prose(as_json):
        for note in started.notes:
            print(note)
    then = command("preview", started.recipe)
    finish(f"Wrote {started.recipe} and {started.experiment}", then, as_json, **vars(started))
