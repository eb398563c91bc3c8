"""Play professionals' build orders on the practice server, and compare with their replays.

    uv run python tools/benchmarks/real_builds.py FOLDER... [--builds 100] [--without FOLDER]

A build counts if its player lost nothing to the enemy in the first four minutes, and built nothing
away from home. The follower gives each order at the replay's second or as soon after as it can, so
a poor server shows in the buildings' times, and a rich one in the totals collected. The server
takes the prices of the replay's version. The opponent does nothing.
"""

import argparse
import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from loguru import logger
from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.player import Bot

from famml_bots.sc2 import BuildOrder, Remembering, Sc2Memory
from famml_bots.sc2.knowledge.prices import price_of
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.replays.ledger import collected
from famml_bots.sc2.roster import PASSING, STRUCTURES, UPGRADED_FROM
from famml_core.schema.rules import wilson
from famml_tools.arenas.sc2 import MAPS
from famml_tools.arenas.sc2.simulation.rules import Rules
from famml_tools.arenas.sc2.versus import play_match
from replay_store.importing import id_of
from replay_store.sc2replay import LOOPS_A_SECOND, read_replay

SECONDS, LATE, OFF = 240, 10, 0.05
STARTING_WORKERS = 12
HOME = 70
"""A building farther than this from the start is a proxy."""
GAME_STEP = 8


@dataclass(frozen=True)
class Real:
    """One player's first minutes."""

    name: str
    race: str
    build: BuildOrder
    mined: tuple[float, float]
    prices: dict[str, tuple[int, int]]


@dataclass(frozen=True)
class Replayed:
    real: Real
    delays: list[tuple[float, str]]
    """Of each building. One that had not started `LATE` seconds after the end has an infinite."""
    errors: tuple[float, float]
    """Of the minerals and the gas collected, as a share of the replay's."""
    dropped: list[str]

    @property
    def checks(self) -> dict[str, bool]:
        minerals, gas = (abs(each) <= OFF for each in self.errors)
        buildings = all(abs(delay) <= LATE for delay, _ in self.delays)
        passed = {"buildings": buildings, "minerals": minerals, "gas": gas}
        return passed | {"all three": all(passed.values())}


class Following(Remembering, BotAI):
    def __init__(self, home: str, build: BuildOrder) -> None:
        self.memory_home, self.plan = home, build
        self.started: dict[str, list[float]] = defaultdict(list)
        self.mined = (0.0, 0.0)
        self._seen: set[tuple[int, str]] = set()

    async def on_step(self, iteration: int) -> None:
        self.client.game_step = GAME_STEP
        await self.follow(self.plan)
        if self.time <= SECONDS:
            self.mined = self.state.score.collected_minerals, self.state.score.collected_vespene
        facts = self.memory.facts
        for building in self.structures:
            begun = [facts.of(building)] * (building.build_progress < 1)
            ordered = (facts.made.get(order.ability.exact_id) for order in building.orders)
            for name in begun or UPGRADED_FROM.keys() & {*ordered}:
                if (building.tag, name) not in self._seen:
                    self._seen.add((building.tag, name))
                    self.started[name].append(self.time)


class Idle(BotAI):
    async def on_step(self, iteration: int) -> None:
        self.client.game_step = 1000


def is_undisturbed(game: ReplayGame, player: Player) -> bool:
    life, end = game.life, SECONDS * LOOPS_A_SECOND
    own = (life.player == player["id"]) & ~life.hallucinated & ~life.named("|".join(PASSING))
    lost = (life.died < end) & (life.killer_player > 0) & (life.killer_player != player["id"])
    proxies = (life.started < end) & life.named("|".join(STRUCTURES))
    proxies &= game.distances(player) > HOME
    whole = game.seconds > SECONDS + 60 and game.workers(player) == STARTING_WORKERS
    return bool(whole and not (own & (lost | proxies)).any())


