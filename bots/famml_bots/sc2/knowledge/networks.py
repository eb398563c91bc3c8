"""The networks of semantic memory: the channels of each kind of rule, and what a rule is about."""

from collections.abc import Hashable
from dataclasses import replace

from famml_bots.sc2.knowledge.counters import DEFENCELESS, GUESS
from famml_bots.sc2.knowledge.tech import needs_of
from famml_bots.sc2.recording.events import SENSES
from famml_bots.sc2.roster import UNITS
from famml_core import Name, Network, Number, Rule, Schema, SemanticMemory, Symbol
from famml_core.schema.rules import TAUGHT

ACTION = Name("action")


def networks() -> list[Network]:
    reasons = (Symbol(name, (False, True)) for name in (DEFENCELESS, GUESS))
    pair = Schema(Symbol("enemy", UNITS), *reasons, Symbol("action", UNITS))
    return [
        Network("resource", Schema(ACTION, *SENSES.channels), "action", subject=_action),
        Network("tech", Schema(ACTION, SENSES["has"]), "action", subject=_action),
        Network("time", Schema(ACTION, Number("seconds", 0, 600)), "seconds", subject=_timed),
        Network("counter", pair, "action", subject=_pair),
    ]


def whole(price: Rule, tech: Rule | None) -> Rule:
    """An order's price, with what must stand. A supply of 0 goes without saying."""
    given = {
        name: term for name, term in price.given.items() if (name, term) != ("supply", (0, None))
    }
    own = given.get("has", {})
    if tech and tech.given["has"] and (tech.engine == TAUGHT or not any(own.values())):
        given["has"] = {**tech.given["has"], **own}
    return replace(price, given=given)


def needs(semantic: SemanticMemory, name: str) -> frozenset[str]:
    return needs_of(semantic["tech"].retrieve({"action": name}))


def trade(semantic: SemanticMemory, unit: str, enemy: str) -> float | None:
    """The unit's edge over the enemy from 0 to 1, if a rule says. Even is 0.5."""
    if unit == enemy or not {unit, enemy} <= set(UNITS):
        return 0.5 if unit == enemy else None
    if rule := semantic["counter"].retrieve({"enemy": enemy, "action": unit}):
        return rule.confidence
    rule = semantic["counter"].retrieve({"enemy": unit, "action": enemy})
    return 1 - rule.confidence if rule else None


def is_taught_counter(semantic: SemanticMemory, unit: str, enemy: str) -> bool:
    is_known = {unit, enemy} <= set(UNITS)
    rule = semantic["counter"].retrieve({"enemy": enemy, "action": unit}) if is_known else None
    return rule is not None and rule.engine == TAUGHT


def _action(rule: Rule) -> Hashable:
    return str(rule.then["action"])


def _timed(rule: Rule) -> Hashable:
    return str(rule.given["action"])


def _pair(rule: Rule) -> Hashable:
    return frozenset([rule.given["enemy"], rule.then["action"]])
