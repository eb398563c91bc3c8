"""Time rules: how long each order takes. Upgrades' prices come of the same evidence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_bots.sc2.knowledge.prices import Prices, price_of
from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.replays.orders import Known
from famml_bots.sc2.replays.timing.clues import (
    FIRST,
    MINERALS,
    MISSED,
    SPAN,
    SPENT_GAS,
    TIMES,
    TOGETHER,
    Clues,
    best_fit,
    doubts,
    fitting,
    upgrade_clues,
)
from famml_bots.sc2.replays.timing.research import GAS_ERROR, price_doubt
from famml_bots.sc2.replays.timing.spending import researched
from famml_bots.sc2.roster import RACE_OF
from famml_core import Episode, Range, Rule
from famml_core.arrays import Doubles
from famml_core.memory.precedence import MOD, is_release, release
from famml_core.schema.rules import EVIDENCE_KEPT, TAUGHT, remember
from replay_store.sc2replay import LOOPS_A_SECOND

ORDERS_KEPT = 100
"""The latest of each type in each version."""
FEWEST_ORDERS = 4
WIDEST_LOOPS = 112
"""Orders that leave more room than this do not yet give a rule."""
LEAST_FITTING = 0.6
"""The share of orders that a build time must explain."""
NEW_TIME = 1.6 * MISSED
"""Versions share a build time, unless one each would fit better by this much."""
QUEUED = 1.0
"""What counts against a build time that only the end of another upgrade shows."""
MINERALS_ERROR = 25
FEWEST_PAYMENTS, LEAST_AGREEING = 4, 0.4
"""How many payments, and what share of the orders, must show an upgrade's price."""
_PRICES = np.arange(50, 401, 25)

Found = tuple[str, str | None, Clues]
"""A type, its race, and one game's clues to it."""


@dataclass
class Orders:
    """The evidence on one type in one version."""

    boostable: bool = False
    clues: Clues = field(default_factory=lambda: np.empty((0, TOGETHER + 1), np.int64))
    episodes: list[str] = field(default_factory=list)

    def add(self, clues: Clues, episode: str) -> None:
        self.clues = np.concatenate([self.clues, clues])
        self.clues = self.clues[self.clues[:, FIRST].nonzero()[0][-ORDERS_KEPT:][0] :]
        remember(self.episodes, episode)


class Era(NamedTuple):
    """Versions in a row in which a type had one build time and price."""

    versions: list[str]
    orders: Orders
    doubt: Doubles
    """[gas price, time]. A unit has one row."""

    def goes_on_in(self, later: "Era") -> bool:
        return bool(
            self.versions[0].startswith(MOD) == later.versions[0].startswith(MOD)
            and (self.doubt + later.doubt).min() <= self.doubt.min() + later.doubt.min() + NEW_TIME
        )

    def joined(self, later: "Era") -> "Era":
        clues = np.concatenate([self.orders.clues, later.orders.clues])
        episodes = (self.orders.episodes + later.orders.episodes)[-EVIDENCE_KEPT:]
        orders = Orders(self.orders.boostable, clues, episodes)
        return Era(self.versions + later.versions, orders, self.doubt + later.doubt)


