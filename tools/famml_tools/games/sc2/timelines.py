"""An episode's events as rows that a person reads."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from famml_tools.cli.output import clock
from replay_store import Header
from replay_store.sc2replay import LOOPS_A_SECOND


def timeline(header: Header, events: pa.Table) -> tuple[list[str], Iterator[list[Any]]]:
    """The headings and the rows."""
    if header.kind == "replay":
        return ["time", "player", "event", "what"], _tracked(header, events.to_pylist())
    return ["time", "event", "what", "bank", "because"], _decisions(events.to_pylist())


def _decisions(rows: list[dict[str, Any]]) -> Iterator[list[Any]]:
    """Every order and choice, and the first enemy of each type."""
    met: set[str] = set()
    for row in rows:
        if row["enemy"] in met:
            continue
        met.update({row["enemy"]} - {None})
        outcome = " ".join(filter(None, [row["outcome"] or row["event"], row["code"]]))
        if row["took_minerals"] is not None:
            outcome += f" {row['took_minerals']}/{row['took_gas']}"
        bank = "" if row["minerals"] is None else f"{row['minerals']}/{row['gas']}"
        what = row["action"] or row["enemy"]
        yield [clock(row["loop"] / LOOPS_A_SECOND), outcome, what, bank, row["rule"]]


def _tracked(header: Header, rows: list[dict[str, Any]]) -> Iterator[list[Any]]:
    """What the players made, researched and lost after the start."""
    names = {player["id"]: player["name"] or f"player {player['id']}" for player in header.players}
    owners: dict[int, int] = {}
    types: dict[int, str] = {}
    for row in rows:
        unit, kind = row["unit"], row["kind"]
        if unit is not None:
            owners[unit] = row["player"] or owners.get(unit, 0)
            types[unit] = row["unit_type"] or types.get(unit, "")
        player = names.get(row["player"] if unit is None else owners[unit])
        what = row["upgrade"] or types.get(unit)
        if row["loop"] and player and what not in (None, "Larva", "Egg"):
            yield [clock(row["loop"] / LOOPS_A_SECOND), player, kind.replace("_", " "), what]
