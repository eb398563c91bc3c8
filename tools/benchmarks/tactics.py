"""Scores how rushes, proxies and all-ins are recognised by 2:30, from a scout's sightings.

    uv run python tools/benchmarks/tactics.py replays --learn FOLDER... --score FOLDER...
    uv run python tools/benchmarks/tactics.py practice [--seeds 2]

`replays` simulates the scout of scouts.py on real games. The truth is the rule of
knowledge/tactics.py, on the whole replay. The constants of knowledge/fog/early.py were chosen by
cross-validation on WCS Fall and Nation Wars, so score other games.

`practice` sends a real worker against each race and style of the practice server, with the starter
memory. The style Rush is a rush by the same rule, and no style has a proxy.
"""

import argparse
import asyncio
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from loguru import logger
from sc2.bot_ai import BotAI
from sc2.data import AIBuild, Difficulty, Race
from sc2.player import Bot, Computer
from sc2.position import Point2
from scouts import LEAVES, UNTIL, bases_of, naturals, path, scouted

from famml_bots.sc2 import Remembering, Sc2Memory
from famml_bots.sc2.knowledge.history import RECOGNISED, History, side_of
from famml_bots.sc2.knowledge.tactics import TACTICS
from famml_bots.sc2.replays.copies import Copies
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_tools.arenas.sc2 import MAPS, RACES
from famml_tools.arenas.sc2.versus import play_match
from replay_store.sc2replay import read_replay

EARLY_PROXY = "rush and proxy"
BEGUN_EARLY = "proxy by 2:00"
"""Recall counts only the proxies that had been begun by then."""
SUSPECTED = 0.3
"""The chance at which precision and recall of proxies are about even, on the games of tuning."""
Case = tuple[str, set[str], dict[str, float]]
"""A group, the truth, and the chances given."""


def duels(folders: list[Path], copies: Copies) -> Iterator[ReplayGame]:
    for file in sorted(each for folder in folders for each in folder.rglob("*.SC2Replay")):
        game = ReplayGame.read(file.name, read_replay(file.read_bytes()))
        if game.duel and copies.is_new(game):
            yield game


def truth_of(game: ReplayGame, player: Player, enemy: Player) -> set[str]:
    whole, early = (side_of(g, player, enemy).about["tactics"] for g in (game, game.until(120)))
    return {*whole, *[BEGUN_EARLY] * ("proxy" in early)}


def on_replays(learned: list[Path], scored: list[Path], seeds: int) -> Iterator[Case]:
    memory, copies, sides = Sc2Memory(), Copies(), []
    for game in duels(learned, copies):
        memory.of("replay", History).absorb(game)
    for game in duels(scored, copies):
        truths = [truth_of(game, *each) for each in game.duel]
        bases = bases_of(game)
        sides += zip([game.about["map"]] * 2, bases, bases[::-1], truths, strict=True)
    known = naturals((map, base) for map, base, *_ in sides)
    random = np.random.default_rng(0)
    for map, theirs, ours, truth in sides * seeds:
        if (natural := known.get((map, *theirs.start))) is not None:
            seen = scouted(ours, theirs, natural, random)
            yield theirs.race, truth, memory.infer(theirs.race, ours.race, seen, UNTIL).tactics


class Scout(Remembering, BotAI):
    """One worker takes the path of the simulated scout, until it is killed."""

    def __init__(self, home: str, seed: int) -> None:
        self.memory_home, self.random, self.chances = home, np.random.default_rng(seed), {}

    async def on_start(self) -> None:
        self.client.game_step, self.leaves = 8, self.random.uniform(*LEAVES)

    async def on_step(self, iteration: int) -> None:
        if self.time >= self.leaves:
            main, worker, self.leaves = self.enemy_start_locations[0], self.workers[0], np.inf
            natural = sorted(self.expansion_locations_list, key=main.distance_to)[1]
            for place, stop in enumerate(path(np.array(main), np.array(natural), self.random)[:28]):
                worker.move(Point2(stop.tolist()), queue=place > 0)
        if self.time >= UNTIL - 1:
            self.chances = self.memory.hidden().tactics


def on_practice(seeds: int) -> Iterator[Case]:
    logger.disable("sc2")
    fixtures = product(
        range(seeds), ["Hard", "VeryHard"], RACES, ["Rush", "Timing", "Macro", "Air"]
    )
    for seed, (turn, level, race, style) in enumerate(fixtures):
        with TemporaryDirectory() as home:
            bot, rival = Scout(home, seed), Computer(Race[race], Difficulty[level], AIBuild[style])
            ours, map = Bot(Race[RACES[turn % len(RACES)]], bot), MAPS[turn % len(MAPS)]
            if error := asyncio.run(play_match(ours, rival, map, seed, UNTIL, plan=style)).errors[
                0
            ]:
                raise error
        # A bot that was overrun before 2:30 is scored by what it knew at the end.
        yield race, {"rush"} if style == "Rush" else set(), bot.chances or bot.memory.recognised()


def show(cases: list[Case], tactics: tuple[str, ...]) -> None:
    groups = defaultdict(list)
    for group, truth, chances in cases:
        for name in "all", group:
            groups[name].append((truth, chances))
    for (group, found), least in product(groups.items(), (RECOGNISED, SUSPECTED)):
        print(f"{group}: {len(found)} cases, named at a chance above {least}")
        for name in tactics:
            wanted = {*name.split(" and ")}
            asked = {"proxy"} if name == BEGUN_EARLY else wanted
            said = np.array([all(p.get(each, 0) > least for each in asked) for _, p in found])
            sound, true = (np.array([of <= truth for truth, _ in found]) for of in (asked, wanted))
            precision, recall = _share(sound[said]), _share(said[true])
            print(f"  {name:16} precision {precision}, recall {recall}")


def _share(hits: np.ndarray) -> str:
    return f"{hits.sum()}/{len(hits)} = {hits.sum() / max(len(hits), 1):.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["replays", "practice"])
    parser.add_argument("--learn", type=Path, nargs="+", default=[])
    parser.add_argument("--score", type=Path, nargs="+", default=[])
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    if options.engine == "practice":
        show([*on_practice(options.seeds)], TACTICS[:2])
    else:
        cases = [*on_replays(options.learn, options.score, options.seeds)]
        show(cases, (*TACTICS, EARLY_PROXY, BEGUN_EARLY))


if __name__ == "__main__":
    main()
