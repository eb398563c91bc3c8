"""The paper's StarCraft experiment: PR, SP and PS learn to gather, build and produce."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from famml_bots.sc2.knowledge.orders import OrderRules
from famml_core import Agent, Flags, Number, ProceduralMemory, Schema
from famml_core.agent import MODES
from famml_core.schema import Event
from famml_tools.experiments.buildup import ACTIONS, BUILDINGS, UNITS, BuildUp, Tally
from famml_tools.experiments.results import Chart, Result, spelled, with_interval
from famml_tools.experiments.runs import Progress, repeat

FULL_MARKS = Tally(resources=5000, units=50, buildings=25)
"""Each is a third of the score. A building counts as two units, since the cheapest cost so."""

STATE = Schema(
    Number("minerals", 0, 400, whole=True, clip=True),
    Number("gas", 0, 200, whole=True, clip=True),
    Number("supply", 0, 4, whole=True, clip=True),
    Flags("has", BUILDINGS),
)
"""Procedural memory sees all that the resource rules see, so it can learn to do without them."""

VIGILANCE = {"minerals": 0.88, "gas": 0.5, "supply": 0.3}

UNTRIED, TRANSFER = 0.15, 0.16
"""Waiting is worth more than an untried order, or one that is never affordable would stay first."""
EXPLORE, EXPLORE_FADING, EXPLORE_LEAST = 0.8, 0.88, 0.02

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


class BuildUpBot:
    """The one `Agent`, with resource rules that start empty. `pr` never consults them."""

    def __init__(self, method: str, seed: int) -> None:
        self.rules = OrderRules()
        self.agent = Agent(
            ProceduralMemory(STATE, ACTIONS, vigilance=VIGILANCE, initial=UNTRIED, discount=0.2),
            feasible=self.rules.allows,
            mode=method,
            transfer=TRANSFER,
            explore=EXPLORE,
            seed=seed,
        )

    def play(self, game: BuildUp) -> tuple[float, ...]:
        """Play a game and learn from it; gives a `GAME`."""
        agent, turns = self.agent, []
        senses, available = game.senses(), game.available()
        while not game.over:
            asked, start = agent.queries, perf_counter()
            action = agent.act(senses, available)
            seconds, asked = perf_counter() - start, agent.queries - asked
            gathered, outcome = game.tally().resources, game.play(action)
            self.rules.learn(senses | outcome | {"action": action})
            earned = reward(action, outcome, game.tally().resources - gathered)
            refused = outcome.get("outcome") == "refused"
            senses, available = game.senses(), game.available()
            agent.observe(senses, earned, refused=refused, available=available)
            turns.append((100 * refused, asked, 1e6 * seconds))
        agent.finish()  # The clock cut the game off, and the state does not show the clock.
        agent.explore = max(agent.explore * EXPLORE_FADING, EXPLORE_LEAST)
        refusals, queries, times = np.transpose(turns)
        # The slowest tenth would count the moments that other programs ran.
        time = np.sort(times)[: len(times) * 9 // 10].mean()
        return score(game.tally()), *game.tally(), refusals.mean(), queries.mean(), time


def score(tally: Tally) -> float:
    """From 0 to 1."""
    return sum(min(got / full, 1) for got, full in zip(tally, FULL_MARKS, strict=True)) / 3


def reward(action: str, outcome: Event, gathered: float) -> float:
    """What a turn adds to the score, less half of what its minerals could have added otherwise."""
    paid, refused = (outcome.get("outcome") == each for each in ("paid", "refused"))
    gain = score(Tally(gathered, paid and action in UNITS, paid and action in BUILDINGS))
    return float(30 * gain - 0.002 * outcome.get("took_minerals", 0) - 0.1 * refused)


def play(method: str, seed: int, games: int) -> Games:
    """One run: a new player's games, in order."""
    # A throwaway player loads the kernels, or their loading would pass for slow early decisions.
    BuildUpBot(method, seed).play(BuildUp(seed))
    player = BuildUpBot(method, seed)
    return np.array([player.play(BuildUp(seed + game)) for game in range(games)], GAME)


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
        order = ("pr", "ps", "sp")  # The dashes of sp go on top of ps, whose score it shares.
        return Chart(title, "game", y, {name: curve(records[name]).tolist() for name in order})

    return Result(
        "StarCraft build-up",
        {"engine": "practice", "runs": runs, "games": games, "seed": seed},
        methods,
        COLUMNS,
        charts=[
            chart("Learning", "score", lambda games: games["score"].mean(axis=0)),
            chart("Refusals", "% of turns", lambda games: games["refused_percent"].mean(axis=0)),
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
