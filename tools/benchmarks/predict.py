"""Score `famml predict` beside scikit-learn, leaving out one tournament at a time.

uv run --group bench python tools/benchmarks/predict.py FOLDER [--at 240] [--until 480] [--named]

FOLDER has a folder of replays for each tournament. The predictor's constants were chosen on WCS
Fall and Nation Wars, so the other columns are the cleaner test. Players are unnamed, as they are in
the starter memory, unless `--named` is given.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge.history import side_of
from famml_bots.sc2.replays.copies import Copies
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.roster import ROSTERS
from famml_core import consolidate
from replay_store.importing import id_of
from replay_store.sc2replay import LOOPS_A_SECOND, read_replay

TUNED_ON = ("WCS Fall", "Nation Wars")
SCORED = {
    "Terran": """Marine Marauder Reaper Hellion WidowMine SiegeTank Cyclone Thor VikingFighter
        Medivac Liberator Raven Banshee Battlecruiser""",
    "Protoss": """Zealot Stalker Sentry Adept HighTemplar DarkTemplar Immortal Colossus Disruptor
        Observer WarpPrism VoidRay Oracle""",
    "Zerg": "Zergling Roach Hydralisk Mutalisk Corruptor Infestor SwarmHostMP",
}
PEERS = {
    "Bernoulli naive Bayes": BernoulliNB,
    "10 nearest neighbours": lambda: KNeighborsClassifier(10),
    "logistic regression": lambda: LogisticRegression(C=0.3, max_iter=500),
    "random forest": lambda: RandomForestClassifier(100, min_samples_leaf=2, random_state=0),
}
BASELINE = "matchup frequency"
SCOUTED = 0.3


@dataclass
class Case:
    """One player of one game, straight from the events."""

    tournament: str
    game: ReplayGame
    player: dict
    enemy: dict
    before: Counter
    truth: np.ndarray

    @property
    def matchup(self):
        return self.player["race"], self.enemy["race"]


def cases_of(tournament, game, at, until):
    columns = game.until(until).table.select(["loop", "kind", "player", "unit_type", "ability"])
    rows = columns.filter(columns["unit_type"].is_valid()).to_pylist()
    for player, enemy in game.duel:
        made = [
            (row["loop"] / LOOPS_A_SECOND, row["unit_type"])
            for row in rows
            if row["player"] == player["id"]
            and row["kind"] in ("born", "started")
            and not (row["ability"] or "").startswith("Hallucination")
        ]
        later = {name for second, name in made if at < second <= until}
        truth = np.array([name in later for name in SCORED[player["race"]].split()], int)
        before = Counter(name for second, name in made if second <= at)
        yield Case(tournament, game, player, enemy, before, truth)


def peers(train, test):
    """Each peer's probabilities for the test cases of one matchup."""
    names = sorted({name for case in train for name in case.before})
    seen, asked = (np.log1p([[c.before[n] for n in names] for c in cs]) for cs in (train, test))
    truth = np.array([case.truth for case in train])
    usual = np.tile(truth.mean(axis=0), (len(test), 1))
    yield BASELINE, usual
    for name, make in PEERS.items():
        chances = usual.copy()
        for unit in np.flatnonzero(truth.std(axis=0)) if len(train) >= 10 else ():
            chances[:, unit] = make().fit(seen, truth[:, unit]).predict_proba(asked)[:, 1]
        yield name, chances


def ours(memory, case, at, until, draw, spent):
    start, found = time.process_time(), memory.foresee(case.game, at, until)
    both = {player["id"]: prediction for player, prediction in found}
    spent["replay"].append(time.process_time() - start)
    yield "famml", both[case.player["id"]]
    seen = defaultdict(list)
    side = side_of(case.game.until(at), case.player, case.enemy).events
    for name, second in zip(side["type"], side["second"].tolist(), strict=True):
        if name in ROSTERS[case.player["race"]].places and draw.random() < SCOUTED:
            seen[name].append(min(second + draw.uniform(0, 60), at))
    memory.predict(*case.matchup, seen, at, until)
    start = time.process_time()
    live = memory.predict(*case.matchup, seen, at, until)
    spent["live"].append(time.process_time() - start)
    yield f"famml live, {SCOUTED:.0%} seen", live


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--at", type=float, default=240)
    parser.add_argument("--until", type=float, default=480)
    parser.add_argument("--named", action="store_true", help="Let a player's own games count.")
    options = parser.parse_args()
    at, until = options.at, options.until
    games, cases = [], []
    copies = Copies()
    for path in sorted(options.folder.glob("*/**/*.SC2Replay")):
        replay = read_replay(data := path.read_bytes())
        game = ReplayGame.read(id_of(data), replay)
        players = [each if options.named else each | {"name": ""} for each in game.players]
        if copies.is_new(game) and replay.loops >= until * LOOPS_A_SECOND:
            game = replace(game, about={**game.about, "players": players})
            games.append((path.relative_to(options.folder).parts[0], game))
            cases += cases_of(*games[-1], at, until)

    errors, spent, draw = (
        defaultdict(lambda: defaultdict(list)),
        defaultdict(list),
        random.Random(0),
    )
    tournaments = sorted({name for name, _ in games}, key=lambda name: (name in TUNED_ON, name))
    for held in tournaments:
        memory = Sc2Memory()
        consolidate((game for tournament, game in games if tournament != held), memory)
        for matchup in sorted({case.matchup for case in cases if case.tournament == held}):
            alike = [case for case in cases if case.matchup == matchup]
            train = [case for case in alike if case.tournament != held]
            test = [case for case in alike if case.tournament == held]
            for name, chances in peers(train, test):
                errors[name][held] += [*np.ravel(chances - [case.truth for case in test])]
            for case in test:
                for name, prediction in ours(memory, case, at, until, draw, spent):
                    chances = [prediction.units[unit] for unit in SCORED[matchup[0]].split()]
                    errors[name][held] += [*(chances - case.truth)]

    columns = {name: [name] for name in tournaments}
    columns |= {"untuned": [t for t in tournaments if t not in TUNED_ON], "all": tournaments}
    print(f"Brier score on each tournament when it is left out, {len(cases)} player-games")
    print(" " * 26 + "".join(f"{name:>13}" for name in columns))
    for name, found in errors.items():
        pooled = (np.concatenate([found[each] for each in held]) for held in columns.values())
        print(f"{name:<26}" + "".join(f"{np.mean(each**2):13.4f}" for each in pooled))
    for name, times in spent.items():
        print(f"CPU time, {name}: {1000 * np.median(times):.2f} ms")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
