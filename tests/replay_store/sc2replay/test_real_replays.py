"""The reader against recorded games, with Blizzard's decoder and the manifest as the truth."""

import csv
import os
import re
from functools import cache
from itertools import accumulate

import mpyq
import pytest

from replay_store.sc2replay import EVENT_SCHEMA, ReplayError, read_replay

# Blizzard's decoder is slow, so by default it gets only a part of the tournament files.
STRIDE = 1 if os.environ.get("FAMML_ALL_REPLAYS") else 10

KINDS = {
    "SPlayerStatsEvent": "stats",
    "SUnitBornEvent": "born",
    "SUnitDiedEvent": "died",
    "SUnitOwnerChangeEvent": "owner_changed",
    "SUnitTypeChangeEvent": "type_changed",
    "SUpgradeEvent": "upgrade",
    "SUnitInitEvent": "started",
    "SUnitDoneEvent": "finished",
    "SUnitPositionsEvent": "positions",
    "SPlayerSetupEvent": "setup",
}
COLUMNS = {
    "_gameloop": "loop",
    "m_playerId": "player",
    "m_controlPlayerId": "player",
    "m_upkeepPlayerId": "upkeep_player",
    "m_killerPlayerId": "killer_player",
    "m_unitTypeName": "unit_type",
    "m_creatorAbilityName": "ability",
    "m_upgradeTypeName": "upgrade",
    "m_count": "count",
    "m_x": "x",
    "m_y": "y",
    "m_type": "player_type",
    "m_userId": "user",
    "m_slotId": "slot",
}
UNITS = {"m_unitTag": "unit", "m_creatorUnitTag": "creator", "m_killerUnitTag": "killer"}
WORDS = {
    "^m_score_value_|_current$|_active_count": "",
    "vespene": "gas",
    "food": "supply",
    "collection_rate": "income",
    "_used_": "_",
}


@pytest.fixture(scope="module")
def manifest(shared):
    with (shared / "replays" / "manifest.csv").open(encoding="utf-8") as file:
        return [row | {"file": shared / "replays" / row["file"]} for row in csv.DictReader(file)]


@cache
def statistic(name):
    column = re.sub("([A-Z])", r"_\1", name).lower()
    for theirs, ours in WORDS.items():
        column = re.sub(theirs, ours, column)
    return column


def as_row(event, protocol):
    """One of s2protocol's events in our columns. A field with no column is a KeyError."""
    row = {"kind": KINDS[event.pop("_event").rpartition(".")[2]]}
    del event["_eventid"], event["_bits"]
    for theirs, ours in UNITS.items():
        index, reuse = event.pop(f"{theirs}Index", None), event.pop(f"{theirs}Recycle", None)
        if index is not None:
            row[ours] = protocol.unit_tag(index, reuse)
    for name, amount in event.pop("m_stats", {}).items():
        row[statistic(name)] = amount / 4096 if "Food" in name else amount
    if (items := event.pop("m_items", None)) is not None:
        first = event.pop("m_firstUnitIndex")
        places = zip(accumulate(items[::3]), items[1::3], items[2::3], strict=True)
        row["positions"] = [{"unit_index": first + n, "x": x, "y": y} for n, x, y in places]
    for name, value in event.items():
        row[COLUMNS[name]] = value.decode() if isinstance(value, bytes) else value
    return row


def test_events_agree_with_blizzards_decoder(manifest):
    pytest.importorskip("s2protocol", reason="s2protocol needs Python 3.11")
    from s2protocol import versions

    protocol = versions.latest()
    tracked = [row["file"] for row in manifest if row["has_tracker"] == "1"]
    for place, path in enumerate(tracked):
        if path.parent.name == "tournament" and place % STRIDE:
            continue
        with path.open("rb") as file:
            stream = mpyq.MPQArchive(file, listfile=False).read_file("replay.tracker.events")
        rows = [as_row(event, protocol) for event in protocol.decode_replay_tracker_events(stream)]
        ours = read_replay(path.read_bytes()).events
        assert set().union(*rows) <= set(ours.column_names)
        for name in ours.column_names:
            assert ours[name].to_pylist() == [row.get(name) for row in rows], (path.name, name)


def test_every_file_is_read_as_the_manifest_lists_it_or_is_too_old(manifest):
    too_old = 0
    for row in manifest:
        data = row["file"].read_bytes()
        if row["has_tracker"] != "1":
            with pytest.raises(ReplayError, match=f"{row['release']} is too old"):
                read_replay(data)
            too_old += 1
            continue
        replay = read_replay(data)
        assert (replay.version, replay.loops) == (row["release"], int(row["game_loops"]))
        assert replay.events.schema == EVENT_SCHEMA
        assert {player.race for player in replay.players} <= {"Terran", "Protoss", "Zerg"}
    assert (len(manifest), too_old) == (454, 6)


@pytest.mark.parametrize("name", ["071d0b389135", "752286b67aaa", "cf061fdf2139", "d269da2e22fd"])
def test_players_agree_with_sc2reader(shared, name):
    import sc2reader

    path = shared / "replays" / "varied" / f"{name}.SC2Replay"
    theirs, ours = sc2reader.load_replay(str(path), load_level=2), read_replay(path.read_bytes())
    assert (ours.map, round(ours.played)) == (theirs.map_name, theirs.unix_timestamp)
    assert [(p.name, p.result == "victory", p.computer, p.team) for p in ours.players] == [
        (p.name, p.result == "Win", not p.is_human, p.team_id) for p in theirs.players
    ]


def test_a_real_file_that_lacks_its_last_byte_is_refused(manifest):
    for row in manifest[::10]:
        with pytest.raises(ReplayError, match="cut off"):
            read_replay(row["file"].read_bytes()[:-1])
