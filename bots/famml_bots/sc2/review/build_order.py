"""Each player's build order, of a replay or of a played match."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow.compute as pc

from famml_bots.sc2.event_table import event_table, players_of
from famml_bots.sc2.recording.events import US
from famml_bots.sc2.replays.forms import UNITS_AN_ORDER
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.replays.orders import Known, Order, orders, supply_before
from famml_bots.sc2.roster import STRUCTURES, UPGRADED_FROM
from famml_core import Episode
from replay_store.sc2replay import LOOPS_A_SECOND

MOMENT = 0.5 / LOOPS_A_SECOND

Step = dict[str, Any]
BuildOrder = dict[str, Any]
"""One player's, as `famml build-order --json` gives it."""


def build_orders(
    game: Episode, known: Mapping[str, Known], until: float = np.inf
) -> Iterator[BuildOrder]:
    """Up to a second. A played match has only its bot's.

    `known` is what `Sc2Memory.known_orders` gives for the game.
    """
    players = players_of(game)
    for player in [each for each, _ in game.sides] if isinstance(game, ReplayGame) else players[:1]:
        if isinstance(game, ReplayGame):
            steps, totals = _replayed(game, player, known, until), game.table
            totals = totals.rename_columns({"supply_made": "supply_cap"})
        else:
            steps, totals = _played(game, known, until), event_table(game)
        totals = totals.select(["player", "supply_used", "supply_cap"]).drop_null()
        start = totals.filter(pc.equal(totals["player"], player["id"]))[:1].drop_columns("player")
        yield {
            "id": game.id,
            "player": player["id"],
            **{key: player.get(key) for key in ("name", "race", "result")},
            "versus": [each["race"] for each in players if each["team"] != player["team"]],
            "map": game.about.get("map"),
            "engine": game.engine,
            "version": game.version,
            "start": next(iter(start.to_pylist()), None),
            "steps": steps,
        }


def _replayed(
    game: ReplayGame, player: Player, known: Mapping[str, Known], until: float
) -> list[Step]:
    moves = {
        unit: {"second": round(loop / LOOPS_A_SECOND, 1), "name": name}
        for loop, unit, name in game.addon_moves(player)
        if loop <= until * LOOPS_A_SECOND
    }
    return [
        _step(order, moves.get(game.life.unit[order.row]) if order.row >= 0 else None)
        for order in orders(game, player, known)
        if order.second <= until
    ]


def _step(order: Order, moved: Step | None = None) -> Step:
    """What is seldom so is said only where it is."""
    step: Step = {"second": round(order.second, 1), "supply": order.supply, "name": order.name}
    notes = {
        "chrono": round(order.boosted, 1),
        "cancelled": order.cancelled,
        "untimed": not order.timed,
        "becomes": moved if moved and moved["name"] != order.name else None,
    }
    return step | {key: value for key, value in notes.items() if value}


def _played(match: Episode, known: Mapping[str, Known], until: float) -> list[Step]:
    table = event_table(match)
    table = table.filter(pc.equal(table["player"], US))
    ordered, died, totals = (
        table.filter(pc.equal(table["event"], each)).to_pydict()
        for each in ("ordered", "died", "totals")
    )
    made = [*zip(ordered["second"], ordered["type"], strict=True)]

    def takes(name: str) -> float:
        return (known.get(name, Known()).supply or 0) / UNITS_AN_ORDER.get(name, 1)

    grows = players_of(match)[0]["race"] == "Zerg"
    grown = set(STRUCTURES) - UPGRADED_FROM.keys() - {"NydusCanal"} if grows else set()
    changes = [takes(name) - (name in grown) for _, name in made]
    changes += [-takes(name) for name in died["type"]]
    # A step's totals already count what the bot saw in it, and not yet what it ordered.
    times = [second - MOMENT * (name in grown) for second, name in made]
    times += [second - MOMENT for second in died["second"]]
    samples = np.array(totals["second"], float), np.array(totals["supply_used"], float)
    supplies = supply_before(len(made), np.array(times), np.array(changes), *samples)
    steps = zip(made, supplies, strict=True)
    return [_step(Order(*each, supply)) for each, supply in steps if each[0] <= until]
