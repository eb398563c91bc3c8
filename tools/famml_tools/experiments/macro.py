"""The paper's StarCraft experiment: `FammlBot` learns to gather, build and produce in each mode."""

import asyncio
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from loguru import logger
from numpy.typing import NDArray
from sc2.data import Difficulty, Race
from sc2.data import Result as Ending
from sc2.player import Bot, Computer

from famml_bots.sc2 import FammlBot
from famml_bots.sc2.knowledge.choices import OPENING
from famml_core.agent import MODES
from famml_tools.arenas.sc2.versus import play_match
from famml_tools.experiments.results import Chart, Result, spelled, with_interval
from famml_tools.experiments.runs import Progress, repeat

GAME_SECONDS = 240


class Tally(NamedTuple):
    resources: float
    """Minerals and gas gathered."""
    units: float
    buildings: float


FULL_MARKS = Tally(resources=6000, units=60, buildings=30)
"""Each is a third of the score. A building counts as two units, since the cheapest cost so."""

PER_DECISION = ("refused_percent", "queries_per_decision", "decision_us")
GAME = np.dtype([(name, float) for name in ("score", *Tally._fields, *PER_DECISION)])
Games = NDArray[Any]
"""A `GAME` for each game of a run, or a row of them for each run."""


WINDOW = 5
"""How many games count as a run's start, and as its end."""

COLUMNS = {
    "score": "score",
    "score_low": "95% from",
    "score_high": "to",
    "resources": "resources",
    "units": "units",
    "buildings": "buildings",
    "refused_percent": "refused %",
    "decision_us": "decision us",
    "early_decision_us": "first five",
    "late_decision_us": "last five",
    "queries_per_decision": "queries",
}


class BuildUpBot(FammlBot):
    """Counts what its decisions cost, and rewards its choice of opening with the score."""

    def __init__(self, home: str, mode: str, seed: int) -> None:
        super().__init__(home, blank=True, mode=mode, seed=seed)
        self.decisions: list[float] = []
        """The seconds that each took."""
        self.game: tuple[float, ...] = ()
        """A `GAME`, once it is over."""

    async def decide(self) -> None:
        start = perf_counter()
        await super().decide()
        self.decisions.append(perf_counter() - start)

    async def on_end(self, game_result: Ending) -> None:
        gathered = self.state.score.collected_minerals + self.state.score.collected_vespene
        units = self.supply_workers + len(self.units - self.workers)
        tally = Tally(gathered, units, len(self.structures))
        self.memory.reward(OPENING, score(tally))
        await super().on_end(game_result)
        figures, count = self.recorder.figures, len(self.decisions)
        # The slowest tenth would count the moments that other programs ran.
        seconds = np.sort(self.decisions)[: count * 9 // 10].mean()
        refused = 100 * figures["refused"] / figures["orders"]
        self.game = score(tally), *tally, refused, self.memory.orders.queries / count, 1e6 * seconds


def score(tally: Tally) -> float:
    """From 0 to 1."""
    return sum(min(got / full, 1) for got, full in zip(tally, FULL_MARKS, strict=True)) / 3


def play(method: str, seed: int, games: int) -> Games:
    """One run: the games of a bot that starts with no memory, in order."""
    logger.disable("sc2")
    rival, played = Computer(Race.Terran, Difficulty.VeryEasy), []
    with TemporaryDirectory() as home:
        for each in range(seed, seed + games):
            bot = BuildUpBot(home, method, each)
            match = play_match(Bot(Race.Terran, bot), rival, seed=each, limit=GAME_SECONDS)
            if error := asyncio.run(match).errors[0]:
                raise error
            played.append(bot.game)
    return np.array(played, GAME)


def run(runs: int, games: int, seed: int, progress: Progress | None = None) -> Result:
    played = repeat(partial(play, games=games), MODES, runs, seed, progress)
    records = {method: np.stack(each) for method, each in played.items()}
    methods = {method: figures(each) for method, each in records.items()}
    notes = []
    for method in ("sp", "ps"):
        lead = records[method]["score"] - records["pr"]["score"]  # Runs of one seed are paired.
        for name, part, words in (
            ("score", lead, "all"),
            ("late_score", lead[:, -WINDOW:], "last"),
        ):
            gap = with_interval(f"{name}_over_pr", part.mean(axis=1), digits=4)
            methods[method] |= gap
            span = f"{words} {part.shape[1]} games"
            notes.append(f"{method} minus pr, {span}: {spelled(gap, '+.3f')}")

    def chart(title: str, y: str, curve: Callable[[Games], Any]) -> Chart:
        return Chart(title, "game", y, {name: curve(records[name]).tolist() for name in MODES})

    return Result(
        "StarCraft build-up",
        {"engine": "practice", "runs": runs, "games": games, "seed": seed},
        methods,
        COLUMNS,
        charts=[
            chart("Learning", "score", lambda games: games["score"].mean(axis=0)),
            chart("Refusals", "% of orders", lambda games: games["refused_percent"].mean(axis=0)),
            chart("Decision time", "microseconds a decision", _decision_us),
        ],
        notes=[*notes, "The paper gives only plots: SP and PS above PR, and their times falling."],
    )


def figures(games: Games) -> dict[str, float | None]:
    """Sum up one method's runs: means over all games, and over the first and the last few."""
    times, queries = _decision_us(games), games["queries_per_decision"]
    means = {
        **{name: games[name] for name in (*Tally._fields, *PER_DECISION)},
        "decision_us": times,
        "early_decision_us": times[:WINDOW],
        "late_decision_us": times[-WINDOW:],
        "early_queries_per_decision": queries[:, :WINDOW],
        "late_queries_per_decision": queries[:, -WINDOW:],
    }
    return {
        **with_interval("score", games["score"].mean(axis=1), digits=4),
        **with_interval("late_score", games["score"][:, -WINDOW:].mean(axis=1), digits=4),
        **{name: round(float(values.mean()), 2) for name, values in means.items()},
    }


def _decision_us(games: Games) -> Any:
    return np.median(games["decision_us"], axis=0)
