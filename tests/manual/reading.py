"""The manual's examples, as a reader would copy them."""

import re
import shlex
from pathlib import Path

TOP = Path(__file__).parents[2]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]


def blocks(page):
    """Each fenced block's language and text."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(text, programs=("signstage",)):
    """The words of each line that runs one of these programs, up to any pipe or redirection."""
    lines = (line.strip() for line in text.replace("\\\n", " ").splitlines())
    return [
        shlex.split(re.split(r" (?:[|>]|&&?)(?: |$)", line)[0], comments=True)
        for line in lines
        if line.partition(" ")[0] in programs
    ]
