"""`signstage next`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from signstage.cli.data import AliasFile
from signstage.cli.ending import AsJson, command, finish, prose, shown


def next_recipe(
    sources: Annotated[
        list[Path],
        Argument(help="Real sets, scores from `eval --split val`, or the folder of an experiment or a run."),
    ],
    recipe: Annotated[
        Path | None,
        Option(help="The recipe or rendered set to start from.  [default: an experiment's own, or none]"),
    ] = None,
    to: Annotated[Path | None, Option(help="The new recipe.  [default: NAME-2.yaml, or next.yaml]")] = None,
    pack: Annotated[
        str | None, Option(help="The pack.  [default: the recipe's, or the built-in one that fits best]")
    ] = None,
    aliases: AliasFile = None,
    arm: Annotated[
        str | None, Option(help="An experiment's arm.  [default: the best of those that train on renders]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write the next recipe, aimed at what is scarce or failing.

    It weights classes, sizes and conditions from training and validation frames, never from an exam.

    \b
    Examples:
      signstage next data/real --recipe recipe.yaml
      signstage next out/experiment
      signstage next val.json data/real --recipe recipe.yaml --to round-2.yaml
    """
    from signstage.datasets.classes import read_aliases
    from signstage.datasets.pages import Part, print_parts
    from signstage.steering.next_recipe import write_next_recipe

    done = write_next_recipe(sources, recipe, to, pack, read_aliases(aliases) if aliases else None, arm)
    reasons = [f"{change.key}: {change.why}" for change in done.changes]
    with prose(as_json):
        print_parts([Part("Changes", reasons), Part("Notes", done.notes)])
    finish(
        f"The recipe is {shown(done.path)}, with the figures behind each change",
        command("render", done.path),
        as_json,
        recipe=done.path,
        out=done.out,
        changes=done.changes,
        notes=done.notes,
        lacking_classes=done.lacking,
    )
