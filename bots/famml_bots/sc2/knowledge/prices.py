"""Resource rules: what each order takes, from the amounts that were paid.

A box learned from paid orders would close at the richest moment seen. A price is a threshold, so
its lower end comes from what the order took, and its upper end stays open.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_bots.sc2.recording.events import RESOURCES
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.replays.prices import payments
from famml_core import Episode, Range, Rule
from famml_core.memory.precedence import MOD, Precedence, is_release
from famml_core.schema.rules import EVIDENCE_KEPT, remember

Tallies = dict[str, Counter[float]]
"""For each resource, how often each amount was taken."""


class Shortage(NamedTuple):
    """The game called so much of a resource too little."""

    resource: str
    bank: float


Bill = dict[tuple[float | None, ...], int] | Shortage
"""How often an order took such amounts of the resources, from one shortage to the next."""


class Bills(NamedTuple):
    """One episode's, for each order."""

    orders: dict[str, list[Bill]]
    estimated: bool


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


class Prices(Noticing[Bills], Estimator):
    """A match reads amounts off the bank, so its price replaces an older one. A replay's amounts
    are estimates, so there the commonest stands.

    A replay's accounts leave out research. `upgrades` gives the rules on that, for a release.
    """

    kind = "resource"

    def __init__(self, upgrades: Callable[[str], Iterable[Rule]] = lambda release: ()) -> None:
        self._upgrades = upgrades
        self.versions: dict[str, dict[str, Payments]] = defaultdict(lambda: defaultdict(Payments))

    def notice(self, episode: Episode) -> Bills:
        if isinstance(episode, ReplayGame):
            return Bills(_paid_in(episode), estimated=True)
        return Bills(_billed_in(episode), estimated=False)

    def tally(self, episode: Episode, bills: Bills) -> None:
        known = self.versions[episode.version]
        for action, runs in bills.orders.items():
            evidence = known[action]
            for name, tally in _unrefuted(evidence, runs).items():
                paid = evidence.paid.get(name)
                if paid and not bills.estimated and _commonest(paid) != _commonest(tally):
                    del evidence.paid[name], evidence.episodes[:]
                if name not in evidence.paid:
                    evidence.paid[name] = Counter()
                _add(evidence.paid[name], tally)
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


def _paid_in(game: ReplayGame) -> dict[str, list[Bill]]:
    paid = payments(game.table, game.life, game.valuation)
    found, row = dict[str, list[Bill]](), 0
    for action, count in Counter(paid["action"].tolist()).items():  # A type's rows are adjacent.
        found[action] = [{tuple(paid[name].item(row) for name in RESOURCES): count}]
        row += count
    return found


def _billed_in(match: Episode) -> dict[str, list[Bill]]:
    found: dict[str, list[Bill]] = defaultdict(list)
    taken = match.select(*(f"took_{name}" for name in RESOURCES))
    orders = zip(match.select("outcome", "action", "short"), taken, strict=True)
    for place, ((outcome, action, short), took) in enumerate(orders):
        if outcome == "paid":
            if (bills := found[action]) and isinstance(last := bills[-1], dict):
                last[took] = last.get(took, 0) + 1
            else:
                bills.append({took: 1})
        elif outcome == "refused" and short:
            found[action].append(Shortage(short, match.column(short)[place]))
    return found


def _unrefuted(evidence: Payments, bills: Iterable[Bill]) -> dict[str, dict[float, int]]:
    """How often one episode paid each amount of each resource, as far as that still counts."""
    fresh: dict[str, dict[float, int]] = {}
    for bill in bills:
        if isinstance(bill, Shortage):
            _note_shortage(evidence, fresh, *bill)
            continue
        evidence.short.clear()
        for taken, count in bill.items():
            for name, took in zip(RESOURCES, taken, strict=True):
                if took is not None and not math.isnan(took):
                    _add(fresh.setdefault(name, {}), {int(took) if took % 1 == 0 else took: count})
    return fresh


def _note_shortage(evidence: Payments, fresh: dict[str, Any], name: str, bank: float) -> None:
    """If the bank held the price that was believed, that price is too low."""
    tally = fresh.get(name) or evidence.paid.get(name)
    if not tally or _commonest(tally) <= bank:
        evidence.paid.pop(name, None)
        fresh.pop(name, None)
        evidence.short[name] = max(evidence.short.get(name, 0), bank)


def _add(tally: dict[float, int], more: Mapping[float, int]) -> None:
    for amount, count in more.items():
        tally[amount] = tally.get(amount, 0) + count


def _commonest(tally: Mapping[float, int]) -> float:
    """Of amounts that are as common, the lowest, so that the order of episodes does not matter."""
    if len(tally) == 1:
        return next(iter(tally))
    return min(tally, key=lambda amount: (-tally[amount], amount))
