"""The one model of an opponent: what they have, and what they will make.

Episodic memory recalls the replays that fit the sightings, and the graph says what those imply.
The opponent's own past matches and replays then weigh in, the same way for every question.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import ceil, inf

import numpy as np

from famml_bots.sc2.knowledge.fog.early import Early, Fit
from famml_bots.sc2.knowledge.fog.links import Links, links_of
from famml_bots.sc2.knowledge.fog.matchup import Matchup
from famml_bots.sc2.knowledge.fog.predicates import THREATS
from famml_bots.sc2.knowledge.forecast import regress
from famml_bots.sc2.knowledge.history import TOTALS, UNNAMED, side
from famml_bots.sc2.knowledge.meetings import Meetings
from famml_bots.sc2.knowledge.outlines import OUTLINED_SECONDS, Outline
from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.knowledge.tactics import TACTICS, Made, proven
from famml_bots.sc2.names import Named, Sightings, type_named
from famml_bots.sc2.roster import RACE_OF, ROSTERS
from famml_bots.sc2.scouted import Scouted
from famml_core import Episode, Timelines
from famml_core.arrays import Bools, Doubles

RESEMBLED = 3
SURE = 0.995
UNKNOWN = 0.1
"""The chance of a thing of which memory knows nothing."""
FADING = 0.8
"""How much a match counts against the one after it, since opponents change."""
REPLAYS_COUNT_AS = 0.7
"""Against what this opponent did in their own matches, replays weigh as this many matches."""
REPLAYS_KEPT = 40
"""Of the opponent's own replays, so many of the latest count."""
MISSED = {"structure": 0.6, "unit": 0.25, "upgrade": 1.0}
"""How often a bot does not see what an opponent has."""
LATE_SECONDS, OTHER_MATCHUP, USUAL_GAMES, BLUR = 30, 0.05, 5, 1.0
"""Chosen by cross-validation: see tools/benchmarks/predict.py."""
OTHER_MATCHUP_EARLY = 0.2
"""Tactics differ less by matchup than armies do: see tools/benchmarks/tactics.py."""


@dataclass(frozen=True)
class Prediction:
    units: dict[str, float]
    """For each unit of the race, the probability that the player makes one in the time."""
    resembles: tuple[str, ...] = ()
    """The home's episodes that are most like this game."""
    workers: int | None = None
    """How many a player started with in the games that it goes by."""


@dataclass(frozen=True)
class Inference:
    has: dict[str, float]
    """The probability that the opponent has made each structure, unit and upgrade, lost ones
    included. A type about which memory knows nothing is left out."""
    advice: dict[str, float]
    """From 0 to 1, how much "detection" and "anti-air" are called for."""
    tactics: dict[str, float] = field(default_factory=dict)
    """The probability that their game is a "rush", a "proxy" and an "all-in", if memory can say."""


