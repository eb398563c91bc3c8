"""A match as `Decisions` remembers it, and the checks on what an author gives."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from famml_core.schema import Schema
from famml_core.schema.channels import Name, Number
from famml_core.schema.episode import Episode

Value = bool | float | str
Facts = dict[str, Value]

NUMBER, TEXT, TRUTH = "a number", "text", "true or false"
LARGEST = 1e100
CHOICES_KEPT = 100
"""Of one decision in one match. More are thinned evenly."""
NAMES_KEPT = 2000

EVENTS = Schema(
    Number("step", 0, LARGEST),
    Name("fact"),
    Name("decision"),
    Name("text"),
    *(Number(name, -LARGEST, LARGEST) for name in ("number", "credit")),
    Number("rewarded", 0, 1),
)
"""An event is a choice, or a fact that was known at it. Step 0 has the facts known at the end."""


@dataclass
class Choice:
    decision: str
    option: Value
    context: Facts = field(default_factory=dict)
    """All that was known when it was made."""
    reason: str = ""
    offered: Sequence[str] = ()
    second: float = 0.0
    """When it was made, in a game that has a clock."""
    reward: float | None = None
    """The author's."""
    credit: float | None = None
    """From 0 to 1: how the match went after it. Without a reward or this, the result counts."""


@dataclass
class Match:
    opponent: str
    facts: Facts = field(default_factory=dict)
    choices: list[Choice] = field(default_factory=list)
    result: float = 0.5
    id: str = ""

    def reward(self, name: str, value: float) -> None:
        if not (made := [each for each in self.choices if each.decision == name]):
            names = ", ".join(dict.fromkeys(each.decision for each in self.choices)) or "none"
            raise ValueError(f"no decision {name!r} was made in this match; those made: {names}")
        value = number(f"reward for {name}", value)
        for each in [each for each in made if each.reward is None] or made[-1:]:
            each.reward = value

    def episode(self) -> Episode:
        events = [{"step": 0, "fact": name, **_coded(each)} for name, each in self.facts.items()]
        for step, choice in enumerate(self._thinned(), 1):
            credit = next(c for c in (choice.reward, choice.credit, self.result) if c is not None)
            made = {"step": step, "decision": choice.decision, "text": label(choice.option)}
            made |= {"credit": credit, "rewarded": choice.reward is not None}
            events.append(made | ({"number": choice.option} if is_number(choice.option) else {}))
            events += [{"step": step, "fact": n, **_coded(v)} for n, v in choice.context.items()]
        reasons = {(each.decision, label(each.option)): each.reason for each in self._thinned()}
        about: dict[str, Any] = {"opponent": self.opponent, "result": self.result}
        about["choices"] = [[*key, reason] for key, reason in reasons.items()]
        return Episode.of(self.id, events or [{"step": 0}], about=about)

    def _thinned(self) -> Iterable[Choice]:
        for name in dict.fromkeys(each.decision for each in self.choices):
            made = [each for each in self.choices if each.decision == name]
            yield from made[:: math.ceil(len(made) / CHOICES_KEPT)]


class Kinds(dict[str, str]):
    """For each fact, whether it is "a number", "text" or "true or false"."""

    def checked(self, facts: Mapping[str, Any]) -> Facts:
        """The facts as plain values, without those that are `None`, which means unknown."""
        if not isinstance(facts, Mapping) or not all(isinstance(name, str) for name in facts):
            raise ValueError(f"give facts as a dict from names to values, not {facts!r}")
        found = {n: plain(f"fact {n}", each) for n, each in facts.items() if each is not None}
        for name, value in found.items():
            if self.get(name, kind := kind_of(value)) != kind:
                raise ValueError(
                    f"fact {name} has been {self[name]}, and {value!r} is {kind}: "
                    "keep its type, or give it a new name"
                )
        return self.admitted(found)

    def admitted(self, facts: Facts) -> Facts:
        """Those of the facts that keep their type. The type of a new one is set by this."""
        if len(self) > NAMES_KEPT:
            for name in [*self][NAMES_KEPT // 2 :]:
                del self[name]
        return {n: v for n, v in facts.items() if self.setdefault(n, kind_of(v)) == kind_of(v)}


def kind_of(value: Value) -> str:
    return TEXT if isinstance(value, str) else TRUTH if isinstance(value, bool) else NUMBER


def is_number(value: Value) -> bool:
    return kind_of(value) == NUMBER


def plain(what: str, value: Any) -> Value:
    """A value as text, a truth or a finite number. A member of an enum is its name."""
    if type(value) is str or (type(value) in (float, int, bool) and abs(value) <= LARGEST):
        return value  # type: ignore[no-any-return]
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not isinstance(value, Real):
        raise ValueError(f"{what}: expected a number, text, True or False, not {value!r}")
    return number(what, value)


def number(what: str, value: Any) -> float:
    if not isinstance(value, Real | np.bool_) or not abs(value) <= LARGEST:  # type: ignore[operator]
        raise ValueError(f"{what}: expected a finite number, not {value!r}")
    return float(value)


def label(option: Value) -> str:
    """An option as text, the same for 30 and 30.0."""
    return repr(float(option)).removesuffix(".0") if is_number(option) else str(option)


def _coded(value: Value) -> dict[str, Any]:
    return {"number": value} if is_number(value) else {"text": str(value)}
