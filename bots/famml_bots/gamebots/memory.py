"""All that a home has learned about deathmatch, kept apart by engine and game version."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from famml_bots.gamebots.events import BEHAVIOURS, STATE
from famml_bots.gamebots.weapons import WeaponRules
from famml_core import Episode, ProceduralMemory, Rule
from famml_core.memory.precedence import is_release


def _blank_habits() -> ProceduralMemory:
    # What the bot was doing a moment ago bears little on what is best now, so any value resonates.
    vigilance = {"health": 0.3, "behaviour": 0.0}
    return ProceduralMemory(
        STATE, BEHAVIOURS, vigilance=vigilance, initial=0.1, rate=0.15, discount=0.5
    )


@dataclass
class Knowledge:
    weapons: WeaponRules = field(default_factory=WeaponRules)
    habits: ProceduralMemory = field(default_factory=_blank_habits)


class DeathmatchMemory:
    """An episode teaches only its own engine and version, so practice never alters real rules."""

    game: ClassVar[str] = "ut"
    revision: ClassVar[int] = 1

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], Knowledge] = {}

    def absorb(self, episode: Episode) -> None:
        known = self._known.setdefault((episode.engine, episode.version), Knowledge())
        for fight in _fights(episode):
            known.weapons.absorb(fight)
            known.habits.absorb(fight)

    def knowledge(self, engine: str, version: str) -> Knowledge:
        """A copy for one match. What was learned elsewhere is a prior that evidence overrides."""
        here = engine, version

        def trust(source: tuple[str, str]) -> tuple[bool, ...]:
            return source == here, source[0] == engine, source[0] == "practice"

        sources = sorted(self._known, key=trust)
        copy = Knowledge(WeaponRules([self._known[s].weapons for s in sources if s != here]))
        if here in self._known:
            copy.weapons.restore(self._known[here].weapons.snapshot())
        for source in sources:
            if len(self._known[source].habits):
                copy.habits.restore(self._known[source].habits.snapshot())
        return copy

    def rules(self, version: str = "", kinds: Collection[str] | None = None) -> list[Rule]:
        return [
            replace(rule, engine=engine, version=release)
            for (engine, release), known in sorted(self._known.items())
            for rule in [*known.weapons.rules(), *known.habits.rules()]
            if (not version or is_release(release, version))
            and (kinds is None or rule.kind in kinds)
        ]

    def snapshot(self) -> dict[str, Any]:
        return {
            "sources": [
                [*source, known.weapons.snapshot(), known.habits.snapshot()]
                for source, known in self._known.items()
            ]
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for engine, version, weapons, habits in snapshot["sources"]:
            known = self._known[engine, version] = Knowledge()
            known.weapons.restore(weapons)
            known.habits.restore(habits)


def _fights(match: Episode) -> Iterator[Episode]:
    """A match, cut after each kill or death. One that broke off still counts."""
    events = []
    for event in match:
        events.append(event)
        if event.get("outcome"):
            yield Episode.of(match.id, events)
            events = []
    yield Episode.of(match.id, events)
