"""Labelled 3D traffic-sign scenes over filmed plates. The names in `__all__` are the Python API.

Each is imported when it is first used, so that `signstage --help` answers at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from signstage.api import build_recipe, iter_frames, load_recipe, render, score
    from signstage.errors import InputError, SignstageError
    from signstage.exam.scores import Score
    from signstage.recipe import Recipe
    from signstage.run.frames import LabelledFrame
    from signstage.weather import Weathered, apply_weather

__all__ = [
    "InputError",
    "LabelledFrame",
    "Recipe",
    "Score",
    "SignstageError",
    "Weathered",
    "apply_weather",
    "build_recipe",
    "iter_frames",
    "load_recipe",
    "render",
    "score",
]

_NOT_IN_API_MODULE = {
    "InputError": "errors",
    "LabelledFrame": "run.frames",
    "Recipe": "recipe",
    "Score": "exam.scores",
    "SignstageError": "errors",
    "Weathered": "weather",
    "apply_weather": "weather",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'signstage' has no attribute '{name}'")
        return getattr(import_module(f"signstage.{_NOT_IN_API_MODULE.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return list(__all__)
