"""Finds the files that a Python bot is made of, by what it has imported."""

import os
import sys
from collections.abc import Iterable, Iterator
from inspect import getattr_static
from pathlib import Path

from famml_tools.tournament.plan import Player

OUR_PACKAGES = ("famml_core", "famml_bots", "famml_tools", "replay_store")


class Imports:
    """Python, famml and installed libraries are left out, but not an installed bot's package."""

    def __init__(self, players: Iterable[Player]) -> None:
        self._packages = {each.package for each in players if each.class_name}
        self._seen, self._base = set(sys.modules), Path.cwd()

    def new(self) -> Iterator[str]:
        """Those since the last call, by their paths from the tournament's file where they can."""
        if not self._packages or len(sys.modules) == len(self._seen):
            return
        modules, seen = sys.modules.copy(), self._seen
        self._seen = set(modules)
        for name in modules.keys() - seen:
            package, file = name.partition(".")[0], getattr_static(modules[name], "__file__", None)
            if isinstance(file, str) and package not in OUR_PACKAGES:
                path = Path(file).absolute()
                if path.is_file() and (package in self._packages or not _is_library(path)):
                    inside = path.is_relative_to(self._base)
                    yield (path.relative_to(self._base) if inside else path).as_posix()


def _is_library(path: Path) -> bool:
    installed = {"site-packages", "dist-packages", "DLLs"} & {*path.parts}
    return bool(installed) or path.is_relative_to(Path(os.__file__).parent)
