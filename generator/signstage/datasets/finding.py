"""Finding the picture that a label file names, though the folder, the suffix or the case has changed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from signstage.errors import InputError
from signstage.pictures import PICTURE_SUFFIXES

_ROLE = re.compile(
    r"_(leftimg8bit|gtfine_color|gtcoarse_color|train_color|mask)$"
)  # of a picture or its mask


class PictureIndex:
    """Only pictures that were given can be found, so a name in a label file leads nowhere else."""

    def __init__(self, pictures: Iterable[Path]) -> None:
        self._by_tail: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for picture in pictures:
            parts = _parts(picture.as_posix())
            for depth in range(1, len(parts) + 1):
                self._by_tail[parts[-depth:]].append(picture)

    def find(self, name: str, near: Path | None = None) -> Path | None:
        """The picture whose path ends most like `name`; of equals, the one nearest to the folder `near`."""
        parts = _parts(name)
        tails = (parts[start:] for start in range(len(parts)))
        found = next((self._by_tail[tail] for tail in tails if tail in self._by_tail), [])
        if len(found) > 1 and near is not None:
            kinship = [_kinship(picture, name, near) for picture in found]
            found = [picture for picture, score in zip(found, kinship, strict=True) if score == max(kinship)]
        if len(found) > 1:
            raise InputError(f"'{name}' could be {found[0]} or {found[1]}; name one folder with --images")
        return found[0] if found else None


def _parts(name: str) -> tuple[str, ...]:
    path = PurePosixPath(name.strip().replace("\\", "/").casefold())
    stem = path.stem if path.suffix in PICTURE_SUFFIXES else path.name
    return *path.parent.parts, _ROLE.sub("", stem)


def _kinship(picture: Path, name: str, near: Path) -> tuple[int, bool]:
    shared = sum(picture.is_relative_to(folder) for folder in (near, *near.parents))
    return shared, name.casefold().endswith(picture.suffix.casefold())
