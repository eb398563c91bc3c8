"""Time the deathmatch codec, a bot's decisions and the practice server, in CPU time.

uv run python tools/benchmarks/gamebots.py [--trials 25] [--map Tower]
"""

import argparse
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory

import numpy as np

from famml_bots.gamebots import AdvanceBot, MemBot, World
from famml_bots.gamebots.codec import Decoder
from famml_bots.gamebots.protocol.session import Session
from famml_tools.arenas.ut import Host, Limits, Practice
from famml_tools.duels import duel


class TimedBot(MemBot):
    """Times all that happens between a batch and its commands: recording and learning too."""

    def begin(self, client) -> None:
        super().begin(client)
        self.times: list[float] = []

    def step(self) -> None:
        start = time.thread_time()
        super().step()
        self.times.append(time.thread_time() - start)


def traffic(batches: int) -> list[bytes]:
    """What a server sends to a bot that runs about and fights, one packet a batch."""
    host, world, packets = Host(lambda: Practice(Limits(), 1), opponents=(4, 4)), World(), []
    seat, session = host.connect(), Session(world, "listener")
    for _ in range(batches):
        packets.append("".join(seat.outbox).encode())
        seat.outbox.clear()
        session.receive(packets[-1])
        if world.enemy:
            session.send("MOVE", FirstLocation=world.enemy.location)
            session.send("SHOOT", Target=world.enemy.id)
        host.receive(seat, session.outgoing())
        host.step()
    return packets


def lines_a_second(reader: Callable[[], Callable[[bytes], object]], packets: list[bytes]) -> float:
    best = np.inf
    for _ in range(5):
        read, start = reader(), time.process_time()
        for packet in packets:
            read(packet)
        best = min(best, time.process_time() - start)
    return sum(packet.count(b"\r") for packet in packets) / best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=25)
    parser.add_argument("--map", default="Practice")
    trials, level = vars(parser.parse_args()).values()

    packets = traffic(3000)
    readers = {
        "codec": lambda: Decoder().feed,
        "codec and view": lambda: Session(World(), "").receive,
    }
    for name, reader in readers.items():
        print(f"{name:<16}{lines_a_second(reader, packets):10,.0f} lines a second")

    with TemporaryDirectory() as home:
        duel(MemBot(home, seed=0), AdvanceBot(seed=0), trials=2, seed=0)  # Loads the kernels.
        bot, start = TimedBot(home, seed=1), time.process_time()
        played = duel(bot, AdvanceBot(seed=2), trials=trials, seed=1, level=level)
        speed = played.game_seconds / (time.process_time() - start)
    mean, (median, p99) = 1000 * np.mean(bot.times), 1000 * np.percentile(bot.times, [50, 99])
    print(f"decision        mean {mean:.2f} ms, median {median:.2f}, p99 {p99:.2f}")
    print(f"duel            {speed:.0f}x real time, with both bots, TCP and the store")


if __name__ == "__main__":
    main()
