"""The query, for any race."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from famml_bots.sc2.fog.addons import Swaps, first_had
from famml_bots.sc2.fog.matchup import Matchup
from famml_bots.sc2.fog.tech import learn_tech
from famml_bots.sc2.fog.terms import MOMENTS, THREATS, moment_at
from famml_bots.sc2.replays.lore import Lore
from famml_bots.sc2.replays.roster import ROSTERS

RACE_OF = {
    name: race for race, roster in ROSTERS.items() for name in (*roster.places, roster.worker)
} | dict.fromkeys(("Overlord", "Larva", "CreepTumor"), "Zerg")
"""The names that give a race away."""


@dataclass(frozen=True)
class Inference:
    has: dict[str, float]
    """The probability that the opponent has made each structure and unit, lost ones included.
    A type about which memory knows nothing is left out."""
    advice: dict[str, float]
    """From 0 to 1, how much "detection" and "anti-air" are called for."""


class Fog:
    """Compiles each matchup's graph from what replays have taught, when it is first asked."""

    def __init__(self, lore: Lore, swaps: Sequence[Swaps]) -> None:
        self._lore, self._swaps = lore, swaps
        self._matchups: dict[tuple[str, str], Matchup] = {}
        self._blind: dict[str, list[Inference]] = {}

    def infer(
        self, race: str, versus: str, seen: Mapping[str, Sequence[float]], at: float
    ) -> Inference:
        if {race, versus} - {*ROSTERS, "Random"} or not 0 <= at < math.inf:
            raise ValueError(f"cannot infer for {race!r} against {versus!r} at second {at}")
        if race == "Random":
            shown = (n for n, times in seen.items() if min(times, default=math.inf) <= at)
            race = next((RACE_OF[name] for name in shown if name in RACE_OF), race)
        if race != "Random":
            return Inference(*self._matchup(race, versus).infer(seen, float(at)))
        # Nothing has been seen, so every answer can be ready before the match needs it.
        if versus not in self._blind:
            self._blind[versus] = [self._any_race(versus, second) for second in MOMENTS]
        return self._blind[versus][moment_at(at)]

    def _matchup(self, race: str, versus: str) -> Matchup:
        if (race, versus) not in self._matchups:
            past = self._lore.recollection(race)
            tech = learn_tech(past.roster, first_had(past, self._swaps), self._lore.needs)
            self._matchups[race, versus] = Matchup(past, versus, tech)
        return self._matchups[race, versus]

    def _any_race(self, versus: str, at: float) -> Inference:
        each = [self.infer(race, versus, {}, at) for race in ROSTERS]
        has = {name: p / len(each) for one in each for name, p in one.has.items()}
        advice = {name: sum(one.advice[name] for one in each) / len(each) for name in THREATS}
        return Inference(has, advice)
