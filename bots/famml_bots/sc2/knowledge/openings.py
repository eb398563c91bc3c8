"""Fusion ART clusters how games begin, and each cluster's winners give its build order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.roster import ROSTERS
from famml_core import Episode, FusionART, Name, Range, Rule
from famml_core.memory.precedence import is_release, release
from famml_core.schema.rules import EVIDENCE_KEPT, remember, wilson
from replay_store.sc2replay import LOOPS_A_SECOND

SECONDS = 240
SHORTEST_GAME = 180
LANDMARKS = {"Terran": 4, "Protoss": 3, "Zerg": 3}
"""How many of a race's first landmarks name an opening."""
VIGILANCE = 0.75
FEWEST_GAMES = 5
MOST_CLUSTERS = 600
WINNERS_KEPT = 60
USUAL_WORKERS = 12
"""A rule about games with another start says so."""

_SCORES = {"victory": 1.0, "tie": 0.5, "defeat": 0.0}
_WIDTH = max(LANDMARKS.values())
_PLAN = Name("plan")


class Step(NamedTuple):
    name: str
    second: float
    """When it is ordered."""


class Start(NamedTuple):
    """How one side of a game began."""

    race: str
    versus: str
    workers: int
    steps: list[Step]
    result: str


@dataclass(frozen=True)
class Opening:
    name: str
    games: int
    win_rate: float
    steps: tuple[Step, ...]
    """The structures that most of its winners made by 4:00, in order."""


