"""What one type says about another, as tables over a race's roster."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from famml_bots.sc2.knowledge.fog.predicates import THREATS
from famml_bots.sc2.roster import Roster
from famml_core.arrays import Bools, Doubles

SURE = 0.9
"""Reached when 19 builds have made a type, and none of them without the structure."""
WARNING_SECONDS = 150
"""A structure warns of what follows it within this time."""


@dataclass(frozen=True)
class Links:
    needs: Bools
    """[type, structure]: by the tech rules."""
    follows: Doubles
    """[type, structure]: where no build made the one without the other, how sure that is."""
    warns: Doubles
    """[type, advice]: 1 for a threat; for a structure, how often a threat of its own followed."""


def links_of(roster: Roster, first: Doubles, rules: Callable[[str], frozenset[str]]) -> Links:
    """From the tech rules, and the second at which each [build, type] was first had."""
    names, is_structure = roster.names, np.isin(roster.names, roster.structures)
    needs = np.array([[other in rules(name) for other in names] for name in names])
    made = np.isfinite(first)
    before = first[:, None, :] <= first[:, :, None]
    support = made.sum(axis=0)[:, None]
    follows = (before | ~made[:, :, None]).all(axis=0) * is_structure * support / (support + 2)
    leads_to = needs | (follows > SURE)

    warns = np.array([np.isin(names, units.split()) for units in THREATS.values()], np.float64).T
    for column in warns.T:
        threat = np.where(leads_to & (column > 0)[:, None], first[:, :, None], np.inf).min(axis=1)
        soon = np.isfinite(threat) & (threat <= first + WARNING_SECONDS)
        column += soon.sum(axis=0) / (made.sum(axis=0) + 1)
    return Links(needs, follows, warns)
