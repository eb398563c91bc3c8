"""Tech rules: what must stand before a thing can be made.

That one thing always comes before another proves nothing: professionals always have an Orbital
Command before a Thor. But players wait for a prerequisite, and order the moment that it is ready.
So the delay from a prerequisite to the order has a hard edge at zero, which a habit lacks. The
building that a unit came out of, or grew from, is known outright.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from famml_bots.sc2.replays.builds import CYCLE, FINISHED, MAKER, STARTED, Build, Table
from famml_bots.sc2.replays.columns import Bools
from famml_bots.sc2.replays.game import release
from famml_bots.sc2.replays.rates import wilson
from famml_bots.sc2.replays.roster import ROSTERS
from famml_core import Rule
from famml_core.kernels import Doubles
from famml_core.rules import EVIDENCE_KEPT
from replay_store.sc2replay import LOOPS_A_SECOND

AT_ONCE = 6.0
"""Seconds within which an order counts as having waited for a building."""
MOMENTS = 5
"""At how many different times of the game that must have happened. One build order, played again
and again, repeats its coincidences."""
MOMENT_SECONDS = 2.0
OUTVOTED = 50
"""How many orders given at once excuse one that came early, as from a mod or a stolen worker."""
FEWEST_GAMES = 3

LAB = "TechLab"
"""The three are one add-on, which changes its name with the building beside it."""
_CHRONO_BOOST = {"Protoss": 1.5}


@dataclass(frozen=True)
class Evidence:
    """What some builds say about one type."""

    builds: list[Build]
    """Those that made it."""
    proven: dict[str, Bools]
    """For each building that it needs, the builds in which that came first."""
    refuted: frozenset[str]
    """The buildings that some build did without."""


def tech_rule(name: str, evidence: Evidence) -> Rule:
    held = np.all(list(evidence.proven.values()), axis=0)
    ids = {build.id for build in evidence.builds}
    against = {build.id for build, kept in zip(evidence.builds, held, strict=True) if not kept}
    rate = 1 - len(against) / len(ids)
    return Rule(
        "tech",
        {"has": dict.fromkeys(evidence.proven, True)},
        {"action": name},
        support=len(ids - against),
        confidence=rate,
        interval=wilson(rate, len(ids)),
        episodes=tuple(sorted(ids - against)[-EVIDENCE_KEPT:]),
        engine="replay",
        version=evidence.builds[-1].version,
    )


def weigh(builds: Sequence[Build]) -> Iterator[tuple[str, Evidence]]:
    """The evidence on each type that one race's builds made. Put the newest version last."""
    if not builds:
        return
    race = builds[0].race
    roster = ROSTERS[race]
    firsts = np.stack([build.firsts for build in builds])
    majors = np.array([release(build.version)[:1] or (0,) for build in builds])[:, 0]
    seconds = np.where(firsts < 0, np.inf, firsts / LOOPS_A_SECOND)
    ready: dict[str, Doubles] = {}
    for place, name in enumerate(roster.structures):
        kind = LAB if name.endswith(LAB) else name
        ready[kind] = np.minimum(ready.get(kind, np.inf), seconds[:, place, FINISHED])

    for place, name in enumerate(roster.names):
        rows = np.flatnonzero(firsts[:, place, STARTED] > 0)
        if not len(rows):
            continue
        # Expansions of the game redrew the tree, so their evidence is not pooled.
        rows = rows[np.minimum(majors[rows], 4) == min(majors[rows[-1]], 4)]
        own, start = firsts[rows, place], seconds[rows, place, STARTED]
        cycle = _commonest(own[:, CYCLE])
        trained = own[:, STARTED] == own[:, FINISHED]
        earliest = start - trained * (cycle + 0.5)
        latest = start - trained * max(cycle / _CHRONO_BOOST.get(race, 1) - 1, 0) + 0.1
        makers = own[:, MAKER][own[:, MAKER] >= 0]
        proven, refuted = {}, set()
        for kind, times in ready.items():
            before = times[rows] <= latest
            at_once = before & (times[rows] >= earliest - AT_ONCE) & (~trained | (cycle > 0))
            moments = len(np.unique(times[rows][at_once] // MOMENT_SECONDS))
            waited = moments >= MOMENTS and at_once.sum() >= OUTVOTED * (~before).sum()
            stood = times[rows] <= start
            made = len(makers) >= FEWEST_GAMES and (makers == roster.places.get(kind)).all()
            if kind != name and (waited or (made and stood.all())):
                proven[kind] = before if waited else stood
            elif not stood.all():
                refuted.add(kind)
        yield name, Evidence([builds[row] for row in rows], proven, frozenset(refuted))


def _commonest(cycles: Table) -> int:
    """A unit's time to train, which shows when a building makes two in a row; 0 if unknown."""
    tally = np.bincount(cycles[cycles > 0], minlength=1)
    return int(tally.argmax()) if tally.max() >= FEWEST_GAMES else 0
