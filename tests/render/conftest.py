import os
import subprocess
import sys
from pathlib import Path

import pytest

from signstage.plan.project import open_project
from signstage.recipe import Recipe
from signstage.run.crew import Crew


@pytest.fixture(scope="session")
def crew():
    """One Blender with every core, on a GPU if there is one. SIGNSTAGE_TEST_BLENDER names an executable."""
    executable = os.environ.get("SIGNSTAGE_TEST_BLENDER")
    with Crew(
        Path(executable) if executable else None, os.environ.get("SIGNSTAGE_TEST_DEVICE", "auto"), 1
    ) as crew:
        print(crew.ready().description)
        yield crew


@pytest.fixture(scope="session")
def thorough(request):
    return request.config.getoption("--thorough")


@pytest.fixture(scope="session")
def project():
    """Opens a project from a recipe's keys. By default it is a clear day, as filmed."""

    def open_with(**keys):
        return open_project(Recipe(**{"conditions": {"clear": {}}, "camera": "as_filmed"} | keys))

    return open_with


@pytest.fixture(scope="session")
def signstage():
    def run(*arguments, **options):
        command = [sys.executable, "-m", "signstage", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)

    return run
