"""What can be checked of the manual and the help without running an example."""

import re
import runpy

import pytest
import typer

from manual.reading import PAGES, TOP, blocks, commands
from signstage.cli import app

references = runpy.run_path(str(TOP / "tools/references.py"))
COMMANDS = dict(references["leaf_commands"](typer.main.get_command(app)))
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def parsed(words):
    """The command's name. An unknown option, or a missing or wrong value, raises."""
    name = words[1] if words[1] in COMMANDS else " ".join(words[1:3])
    COMMANDS[name].make_context(name, words[1 + len(name.split()) :])
    return name


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_generated_tables_are_fresh():
    for path, text in references["pages"]().items():
        assert path.read_text("utf-8") == text, f"{path.name} is stale; run: make docs"


def test_a_new_section_gets_a_table_and_a_removed_one_loses_it():
    page = references["filled"]("<!-- generated: old -->\nstale\n<!-- end -->\nprose\n", {"new": "fresh\n"})
    assert ("stale" in page, "prose" in page, "fresh" in page) == (False, True, True)


@each_page
def test_every_command_on_a_page_parses(page):
    for _, text in blocks(page):
        for words in commands(text):
            is_synopsis = any(word.startswith("[-") for word in words)
            assert is_synopsis or words[1].startswith("-") or parsed(words)


@each_page
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_commands_help_has_an_example_that_parses(name):
    examples = commands(COMMANDS[name].help.replace("Example: ", ""))
    assert name in [parsed(words) for words in examples]
