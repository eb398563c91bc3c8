"""A rule as a person reads it."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

EVIDENCE_KEPT = 50
"""A rule names this many of its latest episodes, so that a memory's size levels off."""
TAUGHT = "taught"
"""The engine of a rule that a person wrote."""


class Range(NamedTuple):
    """Numbers from `low` to `high`, both included. `None` is an open end."""

    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Rule:
    """IF `given` THEN `then`, in the game's own units.

    Each side maps a channel to a `Range`, one value, a tuple of the symbols allowed, or, for flags,
    a mapping to true or false. A channel that is left out does not matter.
    """

    kind: str
    given: Mapping[str, Any]
    then: Mapping[str, Any]
    support: int = 0
    """How many instances it was learned from."""
    confidence: float = 1.0
    episodes: tuple[str, ...] = ()
    """The ids of the latest episodes behind it, up to 50."""
    engine: str = ""
    version: str = ""
    relation: str = "causal"
    interval: tuple[float, float] | None = None
    """Where `confidence` is a rate, its 95% interval."""
    needless: tuple[str, ...] = ()
    """The flags that were seen not to matter, whatever a rule from elsewhere says."""
    doubt: float = 0.0
    """Where `then` is an estimated number, its standard error."""

    @property
    def id(self) -> str:
        """The same for as long as the rule says the same thing, however its support grows."""
        said = [self.kind, self.engine, dict(_terms(self.given)), dict(_terms(self.then))]
        return hashlib.sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()[:8]

    @property
    def text(self) -> str:
        given, then = _phrase(self.given), _phrase(self.then)
        if self.relation == "is-a":
            return f"{_values(self.given)} IS A {_values(self.then)}"
        if self.relation == "association":
            return f"{given} GOES WITH {then}"
        return f"IF {given} THEN {then}"

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        """The rule as `famml rules --json` gives it."""
        return {
            "id": self.id,
            "kind": self.kind,
            "engine": self.engine,
            "version": self.version,
            "if": dict(_terms(self.given)),
            "then": dict(_terms(self.then)),
            "support": self.support,
            "confidence": round(self.confidence, 4),
            "interval": self.interval and [round(end, 4) for end in self.interval],
            "doubt": round(self.doubt, 4) or None,
            "text": self.text,
        }

    def saved(self) -> dict[str, Any]:
        """All of the rule as JSON values, for `restored`."""
        sides = {"given": self.given, "then": self.then}
        return vars(self) | {
            k: {n: _saved(t) for n, t in side.items()} for k, side in sides.items()
        }

    @classmethod
    def restored(cls, saved: Mapping[str, Any]) -> "Rule":
        fields: dict[str, Any] = {
            name: tuple(v) if isinstance(v, list) else v for name, v in saved.items()
        }
        for side in "given", "then":
            fields[side] = {name: _restored(term) for name, term in saved[side].items()}
        return cls(**fields)


def wilson(rate: float, games: float) -> tuple[float, float]:
    """The 95% interval of a rate over independent games."""
    pull = 1.96**2 / games
    reach = math.sqrt(pull * rate * (1 - rate) + pull * pull / 4)
    low, high = ((rate + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return max(min(low, rate), 0.0), min(max(high, rate), 1.0)


def remember(episodes: list[str], episode: str) -> None:
    """Add an episode to the evidence behind a rule."""
    if episode and episodes[-1:] != [episode]:
        episodes.append(episode)
        del episodes[:-EVIDENCE_KEPT]


def _saved(term: Any) -> Any:
    """JSON has one kind of list, so each kind of tuple is marked."""
    return [type(term) is Range, *term] if isinstance(term, tuple) else term


def _restored(term: Any) -> Any:
    if isinstance(term, list):
        return Range(*term[1:]) if term[0] else tuple(term[1:])
    return term


def _terms(side: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in side.items():
        yield from value.items() if isinstance(value, Mapping) else [(name, value)]


def _values(side: Mapping[str, Any]) -> str:
    return ", ".join(map(str, side.values()))


def _phrase(side: Mapping[str, Any]) -> str:
    return " AND ".join(filter(None, (_term(*term) for term in _terms(side)))) or "anything"


def _term(name: str, value: Any) -> str:
    match value:
        case Range(None | int(0), None):  # A count is never below 0.
            return ""
        case Range(low, None):
            return f"{name} >= {low}"
        case Range(None, high):
            return f"{name} <= {high}"
        case Range(low, high):
            return f"{name} = {low}" if low == high else f"{low} <= {name} <= {high}"
        case bool():
            return name if value else f"NOT {name}"
        case tuple():
            return f"{name} = {' or '.join(map(str, value))}"
        case str() if name == "action":
            return value
    return f"{name} = {value}"
