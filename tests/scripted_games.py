"""Short one-on-one games from a script, for the tests of what replays teach."""

from itertools import count

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge.orders import OrderRules
from replay_store import Store, import_replays, update
from replay_store.sc2replay.archive import Archive
from tests.replay_fixtures import (
    archive,
    born,
    died,
    finished,
    shopping,
    started,
    stats,
    tracker,
    write_replay,
)

BASES = {"Terran": ("CommandCenter", "SCV"), "Protoss": ("Nexus", "Probe")}


def loop(second):
    return round(second * 22.4)


def game(
    buildings=(),
    units=(),
    kills=(),
    *,
    won=True,
    seconds=600,
    name="Ada",
    orders=(),
    more=(),
    minerals=0,
    **replay,
):
    """Player 1, a Terran, makes `buildings` (name, start, end) and `units` (name, second).

    Each of `kills` is a killer and a victim, each as (name, player). `orders` show their prices.
    """
    tags, events = count(1000), [*shopping(orders)] if orders else []
    for player, names in enumerate(BASES.values(), start=1):
        events += [born(0, next(tags), each, player) for each in names]
        samples = [loop(seconds)] if orders else range(0, loop(seconds) + 160, 160)
        events += [stats(at, player, minerals=minerals * (player == 1)) for at in samples]
    for kind, start, end in buildings:
        tag = next(tags)
        events += started(loop(start), tag, kind, 1), finished(loop(end), tag)
    events += [born(loop(second), next(tags), kind, 1) for kind, second in units]
    for killer, victim in kills:
        tag, other = next(tags), next(tags)
        events += born(loop(500), tag, *killer), born(loop(500), other, *victim)
        events.append(died(loop(550), other, killer_player=killer[1], killer=tag))
    players = [
        {"name": name, "race": "Terran", "result": 1 if won else 2},
        {"name": "Bob", "race": "Protoss", "result": 2 if won else 1},
    ]
    return write_replay(**{"players": players, "events": [*events, *more]} | replay)


def played_again(data, number):
    """Another game that went the same way, with one more rock on the map."""
    if not data.startswith(b"MPQ"):
        return data
    first = Archive(data)
    listed, events = (first.member(f"replay.{n}", 2**24) for n in ("details", "tracker.events"))
    events = tracker([born(0, 100_000 + number, "Rock", 0)]) + events
    return archive(first.preamble, {"replay.details": listed, "replay.tracker.events": events})


def saved(folder, games):
    """Write files that are distinct games, however alike; gives their paths."""
    folder.mkdir(parents=True, exist_ok=True)
    first = len(list(folder.iterdir()))
    paths = [folder / f"{first + number}.SC2Replay" for number in range(len(games))]
    for number, (path, data) in enumerate(zip(paths, games, strict=True), start=first):
        path.write_bytes(played_again(data, number))
    return paths


def learned(folder, games):
    """The memory of the home `folder / "home"`, once it has these games too."""
    store = Store(folder / "home")
    assert not import_replays(store, saved(folder / "replays", games)).refused
    update(store, Sc2Memory)
    return update(store, Sc2Memory).memory  # As read back from the snapshot.


def price_in_a_match(memory, action, engine="sc2", version="5.0.14.93333"):
    """What a bot starts with that does not read the game's own data."""
    return OrderRules(memory.for_match(engine, version)).price(action)
