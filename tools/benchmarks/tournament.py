"""Tournaments: how true their statistics are, and what scheduling costs.

    uv run python tools/benchmarks/tournament.py [statistics|speed] [--game ut] [--matches N]

`speed` needs two idle cores. It plays with each number of `--workers`, and with each number of
`--users`: so many of the two bots are then a user's classes, whose every match needs a new process.
They are famml's bots by another name, so they play the same.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from scipy.stats import norm

from famml_tools.matches.workers import ENVIRONMENT
from famml_tools.tournament.folder import Folder
from famml_tools.tournament.plan import read_plan
from famml_tools.tournament.ratings import rate
from famml_tools.tournament.schedule import fixtures
from famml_tools.tournament.sequential import SequentialTest
from replay_store import Store

FAMML = [sys.executable, "-m", "famml_tools"]
PLAYERS = {
    "sc2": '{name = "a", bot = "famml", memory = "frozen"}, '
    '{name = "b", bot = "builtin", race = "zerg"}',
    "ut": '{name = "a", bot = "membot", memory = "blank"}, {name = "b", bot = "advancebot"}',
}
USERS = {
    "famml": "from famml_bots.sc2 import FammlBot as Base",
    "membot": "from famml_bots.gamebots import MemBot as Base",
    "advancebot": "from famml_bots.gamebots import AdvanceBot as Base",
}


def chance(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def coverage(draw, players, matches, spread, ties=0.0, same=0.0, side=0):
    """`same` is how often one seed decides both matches of a couple; `side` is the first's edge."""
    first, second = (np.repeat(each, matches) for each in np.triu_indices(players, 1))
    held, edge = [], np.resize([side, -side], len(first))
    while len(held) < 10_000:
        truth = draw.normal(0, spread, players)
        score, luck = chance(truth[first] - truth[second] + edge), draw.random(len(first))
        luck[1::2] = np.where(draw.random(len(luck) // 2) < same, luck[::2], luck[1::2])
        tied = 2 * ties * np.minimum(score, 1 - score)
        scores = np.where(luck < tied, 0.5, luck < score + tied / 2)
        ratings, margins = rate(players, first, second, scores, np.arange(len(first)) // 2)
        held += list(abs(ratings - 1500 - (truth - truth.mean())) <= margins)
    return np.mean(held)


def decide(draw, elo, truth, same):
    test = SequentialTest(elo)
    while test.verdict == "undecided":
        one, other = draw.random(2) < chance(truth)
        test.add(int(one) + int(one if draw.random() < same else other))
    return test.verdict == "stronger", 2 * sum(test.counts)


def statistics(_):
    draw = np.random.default_rng(0)
    print("Simulated players: how often a 95% interval holds the true rating")
    for players, matches, spread, twist in [
        *(
            (p, m, s, {})
            for p, m in [(2, 10), (2, 100), (4, 10), (8, 10), (5, 100)]
            for s in (100, 250)
        ),
        (5, 40, 150, {"ties": 0.3}),
        (5, 40, 150, {"same": 0.7}),
        (5, 40, 100, {"side": 50}),
    ]:
        held = coverage(draw, players, matches, spread, **twist)
        print(f"  {players} players, {matches} a pair, spread {spread} {twist or ''}: {held:.1%}")
    print("Sequential test, alpha = beta = 5%, 4,000 runs each")
    for elo, same in (50, 0), (100, 0), (100, 0.7), (200, 0):
        equal, better, twice = (
            np.mean([decide(draw, elo, n * elo, same) for _ in range(4000)], axis=0)
            for n in range(3)
        )
        p = chance(elo)
        fixed = (1 + same) * (norm.isf(0.05) * (0.5 + math.sqrt(p * (1 - p))) / (p - 0.5)) ** 2
        print(
            f"  {elo} Elo, correlation {same}: errors {equal[0]:.1%} and {1 - better[0]:.1%}; "
            f"{equal[1]:.0f}, {better[1]:.0f} and {twice[1]:.0f} matches at 0, 1 and 2 times the "
            f"difference; a fixed test needs {fixed:.0f} ({twice[1] / fixed:.0%})"
        )


def timed(command, **options):
    """Its seconds, and those after which it told each match's result."""
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, **pipes, **options) as process:
        lines = [(time.perf_counter() - start, line) for line in process.stdout]
    assert process.returncode == 0, lines
    return time.perf_counter() - start, [at for at, line in lines if line.startswith(b"Match")]


def with_users(keys, count, folder):
    for bot in [each for each in USERS if f'"{each}"' in keys][:count]:
        source = f"{USERS[bot]}\n\nclass Bot(Base):\n    pass\n"
        Path(folder, f"my_{bot}.py").write_text(source, "utf-8")
        keys = keys.replace(f'"{bot}"', f'"my_{bot}:Bot"')
    return keys


def bare(options):
    """The same matches in a plain loop: one process, no clock, nothing kept."""
    from famml_bots.game import BUILTIN, Match, Player, games
    from famml_tools.duels import duel, load_bot

    plan, _ = read_plan(options.file)
    for fixture in fixtures(plan):
        seed, place = fixture.seed, fixture.players.index("a")
        if plan.game == "ut":
            bots = [plan.player(name).bot for name in fixture.players]
            duel(*(load_bot(bot, None, "blank", seed + n) for n, bot in enumerate(bots)), seed=seed)
        else:
            with tempfile.TemporaryDirectory() as home:
                theirs = Player("b", BUILTIN, BUILTIN, settings={"race": "zerg"})
                players = [Player("a", home=Path(home)), theirs][:: -1 if place else 1]
                game = games()["sc2"]
                game.play(Match(game, players, "practice", seed, purpose="tournament"))


def speed(options):
    matches = options.matches or {"sc2": 24, "ut": 200}[options.game]
    with tempfile.TemporaryDirectory() as folder:
        file, store, stories = Path(folder, "speed.toml"), Store(Path(folder, "home")), []
        keys = f'game = "{options.game}"\nengine = "practice"\nmatches = {matches}\n'
        keys += f"players = [{PLAYERS[options.game]}]\n"
        file.write_text(keys, "utf-8")
        warm_up = f"import famml_bots.game as g; g.games()['{options.game}'].warm_up()"
        timed([sys.executable, "-c", warm_up])  # Compiles the kernels, if they are not yet.
        plain = [sys.executable, __file__, "bare", "--file", file]
        loop, _ = timed(plain, env=os.environ | ENVIRONMENT)
        print(f"{matches} {options.game} matches on the practice server, start-up included")
        print(f"  plain loop: {loop:.1f} s, {3600 * matches / loop:,.0f} an hour", flush=True)
        for users, workers in product(options.users, options.workers):
            file.write_text(with_users(keys, users, folder), "utf-8")
            command = ["tournament", file, "--home", store.home, "--fresh", "--workers", workers]
            took, told = timed([*FAMML, *command])
            records = Folder.of(store, "speed").results().matches
            stories.append([(each.winner, each.game_seconds, each.timeline) for each in records])
            print(
                f"  --users {users} --workers {workers}: {took:.1f} s, "
                f"{3600 * matches / took:,.0f} an hour, {took / loop - 1:+.1%} on the plain loop"
            )
            if workers == "1":  # Within one run, so a drift in the machine's speed moves neither.
                first, *rest = (each.wall_seconds for each in records)
                between = 1 - sum(rest) / (told[-1] - told[0])
                print(f"    {told[0] - first:.1f} s to start, then {between:.1%} between matches")
    if len(stories) > 1:
        print(f"  same results: {all(each == stories[0] for each in stories)}")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (statistics, speed, bare)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--game", choices=PLAYERS, default="sc2")
    parser.add_argument("--matches", type=int)
    parser.add_argument("--users", type=int, nargs="+", choices=range(3), default=[0])
    parser.add_argument("--workers", nargs="+", default=["1", "2"])
    parser.add_argument("--file", help=argparse.SUPPRESS)
    options = parser.parse_args()
    for name in [options.part] if options.part else ["statistics", "speed"]:
        parts[name](options)
