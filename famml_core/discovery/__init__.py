"""Finds which channels predict which outcomes, with nobody naming the kind of rule."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from famml_core.arrays import Doubles
from famml_core.discovery.conditions import Bound, Condition, OneOf, inside, ordered
from famml_core.discovery.holdout import Claim, Holdout
from famml_core.discovery.mining import Miner, cut, gain
from famml_core.discovery.sample import Sample
from famml_core.schema import Schema
from famml_core.schema.channels import Flags, Name, Number, Symbol
from famml_core.schema.episode import Episode
from famml_core.schema.layout import Layout, Packed
from famml_core.schema.rules import EVIDENCE_KEPT, Range, Rule


class Discovery:
    """Finds which of the other channels of `schema` predict its `outcomes`.

    An outcome is a `Symbol` or a `Number`. Rules are mined from one half of the episodes and kept
    only if they hold on the other. `risk` is the chance of reporting any rule when nothing predicts
    the outcomes. Give each episode an id of its own, and put events that share their luck, such as
    both players of a replay, in one episode.

    A rule has up to three conditions. Its `confidence` is how often its outcome followed in the
    held-out episodes, and its `support` counts the sampled events in which both sides held.
    """

    kind = "discovered"

    def __init__(
        self, schema: Schema, outcomes: str | Sequence[str], *, risk: float = 0.01
    ) -> None:
        self.schema, self.risk = schema, risk
        self.outcomes = (outcomes,) if isinstance(outcomes, str) else tuple(dict.fromkeys(outcomes))
        schema.expect(self.outcomes)
        if not 0 < len(self.outcomes) < len(schema):
            raise ValueError("outcomes must name some of the channels, and leave some")
        if not 0 < risk < 1:
            raise ValueError(f"risk must be between 0 and 1, not {risk}")
        for name in self.outcomes:
            if not isinstance(schema[name], Symbol | Number):
                schema[name].refuse("an outcome must be a Symbol or a Number")
        self._layout = Layout(schema, lambda row: self._sample.read()[0][row])
        self._sample: Sample = Sample(len(self._layout.features))

    def absorb(self, episode: Episode) -> None:
        """Take in an episode's events. Those without any outcome are passed over."""
        self.keep(episode.id, self.prepared(episode))

    def prepared(self, episode: Episode) -> Packed:
        """Its events checked and packed for `keep`, by any such discovery in any process."""
        is_about = any(name in episode.events for name in self.schema)
        table, texts = self._layout.packed(episode.events if is_about else {})
        for row, (channel, _) in zip(table, self._layout.features, strict=True):
            if isinstance(channel, Number) and channel.clip:
                row.clip(channel.low, channel.high, out=row)
        outcomes = table[[self._layout.rows[name].start for name in self.outcomes]]
        return Packed(table[:, ~np.isnan(outcomes).all(axis=0)], texts)

    def keep(self, episode: str, events: Packed) -> None:
        """The rest of `absorb`, for the episode with this id."""
        self._sample.add(episode, self._layout.admit(events))

    def rules(self) -> list[Rule]:
        """The rules that hold: by outcome, the strongest first."""
        table, episodes, ids = self._sample.read()
        trials = []
        for name in self.outcomes:
            outcome = self._layout.rows[name].start
            known = ~np.isnan(table[outcome])
            if len(np.unique(episodes[known])) > 1:
                holdout = Holdout(table.compress(known, axis=1), episodes[known])
                trials.append((holdout, self._propose(holdout.mined, outcome)))
        level = self.risk / max(1, sum(len(claims) for _, claims in trials))
        rules = []
        for holdout, claims in trials:
            for claim in holdout.sift(claims, level):
                right = inside([*claim.given, claim.then], table)
                met = inside(claim.given, holdout.held)
                behind = sorted(ids[episode] for episode in np.unique(episodes[right]))
                rule = Rule(
                    self.kind,
                    given=self._terms(ordered(claim.given)),
                    then=self._terms([claim.then]),
                    support=int(right.sum()),
                    confidence=float(claim.then.holds(holdout.held)[met].mean()),
                    episodes=tuple(behind[-EVIDENCE_KEPT:]),
                )
                rules.append(rule)
        return rules

    def snapshot(self) -> dict[str, Any]:
        """The sample of events, as arrays and JSON values."""
        return self._sample.snapshot() | self._layout.describe()

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._layout.adopt(snapshot)
        self._sample.restore(snapshot)

    def _propose(self, table: Doubles, outcome: int) -> list[Claim]:
        """Claims about one outcome, the strongest first; of two as strong, the narrower."""

        def merit(claim: Claim) -> tuple[float, int]:
            met, right = inside(claim.given, table), claim.then.holds(table)
            lead = (right[met] - right.mean()).sum() / right.std()
            return -round(float(gain(lead, met.sum(), len(met))), 6), int(met.sum())

        return sorted(self._mine(table, outcome), key=merit)

    def _mine(self, table: Doubles, outcome: int) -> Iterator[Claim]:
        numbers: list[int] = []
        symbols: list[int] = []
        for feature, (channel, _) in enumerate(self._layout.features):
            if channel.name not in self.outcomes:
                (symbols if isinstance(channel, Symbol | Name) else numbers).append(feature)
        miner, values = Miner(table, numbers, symbols), table[outcome]
        if isinstance(self._layout.features[outcome].channel, Symbol):
            for code in np.unique(values).tolist():
                for box in miner.boxes((values == code).astype(np.float64)):
                    yield Claim(box, OneOf(outcome, frozenset([code])))
            return
        for side in (1, -1):
            for box in miner.boxes(side * values):
                # The range of outcomes that best tells the box from the rest.
                met = inside(box, table)
                gained, value = cut(values, side, met - met.mean(), len(met))
                if gained > 0:
                    yield Claim(box, Bound(outcome, side, value))

    def _terms(self, conditions: Sequence[Condition]) -> dict[str, Any]:
        terms: dict[str, Any] = {}
        for each in conditions:
            channel, flag = self._layout.features[each.feature]
            name = channel.name
            if isinstance(each, OneOf):
                values = tuple(self._layout.value(name, code) for code in sorted(each.codes))
                terms[name] = values if len(values) > 1 else values[0]
            elif isinstance(channel, Flags):
                terms.setdefault(name, {})[flag] = each.side > 0
            else:
                low, high = terms.get(name, Range())
                value = int(each.value) if each.value.is_integer() else each.value
                terms[name] = Range(value, high) if each.side > 0 else Range(low, value)
        return terms
