"""Writes real `.SC2Replay` archives, so that tests need no recorded games.

    make_replay()                                      a short game in which player 1 buys ORDERS
    make_replay(orders=[("Starport", 150, 100, 0)])    name, minerals, gas, supply
    make_replay(events=[born(0, 1, "SCV", player=1)])  exactly these tracker events

Field numbers follow Blizzard's s2protocol, and share no table with the reader.
"""

import bz2
import hashlib
import struct
import zlib
from itertools import accumulate

import mpyq
import pytest

PLAYERS = (
    {"name": "Ada", "race": "Terran", "result": 1},
    {"name": "Bob", "race": "Protoss", "result": 2},
)
ORDERS = (("Starport", 150, 100, 0), ("Marine", 50, 0, 1), ("Medivac", 100, 100, 2))


class Raw(bytes):
    """Already encoded."""


def integer(value):
    rest, encoded = abs(value) << 1 | (value < 0), bytearray()
    while rest > 0x7F:
        encoded.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes([*encoded, rest])


def encode(value):
    """The versioned encoding. A dict is a struct by field number; None an absent optional."""
    match value:
        case Raw():
            return value
        case None:
            return b"\x04\x00"
        case int():
            return b"\x09" + integer(value)
        case str():
            return encode(value.encode())
        case bytes():
            return b"\x02" + integer(len(value)) + value
        case list():
            return b"\x00" + integer(len(value)) + b"".join(map(encode, value))
    fields = (integer(number) + encode(field) for number, field in value.items())
    return b"\x05" + integer(len(value)) + b"".join(fields)


def optional(value):
    return None if value is None else Raw(b"\x04\x01" + encode(value))


# An event is (loop, event id, fields). A unit is given by its index.
def stats(loop, player, *, supply=0, current=None, in_progress=None, minerals=0):
    """`current` and `in_progress` map army, economy or technology to (minerals, gas)."""
    fields = dict.fromkeys(range(39), 0) | {0: minerals, 29: round(supply * 4096)}
    for first, money in (5, in_progress), (11, current):
        for place, purpose in enumerate(("army", "economy", "technology")):
            fields[first + place], fields[first + 3 + place] = (money or {}).get(purpose, (0, 0))
    return loop, 0, {0: player, 1: fields}


def born(loop, unit, name, player, *, ability=None, creator=None):
    placed = {0: unit, 1: 1, 2: name, 3: player, 4: player, 5: 10, 6: 20}
    placed |= {} if creator is None else {7: optional(creator), 8: optional(1)}
    return loop, 1, placed | ({} if ability is None else {9: optional(ability)})


def died(loop, unit, *, killer_player=None, killer=None):
    killed_by = {5: optional(killer), 6: optional(killer and 1)}
    return loop, 2, {0: unit, 1: 1, 2: optional(killer_player), 3: 10, 4: 20} | killed_by


def changed(loop, unit, name):
    return loop, 4, {0: unit, 1: 1, 2: name}


def upgraded(loop, player, name):
    return loop, 5, {0: player, 1: name, 2: 1}


def started(loop, unit, name, player):
    return loop, 6, born(loop, unit, name, player)[2]


def finished(loop, unit):
    return loop, 7, {0: unit, 1: 1}


def setup(player):
    return 0, 9, {0: player, 1: 1, 2: optional(player - 1), 3: optional(player - 1)}


def shopping(orders):
    """Player 1 makes each order four times, one at a time. Those without supply are buildings."""
    events = [
        setup(1),
        setup(2),
        born(0, 1, "SCV", 1),
        born(0, 2, "Probe", 2),
        stats(1, 1),
        stats(1, 2),
    ]
    owned, used = {"army": (0, 0), "technology": (0, 0)}, 0
    for turn, (name, minerals, gas, supply) in enumerate(tuple(orders) * 4):
        loop, unit, purpose = 320 * turn, turn + 3, "army" if supply else "technology"
        used += supply
        if not supply:
            events.append(started(loop + 80, unit, name, 1))
        paying = {purpose: (minerals, gas)}
        events.append(stats(loop + 160, 1, supply=used, current=owned, in_progress=paying))
        events.append(born(loop + 240, unit, name, 1) if supply else finished(loop + 240, unit))
        owned[purpose] = (owned[purpose][0] + minerals, owned[purpose][1] + gas)
        events.append(stats(loop + 320, 1, supply=used, current=owned))
    return events


def tracker(events):
    stream, before = [], 0
    for loop, event_id, fields in sorted(events, key=lambda event: event[0]):
        stream += b"\x03\x06", encode(loop - before), encode(event_id), encode(fields)
        before = loop
    return b"".join(stream)