def replays(folders: Iterable[Path]) -> dict[str, Path]:
    """Folder by folder, in the order of the files' checksums, which favours no event or player."""
    found = ({id_of(p.read_bytes()): p for p in each.rglob("*.SC2Replay")} for each in folders)
    return {id: path for each in found for id, path in sorted(each.items())}


def real_builds(paths: dict[str, Path]) -> Iterator[Real]:
    memory, priced = Sc2Memory().with_starter(), Rules().orders.keys() & Rules().named.keys()
    for id, path in paths.items():
        game = ReplayGame.read(id, read_replay(path.read_bytes()))
        for player in [each for each, _ in game.duel if is_undisturbed(game, each)]:
            seconds, mined = collected(game.table, player["id"])
            minerals, gas = (float(np.interp(SECONDS, seconds, each)) for each in mined.T)
            rules = memory.for_match("replay", game.version)["resource"].rules()
            known = {rule.then["action"]: price_of(rule) for rule in rules}
            yield Real(
                f"{id[:8]} {game.version} {player['race']}",
                player["race"],
                BuildOrder.of_game(game, player, memory, SECONDS + LATE),
                (minerals, gas),
                {n: (int(p["minerals"]), int(p["gas"])) for n, p in known.items() if n in priced},
            )


def replayed(real: Real, map: str = MAPS[0]) -> Replayed:
    with TemporaryDirectory() as home:
        bot = Following(home, real.build)
        players = Bot(Race[real.race], bot), Bot(Race.Terran, Idle())
        outcome = asyncio.run(play_match(*players, map, 0, SECONDS + LATE + 1, real.prices))
    if outcome.errors[0]:
        raise outcome.errors[0]
    started = {name: iter(seconds) for name, seconds in bot.started.items()}
    delays = [
        (next(started.get(step.name, iter(())), np.inf) - step.second, step.name)
        for step in real.build.steps
        if step.name in STRUCTURES and not step.source and step.second <= SECONDS
    ]
    minerals, gas = ((a - b) / max(b, 1) for a, b in zip(bot.mined, real.mined, strict=True))
    assert bot.recorder.follower
    dropped = [f"{step.name}: {why}" for step, why in bot.recorder.follower.dropped]
    return Replayed(real, delays, (minerals, gas), dropped)


def report(name: str, results: list[Replayed]) -> None:
    print(f"{name}, {len(results)} builds")
    for check in results[0].checks:
        share = float(np.mean([each.checks[check] for each in results]))
        low, high = wilson(share, len(results))
        print(f"  {check}: {share:.0%} ({low:.0%} to {high:.0%})")
    delays = np.array([delay for each in results for delay, _ in each.delays])
    print(f"  of {len(delays)} buildings, {np.mean(abs(delays) <= LATE):.1%} are in time")
    print(f"  median delay {np.median(delays):+.1f} s")
    for place, resource in enumerate(("minerals", "gas")):
        errors = [each.errors[place] for each in results]
        print(f"  {resource}: median {np.median(errors):+.1%}, spread {np.std(errors):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--without", type=Path, action="append", default=[])
    parser.add_argument("--builds", type=int, default=100)
    parser.add_argument("--map", default=MAPS[0])
    options = parser.parse_args()
    logger.disable("sc2")
    left_out = replays(options.without)
    paths = {id: path for id, path in replays(options.folders).items() if id not in left_out}
    results = []
    for real in islice(real_builds(paths), options.builds):
        results.append(each := replayed(real, options.map))
        delay, name = max(each.delays)
        figures = "minerals {:+.1%}, gas {:+.1%}".format(*each.errors)
        print(f"{real.name}: {figures}, {name} {delay:+.0f} s", *each.dropped, flush=True)
    print("On the practice server against real data, with 95% intervals.")
    for race in sorted({each.real.race for each in results}):
        report(race, [each for each in results if each.real.race == race])
    report("All", results)


if __name__ == "__main__":
    main()
