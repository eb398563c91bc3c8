import os
import random
import struct
import subprocess
import sys

import pytest

from replay_store.sc2replay import ReplayError, read_replay
from tests.replay_fixtures import (
    ORDERS,
    Raw,
    archive,
    born,
    details,
    died,
    encode,
    header,
    integer,
    shopping,
    tracker,
    write_replay,
)

TRACKER = "replay.tracker.events"


def refused(data, reason):
    with pytest.raises(ReplayError, match=reason) as caught:
        read_replay(data)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "data",
    [b"", b"hello", b"PK\x03\x04" + bytes(99), b"MPQ\x1a" + bytes(99), archive(encode({}), {})],
    ids=["empty", "text", "zip", "map", "other archive"],
)
def test_other_files_are_not_replays(data):
    refused(data, "not a StarCraft II replay")


def test_a_file_cut_anywhere_is_refused(make_replay):
    data = make_replay()
    for length in range(1, len(data)):
        refused(data[:length], "cut off")


def test_a_release_without_tracker_events_is_too_old(make_replay):
    refused(make_replay(events=[], version="1.3.5.19132"), "1.3.5.19132 is too old")


def test_a_new_file_without_tracker_events_is_not_called_old(make_replay):
    refused(make_replay(events=[]), "holds no tracker events")


def test_a_stream_that_ends_inside_an_event_is_refused(make_replay):
    stream = tracker([born(0, 1, "SCV", 1)])
    for length in range(1, len(stream)):
        refused(make_replay(events=stream[:length]), "damaged")


def test_a_changed_byte_in_the_packed_events_is_noticed(make_replay):
    data = bytearray(make_replay())
    data[-400] ^= 1
    refused(bytes(data), "does not unpack")


def test_a_name_that_is_not_text_is_refused(make_replay):
    refused(make_replay(events=[born(0, 1, b"\xff\xfe", 1)]), "not text")


def test_an_over_large_file_is_refused(make_replay):
    refused(make_replay() + bytes(64 * 2**20), "over a limit: .* bytes in the file")


def test_an_over_large_member_is_refused_by_its_declared_size(make_replay):
    refused(make_replay(sizes={TRACKER: 2**32 - 1}), "over a limit: .* unpacked bytes")


@pytest.mark.parametrize("packing", ["bzip2", "zlib"])
def test_a_member_that_unpacks_past_its_declared_size_is_refused(make_replay, packing):
    bomb = make_replay(events=bytes(2**22), sizes={TRACKER: 10_000}, packing=packing)
    refused(bomb, "does not unpack")


def test_an_over_large_table_is_refused(make_replay):
    data = bytearray(make_replay())
    struct.pack_into("<I", data, 1024 + 24, 2**31)
    refused(bytes(data), "over a limit: .* entries")


def test_too_many_events_are_refused(make_replay):
    stream = tracker([(0, 7, {})]) * 1_000_001
    refused(make_replay(events=stream, packing="stored"), "over a limit: .* tracker events")


def test_deep_nesting_is_refused(make_replay):
    nested = Raw(b"\x00\x02" * 50_000 + b"\x09\x00")
    refused(make_replay(events=[(0, 42, nested)]), "over a limit: .* nested")
    refused(archive(nested[-500:], {}), "over a limit: .* nested")


@pytest.mark.parametrize("kind", [b"\x00", b"\x01", b"\x02", b"\x05"])
@pytest.mark.parametrize("length", [-1, 2**31, 2**63 - 1, 2**200])
def test_an_absurd_length_is_refused(make_replay, kind, length):
    refused(make_replay(events=[(0, 1, Raw(kind + integer(length) + bytes(9)))]), "damaged")


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data))
        noise = bytes([chance.choice((chance.randrange(10), chance.randrange(256), 0xFF))])
        data[at : at + chance.choice((1, 1, 1, 0, 3))] = noise * chance.choice((1, 1, 1, 0, 9))
    return bytes(data)


def fuzz(rounds):
    """Damage the whole file, and each part inside an archive that is itself sound."""
    chance = random.Random(4)
    events = [*shopping(ORDERS)[:9], died(9, 1, killer=2), (9, 8, {0: 1, 1: [0, 1, 2, 3, 4, 5]})]
    parts = [header("5.0.1.2", 9), details([{"name": "A", "race": "?"}], "M", 9), tracker(events)]
    files = [write_replay(events=events, packing=way) for way in ("bzip2", "zlib", "sectors")]
    read = 0
    for turn in range(rounds):
        if (target := turn % 5) == 4:
            data = mutated(chance.choice(files), chance)
        else:
            first, second, third = (
                mutated(part, chance) if place == min(target, 2) else part
                for place, part in enumerate(parts)
            )
            data = archive(first, {"replay.details": second, TRACKER: third}, packing="stored")
        try:
            read_replay(data).events.validate(full=True)
            read += 1
        except ReplayError:
            pass
    assert 0 < read < rounds


def test_a_damaged_file_is_read_or_refused_and_never_read_out_of_bounds(tmp_path, pytestconfig):
    # Compiled code checks no index unless told to, and then needs a cache of its own.
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    script = f"import runpy; runpy.run_path({__file__!r})['fuzz'](8000)"
    subprocess.run(
        [sys.executable, "-c", script], env=checked, cwd=pytestconfig.rootpath, check=True
    )