def handles(mods):
    """The files of a game on Battle.net. A mod is given by the start of its hash."""
    names = [f"Standard Data: {name}.SC2Mod" for name in ("Core", "Liberty", "Swarm", "Void")]
    own = [hashlib.sha256(name.encode()).digest() for name in [*names, "balance", "teams", "map"]]
    added = [bytes.fromhex(mod).ljust(32, b"0") for mod in mods]
    return [b"s2ma\0\0EU" + digest for digest in [*own[:5], *added, *own[5:]]]


def details(players, map, played, mods=(), mod_paths=None):
    listed = [
        {
            0: player["name"],
            2: player["race"],
            4: 3 if player.get("computer") else 2,
            5: player.get("team", place + 1) - 1,
            8: player.get("result", 0),
        }
        for place, player in enumerate(players)
    ]
    ticks = 0 if played is None else round((played + 11_644_473_600) * 10**7)
    loaded = {10: optional([] if mod_paths else handles(mods)), 14: optional(mod_paths)}
    return encode({0: optional(listed), 1: map, 5: ticks} | loaded)


def header(version, loops):
    release = dict(enumerate(map(int, version.split(".")), start=1))
    return encode({0: b"StarCraft II replay\x1b11", 1: release | {5: release[4]}, 3: loops})


def _hash(name, purpose):
    return mpyq.MPQArchive._hash(mpyq.MPQArchive, name, purpose)


def _encrypted(table, name):
    key, seed, words = _hash(f"({name} table)", "TABLE"), 0xEEEEEEEE, []
    for (word,) in struct.iter_unpack("<I", table):
        seed = (seed + mpyq.MPQArchive.encryption_table[0x400 + (key & 0xFF)]) & 0xFFFFFFFF
        words.append((word ^ (key + seed)) & 0xFFFFFFFF)
        key = ((~key << 21) + 0x11111111 | key >> 11) & 0xFFFFFFFF
        seed = (word + seed * 33 + 3) & 0xFFFFFFFF
    return struct.pack(f"<{len(words)}I", *words)


def _packed(content, packing):
    if packing == "sectors":
        sectors = [_packed(content[at : at + 512], "zlib") for at in range(0, len(content), 512)]
        bounds = list(accumulate(map(len, sectors), initial=4 * len(sectors) + 4))
        return struct.pack(f"<{len(bounds)}I", *bounds) + b"".join(sectors)
    if packing == "stored":
        return content
    packed = (
        b"\x10" + bz2.compress(content) if packing == "bzip2" else b"\x02" + zlib.compress(content)
    )
    return min(content, packed, key=len)


def archive(preamble, members, *, packing="bzip2", sizes=None):
    """An MPQ archive. `sizes` overrides the unpacked size that it declares for a member."""
    flags = 0x80000200 if packing == "sectors" else 0x81000200
    body, blocks, hashes = b"", b"", [b"\xff" * 16] * 16
    for index, (name, content) in enumerate(members.items()):
        packed, size = _packed(content, packing), (sizes or {}).get(name, len(content))
        blocks += struct.pack("<4I", 32 + len(body), len(packed), size, flags)
        body += packed
        slot = _hash(name, "TABLE_OFFSET") % 16
        while hashes[slot] != b"\xff" * 16:
            slot = (slot + 1) % 16
        hashes[slot] = struct.pack("<4I", _hash(name, "HASH_A"), _hash(name, "HASH_B"), 0, index)
    hashes_at = 32 + len(body)
    blocks_at = hashes_at + 16 * 16
    tables = hashes_at, blocks_at, 16, len(members)
    return b"".join(
        [
            struct.pack("<4s3I", b"MPQ\x1b", 512, 1024, len(preamble))
            + preamble.ljust(1008, b"\0"),
            struct.pack("<4s2I2H4I", b"MPQ\x1a", 32, blocks_at + len(blocks), 0, 0, *tables),
            body,
            _encrypted(b"".join(hashes), "hash"),
            _encrypted(blocks, "block"),
        ]
    )


def write_replay(
    *,
    players=PLAYERS,
    orders=ORDERS,
    events=None,
    version="5.0.14.93333",
    map="Acropolis LE",
    played=1_700_000_000,
    anonymised=False,
    mods=(),
    mod_paths=None,
    **layout,
):
    """A replay's bytes. `events` may be an encoded stream; an empty one leaves the member out."""
    events = shopping(orders) if events is None else events
    is_encoded = isinstance(events, bytes)
    listed = details(players, map, played, mods, mod_paths)
    members = {"replay.details" + ".backup" * anonymised: listed}
    if events:
        members["replay.tracker.events"] = events if is_encoded else tracker(events)
    loops = 0 if is_encoded else max((event[0] for event in events), default=0)
    return archive(header(version, loops), members, **layout)


@pytest.fixture(scope="session")
def make_replay():
    return write_replay
