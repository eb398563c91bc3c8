"""The one policy by which knowledge lies over knowledge.

From the top: what was taught, this game's own evidence, the nearest version, the starter, practice.
"""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from famml_core.schema.rules import TAUGHT, Range, Rule

PRACTICE = "practice"
MOD = "mod "
"""Starts the version of a game that has other rules than its release."""
VERSIONS_KEPT = 1024


@lru_cache(VERSIONS_KEPT)
def release(version: str) -> tuple[int, ...]:
    """A version as numbers, which sort by age."""
    return tuple(map(int, re.findall(r"\d+", version)))


def is_release(version: str, wanted: str) -> bool:
    """Whether a version is that release or a patch of it. Any version is of the release ""."""
    return not wanted or f"{version}.".startswith(f"{wanted}.")


@dataclass(frozen=True)
class Precedence:
    """Whose word counts in a match on this engine and version; with no version, the newest's.

    >>> here = Precedence("sc2", "4.10")
    >>> max([("practice", "2"), ("replay", "4.9"), ("replay", "5.0")], key=lambda s: here.rank(*s))
    ('replay', '4.9')
    """

    engine: str = ""
    version: str = ""

    @lru_cache(VERSIONS_KEPT)  # noqa: B019
    def rank(self, engine: str, version: str, shipped: bool = False) -> tuple[Any, ...]:
        """Higher for a source that is trusted more. `shipped` marks the starter's."""
        own = engine == self.engine and not shipped
        comparable = self.version and (engine == PRACTICE) == (self.engine == PRACTICE)
        distance = abs(_age(version) - _age(self.version)) if comparable else 0
        return (
            engine == TAUGHT,
            own and version == self.version,
            (engine == PRACTICE) == (self.engine == PRACTICE),
            not version.startswith(MOD),
            not shipped,
            -distance,
            release(version),
            own,
        )

    def ordered(self, own: Iterable[Rule], shipped: Iterable[Rule] = ()) -> list[Rule]:
        """The rules, the least trusted first."""
        rules = [(rule, False) for rule in own] + [(rule, True) for rule in shipped]
        rules.sort(key=lambda each: self.rank(each[0].engine, each[0].version, each[1]))
        return [rule for rule, _ in rules]


def over(upper: Rule, lower: Rule) -> Rule:
    """Of two rules on one subject the upper, with the lower's conditions where it is silent.

    Flags add up, less those that the upper has shown to be needless. What a taught rule says must
    be on stands alone. A range with no lower bound keeps the other's.
    """
    given = {**lower.given, **upper.given}
    for name, term in lower.given.items():
        above = upper.given.get(name, {})
        if isinstance(term, Mapping) and not (upper.engine == TAUGHT and any(above.values())):
            given[name] = {f: on for f, on in term.items() if f not in upper.needless} | above
        elif isinstance(term, Range) and isinstance(above, Range) and above.low is None:
            is_below = term.low is not None and above.high is not None and term.low <= above.high
            given[name] = Range(term.low, above.high) if is_below else above
    return replace(upper, given=given)


@lru_cache(VERSIONS_KEPT)
def _age(version: str) -> float:
    return sum(part * math.pow(100, -place) for place, part in enumerate(release(version)[:3]))
