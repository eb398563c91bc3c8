"""A player's score, as an observation gives it."""

from typing import Any

import numpy as np
from s2clientprotocol.score_pb2 import Score, ScoreDetails

from ..kernels.records import NOBODY
from ..simulation.match import Match
from ..simulation.score import CATEGORIES, VITALS
from ..simulation.world import PlayerState

UPGRADE = CATEGORIES.index("upgrade")
AMOUNTS = ("minerals", "vespene", "food")
VALUES = [f"{how}_value_{what}" for how in ("total", "killed") for what in ("units", "structures")]


def describe_score(match: Match, player: PlayerState, out: Score) -> None:
    world, scores, who = match.world, match.scores, player.id
    units = world.units
    own = np.flatnonzero(units["alive"] & (units["owner"] == who) & (units["lifetime"] == 0))
    filed = scores.categories[units["kind"][own]]
    held = [np.bincount(filed, units[each][own], len(CATEGORIES)).tolist() for each in AMOUNTS]
    minerals, vespene, food = held
    for slot, jobs in world.jobs.items():
        for job in jobs if units["owner"][slot] == who else ():
            if job.started and job.site == NOBODY:
                ability = job.ability
                column = scores.categories[ability.product.id] if ability.product else UPGRADE
                minerals[column] += ability.price.minerals
                vespene[column] += ability.price.vespene
                food[column] += ability.food
    out.score_type, out.score = Score.Melee, int(sum([*minerals, *vespene, *world.bank(player)]))
    for upgrade in player.upgrades.values():
        minerals[UPGRADE] += upgrade.price.minerals
        vespene[UPGRADE] += upgrade.price.vespene

    pairs = {
        "collected": world.collected[who].tolist(),
        "spent": (world.spent[who] + player.gifts).tolist(),
        "collection_rate": match.income(player),
    }
    tables = {
        "used": (minerals, vespene),
        "total_used": (scores.lost[who] + (minerals, vespene)).tolist(),
        "lost": scores.lost[who].tolist(),
        "killed": scores.killed[who].tolist(),
        "friendly_fire": scores.friendly_fire[who].tolist(),
    }
    for name, rows in tables.items():
        pairs[name] = [dict(zip(CATEGORIES, row, strict=True)) for row in rows]
    dealt, taken, healed = (
        dict(zip(VITALS, row, strict=True), energy=0) for row in scores.vitals[who].tolist()
    )
    details: dict[str, Any] = {
        "idle_production_time": scores.idle_production_time[who],
        "idle_worker_time": scores.idle_worker_time[who],
        "food_used": dict(zip(CATEGORIES, food, strict=True)),
        "total_damage_dealt": dealt,
        "total_damage_taken": taken,
        "total_healed": healed,
        **{f"{name}_minerals": pair[0] for name, pair in pairs.items()},
        **{f"{name}_vespene": pair[1] for name, pair in pairs.items()},
        **{name: player.score[name] for name in VALUES},
    }
    out.score_details.CopyFrom(ScoreDetails(**details))
