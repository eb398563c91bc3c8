"""What playback of the remembered matches yields: the styles, and each decision with its rules."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from famml_core.decisions.cases import Cases
from famml_core.decisions.decision import Decision
from famml_core.decisions.matches import NUMBER, TRUTH, Facts, Value
from famml_core.decisions.spells import Spells
from famml_core.decisions.taught import KIND, printable
from famml_core.memory.episodic import EpisodicMemory
from famml_core.schema.rules import Range, Rule, wilson


class Playback:
    """Scales, relevance and conditions come from the episodes before `settled`; later ones add
    their evidence. So the same episodes give the same choices, however often they were restored.
    """

    def __init__(self, memory: EpisodicMemory, settled: int, kinds: Mapping[str, str]) -> None:
        self._memory, self._kinds, self._next = memory, kinds, settled
        cases = self.cases = Cases(memory, [id for id in memory if id < settled])
        self._names = [*cases.columns]
        is_number = np.array([kinds.get(name) == NUMBER for name in self._names], bool)
        self.spells = Spells(cases, is_number)
        names = sorted(cases.words[each] for each in np.unique(cases.choices["decision"]))
        self.decisions = {name: Decision(name, cases, self.spells, is_number) for name in names}

    def catch_up(self) -> None:
        while self._next in self._memory:
            self.cases.extend([self._next])
            self.spells.extend()
            for each in self.decisions.values():
                each.extend()
            self._next += 1

    def habits(self, opponent: str) -> Facts:
        """What is typical of an opponent lately."""
        typical = self.spells.typical(
            np.array([self.spells.latest.get(self.cases.word(opponent), -1)])
        )[0]
        values = zip(self._names, typical.tolist(), strict=True)
        return {name: self._value(name, value) for name, value in values if value == value}

    def rules(self) -> Iterator[Rule]:
        for name, decision in self.decisions.items():
            places = range(len(decision.guidelines.conditions))
            yield from filter(None, (self.rule(name, place) for place in [*places[1:], 0]))

    def rule(self, name: str, condition: int) -> Rule | None:
        """The option that has done best under a condition. `confidence` is its mean credit."""
        decision = self.decisions[name]
        guidelines = decision.guidelines
        best, (values, support) = guidelines.best[condition], guidelines.memory.worth()
        node = condition * len(guidelines.options) + best
        value, count, (column, span, _) = (
            float(values[node]),
            int(support[node]),
            guidelines.conditions[condition],
        )
        if not count:
            return None
        return Rule(
            KIND,
            {self._names[column]: self._term(self._names[column], span)} if condition else {},
            {name: decision.labels[guidelines.options[best]]},
            count,
            value,
            guidelines.memory.episodes(node),
            interval=wilson(value, count),
        )

    def _term(self, name: str, span: Range) -> Any:
        if self._kinds.get(name) != NUMBER:
            return self._value(name, span.low or 0)
        return printable(span)

    def _value(self, name: str, value: float) -> Value:
        if (kind := self._kinds.get(name)) == NUMBER:
            return value
        word = self.cases.words[int(value)]
        return word == "True" if kind == TRUTH else word
