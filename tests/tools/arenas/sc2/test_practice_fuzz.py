"""Every type on both sides, and random orders: nothing may raise, and the books must balance."""

import random

import numpy as np
import pytest
from s2clientprotocol import raw_pb2 as raw

from tests.tools.arenas.sc2.books import check_the_books


@pytest.mark.parametrize("seed", range(5))
def test_any_order_to_any_unit_leaves_the_world_in_order(box, seed):
    chance, world, rules = random.Random(seed), box.world, box.rules
    playable = [kind for kind in rules.kinds.values() if kind.row["race"] != "NoRace"]
    playable = [kind for kind in playable if not kind.traits & {"inert", "stored", "refinery"}]
    for player in (1, 2):
        box.learn(*chance.sample(list(rules.upgrades), 90), player=player)
        world.collected[player] += 100_000
        world.spent[player] += 5000  # for what is put on the map, which may be salvaged
        world.players[player].cheats.add("food")

    def somewhere():
        return chance.randint(46, 66), chance.randint(36, 54)

    for turn in range(150):
        for kind in chance.sample(playable, 50 if turn == 0 else 2):
            (x, y), half = somewhere(), kind.number("width") / 2 % 1
            box.put(
                kind.name, x + half, y + half, chance.choice((1, 2)), energy=kind.number("energy")
            )
        alive = world.units[
            world.units["alive"] & (world.units["x"] > 44) & (world.units["x"] < 68)
        ]
        for unit in chance.choices(alive[alive["owner"] < 3], k=25):
            ability = chance.choice(rules.usable[unit["kind"]] or rules.usable[45])
            targets = {"None": None, "Point": somewhere(), "Unit": int(chance.choice(alive)["tag"])}
            target = targets[chance.choice([way for way in targets if way in ability.target])]
            tags = [int(each["tag"]) for each in (unit, chance.choice(alive))]
            box.order(ability.id, tags, target, chance.random() < 0.3, player=int(unit["owner"]))
        box.run(chance.randint(1, 16))
        check_the_books(world)
        check_for_leaks(box.see(player=turn % 2 + 1).observation.raw_data)
    assert np.isfinite(world.units["x"] + world.units["y"] + world.units["health"]).all()


def check_for_leaks(view):
    sight = np.frombuffer(view.map_state.visibility.data, np.uint8).reshape(128, 128)
    for unit in (unit for unit in view.units if unit.alliance == raw.Enemy):
        x, y = int(unit.pos.x), int(unit.pos.y)
        assert not (unit.orders or unit.passengers or unit.rally_targets)
        assert unit.display_type == raw.Visible or not (unit.health or unit.buff_ids)
        assert (
            unit.display_type == raw.Snapshot
            or unit.is_blip
            or sight[y - 5 : y + 6, x - 5 : x + 6].max() == 2
        )
