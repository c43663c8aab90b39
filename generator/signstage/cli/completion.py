"""What the shell offers for an option's value. Where these offer nothing, it offers file names."""

from collections.abc import Iterator
from typing import Any


def render_devices() -> list[str]:
    from signstage.run.crew import DEVICES

    return list(DEVICES)


def built_in_packs(incomplete: str) -> list[str]:
    from signstage.files import ASSETS

    # With nothing typed yet, a folder is as likely.
    return sorted(path.name for path in (ASSETS / "packs").iterdir()) if incomplete else []


def recipe_keys() -> list[str]:
    from signstage.recipe import Recipe

    return list(_dotted(Recipe().model_dump()))


def _dotted(section: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}="
