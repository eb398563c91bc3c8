"""The evidence on what one action takes: the amounts that were paid, and the refusals."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Amounts = Mapping[str, float]


@dataclass(frozen=True)
class Refusal:
    """An order that failed with this `bank`, while these things were `had`.

    If the game named the resource that was short, `bank` holds that one alone and `had` is `None`.
    """

    bank: Amounts
    had: frozenset[str] | None

    def includes(self, bank: Amounts, had: frozenset[str] | None) -> bool:
        """Whether another situation is no better than this one was."""
        fewer = self.had is None or (had is not None and had <= self.had)
        return fewer and all(name in bank and bank[name] <= top for name, top in self.bank.items())


@dataclass
class Ledger:
    paid: dict[str, Counter[float]] = field(default_factory=dict)
    """For each resource, how often each amount was taken."""
    always: frozenset[str] | None = None
    """What was had at every order that went through; `None` until one has."""
    refusals: list[Refusal] = field(default_factory=list)
    episodes: list[str] = field(default_factory=list)
    version: str = ""

    @property
    def price(self) -> dict[str, float]:
        return {name: commonest(tally) for name, tally in self.paid.items()}

    @property
    def suspects(self) -> list[frozenset[str]]:
        """For each refusal that the price does not explain, what was lacking: one is needed."""
        price, always = self.price, self.always or frozenset()
        lacking = (
            always - refusal.had
            for refusal in self.refusals
            if refusal.had is not None and affords(refusal.bank, price)
        )
        return [each for each in lacking if each]

    @property
    def needs(self) -> frozenset[str]:
        """The prerequisites that are certain: each was once the only thing lacking."""
        return frozenset().union(*(each for each in self.suspects if len(each) == 1))

    def refuse(self, refusal: Refusal) -> None:
        known = any(old.includes(refusal.bank, refusal.had) for old in self.refusals)
        if known or self._lacked_nothing(refusal):
            return
        self.refusals = [old for old in self.refusals if not refusal.includes(old.bank, old.had)]
        self.refusals.append(refusal)

    def accept(self, had: frozenset[str] | None) -> None:
        """An order went through, so no shortage that the game named still stands."""
        if had is not None:
            self.always = had if self.always is None else self.always & had
        self.refusals = [
            each
            for each in self.refusals
            if each.had is not None and not self._lacked_nothing(each)
        ]

    def _lacked_nothing(self, refusal: Refusal) -> bool:
        """Such a refusal was about money or a passing mishap, and says nothing of prerequisites."""
        return self.always is not None and refusal.had is not None and self.always <= refusal.had

    def over(self, prior: "Ledger") -> "Ledger":
        """This evidence, with `prior` filling in only where it agrees or this has none."""
        paid = {name: tally.copy() for name, tally in (prior.paid | self.paid).items()}
        agrees = all(prior.price.get(name, amount) == amount for name, amount in self.price.items())
        for name in self.paid.keys() & prior.paid.keys() if agrees else ():
            paid[name] += prior.paid[name]
        sets = [each for each in (self.always, prior.always) if each is not None]
        # Another engine may refuse an order just because it lacks that unit.
        inherited = [r for r in prior.refusals if r.had is not None and prior.always is not None]
        # A shortage disproves the prior's price only if that price could have been paid.
        price = Ledger(paid).price
        own = [
            each
            for each in self.refusals
            if each.had is not None or all(price.get(n, 0) <= top for n, top in each.bank.items())
        ]
        return Ledger(
            paid,
            frozenset.intersection(*sets) if sets else None,
            own + inherited,
            (prior.episodes if agrees else []) + self.episodes,
            self.version if self.paid else prior.version,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "paid": {name: list(tally.items()) for name, tally in self.paid.items()},
            "always": _listed(self.always),
            "refusals": [[dict(each.bank), _listed(each.had)] for each in self.refusals],
            "episodes": list(self.episodes),
            "version": self.version,
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Ledger":
        return cls(
            {name: Counter(dict(tally)) for name, tally in saved["paid"].items()},
            _frozen(saved["always"]),
            [Refusal(bank, _frozen(had)) for bank, had in saved["refusals"]],
            list(saved["episodes"]),
            saved["version"],
        )


def commonest(tally: Counter[float]) -> float:
    """Of amounts that are as common, the lowest, so that the order of episodes does not matter."""
    return min(tally, key=lambda amount: (-tally[amount], amount))


def affords(bank: Amounts, price: Amounts) -> bool:
    return all(bank.get(name, 0) >= amount for name, amount in price.items())


def _listed(names: frozenset[str] | None) -> list[str] | None:
    return None if names is None else sorted(names)


def _frozen(names: list[str] | None) -> frozenset[str] | None:
    return None if names is None else frozenset(names)
