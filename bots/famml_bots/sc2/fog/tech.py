"""What one type says about another, as tables over a race's roster."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from famml_bots.sc2.fog.terms import THREATS
from famml_bots.sc2.replays.columns import Bools
from famml_bots.sc2.replays.roster import Roster
from famml_bots.sc2.replays.tech import LAB
from famml_core.kernels import Doubles

SURE = 0.9
"""Reached when 19 builds have made a type, and none of them without the structure."""
WARNING_SECONDS = 150
"""A structure warns of what follows it within this time."""


@dataclass(frozen=True)
class Tech:
    needs: Bools
    """[type, structure]: the tech rules, and the Tech Labs that units need."""
    follows: Doubles
    """[type, structure]: where no build made the one without the other, how sure that is."""
    warns: Doubles
    """[type, advice]: 1 for a threat; for a structure, how often a threat of its own followed."""
    first: Doubles
    """[build, type]: the second at which it first had one."""


def learn_tech(roster: Roster, first: Doubles, rules: Callable[[str], frozenset[str]]) -> Tech:
    """From the tech rules, and the second at which each [build, type] was first had."""
    names, is_structure = roster.names, np.isin(roster.names, roster.structures)
    needs = np.array([[other in rules(name) for other in names] for name in names])
    made = np.isfinite(first)
    before = first[:, None, :] <= first[:, :, None]
    support = made.sum(axis=0)[:, None]
    follows = (before | ~made[:, :, None]).all(axis=0) * is_structure * support / (support + 2)
    leads_to = needs | (follows > SURE)
    # Nobody is seen to wait for a lab that already stands elsewhere, so the tech rules miss these.
    for lab, name in enumerate(names):
        if name.endswith(LAB):
            trained_there = needs[:, roster.places[name.removesuffix(LAB)]] & ~is_structure
            needs[trained_there, lab] = leads_to[trained_there, lab]

    warns = np.array([np.isin(names, units.split()) for units in THREATS.values()], np.float64).T
    for column in warns.T:
        threat = np.where(leads_to & (column > 0)[:, None], first[:, :, None], np.inf).min(axis=1)
        soon = np.isfinite(threat) & (threat <= first + WARNING_SECONDS)
        column += soon.sum(axis=0) / (made.sum(axis=0) + 1)
    return Tech(needs, follows, warns, first)
