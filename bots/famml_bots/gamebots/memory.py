"""All that a home has learned about deathmatch, kept apart by engine and game version."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Generic, TypeVar

from famml_bots.gamebots.knowledge.estimator import WeaponEstimator
from famml_bots.gamebots.knowledge.events import BEHAVIOURS, STATE
from famml_bots.gamebots.knowledge.weapons import WEAPONS, weapon_network
from famml_bots.memory import Estimator, GameMemory, Knowledge
from famml_core import Episode, Network, Precedence, ProceduralMemory, Range, Rule
from famml_core.memory.precedence import is_release, release
from famml_core.schema.parsing import Words
from famml_core.schema.rules import TAUGHT

Each = TypeVar("Each", bound=Knowledge)


class ByVersion(Estimator, Generic[Each]):
    """One kind of knowledge for each version of an engine. It learns fight by fight."""

    def __init__(self, kind: str, blank: Callable[[], Each]) -> None:
        self.kind, self.versions = kind, defaultdict[str, Each](blank)

    def absorb(self, episode: Episode) -> None:
        for fight in _fights(episode):
            self.versions[episode.version].absorb(fight)

    def rules_of(self, wanted: str) -> list[Rule]:
        return [
            replace(rule, version=version)
            for version, each in sorted(self.versions.items())
            if is_release(version, wanted)
            for rule in each.rules()
        ]

    def snapshot(self) -> dict[str, Any]:
        return {version: each.snapshot() for version, each in self.versions.items()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for version, saved in snapshot.items():
            self.versions[version].restore(saved)


class DeathmatchMemory(GameMemory):
    """Weapon rules in semantic memory, and habits of behaviour in procedural memory."""

    game = "ut"
    revision = 2

    def blank_knowledge(self, engine: str) -> list[Knowledge]:
        return [ByVersion("weapon", WeaponEstimator), ByVersion("procedure", _blank_habits)]

    def blank_networks(self) -> list[Network]:
        return [weapon_network()]

    def words(self) -> Words:
        return {"weapon": {*WEAPONS, *(rule.given["weapon"] for rule in self.semantic.rules())}}

    def objections(self, rule: Rule) -> Iterator[str]:
        if "weapon" not in rule.given or isinstance(rule.then["effectiveness"], Range):
            yield (
                "a weapon rule names a weapon and gives one value, as in "
                "IF weapon = FlakCannon AND distance <= 500 THEN effectiveness = 0.9"
            )

    def habits(self, engine: str, version: str) -> ProceduralMemory:
        """A match's own copy of the habits that are most trusted there."""
        saved, habits = self._snapshots("procedure"), _blank_habits()
        rank = Precedence(engine, version).rank
        for source in sorted(saved, key=lambda each: rank(*each), reverse=True):
            if not habits:
                habits.restore(saved[source])
        return habits

    def estimator(self, engine: str, version: str) -> WeaponEstimator:
        """A match's own copy of the tallies, with the rules from elsewhere as its prior."""
        rules = Precedence(engine, version).ordered(self.semantic.rules())
        learned, here = (rule for rule in rules if rule.engine != TAUGHT), (engine, version)
        copy = WeaponEstimator(rule for rule in learned if (rule.engine, rule.version) != here)
        copy.restore(self._snapshots("weapon").get(here, {}))
        return copy

    @staticmethod
    def upgraded(old: Mapping[str, Any], revision: int) -> Mapping[str, Any]:
        """Revision 1 listed the tallies and the habits of each engine and version, and no rules."""
        if revision > 1:
            return old
        engines: dict[str, Any] = {}
        for engine, version, weapons, habits in old["sources"]:
            kinds = engines.setdefault(engine, {"weapon": {}, "procedure": {}})
            kinds["weapon"][version], kinds["procedure"][version] = weapons, habits
        versions = {name: sorted(kinds["weapon"], key=release) for name, kinds in engines.items()}
        return {"versions": versions, "engines": engines}

    def _snapshots(self, kind: str) -> dict[tuple[str, str], Any]:
        return {
            (engine, version): saved
            for engine in self.versions
            for each in self.knowledge(engine)
            if each.kind == kind
            for version, saved in each.snapshot().items()
        }


def _blank_habits() -> ProceduralMemory:
    # What the bot was doing a moment ago bears little on what is best now, so any value resonates.
    vigilance = {"health": 0.3, "behaviour": 0.0}
    return ProceduralMemory(
        STATE, BEHAVIOURS, vigilance=vigilance, initial=0.1, rate=0.15, discount=0.5
    )


def _fights(match: Episode) -> Iterator[Episode]:
    """A match, cut after each kill or death. One that broke off still counts."""
    events = []
    for event in match:
        events.append(event)
        if event.get("outcome"):
            yield Episode.of(match.id, events)
            events = []
    yield Episode.of(match.id, events)
