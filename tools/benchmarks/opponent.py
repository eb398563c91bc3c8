"""Measure the practice server's opponent beside the players of real replays.

uv run python tools/benchmarks/opponent.py FOLDER [--difficulty VeryHard] [--seeds 1]

The opponent plays every plan against a player who gives no orders. That player's units cannot be
hurt and do no harm, so that a rush does not end the match before it is measured. The last lines
time the server while two armies of about 200 supply fight.
"""

import argparse
import random
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.arenas.sc2 import MAPS, RACES
from famml_tools.arenas.sc2.kernels.records import LOOPS_PER_SECOND
from famml_tools.arenas.sc2.maps.terrain import draw_map
from famml_tools.arenas.sc2.opponent import DIFFICULTIES, PLANS, Opponent, Script
from famml_tools.arenas.sc2.protocol.session import Session
from famml_tools.arenas.sc2.simulation.match import Match
from famml_tools.arenas.sc2.simulation.rules import Rules
from replay_store.sc2replay import ReplayError, read_replay

MINUTES = (4, 6)
LOOPS = [round(minute * 60 * LOOPS_PER_SECOND) for minute in MINUTES]
FIGURES = [f"{figure} {minute}:00" for minute in MINUTES for figure in ("workers", "army")]


def in_replays(folder: Path) -> dict[str, list[list[float]]]:
    """Each player's figures, from the last statistics before each time."""
    found = defaultdict(list)
    for path in sorted(folder.glob("*.SC2Replay")):
        try:
            replay = read_replay(path.read_bytes())
        except ReplayError:
            continue
        stats = replay.events.filter(pc.field("kind") == "stats")
        for player in replay.players if len(replay.players) == 2 else ():
            figures = []
            for loop in LOOPS:
                rows = stats.filter((pc.field("player") == player.id) & (pc.field("loop") <= loop))
                if replay.loops < loop or not len(rows):
                    figures += [np.nan, np.nan]
                    continue
                [row] = rows.slice(len(rows) - 1).to_pylist()
                figures += [row["workers"], row["minerals_current_army"] + row["gas_current_army"]]
            found[player.race].append(figures)
    return found


def on_server(rules: Rules, race: str, script: Script, seed: int) -> list[float]:
    match = Match(rules, draw_map(MAPS[seed % len(MAPS)]), [(race, script), (race, None)], seed)
    world, figures = match.world, []
    passive = world.units["owner"] == 2
    world.units["health"][passive] = world.units["health_max"][passive] = 1e9
    world.units["armed"][passive] = False
    for loop in LOOPS:
        match.run(loop - world.loop)
        own = world.units[world.units["alive"] & (world.units["owner"] == 1)]
        army = own[(own["food"] > 0) & ~own["worker"] & (own["progress"] >= 1)]
        figures += [own["worker"].sum(), (army["minerals"] + army["vespene"]).sum()]
    return figures


def step_times(rules: Rules, race: str) -> list[float]:
    """Milliseconds of CPU for `step` of 8 loops, `observation` and `game_info`, serialised."""
    game, script = Session(rules, plan="macro"), Script("VeryHard", "macro")
    computer = {"type": api.Computer, "race": race, "difficulty": "VeryHard"}
    setup = {"player_setup": [{"type": api.Participant}, computer], "random_seed": 0}
    game.respond(api.Request(create_game={"local_map": {"map_path": MAPS[0]}, **setup}))
    game.respond(api.Request(join_game={"race": race, "options": {"raw": True, "score": True}}))
    # A second script stands in for the bot, off the clock. No one is hurt until both are full.
    world, times = game.match.world, []
    bot = Opponent(world, game.player, script, random.Random(0))
    bot.plan = replace(bot.plan, level=replace(bot.plan.level, think_loops=8))
    while not game.match.results and len(times) < 300:
        full = bool(times) or min(player.food_used for player in world.players.values()) >= 190
        world.weapons["damage"] = world.rules.weapons["damage"] * full
        bot.play()
        start = time.process_time()
        for request in ({"step": {"count": 8}}, {"observation": {}}, {"game_info": {}}):
            game.respond(api.Request(**request)).SerializeToString()
        times += [1000 * (time.process_time() - start)] * full
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--difficulty", choices=DIFFICULTIES, default="VeryHard")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    rules, real = Rules(), in_replays(options.folder)

    def show(label: str, figures: np.ndarray, form: str = ".0f") -> None:
        print(f"{label:32}" + "".join(f"{figure:>14{form}}" for figure in figures))

    print(f"{'medians':32}" + "".join(f"{figure:>14}" for figure in FIGURES))
    for race in RACES:
        if not real[race]:
            parser.error(f"{options.folder} holds no replay of a {race} player")
        played = defaultdict(list)
        for seed, plan in enumerate(PLANS * options.seeds):
            played[plan].append(on_server(rules, race, Script(options.difficulty, plan), seed))
        for plan, rows in played.items():
            show(f"{race} {plan}", np.median(rows, axis=0))
        mixed = np.median(np.concatenate(list(played.values())), axis=0)
        medians = np.nanmedian(real[race], axis=0)
        show(f"{race}, plans mixed", mixed)
        show(f"{race}, {len(real[race])} in replays", medians)
        show(f"{race}, share", mixed / medians, ".0%")
    for race in RACES:
        times = step_times(rules, race)
        print(
            f"{race} mirror: {np.mean(times):.2f} ms a step, {np.percentile(times, 99):.2f} at p99"
        )


if __name__ == "__main__":
    main()
