"""Every row of the tables of abilities, spells and upgrades, tried once by protocol."""

from contextlib import suppress

import numpy as np
import pytest
from s2clientprotocol import error_pb2 as results
from sc2.dicts.unit_research_abilities import RESEARCH_INFO
from sc2.dicts.unit_train_build_abilities import TRAIN_INFO

from famml_tools.arenas.sc2.kernels.records import Verb
from famml_tools.arenas.sc2.simulation import effects, production
from tests.tools.arenas.sc2.books import check_the_books

HERE, SITE = (52.5, 45.5), (57.5, 45.5)
MAKING = (Verb.TRAIN, Verb.RESEARCH, Verb.BUILD, Verb.ADDON, Verb.MORPH, Verb.WARP, Verb.LAND)
# Around SITE, something for every spell to work on.
OURS = ["Hatchery", "SupplyDepot", "Raven", "Roach"]
THEIRS = ["Armory", "Infestor", "Raven", "Observer", "Roach"]


@pytest.fixture
def rich(box):
    box.grant(10**6, 10**6)
    box.world.spent[1] += 5000  # for what is put on the map and salvaged
    box.world.players[1].cheats |= {"food", "fast_build"}
    return box


def clear(box):
    """Making a new match for each row would take too long."""
    world, player = box.world, box.world.players[1]
    for slot in world.slots_where("alive", True):
        if 44 < world.position(slot)[0] < 68 and world.units[slot]["alive"]:
            production.remove(world, slot)
    player.upgrades.clear()
    player.stale, player.buttons["ready_at"], world.creep[:] = True, 0, 0
    world.agenda.clear()


def stage(box, ability, user):
    """The user, after checking that the ability is listed only once it has all that it needs."""
    if "needs_power" in user.traits:
        box.put("Pylon", 55, 49)
    tag = box.put(user.name, *HERE, energy=200)
    needs = [name for name in ability.requires if name[0] != "-"]
    for place, name in enumerate(n for n in needs if not box.world.players[1].finished[n]):
        assert ability.id not in box.abilities(tag), name
        if name in box.rules.upgrades:
            box.learn(name)
        else:
            box.put(name, 47.5 + 6 * place, 37.5)
    if ability.row["addon"]:
        assert ability.id not in box.abilities(tag)
        assert box.order(3682, tag) == results.Success
        box.run(3)
    return tag


def finished(world, name):
    """How many there are of a type. A tumour burrows when it is finished."""
    units = world.units[world.units["alive"] & (world.units["progress"] >= 1)]
    return world.rules.types_that("tumor" if "Tumor" in name else name)[units["kind"]].sum()


def users(box, ability):
    return [box.rules.kinds[kind] for kind in np.flatnonzero(box.rules.users[ability.id])]


@pytest.mark.parametrize("verb", MAKING, ids=lambda verb: verb.name)
def test_whatever_is_listed_can_be_made_for_its_price(rich, verb):
    box, world = rich, rich.world
    abilities = [ability for ability in box.rules.abilities.values() if ability.verb == verb]
    for ability, user in ((a, user) for a in abilities for user in users(box, a)):
        clear(box)
        tag, name = stage(box, ability, user), ability.row["product"]
        traits = ability.product.traits if ability.product else ()
        target = SITE if "Point" in ability.target and verb != Verb.ADDON else None
        if "refinery" in traits:
            target = box.put("VespeneGeyser", *SITE, owner=16)
        box.put("Pylon", 58, 50)
        world.creep[40:50, 48:62] = "needs_creep" in traits
        assert (ability.id in box.abilities(tag)) != bool(ability.row["unavailable"]), name
        bank, player = world.bank(world.players[1]), world.players[1]
        had = finished(world, name)
        assert box.order(ability.id, tag, target) == results.Success, (user.name, name)
        for _ in range(200):
            if finished(world, name) > had or name in player.upgrades:
                break
            box.run(1)
        else:
            pytest.fail(f"{user.name} made no {name}")
        if "Flying" not in user.name or verb != Verb.ADDON:
            assert np.subtract(bank, world.bank(player)).tolist() == list(ability.price), name
        assert not (ability.upgrade and ability.id in box.abilities(tag))
        check_the_books(world)


