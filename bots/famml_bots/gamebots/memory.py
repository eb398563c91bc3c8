"""All that a home has learned about deathmatch, kept apart by engine and game version."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeVar

from famml_bots.gamebots.knowledge.circumstances import Circumstances, circumstance_network
from famml_bots.gamebots.knowledge.enemies import Enemies
from famml_bots.gamebots.knowledge.estimator import WeaponEstimator
from famml_bots.gamebots.knowledge.events import BEHAVIOURS, PRIMARY, STATE, fights
from famml_bots.gamebots.knowledge.links import Links, link_network, link_objections
from famml_bots.gamebots.knowledge.pickups import ITEMS, PickupEstimator, pickup_network
from famml_bots.gamebots.knowledge.weapons import WEAPONS, weapon_network
from famml_bots.memory import Estimator, GameMemory, Knowledge
from famml_core import Episode, Network, Precedence, ProceduralMemory, Rule
from famml_core.memory.precedence import is_release, release
from famml_core.schema.parsing import Words
from famml_core.schema.rules import TAUGHT

Each = TypeVar("Each", bound=Knowledge)

_TEACHABLE = {
    "weapon": ("weapon", "IF weapon = FlakCannon AND distance <= 500 THEN effectiveness = 0.9"),
    "circumstance": ("weapon", "IF weapon = RocketLauncher AND height <= -100 THEN factor = 1.5"),
    "pickup": ("item", "IF item = HealthPack THEN raises = health AND by = 25 AND up_to = 100"),
}


class ByVersion(Estimator, Generic[Each]):
    """One kind of knowledge for each version of an engine. It may learn fight by fight."""

    def __init__(self, blank: Callable[[], Each], by_fight: bool = False) -> None:
        self.kind, self.versions = blank().kind, defaultdict[str, Each](blank)
        self._by_fight = by_fight

    def absorb(self, episode: Episode) -> None:
        for part in fights(episode) if self._by_fight else [episode]:
            self.versions[episode.version].absorb(part)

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
    """Weapon, pickup and link rules (semantic), sightings (episodic) and habits (procedural)."""

    game = "ut"
    revision = 3
    only_learned: ClassVar = {
        "enemy": r"\bopponent\b.* then .*\b(weapon|x|y) ?[<>=]",
        "procedure": r" then .*\bvalue ?=",
    }

    def blank_knowledge(self, engine: str) -> list[Knowledge]:
        return [
            ByVersion(WeaponEstimator, by_fight=True),
            ByVersion(Circumstances),
            ByVersion(PickupEstimator),
            ByVersion(Enemies),
            Links(),
            ByVersion(_blank_habits, by_fight=True),
        ]

    def blank_networks(self) -> list[Network]:
        return [weapon_network(), circumstance_network(), pickup_network(), link_network()]

    def words(self) -> Words:
        weapons = (rule.given["weapon"] for rule in self.semantic["weapon"].rules())
        items = (rule.given["item"] for rule in self.semantic["pickup"].rules())
        return {"item": {*ITEMS, *items}, "weapon": {*WEAPONS, *weapons}}

    def objections(self, rule: Rule) -> Iterator[str]:
        if rule.kind == Links.kind:
            yield from link_objections(rule)
            return
        subject, example = _TEACHABLE[rule.kind]
        values = [rule.then.get(name) for name in self.semantic[rule.kind].then]
        if subject not in rule.given or any(v is None or isinstance(v, tuple) for v in values):
            named = "an item" if subject == "item" else "a weapon"
            yield f"a {rule.kind} rule names {named} and gives one value each, as in {example}"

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
        rules = Precedence(engine, version).ordered(self.semantic["weapon"].rules())
        learned, here = (rule for rule in rules if rule.engine != TAUGHT), (engine, version)
        blank = WeaponEstimator(rule for rule in learned if (rule.engine, rule.version) != here)
        return self.copy(blank, engine, version)

    def copy(self, blank: Each, engine: str, version: str) -> Each:
        """Fill a match's own knowledge of one kind with what this very version has taught."""
        if (saved := self._snapshots(blank.kind).get((engine, version))) is not None:
            blank.restore(saved)
        return blank

    @staticmethod
    def upgraded(old: Mapping[str, Any], revision: int) -> Mapping[str, Any]:
        """Revision 1 listed tallies and habits by source. Until 3, a weapon had one mode."""
        engines: dict[str, Any] = deepcopy(old.get("engines", {}))
        for engine, version, weapons, habits in old.get("sources", ()):
            kinds = engines.setdefault(engine, {"weapon": {}, "procedure": {}})
            kinds["weapon"][version], kinds["procedure"][version] = weapons, habits
        for kinds in engines.values():
            for version, weapons in kinds["weapon"].items():
                kinds["weapon"][version] = [[name, PRIMARY, *its] for name, its in weapons.items()]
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
    pooled = "health", "damaged", "armed"
    return ProceduralMemory(
        STATE, BEHAVIOURS, vigilance=vigilance, initial=0.04, rate=0.02, discount=0.1, pooled=pooled
    )
