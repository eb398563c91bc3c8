"""The games that one race won, in replays and in our own matches, as tables to recall from."""

from collections import Counter
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.production.recipes import Recipes
from famml_bots.sc2.bot.races import KITS
from famml_bots.sc2.knowledge.history import SAMPLE_LOOPS, TOTALS, UNNAMED, History
from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.knowledge.tactics import PROXY_SECONDS
from famml_bots.sc2.knowledge.wins import SECONDS_KEPT, Wins
from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.replays.forms import UNITS_AN_ORDER
from famml_bots.sc2.roster import ROSTERS, UPGRADED_FROM
from famml_bots.sc2.scouted import PROXY
from famml_core import Timelines
from famml_core.arrays import Doubles
from famml_core.memory.precedence import release
from replay_store.sc2replay import LOOPS_A_SECOND

MOST_OF_A_KIND = 12
TIMES = np.arange(0, SECONDS_KEPT + 1, 30.0)
ENEMIES = [name for roster in ROSTERS.values() for name in roster.names]


@dataclass(frozen=True)
class Winners:
    """The first axis of each table is the game. A type's place is that in the `Recipes`."""

    names: NDArray[Any]
    prior: Doubles
    """The logarithm of how much a game counts before anything has happened."""
    copied: Doubles
    """How far the user has asked for its player's style, by importing mostly their games."""
    seconds: Doubles
    ordered: NDArray[Any]
    """[game, type, nth]: when it was ordered; infinite if it never was."""
    made: NDArray[Any]
    """[game, time, type]: how many there had been by each of the `TIMES`."""
    workers: Doubles
    army: Doubles
    """[game, time]. The army is in supply."""
    enemies: Doubles
    """[game, type]: when the enemy first had each of the `ENEMIES`."""

    @classmethod
    def recalled(cls, memory: BotMemory, recipes: Recipes, race: str, versus: str) -> "Winners":
        parts = _replayed(memory, recipes, race, versus), _played(memory, recipes, race, versus)
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.names)


def _replayed(memory: BotMemory, recipes: Recipes, race: str, versus: str) -> Winners:
    histories = [layer.of("replay", History) for layer in memory.learned.layers]
    sides = Sides.recalled(race, memory.workers, histories)
    games, players = sides.made.episodes, sides.about("player").tolist()
    imported = np.array([not each.id.startswith(UNNAMED) for each in games], bool)
    played = Counter(player for player, own in zip(players, imported, strict=True) if own)
    share = np.array([played[each] for each in players]) / max(played.total(), 1)
    releases = [release(each.version)[:1] for each in games]
    prior = tuning.NEWEST_PATCH * np.array([each == max(releases) for each in releases])
    prior += imported * (tuning.IMPORTED + tuning.ONE_PLAYER * share)
    won = sides.about("result") == "victory"
    prior -= tuning.OTHER_MATCHUP * _differs(sides.versus, versus) + tuning.DEFEAT * ~won
    prior -= tuning.PROXIED * (sides.placed(PROXY).first <= PROXY_SECONDS).any(axis=1)
    rows = np.flatnonzero(won | imported)
    rows = rows[np.argsort(-prior[rows], kind="stable")[: tuning.GAMES_WEIGHED]]

    made = Timelines.joined([sides.made], [*recipes])
    # A replay shows a building when it is begun, and all else when it is ready.
    took = [0 if r.site and n not in UPGRADED_FROM else r.seconds for n, r in recipes.items()]
    ordered = made.earliest(MOST_OF_A_KIND, np.inf).T[rows].swapaxes(1, 2) - np.c_[took]
    # Replays also count the Extractor that was cancelled at once, for the supply of its Drone.
    gas = ordered[:, made.places[KITS[race].gas]]
    tricked = gas[:, 0] < tuning.TRICK_SECONDS
    gas[tricked] = np.pad(gas[tricked, 1:], ((0, 0), (0, 1)), constant_values=np.inf)
    samples = np.minimum(np.rint(TIMES * LOOPS_A_SECOND / SAMPLE_LOOPS), sides.totals.shape[1] - 1)
    totals = sides.totals[rows][:, samples.astype(int)]
    workers, supply = (
        np.nan_to_num(np.fmax.accumulate(totals[..., TOTALS.index(each)], axis=1))
        for each in ("workers", "supply_used")
    )
    return Winners(
        np.array([f"replay {games[row].id}" for row in rows.tolist()], object),
        prior[rows],
        np.minimum(2 * imported * share, 1)[rows],
        sides.seconds[rows],
        ordered,
        made.running(TIMES)[:, rows].swapaxes(0, 1),
        workers,
        supply - workers,
        Timelines.joined([sides.enemies], ENEMIES).first[rows],
    )


def _played(memory: BotMemory, recipes: Recipes, race: str, versus: str) -> Winners:
    wins = memory.learned.of(memory.journal.header.engine, Wins)
    ids = [i for i in wins.of(race) if wins.memory.origin(i).about["workers"] == memory.workers]
    made = Timelines.joined([wins.memory.timelines("type", "second", ids)], [*recipes])
    abouts = [each.about for each in made.episodes]
    prior = tuning.SAME_OPPONENT * np.array(
        [each["opponent"] == memory.opponent for each in abouts]
    )
    prior -= tuning.OTHER_MATCHUP * _differs(np.array([each["versus"] for each in abouts]), versus)
    ordered = made.earliest(MOST_OF_A_KIND, np.inf).T.swapaxes(1, 2)
    base = made.places[ROSTERS[race].base]  # The first was never ordered.
    ordered[:, base] = np.pad(ordered[:, base, :-1], ((0, 0), (1, 0)))
    games, (seconds, *counts) = wins.memory.gather(ids, "second", "workers", "army")
    curves = np.zeros((2, len(ids), len(TIMES)))
    for game in range(len(ids)):
        rows = (games == game) & ~np.isnan(counts[0])
        curves[:, game] = [np.interp(TIMES, seconds[rows], each[rows]) for each in counts]
    return Winners(
        np.array([f"match {each.id}" for each in made.episodes], object),
        prior,
        np.zeros(len(ids)),
        np.array([each["seconds"] for each in abouts]),
        ordered,
        made.running(TIMES).swapaxes(0, 1) * [UNITS_AN_ORDER.get(name, 1) for name in recipes],
        curves[0],
        curves[1],
        Timelines.joined([wins.memory.timelines("enemy", "second", ids)], ENEMIES).first,
    )


def _differs(races: Doubles, versus: str) -> Doubles:
    return np.array([versus not in ("Random", each) for each in races], float)
