"""Finding the picture that a label file names, though the folder, the suffix or the case has changed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from signstage.errors import InputError
from signstage.pictures import PICTURE_SUFFIXES

_ROLE = re.compile(r"_(leftimg8bit|gtfine_color|gtcoarse_color|train_color|mask)$")  # of a picture or mask

Parts = tuple[str, ...]
Request = tuple[str, Path | None]
"""A picture's name, and the folder of the file that names it."""


class PictureIndex:
    """Only pictures that were given can be found, so a name in a label file leads nowhere else."""

    def __init__(self, pictures: Iterable[Path]) -> None:
        self._by_tail: dict[Parts, list[Path]] = defaultdict(list)
        self._by_folder: dict[Parts, dict[Path, list[Path]]] = {}
        for picture in pictures:
            parts = _parts(str(picture))
            for depth in range(1, len(parts) + 1):
                self._by_tail[parts[-depth:]].append(picture)

    def find_all(self, requests: Iterable[Request]) -> dict[Request, Path]:
        """For each name, the picture whose path ends most like it; of equals, the nearest to its folder.

        A picture goes to the name that fits it best: monday/1.jpg, if missing, is not tuesday/1.jpg.
        """
        claims: dict[Path, list[tuple[int, Parts, Request]]] = defaultdict(list)
        for request in dict.fromkeys(requests):
            parts = _parts(request[0])
            tails = (parts[start:] for start in range(len(parts)))
            if tail := next((tail for tail in tails if tail in self._by_tail), None):
                claims[self._choose(tail, *request)].append((len(tail), parts, request))
        found: dict[Request, Path] = {}
        for picture, claimants in claims.items():
            deepest = max(depth for depth, _, _ in claimants)
            # A name that is the end of another, such as 1.jpg of monday/1.jpg, is no rival to it.
            best = {parts: request for depth, parts, request in claimants if depth == deepest < len(parts)}
            if len(best) > 1:
                first, second, *_ = (name for name, _ in best.values())
                raise InputError(
                    f"{picture}: could be '{first}' or '{second}'; keep the pictures in those folders"
                )
            found |= {
                request: picture for depth, parts, request in claimants if depth in (deepest, len(parts))
            }
        return found

    def _choose(self, tail: Parts, name: str, near: Path | None) -> Path:
        found = self._by_tail[tail]
        if len(found) > 1 and near is not None:
            under = self._under_each_folder(tail)
            found = next((under[folder] for folder in (near, *near.parents) if folder in under), found)
        if len(found) > 1:
            found = [each for each in found if name.casefold().endswith(each.suffix.casefold())] or found
        if len(found) > 1:
            raise InputError(f"'{name}' could be {found[0]} or {found[1]}; name its folder too")
        return found[0]

    def _under_each_folder(self, tail: Parts) -> dict[Path, list[Path]]:
        if tail not in self._by_folder:
            under = self._by_folder[tail] = defaultdict(list)
            for picture in self._by_tail[tail]:
                for folder in picture.parents:
                    under[folder].append(picture)
        return self._by_folder[tail]


def _parts(name: str) -> Parts:
    spelled = unicodedata.normalize("NFKC", name)  # macOS stores й as two letters
    *folders, file = spelled.strip().replace("\\", "/").casefold().split("/")
    stem, dot, suffix = file.rpartition(".")
    stem = stem if dot + suffix in PICTURE_SUFFIXES else file
    return *(folder for folder in folders if folder not in ("", ".")), _ROLE.sub("", stem)
