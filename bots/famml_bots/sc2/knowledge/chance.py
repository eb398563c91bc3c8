"""The chance to win, from how two sides stand: a logistic model that replays teach."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.roster import ROSTERS
from famml_core import Episode
from famml_core.arrays import Doubles
from replay_store.sc2replay import LOOPS_A_SECOND


def _money(total: str) -> tuple[tuple[str, ...], float]:
    return (f"minerals_{total}", f"gas_{total}"), 1000


PURPOSES = ("army", "economy", "technology")
MEASURES: dict[str, tuple[tuple[str, ...], float]] = {
    "workers": (("workers",), 10),
    "minerals_income": (("minerals_income",), 400),
    "gas_income": (("gas_income",), 400),
    "bank": (("minerals", "gas"), 1000),
    "supply_used": (("supply_used",), 20),
    "supply_cap": (("supply_made",), 20),
    "active": _money("active_forces"),
    **{purpose: _money(f"current_{purpose}") for purpose in PURPOSES},
    **{f"coming_{purpose}": _money(f"in_progress_{purpose}") for purpose in PURPOSES},
    **{f"lost_{purpose}": _money(f"lost_{purpose}") for purpose in PURPOSES},
}
"""A side's standing: the totals that each measure adds up, and an amount of it that is small."""

TREND_SECONDS = 30
STAGES = (120, 360, 600, 1200)
"""The seconds at which each race has an edge of its own; between them it is interpolated."""
LATE = (180, 900)
"""From the first second to the last, a lead's weight goes from its early to its late one."""
SAMPLE_SECONDS, MOST_SAMPLES_A_GAME, SAMPLES_KEPT = 60, 40, 20_000
FEWEST_GAMES = 5
_STEPS = 127  # A lead is kept in one byte.
_SMALL = np.array([small for _, small in MEASURES.values()])
_TOTALS = [name for totals, _ in MEASURES.values() for name in totals]
_FIRSTS = [_TOTALS.index(totals[0]) for totals, _ in MEASURES.values()]
_RACES = tuple(ROSTERS)
_FEATURES = 4 * len(MEASURES) + len(_RACES) * len(STAGES)


class Chance(Noticing[NDArray[np.int8]], Estimator):
    """Keeps a sample a minute of each one-on-one game, and fits them when it is asked."""

    kind = "chance"

    def __init__(self) -> None:
        self.games = 0
        self._samples = [np.zeros((0, 2 * len(MEASURES) + 4), np.int8)]
        """A row holds the leads now and a little before, the minute, both races, and who won."""
        self._weights: Any = np.zeros(_FEATURES)
        self._precision = np.eye(_FEATURES)
        """What is believed before the samples."""

    def notice(self, game: Episode) -> NDArray[np.int8] | None:
        if not (isinstance(game, ReplayGame) and game.duel):
            return None
        sides = game.duel[0]
        minutes = np.arange(1, min(game.seconds / SAMPLE_SECONDS, MOST_SAMPLES_A_GAME))
        if len(minutes) and {each["result"] for each in sides} == {"victory", "defeat"}:
            seconds = with_earlier(minutes * SAMPLE_SECONDS)
            ahead = leads(*(standing(game, [each], seconds) for each in sides))
            about = [*(_RACES.index(each["race"]) for each in sides), _has_won(sides[0])]
            columns = np.rint(ahead * _STEPS), minutes, np.tile(about, (len(minutes), 1))
            return np.column_stack(columns).astype(np.int8)
        return None

    def tally(self, game: Episode, samples: NDArray[np.int8]) -> None:
        self._samples.append(samples)
        self.games += 1

    def over(self, lower: "Chance") -> "Chance":
        """A model with no samples, which believes what `lower` does and what these add to it."""
        rows = self._kept().astype(np.float64)
        ahead, (minutes, ours, theirs, won) = rows[:, :-4] / _STEPS, rows[:, -4:].T
        races = np.eye(len(_RACES))
        edge = races[ours.astype(int)] - races[theirs.astype(int)]
        features = _features(ahead, minutes * SAMPLE_SECONDS, edge)
        fitted = Chance()
        fitted.games = self.games + lower.games
        # Beliefs add up as evidence does. Each holds the blank one, which must count once.
        prior = lower._precision + self._precision - fitted._precision
        pull = lower._precision @ lower._weights + self._precision @ self._weights
        weights = np.linalg.solve(prior, pull)
        for _ in range(20):
            p = _logistic(features @ weights)
            fitted._precision = prior + (features.T * (p * (1 - p))) @ features
            slope = features.T @ (won - p) + pull - prior @ weights
            weights += (step := np.linalg.solve(fitted._precision, slope))
            if np.abs(step).max() < 1e-3:
                break
        fitted._weights = weights
        return fitted

    def odds(self, ahead: Doubles, seconds: Doubles, races: Sequence[str] = ()) -> Doubles:
        """Of winning, given `leads`; `races` are both players', in a one-on-one game."""
        edge = np.zeros((len(seconds), len(_RACES)))
        if len(races) == 2 and set(races) <= set(_RACES):
            edge[:, _RACES.index(races[0])] += 1
            edge[:, _RACES.index(races[1])] -= 1
        return np.asarray(np.exp(_features(ahead, seconds, edge) @ self._weights))

    def snapshot(self) -> dict[str, Any]:
        belief = {"weights": self._weights, "precision": self._precision}
        return {"games": self.games, "samples": self._kept()} | (
            belief if self._weights.any() else {}
        )

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.games, self._samples = snapshot["games"], [snapshot["samples"]]
        if "weights" in snapshot:
            self._weights, self._precision = snapshot["weights"], snapshot["precision"]

    def _kept(self) -> Any:
        self._samples = [np.concatenate(self._samples)[-SAMPLES_KEPT:]]
        return self._samples[0]


def with_earlier(seconds: Doubles) -> Doubles:
    """The seconds at which `leads` needs a standing."""
    return np.concatenate([seconds, seconds - TREND_SECONDS])


def standing(game: ReplayGame, side: Sequence[Player], seconds: Doubles) -> Doubles:
    """[second, measure] of some players together, from the last totals at or before each second."""
    found = np.zeros((len(seconds), len(MEASURES)))
    for player in side:
        loops, totals = game.totals(player, _TOTALS)
        samples = np.zeros((len(loops) + 1, len(MEASURES)))
        samples[1:] = np.add.reduceat(np.where(np.isnan(totals), 0, totals), _FIRSTS, axis=1)
        found += np.maximum(samples[loops.searchsorted(seconds * LOOPS_A_SECOND + 1e-6)], 0)
    return found


def leads(ours: Doubles, theirs: Doubles) -> Doubles:
    """From standings at the seconds of `with_earlier`: each lead from -1 to 1, now and earlier."""
    return np.hstack(np.split((ours - theirs) / (ours + theirs + _SMALL), 2))


def _features(ahead: Doubles, seconds: Doubles, edge: Doubles) -> Doubles:
    """Each changes its sign when the sides swap, so that their chances add up to 1.

    A halved feature has its weight held nearer to 0.
    """
    now, earlier = np.hsplit(ahead, 2)
    late = np.interp(seconds, LATE, (0, 1))[:, None]
    stages = (np.interp(seconds, STAGES, each)[:, None] for each in np.eye(len(STAGES)))
    halved = now - earlier, now * (1 - late), now * late
    return np.hstack([now, *(each / 2 for each in halved), *(edge * each for each in stages)])


def _logistic(score: Doubles) -> Doubles:
    return 0.5 + 0.5 * np.tanh(score / 2)


def _has_won(player: Player) -> bool:
    return bool(player["result"] == "victory")
