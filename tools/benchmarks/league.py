"""Ladders for `decisions.py`, drawn from the matches that `league_table.py` recorded.

A player is shown what the mixin would show it. Regret is in avoidable losses: the results that it
falls short of the best opening and plan against each opponent. A tie is half a loss.
"""

import json
import random
from collections import Counter
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from league_table import OPENINGS, OPPONENTS, PLAN_SECOND, PLANS

from famml_bots.sc2.knowledge.choices import Sighting, Trade, credit, sighted, trade_since

MEETINGS = 10
SCORES = {"victory": 1.0, "tie": 0.5, "defeat": 0.0}

Table = dict[tuple[str, str, str], list[dict[str, Any]]]


def read_table(path: Path) -> Table:
    """The matches of each opponent, opening and plan, of the seeds complete for that opponent."""
    rows = [*map(json.loads, path.read_text("utf-8").splitlines())]
    table: Table = {key: [] for key in product(OPPONENTS, OPENINGS, PLANS)}
    counts = Counter((row["key"][0], row["key"][-1]) for row in rows)
    for row in rows:
        if counts[row["key"][0], row["key"][-1]] < len(OPENINGS) * len(PLANS):
            continue
        for name, second in ("early", PLAN_SECOND), ("late", row["seconds"]):
            seen = [Sighting(*each) for each in row["seen"] if each[0] <= second]
            row[name] = sighted(seen, second)
            if (row["first_attack"] or np.inf) <= second:
                row[name]["first_attack"] = row["first_attack"]
        row["army"] = sum(supply for second, _, supply in row["seen"] if second <= PLAN_SECOND)
        row["traded_early"], row["traded"] = (Trade(*each) for each in row["trades"])
        table[tuple(row["key"][:3])].append(row)
    return table


class League:
    """With `graded`, a choice is credited as the mixin does it; else by the result alone."""

    def __init__(self, table: Table, graded: bool, seed: int) -> None:
        self.table, self.graded, self.random = table, graded, random.Random(seed)

    def play(self, player: Any) -> float:
        draw, table, regret = self.random, self.table, 0.0
        worth = {key: np.mean([SCORES[row["result"]] for row in table[key]]) for key in table}
        best = {who: max(worth[key] for key in table if key[0] == who) for who in OPPONENTS}
        openings, plans = draw.sample([*OPENINGS], len(OPENINGS)), draw.sample([*PLANS], len(PLANS))
        for who in draw.sample(OPPONENTS * MEETINGS, len(OPPONENTS) * MEETINGS):
            seed = draw.randrange(len(table[who, openings[0], plans[0]]))
            row = table[who, openings[0], plans[0]][seed]
            player.begin(who, {"enemy_race": row["race"], "map": row["map"]})
            opening, chosen = player.choose("opening", openings), {"opening": 0}
            row = table[who, opening, plans[0]][seed]
            if row["seconds"] > PLAN_SECOND:
                player.note(**row["early"])
                plan = player.choose("plan", plans, {"enemy_army": row["army"], "ours": opening})
                row, chosen["plan"] = table[who, opening, plan][seed], PLAN_SECOND
            player.note(**row["late"])
            for name, second in chosen.items() if self.graded else ():
                trade = trade_since(row["traded_early"] if second else Trade(), row["traded"])
                player.reward(name, credit(row["result"], row["seconds"] - second, trade))
            player.end(SCORES[row["result"]])
            regret += best[who] - SCORES[row["result"]]
        return regret