class BuildTimes(Noticing[list[Found]], Estimator):
    """Of the types whose start is no event: trained units, morphed structures and upgrades."""

    kind = "time"

    def __init__(self) -> None:
        self._types: dict[str, dict[str, Orders]] = defaultdict(dict)
        self._found: dict[str, list[Rule]] = {}

    def notice(self, game: Episode) -> list[Found] | None:
        if not isinstance(game, ReplayGame):
            return None
        found = [(name, RACE_OF.get(name), clues) for name, clues in game.unit_clues.items()]
        for player, _ in game.sides:
            if spent := game.spending(player):
                upgrades = upgrade_clues(researched(game.table, player["id"]), spent)
                found += [(name, player["race"], clues) for name, clues in upgrades.items()]
        return found

    def tally(self, game: Episode, found: list[Found]) -> None:
        self._found.clear()
        for name, race, clues in found:
            if game.version not in (met := self._types[name]):
                met[game.version] = Orders(race in forms.BOOSTING_RACES)
            met[game.version].add(clues, game.id)

    def rules_of(self, version: str) -> Iterator[Rule]:
        return (rule for rule in self._rules(version) if rule.kind == self.kind)

    def prices(self, version: str) -> Iterator[Rule]:
        """A resource rule for each upgrade whose payments agree."""
        return (rule for rule in self._rules(version) if rule.kind == Prices.kind)

    def snapshot(self) -> dict[str, Any]:
        kept = [(name, v, each) for name, met in self._types.items() for v, each in met.items()]
        clues = np.concatenate([Orders().clues, *(each.clues for *_, each in kept)])
        return {
            "types": [[name, v, each.boostable, len(each.clues)] for name, v, each in kept],
            "episodes": [each.episodes for *_, each in kept],
            "clues": clues.T.clip(-(2**15), 2**15 - 1).astype(np.int16),  # Columns pack better.
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._types.clear()
        self._found.clear()
        at, clues = 0, snapshot["clues"].T
        for (name, version, boostable, rows), episodes in zip(
            snapshot["types"], snapshot["episodes"], strict=True
        ):
            self._types[name][version] = Orders(boostable, clues[at : at + rows], [*episodes])
            at += rows

    def _rules(self, version: str) -> list[Rule]:
        if version not in self._found:
            self._found[version] = [
                replace(rule, episodes=tuple(era.orders.episodes), version=each)
                for name, met in sorted(self._types.items())
                for era in _eras({v: orders for v, orders in met.items() if is_release(v, version)})
                for rule in _rules_of(name, era)
                for each in era.versions
            ]
        return self._found[version]


def known_orders(rules: Sequence[Rule], version: str) -> dict[str, Known]:
    """What the rules that count in a match say of each order."""
    known = {}
    for rule in (each for each in rules if each.kind == Prices.kind):
        price = price_of(rule)
        known[rule.then["action"]] = Known(gas=price.get("gas"), supply=price.get("supply"))
    for rule in (each for each in rules if each.kind == BuildTimes.kind):
        name, seconds = rule.given["action"], rule.then["seconds"]
        known[name] = known.get(name, Known())._replace(
            loops=round(seconds * LOOPS_A_SECOND),
            settled=rule.version == version or rule.engine == TAUGHT,
        )
    return known


def _eras(met: Mapping[str, Orders]) -> list[Era]:
    """The releases in order, and then their mods."""
    eras: list[Era] = []
    for version in sorted(met, key=lambda each: (each.startswith(MOD), release(each))):
        era = Era([version], met[version], _doubts(met[version]))
        if eras and eras[-1].goes_on_in(era):
            era = eras.pop().joined(era)
        eras.append(era)
    return eras


def _doubts(orders: Orders) -> Doubles:
    clues = orders.clues
    if not clues[:, SPENT_GAS].any():
        return doubts(clues, orders.boostable)[None]
    gas = clues[:, SPENT_GAS].astype(float)
    # Upgrades that are ready together were mostly ordered together, and cost the same.
    shared: Doubles = gas / clues[:, TOGETHER]
    ways = (price_doubt(each, _PRICES[:, None]) for each in (gas, shared))
    extras = np.where(clues[:, SPAN], np.minimum(*ways), QUEUED)
    return np.array([doubts(clues, orders.boostable, extra) for extra in extras])


def _rules_of(name: str, era: Era) -> Iterator[Rule]:
    """The build time if the orders agree on one, and then an upgrade's price if they do on that."""
    clues, price = era.orders.clues, int(era.doubt.min(axis=1).argmin())
    doubt, order = era.doubt[price], clues[:, FIRST].cumsum()
    fit, count = best_fit(doubt), int(order[-1])
    fits = fitting(clues, era.orders.boostable, fit.middle)
    agreed, spread = len(np.unique(order[fits])), np.ptp(TIMES[doubt <= doubt.min() + 1e-9])
    if agreed < max(FEWEST_ORDERS, LEAST_FITTING * count) or spread > WIDEST_LOOPS:
        return
    seconds = round(fit.middle / LOOPS_A_SECOND, 1)
    yield Rule(BuildTimes.kind, {"action": name}, {"seconds": seconds}, agreed, agreed / count)

    gas, paid = int(_PRICES[price]), clues[:, MINERALS:TOGETHER]
    alone = np.abs(paid[:, 1] - gas) <= GAS_ERROR
    paid = np.where(alone[:, None], paid, paid / clues[:, TOGETHER, None].clip(1))
    alike = fits & (np.abs(paid[:, 1] - gas) <= GAS_ERROR)
    if len(np.unique(order[alike])) < max(FEWEST_PAYMENTS, LEAST_AGREEING * count):
        return
    # The minerals are blurred by what is queued, or paid for a building that has not begun.
    votes = np.exp(-np.square((paid[alike, :1] - _PRICES) / MINERALS_ERROR)).sum(axis=0)
    minerals = int(_PRICES[votes.argmax()])
    agreed = len(np.unique(order[alike & (np.abs(paid[:, 0] - minerals) <= MINERALS_ERROR)]))
    if agreed >= FEWEST_PAYMENTS:
        given = {"minerals": Range(minerals), "gas": Range(gas)}
        yield Rule(Prices.kind, given, {"action": name}, agreed, agreed / count)
