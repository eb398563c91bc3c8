"""Whether an order is worth giving, by one match's semantic memory, which learns as it goes."""

from collections.abc import Iterator, Mapping
from copy import deepcopy

from famml_bots.sc2.knowledge.networks import ACTION, networks, whole
from famml_bots.sc2.knowledge.prices import Payments, Prices, price_of
from famml_bots.sc2.knowledge.tech import Attempts, Tech, needs_of
from famml_bots.sc2.recording.events import RESOURCES, SENSES
from famml_bots.sc2.roster import STRUCTURES
from famml_core import Episode, Network, Range, Rule, Schema, SemanticMemory, Symbol
from famml_core.compiled import load_numba
from famml_core.memory.precedence import MOD, over
from famml_core.schema import Event
from famml_core.schema.rules import TAUGHT

RETRY_STEPS = {"minerals": 50, "gas": 25, "supply": 1}
"""How much more of each resource makes a refused order worth another try."""

_REFUSAL = Schema(ACTION, *SENSES.channels, Symbol("outcome", ["refused"]))


class OrderRules:
    """For each order, one rule of its price and prerequisites, and rules of when it was refused.

    `known` has one rule a subject, as `for_match` lays them. `payments` and `attempts` are what
    earlier matches on this engine left open.
    """

    def __init__(
        self,
        known: SemanticMemory | None = None,
        payments: Mapping[str, Payments] = {},
        attempts: Mapping[str, Attempts] = {},
    ) -> None:
        load_numba()
        self._known = known or SemanticMemory(*networks())
        self._prices, self._tech = Prices(), Tech(lambda action, _: self.price(action))
        self._payments, self._attempts = self._prices.versions[""], self._tech.versions[""]
        self._payments |= {name: Payments(short={**each.short}) for name, each in payments.items()}
        self._attempts |= deepcopy(attempts)
        self._allowing = networks()[0]
        self._refusing = Network("refusal", _REFUSAL, "outcome")
        self.queries = 0
        """How often it has been asked about an order."""
        self._stated: dict[str, tuple[Rule | None, list[Rule]]] = {}

    def allows(self, cue: Event) -> bool:
        """Whether the cue's order is worth giving: its rule holds, or it has none yet, and things
        are better than when it was refused."""
        rule, refusals = self._rules(cue["action"])
        return (not rule or self._allowing.holds(cue)) and not (
            refusals and self._refusing.holds(cue)
        )

    def rule(self, action: str) -> Rule | None:
        return self._rules(action)[0]

    def price(self, action: str) -> dict[str, float]:
        """What an order takes of each resource, as far as that is known."""
        return price_of(self.rule(action))

    def learn(self, order: Event) -> None:
        episode = Episode.of("", [order])
        self._prices.absorb(episode)
        self._tech.absorb(episode)
        self._restate(order["action"])

    def _rules(self, action: str) -> tuple[Rule | None, list[Rule]]:
        self.queries += 1
        return self._stated.get(action) or self._restate(action)

    def _restate(self, action: str) -> tuple[Rule | None, list[Rule]]:
        payments, attempts = self._payments[action], self._attempts[action]
        price = self._laid("resource", action, payments.rule(action, "") if payments.paid else None)
        shown = attempts.always is not None
        tech = self._laid(
            "tech", action, attempts.rule(action, "", price_of(price)) if shown else None
        )
        rule = price or (Rule("resource", {}, tech.then) if tech and needs_of(tech) else None)
        if rule:
            rule = whole(rule, tech)
            flags = {name: False for name, on in rule.given.get("has", {}).items() if not on}
            flags |= dict.fromkeys(sorted(needs_of(rule)), True)
            rule = Rule(rule.kind, {**(price or rule).given, "has": flags}, rule.then)
        refusals = [
            Rule("refusal", {"action": action, **given}, {"outcome": "refused"})
            for given in _doubts(payments, attempts, price_of(price))
        ]
        before = self._stated.get(action, (None, []))
        if rule and rule != before[0]:
            self._allowing.state(rule)
        if refusals != before[1]:
            self._refusing.withdraw(lambda each: each.given["action"] == action)
            for each in refusals:
                self._refusing.state(each)
        self._stated[action] = rule, refusals
        return rule, refusals

    def _laid(self, kind: str, action: str, measured: Rule | None) -> Rule | None:
        """What this match has shown lies over all that is known, but under what was taught."""
        known = self._known[kind].retrieve({"action": action})
        if known and kind == "resource" and known.version.startswith(MOD):
            known = None
        if not (known and measured):
            return known or measured
        return over(known, measured) if known.engine == TAUGHT else over(measured, known)


def _doubts(payments: Payments, attempts: Attempts, price: Mapping[str, float]) -> Iterator[Event]:
    """The situations that are no better than one in which the order was refused."""

    def up_to(name: str, amount: float) -> Range:
        return Range(None, amount + RETRY_STEPS[name] - 0.5)

    for name, amount in payments.short.items():
        if price.get(name, 0) <= amount:
            yield {name: up_to(name, amount)}
    for lacking in attempts.suspects(price):
        yield {"has": dict.fromkeys(sorted(lacking), False)}
    # When the cause is not named it may not be money at all, so wait for twice as much.
    for bank, had in attempts.refusals if attempts.always is None else ():
        amounts = {name: up_to(name, 2 * bank[name]) for name in RESOURCES}
        yield amounts | {"has": {name: False for name in STRUCTURES if name not in had}}
