"""See how the bots' body gets about the practice levels that have height.

uv run python tools/benchmarks/navigation.py [--rounds 5] [--seed 1]

Errands: alone, it is sent to each reachable pickup in random order, with 30 s for each.
Duels: AdvanceBot plays AdvanceBot. Links: one MemBot plays five matches from one home.

The server is the judge of what is reachable, reached and stuck. A bot is stuck for the whole of any
second in which it stays within 50 units across and 200 up, so hopping on the spot counts, and so
does waiting for a lift or a door.
"""

import argparse
import asyncio
import math
import random
from collections import Counter, defaultdict, deque
from tempfile import TemporaryDirectory

from famml_bots.gamebots import AdvanceBot, Client, MemBot
from famml_bots.gamebots.codec import Vector
from famml_tools.arenas.ut import Host, Limits, Practice, serve
from famml_tools.arenas.ut.floor import Floor, cell_of
from famml_tools.arenas.ut.match import BATCH, FELL, Item
from famml_tools.arenas.ut.movement import TOUCH
from famml_tools.arenas.ut.pawn import DOUBLE_JUMP_HEIGHT, Pawn
from famml_tools.arenas.ut.tables import FLAT, LEVELS
from famml_tools.duels import visit
from replay_store import Store

ERRAND_SECONDS, MATCHES = 30, 5


def is_still(before: Vector, now: Vector) -> bool:
    return math.dist(before[:2], now[:2]) < 50 and abs(before[2] - now[2]) < 200


class Watched(Practice):
    """Counts the batches in which a bot is alive and stuck, and notes what it touches."""

    def __init__(self, level: str, limits: Limits, seed: int) -> None:
        super().__init__(limits, seed, floor=Floor(**LEVELS[level]))
        self.touched: set[str] = set()
        self.alive = self.falls = 0
        self._stuck: set[tuple[int, float]] = set()
        self._trails: dict[int, deque] = defaultdict(lambda: deque(maxlen=int(1 / BATCH) + 1))

    @property
    def stuck(self) -> float:
        return len(self._stuck) / self.alive

    def tick(self) -> None:
        super().tick()
        for pawn in self.pawns:
            item = self.items.get(cell_of(pawn.x, pawn.y))
            if item and math.dist(pawn.place, (item.x, item.y, item.z)) < TOUCH:
                self.touched.add(item.id)

    def advance(self) -> None:
        super().advance()
        for pawn in (each for each in self.pawns if each.health > 0 and each.skill is None):
            self.alive += 1
            (trail := self._trails[pawn.life]).append((self.time, pawn.place))
            if len(trail) == trail.maxlen and all(is_still(p, pawn.place) for _, p in trail):
                self._stuck.update((pawn.life, time) for time, _ in list(trail)[1:])

    def died(self, victim: Pawn, killer: Pawn, cause: str) -> None:
        self.falls += cause == FELL
        super().died(victim, killer, cause)

    def reachable(self) -> list[Item]:
        """Without a locked door, the translocator, a lift jump or a jump too high to make."""
        graph, found = self.graph, list(self.floor.starts[:1])
        for cell in found:
            for end, link in graph.links[cell].items():
                rise = graph.places[end][2] - graph.places[cell][2]
                jumpable = link.needed_jump and rise <= DOUBLE_JUMP_HEIGHT
                if end not in found and (link.simple or jumpable) and self.floor.marks[end] != "T":
                    found.append(end)
        return [item for cell, item in self.items.items() if cell in found]


class Runner(AdvanceBot):
    def __init__(self, match: Watched, rounds: int, seed: int) -> None:
        super().__init__(seed=seed)
        items, draw = match.reachable(), random.Random(seed)
        self.errands = [item.id for _ in range(rounds) for item in draw.sample(items, len(items))]
        self.match, self.results, self._since = match, list[bool](), 0.0

    def choose_behaviour(self, state, possible) -> str:
        match = self.match
        reached = self.errands[-1] in match.touched
        if not match.ended and (reached or match.time - self._since > ERRAND_SECONDS):
            self.results.append(reached)
            match.touched.clear()
            self._since, match.ended = match.time, len(self.results) == len(self.errands)
            self.errands.insert(0, self.errands.pop())
        wanted = next(item for item in self.world.level.items if item.id == self.errands[-1])
        self.body.choose_item = lambda _: wanted
        return "collect"


def play(match: Watched, *bots: AdvanceBot) -> None:
    async def main() -> None:
        async with serve(Host(lambda: match, players=len(bots))) as (port, _):
            await visit(f"127.0.0.1:{port}", bots, Client.leave, patience=60)

    asyncio.run(main())


def failed_tries(level: str, seed: int) -> tuple[list[int], int]:
    """In each match of one home, and on the link that had the most in all."""
    with TemporaryDirectory() as home:
        for number in range(seed, seed + MATCHES):
            match = Watched(level, Limits(trials=25), number)
            play(match, MemBot(home, seed=number), AdvanceBot(seed=number))
        matches = [
            Counter((row["start"], row["end"]) for row in episode if row.get("passable") is False)
            for episode in Store(home).playback()
        ]
    return [each.total() for each in matches], max(sum(matches, Counter()).values(), default=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    rounds, seed = vars(parser.parse_args()).values()
    for level in (name for name in LEVELS if name != FLAT):
        play(alone := Watched(level, Limits(), seed), runner := Runner(alone, rounds, seed))
        print(
            f"{level}\n  errands  reached {sum(runner.results)} of {len(runner.results)}"
            f" ({len(alone.reachable())} of {len(alone.items)} pickups are reachable),"
            f" stuck {alone.stuck:.1%}, {alone.falls} falls"
        )
        fought = Watched(level, Limits(trials=20 * rounds), seed)
        play(fought, AdvanceBot(seed=seed), AdvanceBot(seed=seed + 1))
        print(f"  duel     stuck {fought.stuck:.1%}, {fought.falls} falls in {20 * rounds} deaths")
        by_match, most = failed_tries(level, seed)
        print(
            f"  links    failed tries in each match {by_match}, at most {most} on one link",
            flush=True,
        )


if __name__ == "__main__":
    main()
