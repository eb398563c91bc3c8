"""A player's counts and score, as an observation gives them."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from s2clientprotocol import sc2api_pb2 as api
from s2clientprotocol.score_pb2 import Score, ScoreDetails

from ..kernels import kernel
from ..kernels.records import NOBODY, Records, Verb
from ..simulation.match import Match
from ..simulation.players import PlayerState
from ..simulation.score import CATEGORIES

UPGRADE, WIDTH = CATEGORIES.index("upgrade"), len(CATEGORIES)
MINERALS, VESPENE, FOOD = range(3)
VALUES = [f"{how}_value_{what}" for how in ("total", "killed") for what in ("units", "structures")]


def _blank_details() -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    """The bytes of a `ScoreDetails`, and where its numbers lie, which are all floats."""
    fields = ScoreDetails.DESCRIPTOR.fields
    ones: dict[str, Any] = {
        field.name: dict.fromkeys(field.message_type.fields_by_name, 1) if field.message_type else 1
        for field in fields
        if not field.name.endswith("apm")
    }
    data, one = ScoreDetails(**ones).SerializeToString(), re.escape(np.float32(1).tobytes())
    places = [range(*found.span()) for found in re.finditer(one, data)]
    return np.frombuffer(data, np.uint8), np.ravel(places)


BLANK, PLACES = _blank_details()


def describe_standing(
    match: Match, player: PlayerState, scored: bool, out: api.Observation
) -> None:
    world, categories, counts = match.world, match.scores.categories, out.player_common
    held = np.zeros((3, WIDTH))
    workers, idle, army = _take_stock(world.units, player.id, categories, held)
    training, owners = 0, world.units["owner"]
    for slot, jobs in world.jobs.items():
        for job in jobs if owners.item(slot) == player.id else ():
            if job.started and job.site == NOBODY:
                ability = job.ability
                column = categories.item(ability.product.id) if ability.product else UPGRADE
                held[:, column] += (*ability.price, ability.food)
                training += ability.food > 0 and "worker" in ability.makes.traits
    counts.player_id = player.id
    counts.minerals, counts.vespene = bank = world.bank(player)
    counts.food_cap, counts.food_used = int(player.food_cap), int(player.food_used)
    # A worker in training counts as supply used, yet as neither worker nor army.
    counts.food_workers, counts.food_army = workers, counts.food_used - workers - training
    counts.idle_worker_count, counts.army_count = idle, army
    counts.warp_gate_count = player.finished["WarpGate"]
    if player.race == "Zerg":
        counts.larva_count = player.finished["Larva"]
    if scored:
        out.score.score_type, out.score.score = Score.Melee, int(held[:FOOD].sum()) + sum(bank)
        out.score.score_details.MergeFromString(_details(match, player, held))


def _details(match: Match, player: PlayerState, held: NDArray[np.float64]) -> bytes:
    """The numbers stand in the order of the message's fields."""
    world, scores, who = match.world, match.scores, player.id
    held[MINERALS, UPGRADE] += sum(each.price.minerals for each in player.upgrades.values())
    held[VESPENE, UPGRADE] += sum(each.price.vespene for each in player.upgrades.values())
    vitals = np.zeros((3, 3))  # No one keeps count of energy.
    vitals[:, :2] = scores.vitals[who]
    numbers = (
        [scores.idle_production_time[who], scores.idle_worker_time[who]],
        [player.score[name] for name in VALUES],
        world.collected[who],
        match.income(player),
        world.spent[who] + player.gifts,
        held[FOOD],
        scores.killed[who],
        scores.lost[who],
        scores.friendly_fire[who],
        held[:FOOD],
        held[:FOOD] + scores.lost[who],
        vitals,
    )
    data = BLANK.copy()
    data[PLACES] = np.concatenate(numbers, axis=None, dtype=np.float32).view(np.uint8)
    return data.tobytes()


@kernel
def _take_stock(
    units: Records, player: int, categories: NDArray[np.int64], held: NDArray[np.float64]
) -> tuple[int, int, int]:
    """Add up what the player's units are worth, and count workers, idle workers and fighters."""
    workers = idle = army = 0
    for i in range(len(units)):
        unit = units[i]
        if not unit["alive"] or unit["owner"] != player or unit["lifetime"]:
            continue
        column = categories[unit["kind"]]
        held[MINERALS, column] += unit["minerals"]
        held[VESPENE, column] += unit["vespene"]
        held[FOOD, column] += unit["food"]
        workers += unit["worker"]
        idle += unit["worker"] and unit["verb"] == Verb.STOP and unit["inside"] == NOBODY
        army += not (unit["structure"] or unit["worker"]) and unit["food"] > 0
    return workers, idle, army
