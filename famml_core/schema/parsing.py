"""A rule from the words in which it is printed."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from famml_core.schema import Schema
from famml_core.schema.channels import Channel, Flags, Number, Symbol
from famml_core.schema.rules import Range, Rule

LONGEST = 1000
"""Characters in a rule."""

Words = Mapping[str, Collection[str]]
"""For a `Name` channel, the texts that make sense. One that is left out takes any."""

Reading = tuple[Rule, list[ValueError]]
"""A text as one kind of rule, and its mistakes as such."""

_NUMBER = r"-?\d+(?:\.\d+)?"
_COMPARISON = re.compile(
    rf"(?:(?P<low>{_NUMBER}) ?(?P<below><=?) ?)?(?P<name>\w+) ?(?P<sign>[<>]=?|==?) ?(?P<value>.+)"
)


class Misspelt(ValueError):
    """A word is not among those that can stand there."""

    def __init__(self, word: str, choices: Iterable[str]) -> None:
        rated = ((SequenceMatcher(None, _bare(word), _bare(c)).ratio(), c) for c in choices)
        self.likeness, self.nearest = max(rated, default=(0.0, ""))
        super().__init__(f"'{word}' is not known here: the nearest valid word is '{self.nearest}'")


def spelled(word: str, choices: Iterable[Any]) -> Any:
    """The choice that a word means, in any letter case and with or without spaces."""
    known = {_bare(str(each)): each for each in choices}
    if _bare(word) not in known:
        raise Misspelt(word, map(str, known.values()))
    return known[_bare(word)]


def split_rule(text: str) -> tuple[list[str], list[str]]:
    """The terms of each side of "IF ... THEN ...", as text."""
    if len(text) > LONGEST:
        raise ValueError(f"a rule has at most {LONGEST:,} characters")
    text = " ".join(text.replace("≥", ">=").replace("≤", "<=").split())
    if not (sides := re.fullmatch(r"(?i)if (.+?),? then (.+?)\.?", text)):
        raise ValueError("a rule has the form IF ... THEN ...")
    given, then = (re.split(r"(?i) and ", side) for side in sides.groups())
    return given, then


def read_terms(
    texts: Iterable[str], schema: Schema, words: Words
) -> tuple[dict[str, Any], list[ValueError]]:
    """One side of a rule as `Rule` holds it, and the mistake in each term that has one."""
    terms: dict[str, Any] = {}
    mistakes = []
    for text in texts:
        try:
            name, term = _term(text, schema, words)
            terms[name] = _joined(terms[name], term, text) if name in terms else term
            schema[name].box(terms[name])
        except ValueError as mistake:
            mistakes.append(mistake)
    return terms, mistakes


def first_sound(readings: Iterable[Reading]) -> Rule:
    """The first reading with no mistake; raises the likeliest mistake if there is none."""
    mistakes = []
    for rule, faults in readings:
        if not faults:
            return rule
        mistakes.append(faults)
    raise likeliest_mistake(mistakes)


def likeliest_mistake(readings: Iterable[list[ValueError]]) -> ValueError:
    """The first mistake of the reading in which a rule is nearest to making sense."""
    nearest = min(readings, key=lambda each: sum(map(_gravity, each)), default=None)
    return nearest[0] if nearest else ValueError("there is no kind of rule that can be taught")


def _gravity(mistake: ValueError) -> float:
    return 2 - mistake.likeness if isinstance(mistake, Misspelt) else 1


def _joined(known: Any, term: Any, text: str) -> Any:
    if isinstance(known, dict) and known.keys().isdisjoint(term):
        return known | term
    if isinstance(known, Range) and [a is None for a in known] == [b is not None for b in term]:
        return Range(*(b if a is None else a for a, b in zip(known, term, strict=True)))
    raise ValueError(f"'{text}' speaks again of what an earlier term does")


def _term(text: str, schema: Schema, words: Words) -> tuple[str, Any]:
    if not (found := _COMPARISON.fullmatch(text)):
        if re.search(r"[<>=!]", text):
            raise ValueError(f"cannot read '{text}': write a name, then >=, <= or =, then a value")
        word = re.sub(r"(?i)^not ", "", text)
        bare = dict(_bare_terms(schema, words, word == text))
        if not bare:
            raise Misspelt(word, schema)
        return bare[spelled(word, bare)]
    channel = schema[spelled(found["name"], schema)]
    if isinstance(channel, Number):
        return channel.name, _range(channel, text, found)
    if found["low"] or found["sign"][0] != "=" or isinstance(channel, Flags):
        raise ValueError(f"cannot read '{text}': {channel.name} is not a number")
    if isinstance(channel, Symbol):
        values = [spelled(each, channel.values) for each in re.split("(?i) or ", found["value"])]
        return channel.name, tuple(values) if len(values) > 1 else values[0]
    return channel.name, spelled(found["value"], words.get(channel.name, [found["value"]]))


def _bare_terms(schema: Schema, words: Words, on: bool) -> Iterator[tuple[str, tuple[str, Any]]]:
    """The terms that are printed as one word: a flag, a truth, and an action."""
    for name, channel in schema.items():
        if isinstance(channel, Flags):
            yield from ((flag, (name, {flag: on})) for flag in channel.values)
        elif getattr(channel, "values", None) in ((False, True), (True, False)):
            yield name, (name, on)
        elif name == "action" and on:
            yield from ((each, (name, each)) for each in _choices(channel, words))


def _choices(channel: Channel, words: Words) -> Collection[Any]:
    return channel.values if isinstance(channel, Symbol) else words.get(channel.name, ())


def _range(channel: Number, text: str, found: re.Match[str]) -> Range:
    def number(digits: str, inward: int = 0) -> float:
        """A strict bound on a whole number is the next one."""
        if not re.fullmatch(_NUMBER, digits):
            raise ValueError(f"cannot read '{text}': '{digits}' is not a number such as 700 or 0.5")
        if not channel.low <= (value := float(digits)) <= channel.high:
            raise ValueError(f"'{text}': {channel.name} is from {channel.low} to {channel.high}")
        if inward and not channel.whole:
            raise ValueError(f"cannot read '{text}': write >= or <=")
        value = math.floor(value * inward + 1) * inward if inward else value
        return int(value) if value == int(value) else value

    sign, digits = found["sign"], found["value"]
    if sign[0] == "<":
        low = number(found["low"], found["below"] == "<") if found["low"] else None
        return Range(low, number(digits, -(sign == "<")))
    if found["low"]:
        raise ValueError(f"cannot read '{text}': write a range as 1 <= {channel.name} <= 2")
    value = number(digits, sign == ">")
    return Range(value, None if sign[0] == ">" else value)


def _bare(word: str) -> str:
    return "".join(filter(str.isalnum, word)).casefold()