class OpponentModel:
    """An opponent of any race. A "Random" one is all three alike, until a sighting shows which."""

    def __init__(
        self,
        recall: Callable[[str], Sides],
        needs: Callable[[str], frozenset[str]],
        versus: str,
        meetings: Meetings | None = None,
        games: Sequence[Outline] = (),
    ) -> None:
        """`games` are the opponent's own, played or replayed, the latest last."""
        self.of = cache(lambda race: RaceModel(race, recall(race), needs, versus, meetings, games))

    def named(self, thing: Named) -> str:
        """As history spells it: upgrades are in no roster, and follow no one letter case."""
        if (name := type_named(thing)) in RACE_OF:
            return name
        known = (each for race in ROSTERS for each in self.of(race).names)
        return next((each for each in known if each.casefold() == name.casefold()), name)

    def infer(self, race: str, seen: Sightings, at: float, until: float | None = None) -> Inference:
        """What they have made by second `at`; or, going by the sightings so far, by `until`."""
        until, seen = at if until is None else until, Scouted.of(seen)
        found = [model.infer(seen, at, until) for model in self._models(race, seen, at, until)]
        has = {name: p / len(found) for each in found for name, p in each.has.items()}
        advice, tactics = ([getattr(each, n) for each in found] for n in ("advice", "tactics"))
        return Inference(has, _mean(advice), _mean(tactics))

    def recognise(self, race: str, seen: Sightings, at: float) -> dict[str, float]:
        """The chance of each tactic by these sightings alone, whatever the opponent did before."""
        seen = Scouted.of(seen)
        return _mean([each.recognise(seen, at) for each in self._models(race, seen, at, at)])

    def predict(
        self, race: str, seen: Sightings, at: float, until: float, complete: bool = False
    ) -> Prediction:
        """Which units they make after `at`, up to `until`. `complete` sightings lack nothing."""
        seen = Scouted.of(seen)
        found = [
            each.foresee(each.imagined(seen), at, until)
            if complete
            else each.predict(seen, at, until)
            for each in self._models(race, seen, at, until)
        ]
        units = {name: p / len(found) for each in found for name, p in each.units.items()}
        return found[0] if len(found) == 1 else Prediction(units)

    def _models(self, race: str, seen: Sightings, at: float, until: float) -> list["RaceModel"]:
        if not 0 <= at <= until < inf:
            raise ValueError(f"cannot predict from second {at} to second {until}")
        shown = (RACE_OF.get(name) for name, times in seen.items() if min(times, default=inf) <= at)
        race = next(filter(None, shown), race) if race == "Random" else race
        return [self.of(each) for each in ROSTERS if race in (each, "Random")]


