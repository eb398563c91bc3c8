"""Procedural memory of which order serves which goal."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

from famml_bots.sc2.bot.goals import goals
from famml_bots.sc2.bot.races import KITS
from famml_bots.sc2.recording.events import MEASURES
from famml_core import Episode, ProceduralMemory, Rule, Schema

UNTRIED = 0.1
"""The value of an order never given. One that does nothing for a goal falls below it at once."""

_GOALS = goals()
_GAINS = {goal: f"gained_{column}" for goal, (_, column) in MEASURES.items()}


class Habits:
    """One engine's, for each race."""

    kind = ProceduralMemory.kind

    def __init__(self) -> None:
        self.races: dict[str, ProceduralMemory] = {}

    def absorb(self, episode: Episode) -> None:
        orders = [event for event in episode if event.get("gained_army") is not None]
        memory = self._of(episode.about["players"][0]["race"])
        useless = {goal.name: memory.values({"goal": goal.name}) < UNTRIED for goal in _GOALS}
        for order in (each for each in orders if each["action"] in memory.actions.values):
            action, place = order["action"], memory.actions.place(order["action"])
            for goal in _GOALS:
                # Most orders do nothing for most goals.
                if order[_GAINS[goal.name]] > 0 or not useless[goal.name][place]:
                    state, reward = {"goal": goal.name}, goal.reward(order, order)
                    value = memory.reinforce(state, action, reward, episode=episode.id)
                    useless[goal.name][place] = value < UNTRIED

    def rules(self) -> Iterator[Rule]:
        for _, memory in sorted(self.races.items()):
            yield from (rule for rule in memory.rules() if rule.then["value"] > UNTRIED)

    def snapshot(self) -> dict[str, Any]:
        return {race: memory.snapshot() for race, memory in self.races.items()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for race, saved in snapshot.items():
            self._of(race).restore(saved)

    def _of(self, race: str) -> ProceduralMemory:
        if race not in self.races:
            self.races[race] = _blank(race)
        return self.races[race]


def habits_for_match(race: str, layers: Iterable[Habits]) -> ProceduralMemory:
    """A new memory in which each order has its value from the last layer that has tried it."""
    merged = _blank(race)
    rate, merged.rate = merged.rate, 1
    for layer, goal in product((each.races[race] for each in layers if race in each.races), _GOALS):
        for action, value in zip(
            layer.actions.values, layer.values({"goal": goal.name}), strict=True
        ):
            if value != UNTRIED:
                merged.reinforce({"goal": goal.name}, action, value)
    merged.rate = rate
    return merged


def _blank(race: str) -> ProceduralMemory:
    """An order shows its effect at once, so later rewards are not counted."""
    state = Schema(_GOALS.channel)
    return ProceduralMemory(state, KITS[race].products, initial=UNTRIED, rate=0.3, discount=0)
