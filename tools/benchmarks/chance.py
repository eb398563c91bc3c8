"""Score the chance to win on replays left out of training, and time a review.

    uv run python tools/benchmarks/chance.py FOLDER FOLDER...

Each folder, such as a tournament, is left out in turn. Both players are scored at each minute from
3:00. The peer is scikit-learn's logistic regression on the relative leads in ten totals.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge.chance import MEASURES, Chance, leads, standing, with_earlier
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.review.reviewer import Reviewer
from replay_store.sc2replay import read_replay

PEERS = [
    [*MEASURES].index(name) for name in MEASURES if name.split("_")[0] not in ("coming", "lost")
]
TIMED = 50


def read(folder: Path, timed: list[ReplayGame]) -> tuple[Chance, list[tuple]]:
    """What a folder teaches, and each game's moments."""
    taught, moments = Chance(), []
    for path in sorted(folder.rglob("*.SC2Replay")):
        game = ReplayGame.read(path.stem, read_replay(path.read_bytes()))
        before = taught.games
        taught.absorb(game)
        if taught.games > before and len(seconds := np.arange(180, game.seconds, 60.0)):
            sides = game.duel[0]
            ours, theirs = (standing(game, [each], with_earlier(seconds)) for each in sides)
            relative = ((ours - theirs) / (ours + theirs + 1))[: len(seconds), PEERS]
            won = np.full(len(seconds), sides[0]["result"] == "victory")
            moments.append(
                (leads(ours, theirs), seconds, [p["race"] for p in sides], relative, won)
            )
            timed += [game] * (len(timed) < TIMED)
    return taught, moments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    timed, scored = [], []
    folders = {each: read(each, timed) for each in parser.parse_args().folders}
    for folder, (_, moments) in folders.items():
        others = [each for name, each in folders.items() if name != folder]
        snapshots = [taught.snapshot() for taught, _ in others]
        samples = np.concatenate([each["samples"] for each in snapshots])
        (taught := Chance()).restore({"games": 0, "samples": samples})
        model = taught.over(Chance())
        odds = np.concatenate([model.odds(*each[:3]) for each in moments])
        known = [each for _, games in others for each in games]
        peer = LogisticRegression(fit_intercept=False, max_iter=1000).fit(
            *(np.concatenate([each[part] for each in known]) for part in (3, 4))
        )
        relative, won = (np.concatenate([each[part] for each in moments]) for part in (3, 4))
        scored.append(np.array([odds / (1 + odds), peer.predict_proba(relative)[:, 1], won]))
        ours, theirs = ((scored[-1][:2] - won) ** 2).mean(axis=1)
        print(f"{folder.name}: {len(moments)} games, Brier {ours:.4f}, the peer {theirs:.4f}")
    p, peers, won = np.hstack(scored)
    print(f"all: Brier {np.mean((p - won) ** 2):.4f}, the peer {np.mean((peers - won) ** 2):.4f}")
    p, won = np.append(p, 1 - p), np.append(won, 1 - won)
    for tenth in range(5, 10):
        rows = (p * 10).astype(int) == tenth
        print(f"said {p[rows].mean():.1%}, won {won[rows].mean():.1%} of {rows.sum():,} moments")

    reviewer = Reviewer(Sc2Memory().with_starter())
    for _ in range(2):  # The first round fits the chance and reads each version's prices.
        start = time.process_time()
        for game in timed:
            reviewer.review(ReplayGame(game.id, game.events, "replay", game.version, game.about))
    print(f"a review of both players: {1000 * (time.process_time() - start) / len(timed):.0f} ms")


if __name__ == "__main__":
    main()
