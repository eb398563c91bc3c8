"""The episodes of a home, by their file names alone."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

SUFFIX = ".parquet"


class Listing(Mapping[str, Path]):
    """The file of each episode in some folders, in order of id.

    Every match lists the home twice, and making a `Path` takes far longer than reading a name.
    """

    def __init__(self, folders: Iterable[Path]) -> None:
        self._folders = {
            name.removesuffix(SUFFIX): folder
            for folder in folders
            for name in os.listdir(folder)  # noqa: PTH208
            if name.endswith(SUFFIX) and not name.startswith(".")
        }
        self._ids = sorted(self._folders)

    def __getitem__(self, id: str) -> Path:
        return self._folders[id] / f"{id}{SUFFIX}"

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)
