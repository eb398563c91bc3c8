"""A rule as a person reads it."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

EVIDENCE_KEPT = 50
"""A rule names this many of its latest episodes, so that a memory's size levels off."""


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
    confidence: float = 1.0
    episodes: tuple[str, ...] = ()
    engine: str = ""
    version: str = ""
    relation: str = "causal"
    interval: tuple[float, float] | None = None
    """Where `confidence` is a rate, its 95% interval."""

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
            "text": self.text,
        }


def remember(episodes: list[str], episode: str) -> None:
    """Add an episode to the evidence behind a rule."""
    if episode and episodes[-1:] != [episode]:
        episodes.append(episode)
        del episodes[:-EVIDENCE_KEPT]


def _terms(side: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in side.items():
        yield from value.items() if isinstance(value, Mapping) else [(name, value)]


def _values(side: Mapping[str, Any]) -> str:
    return ", ".join(map(str, side.values()))


def _phrase(side: Mapping[str, Any]) -> str:
    return " AND ".join(filter(None, (_term(*term) for term in _terms(side)))) or "anything"


def _term(name: str, value: Any) -> str:
    match value:
        case Range(None | 0, None):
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
