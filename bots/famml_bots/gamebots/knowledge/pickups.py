"""What each kind of pickup gives, from how health and armour changed when the bot took one."""

from collections.abc import Iterable, Mapping
from typing import Any

from famml_bots.gamebots.knowledge.events import HEALTH, PICKUP
from famml_bots.gamebots.protocol.level import short
from famml_bots.gamebots.protocol.world import Me, World
from famml_core import Episode, Network, Rule
from famml_core.schema import Event
from famml_core.schema.rules import remember

AT_BIRTH = {"health": HEALTH, "armor": 0, "nothing": 0}
ITEMS = """
    HealthPack MiniHealthPack SuperHealthPack ShieldPack SuperShieldPack
    AdrenalinePickup UDamagePack
    Medikit GreenArmor
""".split()  # noqa: SIM905
"""The names that can be taught before they are met: UT2004's, and in the last line Doom's."""


def pickup_network() -> Network:
    return Network("pickup", PICKUP, ["raises", "by", "up_to"], subject=_item)


class PickupLog:
    """Measures pickups from the wire. Weapons and ammunition are judged by the weapon rules."""

    def __init__(self) -> None:
        self._before = Me()

    def read(self, world: World) -> list[dict[str, Any]]:
        """A row if the bot took one item since the last look, and nothing else befell it."""
        before, self._before = self._before, world.me
        events = [event for event in world.events if event.type in ("IPK", "DAM", "DIE", "SPW")]
        if [event.type for event in events] != ["IPK"]:
            return []
        if (item := events[0].text("Type")) in world.level.weapons:
            return []
        levels = {name: getattr(world.me, name) for name in ("health", "armor")}
        by, raises = max((now - getattr(before, name), name) for name, now in levels.items())
        if by <= 0:
            return [{"item": short(item), "raises": "nothing", "by": 0, "up_to": 0}]
        return [{"item": short(item), "raises": raises, "by": by, "up_to": levels[raises]}]


class PickupEstimator:
    """One rule for each kind of item: the most that it gave, and the highest level that it left."""

    kind = "pickup"

    def __init__(self) -> None:
        self._rules: dict[str, Rule] = {}

    def absorb(self, episode: Episode) -> None:
        self.tally((event for event in episode if event.get("item") is not None), episode.id)

    def tally(self, pickups: Iterable[Event], episode: str = "") -> list[Rule]:
        """Count rows of pickups; gives the rules that have changed."""
        changed = []
        for event in pickups:
            given = {"item": event["item"]}
            old = self._rules.get(event["item"]) or Rule(self.kind, given, event)
            best = max(old.then, event, key=lambda each: each["by"])
            levels = (e["up_to"] for e in (old.then, event) if e["raises"] == best["raises"])
            up_to = max(AT_BIRTH[best["raises"]], *levels)
            remember(episodes := list(old.episodes), episode)
            then = {"raises": best["raises"], "by": best["by"], "up_to": up_to}
            changed.append(Rule(self.kind, given, then, old.support + 1, episodes=tuple(episodes)))
            self._rules[event["item"]] = changed[-1]
        return changed

    def rules(self) -> list[Rule]:
        return [rule for _, rule in sorted(self._rules.items())]

    def snapshot(self) -> list[dict[str, Any]]:
        return [rule.saved() for rule in self.rules()]

    def restore(self, snapshot: Iterable[Mapping[str, Any]]) -> None:
        self._rules = {_item(rule): rule for rule in map(Rule.restored, snapshot)}


def _item(rule: Rule) -> str:
    return str(rule.given.get("item"))
