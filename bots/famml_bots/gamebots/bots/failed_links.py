"""A match's rules about links: they come from the home, follow each try, and steer the paths."""

import math
from collections.abc import Iterable
from typing import Any

from famml_bots.gamebots.knowledge.links import failures, revised
from famml_bots.gamebots.protocol.level import Level
from famml_bots.gamebots.protocol.world import World
from famml_core import Rule
from famml_core.schema.rules import TAUGHT

DETOUR = 1500
"""The walk that is worth taking to avoid a link, for each failure, if its every try has failed."""
GIVE_UP, HOPELESS = 3, 0.7
"""A link is never tried again after this many failures, if they are this share of its tries."""


class FailedLinks:
    def __init__(self, world: World) -> None:
        self.world = world
        self._rules: dict[str, Rule] = {}
        self._rows: list[dict[str, Any]] = []
        self._level: Level | None = None

    def recall(self, rules: Iterable[Rule], engine: str) -> None:
        """Go by those of some link rules that are about this level and engine, or were taught."""
        name = _key(self.world.level.name)
        names = name, name.removeprefix("dm-")  # As `--map` takes it.
        here = [rule for rule in rules if _key(rule.given["level"]) in names]
        here = [rule for source in (engine, TAUGHT) for rule in here if rule.engine == source]
        self._rules = {_key(rule.given["start"], rule.given["end"]): rule for rule in here}
        self._level = None

    def apply(self) -> None:
        """Call before finding a path: a bot that has joined again has a fresh graph."""
        if (level := self.world.level) is not self._level:
            self._level = level
            for start, end in level.moves if self._rules else ():
                if rule := self._rules.get(_key(level.names[start], level.names[end])):
                    level.avoid(start, end, _detour(rule))

    def tried(self, start: int, end: int, passed: bool) -> None:
        level = self.world.level
        link = level.names[start], level.names[end]
        if (old := self._rules.get(_key(*link))) is None and passed:
            return
        self._rows.append(row := {"start": link[0], "end": link[1], "passable": passed})
        if not (old and old.engine == TAUGHT) and (rule := revised(old, level.name, row)):
            self._rules[_key(*link)] = rule
            level.avoid(start, end, _detour(rule))

    def read(self) -> list[dict[str, Any]]:
        """A row for each try since the last look, of links that have ever failed."""
        rows, self._rows = self._rows, []
        return rows


def _key(*names: str) -> str:
    """Unreal's names are the same in any letter case."""
    return " ".join(names).casefold()


def _detour(rule: Rule) -> float:
    if rule.then["passable"]:
        return 0.0
    hopeless = failures(rule) >= GIVE_UP and rule.confidence >= HOPELESS
    return (
        math.inf if hopeless or rule.engine == TAUGHT else DETOUR * failures(rule) * rule.confidence
    )