@dataclass
class Cluster:
    race: str
    versus: str
    workers: int
    """How many a player starts with. Timings compare only between games that start alike."""
    landmarks: list[str]
    name: str
    results: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By version: the games, the score in them, and the latest episodes."""
    winners: list[list[Step]] = field(default_factory=list)
    """A table of what the latest winners ordered."""


class Openings(Noticing[list[Start]], Estimator):
    kind = "opening"

    def __init__(self) -> None:
        self._art = FusionART([_PLAN.size, _WIDTH], [1.0, VIGILANCE])
        self._clusters: list[Cluster] = []

    def notice(self, game: Episode) -> list[Start] | None:
        if not isinstance(game, ReplayGame) or game.seconds < SHORTEST_GAME:
            return None
        return [
            Start(own["race"], enemy["race"], game.workers(own), _steps(game, own), own["result"])
            for own, enemy in game.duel
            if own["result"] in _SCORES
        ]

    def tally(self, game: Episode, starts: list[Start]) -> None:
        scores = defaultdict(list)
        for start in starts:
            if found := self._cluster(start):
                scores[id(found)].append((found, _SCORES[start.result]))
                if start.result == "victory":
                    found.winners[:] = *found.winners[1 - WINNERS_KEPT :], start.steps
        # Two sides of one game that open alike are one game, which was half won.
        for sides in scores.values():
            blank = {"games": 0, "score": 0.0, "episodes": []}
            results = sides[0][0].results.setdefault(game.version, blank)
            results["games"] += 1
            results["score"] += sum(score for _, score in sides) / len(sides)
            remember(results["episodes"], game.id)

    def openings(self, race: str, versus: str) -> Iterator[tuple[int, tuple[int, ...], Opening]]:
        """Each with the workers that its games start with, and its newest version."""
        for node, results in self._supported(""):
            cluster = self._clusters[node]
            if cluster.race == race and versus in (cluster.versus, "Random") and cluster.winners:
                opening = Opening(cluster.name, *_record(results.values()), _read_out(cluster))
                yield cluster.workers, release(list(results)[-1]), opening

    def rules_of(self, version: str) -> list[Rule]:
        rules = []
        for node, results in self._supported(version):
            cluster, (games, rate) = self._clusters[node], _record(results.values())
            given: dict[str, Any] = {"race": cluster.race, "versus": cluster.versus}
            if cluster.workers != USUAL_WORKERS:
                given["workers"] = cluster.workers
            given["opening"] = cluster.name
            low, high = np.rint(np.array(self._art.read(node)[1]) * SECONDS)
            for place, name in enumerate(cluster.landmarks):
                nth = cluster.landmarks[: place + 1].count(name)
                given[f"{name}{nth if nth > 1 else ''}_at"] = Range(
                    int(low[place]), int(high[place])
                )
            behind = [id for each in results.values() for id in each["episodes"]]
            result, rate = ("victory", rate) if rate >= 0.5 else ("defeat", 1 - rate)
            rule = Rule(
                self.kind,
                given,
                {"result": result},
                support=games,
                confidence=rate,
                interval=wilson(rate, games),
                episodes=tuple(behind[-EVIDENCE_KEPT:]),
                version=list(results)[-1],
            )
            rules.append(rule)
        return sorted(rules, key=lambda r: (r.given["race"], r.given["versus"], -r.support))

    def snapshot(self) -> dict[str, Any]:
        return {"art": self._art.snapshot(), "clusters": [vars(each) for each in self._clusters]}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._art.restore(snapshot["art"])
        self._clusters = [Cluster(**saved) for saved in snapshot["clusters"]]

    def _cluster(self, start: Start) -> Cluster | None:
        race, versus, workers, steps, _ = start
        marks = [step for step in steps if step.name in ROSTERS[race].landmarks][: LANDMARKS[race]]
        if not marks:
            return None
        plan = race, versus, workers, [step.name for step in marks]
        times = [step.second / SECONDS for step in marks] + [1] * (_WIDTH - len(marks))
        node: int = self._art.learn(_PLAN.scale(repr(plan)), times)
        if node < len(self._clusters):
            return self._clusters[node]
        alike = {c.name for c in self._clusters if (c.race, c.versus, c.workers) == plan[:3]}
        name = " > ".join(plan[3])
        names = (f"{name} #{number}" for number in range(2, MOST_CLUSTERS + 3))
        cluster = Cluster(*plan, next(each for each in (name, *names) if each not in alike))
        self._clusters.append(cluster)
        if len(self._clusters) > MOST_CLUSTERS:
            # The rarest goes; of those, the oldest. The last two may be this game's.
            sizes = [sum(r["games"] for r in c.results.values()) for c in self._clusters[:-2]]
            self._art.keep(np.delete(np.arange(len(self._clusters)), np.argmin(sizes)))
            del self._clusters[int(np.argmin(sizes))]
        return cluster

    def _supported(self, version: str) -> Iterator[tuple[int, dict[str, dict[str, Any]]]]:
        for node, cluster in enumerate(self._clusters):
            versions = sorted((v for v in cluster.results if is_release(v, version)), key=release)
            if sum(cluster.results[each]["games"] for each in versions) >= FEWEST_GAMES:
                yield node, {each: cluster.results[each] for each in versions}


def best_openings(
    layers: Iterable[Openings], race: str, versus: str, workers: int | None
) -> list[Opening]:
    """From layers with the least trusted first. All start alike: with `workers` if any does, else
    as in the newest version that has an opening."""
    found = [list(layer.openings(race, versus)) for layer in layers]
    merits = ((start == workers, version, start) for each in found for start, version, _ in each)
    chosen = max(merits, default=[0])[-1]
    alike = ((opening for start, _, opening in each if start == chosen) for each in found)
    return _merged({opening.name: opening for each in alike for opening in _merged(each)}.values())


def _merged(openings: Iterable[Opening]) -> list[Opening]:
    """Best supported first. Those of one name become one, with the steps of the commonest."""
    named: dict[str, Opening] = {}
    for each in sorted(openings, key=lambda opening: -opening.games):
        if (known := named.setdefault(each.name, each)) is not each:
            games = known.games + each.games
            rate = (known.games * known.win_rate + each.games * each.win_rate) / games
            named[each.name] = Opening(each.name, games, rate, known.steps)
    return sorted(named.values(), key=lambda opening: -opening.games)


def _record(results: Iterable[Mapping[str, Any]]) -> tuple[int, float]:
    games, score = np.sum([(each["games"], each["score"]) for each in results], axis=0)
    return int(games), float(score / games)


def _steps(game: ReplayGame, player: Player) -> list[Step]:
    """The structures ordered in time, without those that were cancelled at once."""
    life, places, structures = game.life, game.places(player), ROSTERS[player["race"]].structures
    rows = (places >= 0) & (places < len(structures)) & (life.started > 0) & ~life.cancelled
    took = {place: game.morph_loops(structures[place]).middle for place in set(places[rows])}
    steps = (
        Step(structures[place], (loop - took[place]) / LOOPS_A_SECOND)
        for place, loop in zip(places[rows].tolist(), life.started[rows].tolist(), strict=True)
    )
    return sorted((s for s in steps if 0 <= s.second <= SECONDS), key=lambda step: step.second)


def _read_out(cluster: Cluster) -> tuple[Step, ...]:
    """Each structure at the second by which half of the winners had ordered it."""
    seconds: dict[tuple[str, int], list[float]] = defaultdict(list)
    for steps in cluster.winners:
        counts = Counter[str]()
        for name, second in steps:
            counts[name] += 1
            seconds[name, counts[name]].append(float(round(second)))
    half = (len(cluster.winners) - 1) // 2
    usual = (Step(key[0], sorted(at)[half]) for key, at in seconds.items() if len(at) > half)
    return tuple(sorted(usual, key=lambda step: step.second))
