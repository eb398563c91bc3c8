"""All that a home has learned about StarCraft II, kept apart by engine and game version."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, cast

from famml_bots.sc2.knowledge import Knowledge, blank_habits, blank_requirements
from famml_bots.sc2.replays.prices import payments
from famml_core import Episode, ProceduralMemory, Range, Requirements, Rule
from replay_store.columns import Columns
from replay_store.selection import is_release

Source = tuple[str, str]
"""An engine and a game version."""


class Sc2Memory:
    """An episode teaches only its own engine's memories, so practice never alters real knowledge.

    They are laid over one another when a match starts.
    """

    game: ClassVar[str] = "sc2"
    revision: ClassVar[int] = 1

    def __init__(self) -> None:
        self._requirements: dict[Source, Requirements] = {}
        self._habits: dict[tuple[str, str], ProceduralMemory] = {}

    def absorb(self, episode: Episode) -> None:
        requirements = self._requirements_of(episode.engine, episode.version)
        if episode.engine == "replay":
            paid = payments(cast(Columns, episode.events).table)
            orders: dict[str, Any] = {f"took_{name}": paid[name] for name in requirements.steps}
            orders |= {"action": paid["action"], "outcome": ["paid"] * len(paid["action"])}
            requirements.absorb(replace(episode, events=orders))
        else:
            race = episode.about["players"][0]["race"]
            Knowledge(requirements, self._habits_of(episode.engine, race)).absorb(episode)

    def knowledge(self, engine: str, version: str, race: str) -> Knowledge:
        """A copy for one match. What was learned elsewhere is a prior that evidence overrides."""

        def trust(source: Source) -> tuple[Any, ...]:
            same_world = (source[0] == "practice") == (engine == "practice")
            release = _release(source[1])
            return same_world, release == _release(version), release, source[0] == engine

        habits = blank_habits(race)
        for each in ("sc2", "practice", engine):
            if len(self._habits.get((each, race), ())):
                habits.restore(self._habits[each, race].snapshot())
        return Knowledge(self._layered(sorted(self._requirements, key=trust)), habits)

    def rules(self, version: str = "", kinds: Collection[str] | None = None) -> list[Rule]:
        """Each engine's rules; with `version`, such as "4.10", those of that release alone."""
        finders = {"resource": self._resource_rules, "procedure": self._habit_rules}
        wanted = (find for kind, find in finders.items() if kinds is None or kind in kinds)
        return [rule for find in wanted for rule in find(version)]

    def snapshot(self) -> dict[str, Any]:
        return {
            "requirements": [[*key, each.snapshot()] for key, each in self._requirements.items()],
            "habits": [[*key, each.snapshot()] for key, each in self._habits.items()],
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for engine, version, saved in snapshot["requirements"]:
            self._requirements_of(engine, version).restore(saved)
        for engine, race, saved in snapshot["habits"]:
            self._habits_of(engine, race).restore(saved)

    def _resource_rules(self, version: str) -> Iterator[Rule]:
        """An order has the price of the newest version that showed one."""
        sources = sorted(self._requirements, key=lambda source: _release(source[1]))
        sources = [source for source in sources if not version or is_release(source[1], version)]
        for engine in sorted({engine for engine, _ in sources}):
            for rule in self._layered(each for each in sources if each[0] == engine).rules():
                given = {k: v for k, v in rule.given.items() if (k, v) != ("supply", Range(0))}
                yield replace(rule, given=given, engine=engine)

    def _habit_rules(self, version: str) -> Iterator[Rule]:
        for (engine, _), habits in sorted(self._habits.items()):
            useful = (rule for rule in habits.rules() if rule.then["value"] > habits.initial)
            yield from (replace(rule, engine=engine) for rule in useful)

    def _requirements_of(self, engine: str, version: str) -> Requirements:
        if (engine, version) not in self._requirements:
            self._requirements[engine, version] = blank_requirements(direct=engine != "replay")
        return self._requirements[engine, version]

    def _habits_of(self, engine: str, race: str) -> ProceduralMemory:
        if (engine, race) not in self._habits:
            self._habits[engine, race] = blank_habits(race)
        return self._habits[engine, race]

    def _layered(self, sources: Iterable[Source]) -> Requirements:
        """Each source over those before it."""
        merged = blank_requirements()
        for source in sources:
            merged = self._requirements[source].over(merged)
        return merged


def _release(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
