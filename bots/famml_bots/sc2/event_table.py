"""A played match or a replay as one table of events, so that an analysis is written once.

| `event` | Says | In a played match |
|---|---|---|
| `ordered` | a unit or upgrade was ordered, or a building placed. Zerglings are two rows | own |
| `finished` | it was done; at second 0, what a player starts with | own |
| `died` | it was lost. What is used up, cancelled or feigned is left out | own, and enemies seen |
| `seen` | it first showed | enemies; in a replay, everything as it appears |
| `totals` | a player's `TOTALS`, every 7 seconds | own |

`player` is always the owner. In a played match the bot is 1 and the enemy 2.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from famml_bots.sc2.recording.events import ENEMY, US
from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.columns import Bools, Ints, integers, matches, texts
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.replays.lives import NEVER
from famml_bots.sc2.replays.orders import Order
from famml_bots.sc2.roster import ALIASES, PASSING, PROXIES, RACE_OF, STRUCTURES, UPGRADED_FROM
from famml_core import Episode
from replay_store.columns import Columns
from replay_store.sc2replay import LOOPS_A_SECOND

TOTALS = (
    *("minerals", "gas", "minerals_income", "gas_income"),
    *("workers", "supply_used", "supply_cap", "army_value"),
)
MOST_SUPPLY = 200

COLUMNS = pa.schema(
    {
        "second": pa.float64(),
        "event": pa.string(),
        "player": pa.int64(),
        "type": pa.string(),
        "unit": pa.int64(),
        "x": pa.int64(),
        "y": pa.int64(),
        "progress": pa.float64(),  # Of a building that is seen, or that dies unfinished.
        "killer": pa.string(),
        "killer_player": pa.int64(),
        "killer_unit": pa.int64(),  # Only a replay says.
        "attackers": pa.int64(),  # Only a played match says: how many of `killer` were near.
        "undetected": pa.int64(),  # 1 if what was seen, or the killer, showed only as a blur.
        **dict.fromkeys(TOTALS, pa.float64()),
    }
)

Orders = Callable[[ReplayGame, Player], Sequence[Order]]

_PLACED = [*{*STRUCTURES, "Reactor"} - UPGRADED_FROM.keys()]


def event_table(episode: Episode, orders: Orders | None = None) -> pa.Table:
    """The events in the order of time, with the `COLUMNS`. What is unknown is null.

    A replay shows the start of a building, a warp-in or an egg, and of nothing else. To have every
    unit and upgrade `ordered`, give `orders=memory.orders`, which works out when each began.
    """
    if episode.engine == "replay":
        parts = _replayed(ReplayGame.of_episode(episode), orders)
    else:
        parts = (_played if is_whole(episode) else _played_in_format_1)(_table(episode))
    return pa.concat_tables(parts).sort_by("second").combine_chunks()


def players_of(episode: Episode) -> list[Player]:
    """Each with the `id` that the table uses, a `name`, `race`, `team` and `result`."""
    listed = enumerate(episode.about["players"], start=US)
    players = [{"id": id, "team": min(id, ENEMY), "result": None, **each} for id, each in listed]
    # The header of a match that broke off, or is of format 1, has the race that was asked for.
    if episode.engine != "replay" and [each.get("race") for each in players[1:]] == ["Random"]:
        shown = filter(None, map(RACE_OF.get, _table(episode)["enemy"].unique().to_pylist()))
        players[1]["race"] = next(shown, "Random")
    return [*players]


def is_whole(episode: Episode) -> bool:
    """Not so a match of format 1, which holds only some orders and the enemies seen."""
    if episode.engine == "replay":
        return True
    events = _table(episode)
    return "army_value" in events.column_names and events["army_value"].null_count < len(events)


def _table(episode: Episode) -> pa.Table:
    return cast(Columns, episode.events).table


def _part(loops: Any, **columns: Any) -> pa.Table:
    """A column may be one value for all rows, and one that is left out is null."""
    columns["second"] = np.round(np.asarray(loops, np.float64) / LOOPS_A_SECOND, 2)

    def filled(field: pa.Field) -> Any:
        given = columns.get(field.name)
        if given is None or isinstance(given, str | int):
            return pa.repeat(pa.scalar(given, field.type), len(loops))
        if isinstance(given, np.ndarray):
            given = pa.array(given, mask=given < 0)
        return given.cast(field.type)

    return pa.Table.from_arrays([filled(field) for field in COLUMNS], schema=COLUMNS)


def _played_in_format_1(events: pa.Table) -> list[pa.Table]:
    paid = events.filter(pc.equal(events["outcome"], "paid"))
    pairs = paid.filter(pc.is_in(paid["action"], pa.array([*forms.UNITS_AN_ORDER])))
    paid = pa.concat_tables([paid, pairs])
    seen = events.filter(pc.equal(events["event"], "seen"))
    return [
        _part(paid["loop"], event="ordered", player=US, type=paid["action"]),
        _part(seen["loop"], event="seen", player=ENEMY, type=seen["enemy"]),
    ]


def _played(events: pa.Table) -> list[pa.Table]:
    is_about = pc.or_(pc.is_valid(events["type"]), pc.is_valid(events["army_value"]))
    is_told = pc.and_(pc.is_valid(events["loop"]), pc.is_valid(events["player"]))
    events = events.filter(pc.and_(is_about, is_told))
    kinds, placed = events["event"], pc.is_in(events["type"], pa.array(_PLACED))
    # A building counts from when it is placed, as in a replay: its worker may never arrive.
    accepted = pc.and_(pc.equal(kinds, "ordered"), pc.is_null(events["code"]))
    ordered = pc.if_else(placed, pc.equal(kinds, "started"), accepted)
    told = pc.is_in(kinds, pa.array(["finished", "died", "seen", "totals"]))
    pairs = pc.and_(accepted, pc.is_in(events["type"], pa.array([*forms.UNITS_AN_ORDER])))
    events = pa.concat_tables([events.filter(pc.or_(ordered, told)), events.filter(pairs)])
    columns = {name: events[name] for name in COLUMNS.names if name in events.column_names}
    columns["event"] = pc.replace_substring(events["event"], "started", "ordered")
    columns["workers"] = events["worker_count"]
    foe = pc.subtract(US + ENEMY, events["player"])
    columns["killer_player"] = pc.if_else(pc.equal(events["event"], "died"), foe, None)
    return [_part(events["loop"], **columns)]


def _replayed(game: ReplayGame, orders: Orders | None) -> list[pa.Table]:
    life, table = game.life, game.table
    plain = [ALIASES.get(name, name) for name in life.names]
    real = np.array([name in RACE_OF and name not in PASSING for name in plain] + [False])
    real = real[life.type] & (life.player > 0) & ~life.hallucinated
    names = pa.array(plain, pa.string())
    born_at, died_at = _places(game, ("born", "started")), _places(game, ("died",))

    def lives(event: str, loops: Ints, rows: Bools, place: Ints, **more: Any) -> pa.Table:
        rows = rows & real & (loops < NEVER)
        about = {"player": life.player, "unit": life.unit, "x": place[0], "y": place[1], **more}
        about = {name: column[rows] for name, column in about.items()}
        if "killer" in about:
            killers = pa.array([PROXIES.get(name, name) for name in plain], pa.string())
            about["killer"] = killers.take(pa.array(about["killer"], mask=about["killer"] < 0))
        return _part(loops[rows], event=event, type=names.take(life.type[rows]), **about)

    every, known = np.ones(len(real), bool), life.killer >= 0
    # An egg or a cocoon does not show what is in it, and a morph shows when it is done.
    built = life.named("|".join(_PLACED)) & (life.started < life.finished)
    # A player who cancels a building, or merges templars, is named as their killer.
    own_doing = (life.killer_player == life.player) & (
        ~known | (life.unit[life.killer] == life.unit)
    )
    lost = (life.killer_player > 0) & ~life.doubtful & (~own_doing | life.named("Baneling"))
    return [
        _ordered(game, orders, born_at)
        if orders
        else lives("ordered", life.started, life.started < life.finished, born_at),
        lives(
            "seen",
            np.where(built, life.started, life.finished),
            every,
            born_at,
            progress=np.where(built, 0.0, -1),
        ),
        lives("finished", life.finished, every, born_at),
        lives(
            "died",
            life.died,
            lost,
            died_at,
            killer=np.where(known, life.type[life.killer], -1),
            killer_unit=np.where(known, life.unit[life.killer], -1),
            killer_player=life.killer_player,
        ),
        _upgrades(table),
        _totals(table),
    ]


def _ordered(game: ReplayGame, orders: Orders, places: Ints) -> pa.Table:
    given = [(p["id"], each) for p, _ in game.sides for each in orders(game, p)]
    rows = np.array([each.row for _, each in given], np.int64)
    # An upgrade's row is -1, which takes the column that is added here.
    unit, x, y = np.pad([game.life.unit, *places], ((0, 0), (0, 1)), constant_values=-1)[:, rows]
    return _part(
        [each.second * LOOPS_A_SECOND for _, each in given],
        event="ordered",
        player=np.array([id for id, _ in given], np.int64),
        type=pa.array([ALIASES.get(each.name, each.name) for _, each in given], pa.string()),
        unit=unit,
        x=x,
        y=y,
    )


def _places(game: ReplayGame, wanted: tuple[str, ...]) -> Ints:
    """The x and y of each life at its unit's event of such a kind; -1 if it has none."""
    (kinds, kind), unit = texts(game.table, "kind"), integers(game.table, "unit")
    rows = np.flatnonzero(matches(kinds, "|".join(wanted))[kind])
    if not len(rows):
        return np.full((2, len(game.life.unit)), -1)
    rows = rows[np.argsort(unit[rows], kind="stable")]
    rows = rows[np.searchsorted(unit[rows], game.life.unit).clip(max=len(rows) - 1)]
    places = np.stack([integers(game.table, axis)[rows] for axis in "xy"])
    return np.where(unit[rows] == game.life.unit, places, -1)


def _upgrades(table: pa.Table) -> pa.Table:
    names, upgrade = texts(table, "upgrade")
    loop, player = integers(table, "loop"), integers(table, "player")
    rows = (upgrade >= 0) & (loop > 0) & ~matches(names, forms.COSMETIC)[upgrade]
    types = pa.array(names, pa.string()).take(upgrade[rows])
    return _part(loop[rows], event="finished", player=player[rows], type=types)


def _totals(table: pa.Table) -> pa.Table:
    rows = integers(table, "workers") >= 0

    def column(name: str) -> Any:
        return np.asarray(table[name].fill_null(0))[rows]

    totals: Mapping[str, Any] = {name: column(name) for name in ("player", *TOTALS[:-2])} | {
        "supply_cap": np.minimum(column("supply_made"), MOST_SUPPLY),
        "army_value": column("minerals_current_army") + column("gas_current_army"),
    }
    return _part(column("loop"), event="totals", **totals)