def test_makers_and_prerequisites_are_those_of_burnysc2s_tables(sc2_rules):
    """Its table of makers also has what the ladder has dropped, and leaves some needs out."""
    compared = 0
    for maker, products in [*TRAIN_INFO.items(), *RESEARCH_INFO.items()]:
        for product, info in products.items():
            with suppress(KeyError):
                ability = sc2_rules.abilities[info["ability"].value]
                needs = {name.upper() for name in ability.requires}
                needs |= {n.upper() for n in sc2_rules.kinds[maker.value].counts_as}
                theirs = {v.name for k, v in info.items() if k.startswith("required_")}
                assert ability.row["product"].upper() == product.name
                assert theirs <= needs, product
                assert bool(ability.row["addon"]) == info.get("requires_techlab", False), product
                compared += 1
    assert compared > 200


def test_every_effect_of_every_spell_takes_hold(rich, monkeypatch):
    box, world, applied = rich, rich.world, set()
    for table in (effects.ON_UNITS, effects.ON_PLACES):
        for name, act in table.items():
            monkeypatch.setitem(
                table, name, lambda w, c, e, at, act=act: (applied.add(e), act(w, c, e, at))
            )
    spells = [ability for ability in box.rules.abilities.values() if ability.spell]
    for ability, user in ((a, user) for a in spells for user in users(box, a)):
        clear(box)
        spell, tag = ability.spell, stage(box, ability, user)
        world.creep[44:47, 51:54] = 1
        crowd = [(name, 1) for name in OURS] + [(name, 2) for name in THEIRS]
        crowd = [
            (name, owner)
            for name, owner in crowd
            if ability.target == "Unit" or not box.rules.named[name].number("width")
        ]
        state = {"cooldown": 10**4, "speed": 0, "health_max": 10**4, "health": 5000}
        tags = [box.put(n, *SITE, owner, **state) for n, owner in crowd * (not ability.product)]
        if spell.having:
            assert ability.id not in box.abilities(tag), spell.name
            [on] = [
                other
                for other in box.rules.usable[user.id]
                if other.spell
                and any(e.do == "buff" and e.name == spell.having for e in other.spell.effects)
            ]
            box.learn(*on.requires if "Lair" not in on.requires else ())
            box.put("Lair", 47.5, 37.5)
            assert box.order(on.id, tag) == results.Success
        assert (ability.id in box.abilities(tag)) != bool(ability.row["unavailable"]), spell.name
        aims = {"None": [None], "Unit": tags}.get(ability.target, [SITE])
        assert any(box.order(ability.id, tag, aim) == results.Success for aim in aims), spell.name
        due = {e for e in spell.effects if e.do != "spell" and not (e.needs or e.radius)}
        due |= {e for e in spell.effects if e.radius and e.at == "target" and "Force" not in e.who}
        for _ in range(170):
            if due <= applied:
                break
            box.run(4)
        assert due <= applied, (user.name, due - applied)
        applied.clear()
        check_the_books(world)


def test_every_upgrade_improves_each_type_that_it_names_or_unlocks_something(box):
    rules, world = box.rules, box.world
    used = rules.required | {
        name for s in rules.spells.values() for e in s.effects for name in (e.needs, e.unless)
    }
    for upgrade in (ability.upgrade for ability in rules.abilities.values() if ability.upgrade):
        stats, weapons = world.stats[1].copy(), world.weapons[1].copy()
        box.learn(upgrade.name)
        changed = (stats != world.stats[1]) | (weapons != world.weapons[1]).any(axis=1)
        named = [kind for kinds, _ in upgrade.effects for kind in kinds]
        assert changed[named].all() and (named or upgrade.name in used), upgrade.name
    # A level is kept through every change of mode.
    for ability in rules.abilities.values():
        for user in users(box, ability) if ability.verb == Verb.MORPH and not ability.via else ():
            before, after = world.stats[1, [user.id, ability.makes.id]]
            for level in ("attack_level", "armor_level", "shield_level"):
                assert before[level] == after[level], ability.makes.name