class RaceModel:
    """Its arrays run over `names`: the roster, then upgrades, then what else they showed."""

    def __init__(
        self,
        race: str,
        past: Sides,
        needs: Callable[[str], frozenset[str]],
        versus: str,
        meetings: Meetings | None,
        games: Sequence[Outline],
    ) -> None:
        self.race, self.past, self.versus, self.needs = race, past, versus, cache(needs)
        self._meetings = meetings
        self._games = [each for each in games if each.own.race == race]
        self._replays = [each for each in self._games if each.engine == "replay"][-REPLAYS_KEPT:]
        roster, known = past.roster, past.made.values
        others = set(meetings.shown.values if meetings else ())
        others = others.union(*(each.own.first for each in self._replays)) - RACE_OF.keys()
        self.names = [*known, *sorted(others.difference(known))]
        self._roster = slice(len(roster.names))
        self._units = slice(len(roster.structures), len(roster.names))
        sizes = [len(roster.structures), len(roster.units), len(known) - len(roster.names)]
        self._missed = np.repeat(
            [*MISSED.values(), MISSED["unit"]], [*sizes, len(self.names) - len(known)]
        )
        self._same = (past.versus == versus) | (versus not in ROSTERS)
        self._matchup = np.where(self._same, 1, OTHER_MATCHUP)

    @cached_property
    def links(self) -> Links:
        return links_of(self.past.roster, self.past.made.first[:, self._roster], self.needs)

    @cached_property
    def graph(self) -> Matchup:
        return Matchup(self.past, self.versus, self.links)

    @cached_property
    def early(self) -> Early:
        return Early(self.past)

    def infer(self, seen: Scouted, at: float, until: float) -> Inference:
        known, usual = self._implied(seen, at), np.full(len(self.names), np.nan)
        graph, first = self.graph.infer(seen, at), self.past.made.first
        tactics: dict[str, float] = {}
        if len(self.past):
            fit = self.early.fit(seen, at)
            weights, tactics = self._recall(known, fit, at, until), self._tactics(fit, seen, at)
            has = self._share(weights, first <= at, until)
            had, roster = has.copy(), has[self._roster]
            # The graph knows no places, and few such games.
            unusual = max(0, *(p - self._usual_tactics[name] for name, p in tactics.items())) ** 2
            roster[:] = graph + unusual * (roster - graph) * (graph < SURE)
            if until > at:
                # Of those that lack it now, some get it in time, as they did in the games recalled.
                has += (1 - has) * (self._share(weights, first <= until, until) - had) / (1 - had)
                coming = self._makes(weights, at, until)[self._units]
                has[self._units] = np.maximum(has[self._units], coming)
            usual[: len(has)] = has
        usual[self._roster][graph == 1] = 1
        chances = self._with_own_past(usual, known, until)
        warnings = np.nan_to_num(chances[self._roster, None]) * self.links.warns
        named = {name: p for name, p in zip(self.names, chances.tolist(), strict=True) if p == p}
        named |= dict.fromkeys((name for name in known if name in self.names), 1.0)
        advice = dict(zip(THREATS, warnings.max(axis=0).clip(max=1).tolist(), strict=True))
        return Inference(named, advice, self._with_own_tactics(tactics))

    def recognise(self, seen: Scouted, at: float) -> dict[str, float]:
        return self._tactics(self.early.fit(seen, at), seen, at) if len(self.past) else {}

    def predict(self, seen: Scouted, at: float, until: float) -> Prediction:
        if at == until or not len(self.past):
            return Prediction({})
        known, usual = self._implied(seen, at), np.full(len(self.names), np.nan)
        weights = self._recall(known, self.early.fit(seen, at), at, until)
        usual[: len(self.past.made.values)] = self._makes(weights, at, until)
        return self._prediction(self._with_own_past(usual, known, until), weights * self._same)

    def foresee(self, own: Sides, at: float, until: float) -> Prediction:
        """As `predict`, when all that the player has done is known."""
        weights, likeness = regress(self.past, own, at, until)
        if at == until or not weights.any():
            return Prediction({})
        chances = self.past.made.expected(weights, at, until, BLUR)
        return self._prediction(chances.clip(1 - SURE, SURE), likeness)

    def imagined(self, made: Sightings) -> Sides:
        """The side of a player of whom only this is known: when each thing was made."""
        base, things = self.past.roster.base, [(n, ceil(t)) for n in made for t in made[n]]
        things += [(base, 0)] * ((base, 0) not in things)
        about = {"race": self.race, "versus": self.versus, "workers": 0, "player": 0, "seconds": 0}
        return Sides.of(side("", "", about, things, np.empty((0, len(TOTALS)))))

    def _implied(self, seen: Sightings, at: float) -> dict[str, float]:
        """The second by which each type existed: those seen, and all that the tech rules add."""
        known = {name: min(times) for name, times in seen.items() if min(times, default=inf) <= at}
        waiting = list(known)
        for name in waiting:
            for needed in self.needs(name):
                if known.get(needed, inf) > known[name]:
                    known[needed] = known[name]
                    waiting.append(needed)
        return known

    def _prior(self, until: float) -> Doubles:
        return np.where(self.past.lasting(until), self._matchup, 0.0)

    def _tactics(self, fit: Fit, seen: Scouted, at: float) -> dict[str, float]:
        prior = np.where(self._same, 1, OTHER_MATCHUP_EARLY)
        chances = (prior @ fit.tactics / (prior @ fit.sides)).clip(1 - SURE, SURE)
        shown = [
            Made(n, min(times), p) for (n, p), times in seen.placed.items() if min(times) <= at
        ]
        sure = dict.fromkeys(proven(self.race, shown), 1.0)
        return dict(zip(TACTICS, chances.tolist(), strict=True)) | sure

    def _with_own_tactics(self, chances: dict[str, float]) -> dict[str, float]:
        """The odds grow by as much as this opponent uses a tactic more than players do."""
        lifts = self._lifts if chances else {}
        return chances | {n: chances[n] * x / (chances[n] * (x - 1) + 1) for n, x in lifts.items()}

    @cached_property
    def _usual_tactics(self) -> dict[str, float]:
        return self.recognise(Scouted(), 0)

    @cached_property
    def _lifts(self) -> dict[str, float]:
        past = [each.own.tactics for each in self._games[::-1] if each.own.tactics is not None]
        lifts, weights = {}, FADING ** np.arange(len(past))
        for name, usual in self._usual_tactics.items() if past else ():
            votes = weights @ [name in each for each in past] + REPLAYS_COUNT_AS * usual
            own = float(votes / (weights.sum() + REPLAYS_COUNT_AS))
            lifts[name] = own / (1 - own) * (1 - usual) / usual
        return lifts

    def _recall(self, known: dict[str, float], fit: Fit, at: float, until: float) -> Doubles:
        """Each past side's weight. They add up to how many sides fit."""
        # A rush may well end the game, so one that did still says what is made until then.
        decisive = self.early.rushed & (self.past.seconds > at) & (self.past.seconds < until)
        weights = np.where(decisive, self._matchup, self._prior(until))
        weights *= self.past.made.weigh(known, LATE_SECONDS) * (fit.sides + 1e-30)
        scaled: Doubles = weights * weights.sum() / (weights @ weights)
        return scaled

    def _share(self, weights: Doubles, happened: Bools, until: float) -> Doubles:
        """The fewer sides fit, the more the matchup's usual play fills in."""
        prior = self._prior(until)
        fitting, usual = np.array([weights, prior], np.float32) @ happened.astype(np.float32)
        usual = (usual + 0.1) / (prior.sum() + 0.5)
        shares: Doubles = (fitting + USUAL_GAMES * usual) / (weights.sum() + USUAL_GAMES)
        return shares

    def _makes(self, weights: Doubles, at: float, until: float) -> Doubles:
        return self._share(weights, self.past.made.between(at, until), until).clip(1 - SURE, SURE)

    def _with_own_past(self, usual: Doubles, known: dict[str, float], until: float) -> Doubles:
        """Each past match votes for what it showed by then, and a little for what it hid."""
        if not (self._meetings or self._replays):
            return usual
        seconds = [each.about["seconds"] for each in self._shown.episodes]
        shown, lasted = self._shown.first <= until, np.array(seconds)[:, None] >= until
        fit = self._shown.weigh(known, LATE_SECONDS)[:, None] * (shown | lasted)
        later = np.cumsum((fit > 0)[::-1], axis=0)[::-1] - 1
        weights = fit * FADING**later
        prior = np.nan_to_num(usual, nan=UNKNOWN)
        unseen = prior * self._missed / (prior * self._missed + 1 - prior)
        unseen = np.outer(
            np.arange(len(shown)) >= len(self._replays), unseen
        )  # A replay hides none.
        votes = (weights * np.where(shown, 1, unseen)).sum(axis=0) + REPLAYS_COUNT_AS * prior
        chances = np.where(prior == 1, 1, votes / (weights.sum(axis=0) + REPLAYS_COUNT_AS))
        return np.where(np.isnan(usual) & ~weights.any(axis=0), np.nan, chances)

    @cached_property
    def _shown(self) -> Timelines:
        """The opponent's replays and then past matches, with what the tech rules add to each."""
        parts = [
            *map(_timeline, self._replays),
            *([self._meetings.shown] if self._meetings else ()),
        ]
        shown = Timelines.joined(parts, self.names)
        for first in shown.first:
            seen = {name: [at] for name, at in zip(self.names, first, strict=True) if at < inf}
            for name, second in self._implied(seen, inf).items():
                if name in shown.places:
                    first[shown.places[name]] = second
        return shown

    def _prediction(self, chances: Doubles, likeness: Doubles) -> Prediction:
        episodes = self.past.made.episodes
        nearest = np.argsort(-likeness * self._named, kind="stable")[: 2 * RESEMBLED]
        ids = dict.fromkeys(
            episodes[row].id for row in nearest if likeness[row] * self._named[row] > 0
        )
        units = zip(self.past.roster.units, chances[self._units].tolist(), strict=True)
        return Prediction(dict(units), tuple(ids)[:RESEMBLED], episodes[0].about["workers"])

    @cached_property
    def _named(self) -> Bools:
        return np.array([not each.id.startswith(UNNAMED) for each in self.past.made.episodes])


def _timeline(game: Outline) -> Timelines:
    """An outline says nothing of what came after its end."""
    first, about = game.own.first, {"seconds": min(game.seconds, OUTLINED_SECONDS)}
    places, seconds = np.arange(len(first)), np.array([*first.values()], float)
    return Timelines([Episode(game.id, {}, about=about)], [*first], 0 * places, places, seconds)


def _mean(chances: Sequence[dict[str, float]]) -> dict[str, float]:
    """Of those that say anything."""
    said = [each for each in chances if each]
    return {name: sum(each[name] for each in said) / len(said) for one in said for name in one}
