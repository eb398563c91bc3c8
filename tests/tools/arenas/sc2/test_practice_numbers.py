"""Every modelled number beside the game's catalogue of 5.0.16, and the tech tree of 2021.

What a capture holds is compared in test_practice_against_captures.py.
"""

import json
import re

import pytest
from sc2.dicts.unit_abilities import UNIT_ABILITIES
from sc2.ids.unit_typeid import UnitTypeId

from famml_tools.arenas.sc2.kernels.records import Verb
from famml_tools.arenas.sc2.simulation.rules import Rules

LOOPS = 16
# The catalogue's name for a number, the tech tree's, and ours.
UNIT_NUMBERS = [
    ("LifeMax", "max_health", lambda kind: kind.number("health")),
    ("ShieldsMax", "max_shield", lambda kind: kind.number("shield")),
    ("EnergyMax", "max_energy", lambda kind: kind.number("energy")),
    ("EnergyStart", None, lambda kind: kind.number("start_energy")),
    ("LifeArmor", None, lambda kind: kind.number("armor")),
    ("Speed", None, lambda kind: kind.number("speed")),
    ("Sight", None, lambda kind: kind.number("sight")),
    ("CargoSize", None, lambda kind: kind.number("cargo_size")),
    ("Radius", "radius", lambda kind: kind.number("radius")),
    ("Food", None, lambda kind: kind.number("provides") - kind.number("food") * kind.batch),
    ("Minerals", None, lambda kind: kind.value.minerals * kind.batch),
    ("Vespene", None, lambda kind: kind.value.vespene * kind.batch),
]
# Where the catalogue counts differently from the protocol, or holds what a spell replaces.
OTHERWISE_COUNTED = {("Archon", "Minerals"), ("Archon", "Vespene"), ("Larva", "Radius")}
# Patches have changed their life since 2021, and the catalogue lacks them.
UNCONFIRMED = {"AutoTurret", "Broodling"}


@pytest.fixture(scope="module")
def catalogue(shared):
    return json.loads((shared / "sc2" / "catalog-5.0.16.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def retail():
    return Rules(patch="5.0.16")


def last(value):
    """The catalogue merges layers, of which the last counts."""
    while isinstance(value, list | dict):
        value = value[-1] if isinstance(value, list) else [*value.values()][-1]
    return float(value)


def nested(entry, *path):
    for key in path:
        layers = entry if isinstance(entry, list) else [entry]
        entry = next((layer[key] for layer in layers[::-1] if key in (layer or {})), None)
    return entry


def numbers(rules, catalogue):
    """Each of ours that the catalogue has too: where it belongs, its name, ours and theirs."""
    for kind in rules.kinds.values():
        entry = catalogue["Units"].get(kind.name, {})
        entry = entry | entry.get("CostResource", {})
        for field, _, ours in UNIT_NUMBERS:
            # The protocol gives a building the radius of its footprint.
            if field in entry and not (field == "Radius" and kind.number("width")):
                yield kind.name, field, ours(kind), last(entry[field])
    for ability in rules.abilities.values():
        entry, name = catalogue["Abilities"].get(ability.row["link"], {}), ability.row["name"]
        costs = [
            ("energy", ability.energy, ("Cost", "Vital", "Energy")),
            ("life", ability.spell and ability.spell.life, ("Cost", "Vital", "Life")),
            ("cooldown", ability.cooldown / LOOPS, ("Cost", "Cooldown", "TimeUse")),
            ("cooldown", ability.cooldown / LOOPS, ("Cost", "Charge", "TimeUse")),
            ("range", ability.reach, ("Range",)),
        ]
        for field, ours, path in costs if ability.spell else ():
            if (theirs := nested(entry, *path)) is not None:
                yield name, field, ours, last(theirs)
        infos = entry.get("InfoArray", [])
        for info in infos if isinstance(infos, list) else [infos]:
            place = re.sub(r"\D", "", str(info.get("index")))
            if "Time" in info and place == str(int(ability.row["index"]) + 1) and ability.product:
                if ability.verb == Verb.WARP:
                    yield (
                        name,
                        "cooldown",
                        ability.cooldown / LOOPS,
                        last(info["Charge"]["TimeUse"]),
                    )
                elif ability.verb in (Verb.TRAIN, Verb.BUILD):
                    yield name, "time", ability.loops / LOOPS, last(info["Time"])
    for upgrade in rules.upgrades.values():
        if (entry := catalogue["Upgrades"].get(upgrade.name, {})).get("time"):
            ours = (*upgrade.price, upgrade.loops / LOOPS)
            for field, value in zip(("minerals", "gas", "time"), ours, strict=True):
                yield upgrade.name, field, value, entry[field]


def test_every_number_of_the_retail_patch_is_the_catalogues(retail, catalogue):
    rows = [row for row in numbers(retail, catalogue) if row[:2] not in OTHERWISE_COUNTED]
    assert len(rows) > 1200
    assert [row for row in rows if row[2] != pytest.approx(row[3], abs=0.04)] == []


def test_life_and_size_on_the_ladder_are_those_of_2021_or_of_2026(shared, sc2_rules, catalogue):
    tree = json.loads((shared / "sc2" / "techtree.json").read_text(encoding="utf-8"))
    known = [unit for unit in tree["Unit"] if unit["id"] in sc2_rules.kinds and unit.get("radius")]

    def in_catalogue(kind):
        """It lacks most other forms of a type."""
        kind = sc2_rules.kinds[kind]
        return catalogue["Units"].get(kind.name) or catalogue["Units"].get(
            kind.row["unit_alias"], {}
        )

    wrong = [
        (unit["name"], new)
        for unit in known
        for new, old, ours in UNIT_NUMBERS
        if old
        and unit["name"] not in UNCONFIRMED
        and ours(sc2_rules.kinds[unit["id"]])
        not in (unit.get(old, 0), in_catalogue(unit["id"]).get(new, 0))
    ]
    assert len(known) > 150 and wrong == []


def test_every_ability_that_a_ladder_unit_has_in_the_real_game_is_modelled(sc2_rules):
    """A tech lab that stands alone researches nothing, whatever burnysc2's table says."""
    lacking = {
        (kind.name, ability.name)
        for kind in sc2_rules.kinds.values()
        for ability in UNIT_ABILITIES.get(UnitTypeId(kind.id), ())
        if not sc2_rules.offered(kind.id, ability.value) and kind.name != "TechLab"
    }
    assert lacking == set()


def test_the_retail_patch_starts_with_eight_workers(new_sandbox, retail):
    box = new_sandbox(retail)
    assert (len(box.all("SCV")), box.supply()) == (8, (8, 13))
    with pytest.raises(ValueError, match=r"5\.0\.14 or 5\.0\.16"):
        Rules(patch="4.10")
