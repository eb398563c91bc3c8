"""Scores what the blend infers about hidden buildings, and times the query.

    uv run python tools/benchmarks/fog.py FOLDER [--tuning] [--seed N] [--repeats N]

FOLDER holds manifest.csv and the replays that it lists under tournament/. Memory learns from WCS
Fall and Nation Wars, and is scored on the other tournaments. Its constants were chosen on those
two alone; `--tuning` scores each of them from the other.

At each time, 70% of the structures and units that a player has made are hidden at random. Each of
the rest is sighted at a random second between its making and then. Every structure type with no
sighting is scored, against whether the replay's events name one of the player's by then.
"""

import argparse
import csv
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from time import process_time

import numpy as np
import pyarrow.compute as pc

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge.fog.matchup import Matchup
from famml_bots.sc2.knowledge.history import side_of
from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.roster import ROSTERS
from famml_core import consolidate
from replay_store.sc2replay import LOOPS_A_SECOND, read_replay

TUNED_ON = ("WCS Fall", "Nation Wars")
TIMES = (180, 300, 420, 540, 720)
HIDDEN = 0.7
BASELINE = "matchup frequency"


def tournaments(folder: Path) -> dict[str, list[ReplayGame]]:
    games = defaultdict(list)
    with (folder / "manifest.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["file"].startswith("tournament/"):
                replay = read_replay((folder / row["file"]).read_bytes())
                game = ReplayGame.read(row["file"], replay)
                games[row["path"].split("/")[1]].append(game)
    return games


def first_named(game: ReplayGame, player: dict) -> np.ndarray:
    """The second at which each structure type first appears in the events, as the player's."""
    roster = ROSTERS[player["race"]]
    kinds = pc.field("kind").isin(["born", "started", "type_changed"])
    owned = game.table.filter(pc.field("player") == player["id"])["unit"].drop_null()
    rows = game.table.filter(kinds & pc.field("unit").isin(owned.combine_chunks()))
    first = np.full(len(roster.names), np.inf)
    for name, loop in zip(rows["unit_type"].to_pylist(), rows["loop"].to_pylist(), strict=True):
        if name in roster.places:
            first[roster.places[name]] = min(first[roster.places[name]], loop / LOOPS_A_SECOND)
    return first[: len(roster.structures)]


def cases(games: list[ReplayGame], random: np.random.Generator, repeats: int):
    """Game, matchup, second, sightings, and which structure types the player had."""
    for game in games:
        for player, enemy in game.duel:
            side, first = side_of(game, player, enemy).events, first_named(game, player)
            names = ROSTERS[player["race"]].places
            things = [
                each
                for each in zip(side["type"], side["second"].tolist(), strict=True)
                if each[0] in names
            ]
            for at in (at for at in TIMES * repeats if at <= game.seconds):
                seen = defaultdict(list)
                for name, second in things:
                    if second <= at and random.random() >= HIDDEN:
                        seen[name].append(random.uniform(second, at))
                yield game.id, (player["race"], enemy["race"]), at, dict(seen), first <= at


def hidden(race: str, seen: dict) -> np.ndarray:
    return np.array([name not in seen for name in ROSTERS[race].structures])


def score(
    training: list[ReplayGame], test: list[ReplayGame], seed: int, repeats: int, errors: dict
) -> None:
    random = np.random.default_rng(seed)
    consolidate(training, memory := Sc2Memory())
    tallies = defaultdict(lambda: 0)
    for _, matchup, at, seen, had in cases(training, random, 3):
        unseen = hidden(matchup[0], seen)
        tallies[matchup, at] += np.array([had, np.ones(len(had)), had & unseen, unseen])

    @cache
    def alone(race: str, versus: str) -> dict[str, Matchup]:
        model = memory.opponent(versus, None, memory.for_match("", "")).of(race)
        past, links = model.past, model.links
        free = replace(links, needs=links.needs & False, follows=links.follows * 0)
        return {
            "constraints alone": Matchup(Sides(race, []), versus, links),
            "semantic alone": Matchup(past, versus, free, semantic_share=1),
            "episodic alone": Matchup(past, versus, free, semantic_share=0),
        }

    for id, (race, versus), at, seen, had in cases(test, random, repeats):
        answers = {
            name: dict(zip(ROSTERS[race].names, each.infer(seen, at), strict=True))
            for name, each in alone(race, versus).items()
        }
        memory.infer(race, versus, {}, at / 2)
        start = process_time()
        answers["blend"] = memory.infer(race, versus, seen, at).has
        errors["ms"].append(1000 * (process_time() - start))
        errors["implied"] += [
            answers["blend"][each] for name in seen for each in memory.needs(name)
        ]

        # A matchup that never lasted so long in training goes by the latest time that it did.
        known = max(each for each in TIMES if each <= at and ((race, versus), each) in tallies)
        having, games, missed, unseen = tallies[(race, versus), known]
        chances = {BASELINE: having / games, "frequency when unseen": missed / (unseen + 0.1)}
        for name, has in answers.items():
            chances[name] = np.array([has.get(each, 0) for each in ROSTERS[race].structures])
        # Constraints say nothing of most types, and there they are given the baseline.
        chances["constraints alone"] = np.maximum(chances["constraints alone"], chances[BASELINE])
        for name, chance in chances.items():
            squares = np.square(chance - had)[hidden(race, seen)]
            errors[name].append((at, squares.sum(), len(squares)))
        errors["games"].append(id)

    memory.infer("Random", "Terran", {}, 0)
    for at in range(0, max(TIMES), 5):
        start = process_time()
        memory.infer("Random", "Terran", {}, at)
        errors["random ms"].append(1000 * (process_time() - start))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    games = tournaments(options.folder)
    one, other = (games.pop(name) for name in TUNED_ON)
    left_out = [game for each in games.values() for game in each]
    errors = defaultdict(list)
    for pair in [(one, other), (other, one)] if options.tuning else [(one + other, left_out)]:
        score(*pair, options.seed, options.repeats, errors)

    times, blind, implied = map(errors.pop, ("ms", "random ms", "implied"))
    ids, game = np.unique(errors.pop("games"), return_inverse=True)
    print(f"{'Brier score':24}" + "".join(f"{at // 60:5}:00" for at in TIMES) + "     all    gain")
    totals = {name: np.array(rows).T for name, rows in errors.items()}
    baseline = totals[BASELINE][1].sum()
    for name, (ats, squares, counts) in totals.items():
        each = "".join(f"{squares[ats == at].sum() / counts[ats == at].sum():8.4f}" for at in TIMES)
        print(
            f"{name:24}{each}{squares.sum() / counts.sum():8.4f}{1 - squares.sum() / baseline:8.1%}"
        )
    drawn = np.random.default_rng(options.seed).integers(len(ids), size=(2000, len(ids)))
    ours, theirs = (np.bincount(game, totals[n][1])[drawn].sum(axis=1) for n in ("blend", BASELINE))
    low, high = np.percentile(1 - ours / theirs, [2.5, 97.5])
    print(f"95% interval of the blend's gain, over {len(ids)} games: {low:.1%} to {high:.1%}")
    print(f"{len(times):,} queries: median {np.median(times):.2f} ms", end=", ")
    print(f"99th percentile {np.percentile(times, 99):.2f} ms of CPU")
    print(f"While the race is Random: at most {max(blind):.2f} ms")
    print(f"{len(implied):,} structures implied by tech rules: least probability {min(implied)}")


if __name__ == "__main__":
    main()
