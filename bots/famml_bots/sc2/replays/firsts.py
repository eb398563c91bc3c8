"""When a player first started and finished each type, and where the first came from."""

import numpy as np

from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.replays.lives import NEVER
from famml_bots.sc2.roster import ROSTERS
from famml_core.arrays import Ints
from replay_store.sc2replay import LOOPS_A_SECOND

STARTED, FINISHED, MAKER, CYCLE = range(4)
_SHORTEST_CYCLE = 10


def firsts(game: ReplayGame, player: Player) -> Ints:
    """For each type of the roster: the loops at which one was first started and first finished, the
    building that made the first, and the commonest seconds from one unit of a building to the next.
    -1 stands for none."""
    life, roster, places = game.life, ROSTERS[player["race"]], game.places(player)
    table = np.full((len(roster.names), 4), -1, np.int64)
    real = (places >= 0) & ~life.hallucinated & ~life.doubtful
    for column, loops in (FINISHED, life.finished), (STARTED, life.started):
        rows = np.flatnonzero(real & (loops < NEVER))
        rows = rows[np.argsort(loops[rows], kind="stable")]
        types, first = np.unique(places[rows], return_index=True)
        first = rows[first]
        table[types, column] = loops[first]
    sources = np.array([roster.places.get(name, -1) for name in life.names] + [-1])
    creators = np.where(life.creator >= 0, places[life.creator], -1)
    makers = np.where(life.source >= 0, sources[life.source], creators)[first]
    table[types, MAKER] = np.where(makers < len(roster.structures), makers, -1)
    # Where the first one has no start of its own, its birth stands for both.
    untimed = life.started[first] == life.finished[first]
    table[types[untimed], FINISHED] = life.finished[first[untimed]]
    for place in types[untimed & (life.started[first] > 0)]:
        # Too early a start would show an order without its prerequisite.
        table[place, STARTED] -= game.morph_loops(roster.names[place]).shortest

    rows = np.flatnonzero((life.creator >= 0) & real)
    rows = rows[np.lexsort((life.finished[rows], life.creator[rows]))]
    maker, born = life.creator[rows], life.finished[rows]
    free = np.where(np.diff(maker, prepend=-1) == 0, np.roll(born, 1), life.finished[maker])
    cycle = np.rint((born - free) / LOOPS_A_SECOND).astype(np.int64)
    usable = (cycle >= _SHORTEST_CYCLE) & (cycle < 128)
    tally = np.bincount((places[rows] * 128 + cycle)[usable], minlength=128 * len(table))
    tally = tally.reshape(-1, 128)
    table[:, CYCLE] = np.where(tally.any(axis=1), tally.argmax(axis=1), -1)
    for name, loop in game.swaps(player).items():
        if not 0 <= table[roster.places[name], FINISHED] <= loop:
            table[roster.places[name], FINISHED] = loop
    return table
