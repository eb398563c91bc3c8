"""Resource rules: what each order takes, from the amounts that were paid.

A box learned from paid orders would close at the richest moment seen. A price is a threshold, so
its lower end comes from what the order took, and its upper end stays open.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from famml_bots.memory import Estimator
from famml_bots.sc2.recording.events import RESOURCES
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.replays.prices import payments
from famml_core import Episode, Range, Rule
from famml_core.memory.precedence import MOD, Precedence, is_release
from famml_core.schema import Event
from famml_core.schema.rules import EVIDENCE_KEPT, remember

Tallies = dict[str, Counter[float]]
"""For each resource, how often each amount was taken."""


@dataclass
class Payments:
    """The evidence on one order in one version."""

    paid: Tallies = field(default_factory=dict)
    episodes: list[str] = field(default_factory=list)
    short: dict[str, float] = field(default_factory=dict)
    """Since it was last paid for: the most of each resource that the game called too little."""

    @property
    def price(self) -> dict[str, float]:
        return {name: _commonest(tally) for name, tally in self.paid.items()}

    def after(self, earlier: "Payments") -> "Payments":
        """With an earlier version's evidence where that agrees, or where this has none."""
        if any(earlier.price.get(name, amount) != amount for name, amount in self.price.items()):
            return Payments(earlier.paid | self.paid, self.episodes)
        paid = {n: earlier.paid.get(n, Counter()) + self.paid.get(n, Counter()) for n in RESOURCES}
        behind = (earlier.episodes + self.episodes)[-EVIDENCE_KEPT:]
        return Payments({name: tally for name, tally in paid.items() if tally}, behind)

    def rule(self, action: str, version: str) -> Rule:
        price = self.price
        seen = [(tally[price[name]], tally.total()) for name, tally in self.paid.items()]
        return Rule(
            Prices.kind,
            {name: Range(price[name]) for name in RESOURCES if name in price},
            {"action": action},
            support=min(agreed for agreed, _ in seen),
            confidence=min(agreed / total for agreed, total in seen),
            episodes=tuple(self.episodes),
            version=version,
        )


class Prices(Estimator):
    """A match reads amounts off the bank, so its price replaces an older one. A replay's amounts
    are estimates, so there the commonest stands.

    A replay's accounts leave out research. `upgrades` gives the rules on that, for a release.
    """

    kind = "resource"

    def __init__(self, upgrades: Callable[[str], Iterable[Rule]] = lambda release: ()) -> None:
        self._upgrades = upgrades
        self.versions: dict[str, dict[str, Payments]] = defaultdict(lambda: defaultdict(Payments))

    def absorb(self, episode: Episode) -> None:
        known, fresh = self.versions[episode.version], defaultdict[str, Tallies](dict)
        is_replay = isinstance(episode, ReplayGame)
        for order in _paid_in(episode) if isinstance(episode, ReplayGame) else episode:
            if order.get("outcome") == "paid":
                known[order["action"]].short.clear()
                for name in RESOURCES:
                    if (took := order.get(f"took_{name}")) is not None and not math.isnan(took):
                        tally = fresh[order["action"]].setdefault(name, Counter())
                        tally[int(took) if took == int(took) else took] += order.get("count", 1)
            elif order.get("outcome") == "refused" and order.get("short"):
                _note_shortage(known[order["action"]], fresh[order["action"]], order)
        for action, tallies in fresh.items():
            evidence = known[action]
            for name, tally in tallies.items():
                amount = _commonest(tally)
                if not is_replay and evidence.price.get(name, amount) != amount:
                    del evidence.paid[name], evidence.episodes[:]
                evidence.paid.setdefault(name, Counter()).update(tally)
                remember(evidence.episodes, episode.id)

    def price(self, action: str, version: str) -> dict[str, float]:
        """What was paid for an order in one version."""
        return self.versions.get(version, {}).get(action, Payments()).price

    def rules_of(self, release: str) -> Iterator[Rule]:
        """A rule for each order and version, unless a shortage has disproved it since."""
        so_far: dict[tuple[str, bool], Payments] = defaultdict(Payments)
        for version in sorted(self.versions, key=partial(Precedence().rank, "")):
            for action, evidence in sorted(self.versions[version].items()):
                if evidence.paid and not evidence.short and is_release(version, release):
                    key = action, version.startswith(MOD)
                    so_far[key] = evidence.after(so_far[key])
                    yield so_far[key].rule(action, version)
        yield from self._upgrades(release)

    def snapshot(self) -> dict[str, Any]:
        return {
            version: {
                action: vars(each) | {"paid": {n: [*t.items()] for n, t in each.paid.items()}}
                for action, each in known.items()
            }
            for version, known in self.versions.items()
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for version, known in snapshot.items():
            for action, each in known.items():
                paid = {name: Counter(dict(tally)) for name, tally in each["paid"].items()}
                self.versions[version][action] = Payments(
                    paid, [*each["episodes"]], {**each["short"]}
                )


def price_of(rule: Rule | None) -> dict[str, float]:
    """The least of each resource that a rule asks for."""
    given = rule.given if rule else {}
    return {n: given[n].low for n in RESOURCES if n in given and given[n].low is not None}


def _paid_in(game: ReplayGame) -> Iterable[Event]:
    paid = payments(game.table, game.life, game.valuation)
    actions = paid["action"].tolist()
    return (
        {f"took_{name}": float(paid[name][actions.index(action)]) for name in RESOURCES}
        | {"action": action, "outcome": "paid", "count": count}
        for action, count in Counter(actions).items()
    )


def _note_shortage(evidence: Payments, fresh: Tallies, order: Event) -> None:
    """If the bank held the price that was believed, that price is too low."""
    name = order["short"]
    tally = fresh.get(name) or evidence.paid.get(name)
    if not tally or _commonest(tally) <= order[name]:
        evidence.paid.pop(name, None)
        fresh.pop(name, None)
        evidence.short[name] = max(evidence.short.get(name, 0), order[name])


def _commonest(tally: Counter[float]) -> float:
    """Of amounts that are as common, the lowest, so that the order of episodes does not matter."""
    return min(tally, key=lambda amount: (-tally[amount], amount))
