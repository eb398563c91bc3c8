"""A person's rule for a decision: reading it, and whether it applies."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from famml_core.decisions.matches import LARGEST, NUMBER, TEXT, TRUTH, Facts, Value, kind_of, label
from famml_core.schema import Schema
from famml_core.schema.channels import Channel, Name, Number, Symbol
from famml_core.schema.parsing import Reading, read_terms, spelled, split_rule
from famml_core.schema.rules import TAUGHT, Range, Rule

KIND = "decision"


def reading(text: str, kinds: Mapping[str, str], offered: Mapping[str, Collection[str]]) -> Reading:
    """A text as a decision's rule, in the words in which rules are printed.

    `kinds` are the known facts, and `offered` each known decision's options. Once a decision has
    had options, a word that is not known is a mistake.
    """
    given, then = split_rule(text)
    given = [each for each in given if each.casefold() != "anything"]
    name, _, option = (each.strip() for each in " and ".join(then).partition("="))
    option, faults = _label(option), []
    try:
        name = name if name in offered else spelled(name, offered or [name])
        if not (name and option):
            raise ValueError("a decision's rule ends in THEN decision = option")
        if not offered.get(name):
            kinds = {**dict(map(_guessed, given)), **kinds}
        elif option not in offered[name]:
            option = spelled(option, offered[name])
    except ValueError as mistake:
        faults.append(mistake)
    schema = Schema(*map(_channel, {**kinds, "opponent": TEXT}.items()))
    terms, mistakes = read_terms(given, schema, {})
    terms = {fact: printable(term) for fact, term in terms.items()}
    return Rule(KIND, terms, {name: option}, support=1, engine=TAUGHT), faults + mistakes


def printable(term: Any) -> Any:
    """A range with whole ends as ints, but for 0: a fact is no count, so `>= 0` must be said."""
    if not isinstance(term, Range):
        return term
    return Range(*(e if e is None else int(e) if e and e % 1 == 0 else float(e) for e in term))


def with_rule(rules: Sequence[Rule], new: Rule) -> list[Rule]:
    """The rules and a new one, which replaces any with its conditions on its decision."""
    return [*(r for r in rules if (r.given, r.then.keys()) != (new.given, new.then.keys())), new]


def applying(
    rules: Sequence[Rule], name: str, labels: Sequence[str], facts: Facts
) -> tuple[int, Rule] | None:
    """The place of the taught option, and its rule: that with most conditions, then the latest."""
    folded = [each.casefold() for each in labels]
    for rule in sorted(rules, key=lambda each: len(each.given))[::-1]:
        if (
            name in rule.then
            and (option := rule.then[name]).casefold() in folded
            and all(fact in facts and _holds(facts[fact], rule.given[fact]) for fact in rule.given)
        ):
            return labels.index(option) if option in labels else folded.index(
                option.casefold()
            ), rule
    return None


def _holds(value: Value, term: object) -> bool:
    if not isinstance(term, Range):
        return str(value).casefold() == str(term).casefold()
    low, high = (value if end is None else end for end in term)
    return kind_of(value) == NUMBER and float(low) <= float(value) <= float(high)


def _label(option: str) -> str:
    return label(float(option)) if re.fullmatch(r"-?\d+\.\d+", option) else option


def _guessed(term: str) -> tuple[str, str]:
    if found := re.search(r"([^\W\d]\w*) ?([<>=]=?) ?(.+)", term):
        is_number = found[2][0] != "=" or re.fullmatch(r"-?[\d.]+", found[3])
        return found[1], NUMBER if is_number else TEXT
    return term.split()[-1], TRUTH


def _channel(fact: tuple[str, str]) -> Channel:
    name, kind = fact
    if kind == NUMBER:
        return Number(name, -LARGEST, LARGEST)
    return Name(name) if kind == TEXT else Symbol(name, [False, True])
