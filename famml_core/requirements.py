"""Resource rules: what each action costs and needs, learned from payments and refusals.

A box learned from paid orders would close at the richest moment seen. A price is a threshold, so
its lower end comes from what the order took, and its upper end stays open.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from famml_core.channels import Name
from famml_core.episode import Episode
from famml_core.ledger import Amounts, Ledger, Refusal, commonest
from famml_core.network import Network
from famml_core.rules import EVIDENCE_KEPT, Range, Rule, remember
from famml_core.schema import Event, Schema

Tallies = dict[str, Counter[float]]


class Requirements:
    """The semantic memory that says whether an order can be paid for.

    `schema` has a `Number` for each resource in `steps`, and `has`, the `Flags` of what stands.
    `steps` says how much more of each resource makes a refused order worth another try.

    It learns from events with these channels, an `action` and an `outcome`, "paid" or "refused".
    A payment gives `took_<resource>` where that was measured. A refusal gives `short`, the resource
    that was lacking, if the game said. With `direct`, amounts were read off the bank, so the latest
    episode's price replaces an older one; otherwise they are estimates and the commonest stands.
    """

    def __init__(self, schema: Schema, steps: Amounts, *, direct: bool = True) -> None:
        self.schema, self.steps, self.direct = schema.only(*steps, "has"), steps, direct
        self.ledgers: dict[str, Ledger] = {}
        self._nodes: dict[str, int] = {}
        self._doubts: dict[str, tuple[list[Refusal], list[frozenset[str]]]] = {}

    def absorb(self, episode: Episode) -> None:
        tallies: dict[str, Tallies] = {}
        for event in episode:
            if event.get("outcome") in ("paid", "refused"):
                action = event["action"]
                ledger = self.ledgers.setdefault(action, Ledger(version=episode.version))
                note = self._note_payment if event["outcome"] == "paid" else self._note_refusal
                note(ledger, tallies.setdefault(action, defaultdict(Counter)), event)
        for action, fresh in tallies.items():
            ledger = self.ledgers[action]
            for name, tally in fresh.items():
                if self.direct and ledger.price.get(name, commonest(tally)) != commonest(tally):
                    del ledger.paid[name], ledger.episodes[:]
                ledger.paid.setdefault(name, Counter()).update(tally)
            if fresh:
                remember(ledger.episodes, episode.id)
            self._doubts.pop(action, None)

    def allows(self, cue: Event) -> bool:
        """Whether the cue's action is worth ordering: its rule holds, or it has none yet, and
        things are better than when it was refused."""
        action = cue["action"]
        if action not in self.ledgers:
            return True
        if action not in self._doubts:
            self._compile(action)
        refusals, suspects = self._doubts[action]
        has = frozenset(cue.get("has") or ())
        return (
            self.network.holds(cue)
            and all(has & lacking for lacking in suspects)
            and not any(refusal.includes(cue, has) for refusal in refusals)
        )

    def price(self, action: str) -> dict[str, float] | None:
        """What an order takes of each resource, or `None` if that is not known yet."""
        return self.ledgers[action].price or None if action in self.ledgers else None

    def rules(self) -> list[Rule]:
        return [rule for action in sorted(self.ledgers) if (rule := self.rule(action))]

    def rule(self, action: str) -> Rule | None:
        """An action's rule, unless nothing was measured or a shortage has disproved it since."""
        ledger = self.ledgers.get(action, Ledger())
        disproved = any(refusal.had is None for refusal in ledger.refusals)
        return self._rule(action) if ledger.paid and not disproved else None

    def over(self, prior: "Requirements") -> "Requirements":
        """A new memory: what this one knows, and what `prior` knows where this does not differ."""
        merged = Requirements(self.schema, self.steps)
        for action in {**prior.ledgers, **self.ledgers}:
            ledgers = (each.ledgers.get(action, Ledger()) for each in (self, prior))
            merged.ledgers[action] = Ledger.over(*ledgers)
        return merged

    def snapshot(self) -> dict[str, Any]:
        return {action: ledger.to_json() for action, ledger in self.ledgers.items()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.ledgers = {action: Ledger.from_json(saved) for action, saved in snapshot.items()}
        self._doubts.clear()

    @cached_property
    def network(self) -> Network:
        """The rules that have been asked for, as nodes with open upper ends."""
        return Network("resource", Schema(Name("action"), *self.schema.channels), then="action")

    def _note_payment(self, ledger: Ledger, fresh: Tallies, event: Event) -> None:
        ledger.accept(None if event.get("has") is None else frozenset(event["has"]))
        for name in self.steps:
            amount = event.get(f"took_{name}")
            if amount is not None and not math.isnan(amount):
                fresh[name][int(amount) if amount == int(amount) else amount] += 1

    def _note_refusal(self, ledger: Ledger, fresh: Tallies, event: Event) -> None:
        short = event.get("short")
        if short is None:
            bank = {name: event[name] for name in self.steps}
            ledger.refuse(Refusal(bank, frozenset(event["has"])))
        elif self._believed(ledger, fresh, short) <= event[short]:
            # Whatever price was believed is too low.
            ledger.paid.pop(short, None)
            fresh.pop(short, None)
            ledger.refuse(Refusal({short: event[short]}, None))

    def _believed(self, ledger: Ledger, fresh: Tallies, name: str) -> float:
        return commonest(fresh[name]) if name in fresh else ledger.price.get(name, -math.inf)

    def _rule(self, action: str) -> Rule:
        ledger = self.ledgers[action]
        price = ledger.price
        given: dict[str, Any] = {name: Range(price[name]) for name in self.steps if name in price}
        if ledger.needs:
            given["has"] = dict.fromkeys(sorted(ledger.needs), True)
        seen = [(tally[price[name]], tally.total()) for name, tally in ledger.paid.items()]
        return Rule(
            "resource",
            given,
            {"action": action},
            support=min((agreed for agreed, _ in seen), default=0),
            confidence=min((agreed / total for agreed, total in seen), default=0),
            episodes=tuple(ledger.episodes[-EVIDENCE_KEPT:]),
            version=ledger.version,
        )

    def _compile(self, action: str) -> None:
        """Bring an action's node up to date, and list the doubts that no box can express."""
        rule, ledger = self._rule(action), self.ledgers[action]
        terms = {**rule.given, **rule.then}
        self._nodes[action] = self.network.insert(terms, replacing=self._nodes.get(action))
        refusals = [
            # When the cause is not named it may not be money at all, so wait for twice as much.
            Refusal(
                {
                    name: amount * (1 if each.had is None else 2) + self.steps[name] * 0.999
                    for name, amount in each.bank.items()
                },
                each.had,
            )
            for each in ledger.refusals
            if each.had is None or ledger.always is None
        ]
        self._doubts[action] = refusals, ledger.suspects
