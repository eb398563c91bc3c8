"""Alternate fire, armour and dodging. The expected figures are those of UT2004's classes."""

import re

import pytest

from famml_bots.gamebots import AdvanceBot
from famml_tools.arenas.ut import Host, Limits, Practice, armour
from famml_tools.arenas.ut.floor import Floor
from famml_tools.arenas.ut.match import Item
from famml_tools.arenas.ut.pawn import Pawn
from famml_tools.arenas.ut.tables import PICKUPS
from famml_tools.duels import duel
from tests.tools.arenas.ut.test_ut_practice import ask, player, said

YARD = "\n".join(["S" + "." * 14] + ["." * 15] * 8)
SMALL, SUPER = (each for each in PICKUPS if each.category == "Shield")


def facing_off(weapon, apart=400):
    host = Host(lambda: Practice(Limits(), 1, floor=Floor("DM-Yard", YARD)))
    us, them, match = player(host, 500, 900), player(host, 500 + apart, 900), host.reports.match
    match.picked_up(us.pawn, Item("", match.guns[weapon], 0, 0))
    us.pawn.weapon = us.pawn.wanted = weapon
    them.pawn.health, them.pawn.yaw = 1000, 3.14
    return host, us, them, f"SHOOT {{Target {them.pawn.id}}} {{Alt True}}"


def hits(text):
    return re.findall(r"HIT \S+ \S+ \{Damage (\d+)\} \{DamageType XWeapons.DamType(\w+)", text)


@pytest.mark.parametrize(
    ("weapon", "damage", "kind", "shots"),
    [("LinkGun", 9, "LinkShaft", 17), ("Minigun", 15, "MinigunAlt", 10)],
)
def test_alternate_fire_has_its_own_damage_and_pace(weapon, damage, kind, shots):
    host, us, them, shoot = facing_off(weapon, 200)
    assert hits(ask(host, us, shoot, batches=8)) == [(str(damage), kind)] * shots
    assert "{Firing 2}" in said(them)


def test_the_link_beam_ends_at_1100_and_a_zoom_fires_nothing():
    for weapon, apart in ("LinkGun", 1200), ("SniperRifle", 200):
        host, us, _, shoot = facing_off(weapon, apart)
        assert not hits(ask(host, us, shoot, batches=8))


def test_a_flak_shell_is_lobbed_onto_its_target():
    host, us, them, shoot = facing_off("FlakCannon", 1200)
    heights = re.findall(r"PRJ .*Location \S+,(\S+)\} .*FlakShell", ask(host, us, shoot, batches=5))
    assert max(map(float, heights)) > 100 and them.pawn.health < 960


def test_goo_is_loaded_until_the_trigger_is_let_go():
    host, us, _, shoot = facing_off("BioRifle", 300)
    assert not hits(ask(host, us, shoot, batches=4))
    ((damage, _),) = hits(ask(host, us, "STOPSHOOT", batches=2))
    assert 100 < int(damage) <= 20 + 19 * 5 and us.pawn.ammo["BioRifle"] == 15


def test_three_rockets_leave_unasked_and_grenades_have_their_own_ammunition():
    host, us, _, shoot = facing_off("RocketLauncher", 2000)
    assert ask(host, us, shoot, batches=10).count("RocketProj") == 3
    host, us, _, shoot = facing_off("AssaultRifle")
    ask(host, us, shoot, batches=2)
    assert "{PrimaryAmmo 100} {SecondaryAmmo 3}" in ask(host, us, "STOPSHOOT", batches=1)


@pytest.mark.parametrize(
    ("packs", "strength", "through"),
    [([SMALL, SMALL], 50, 20), ([SUPER], 100, 10), ([SMALL, SUPER, SUPER], 150, 0)],
)
def test_armour_stops_half_three_quarters_or_all_of_a_blow(packs, strength, through):
    pawn = Pawn("", "")
    for pack in packs:
        armour.put_on(pawn, pack)
    assert (pawn.armor, armour.absorb(pawn, 40)) == (strength, through)
    assert pawn.armor == strength - (40 - through)


def test_a_dodge_is_relative_to_the_way_a_bot_faces_and_comes_once_a_second():
    host, _, them, _ = facing_off("Minigun")
    text = ask(host, them, "DODGE {Direction 0,1,0}", batches=2)
    assert "LAND" in text and them.pawn.y == pytest.approx(900 - 660 * 2 * 210 / 950, abs=10)
    assert "LAND" not in ask(host, them, "DODGE {Direction 0,1,0}", batches=2)
    assert "LAND" in ask(host, them, "DODGE {Direction 0,1,0}", batches=2)


class Watcher(AdvanceBot):
    def __init__(self, alt=False, distance=None):
        super().__init__(seed=1)
        self.wishes, self.kinds, self.distances = (alt, distance), set(), []

    def step(self):
        self.body.alt, self.body.distance = self.wishes
        self.kinds |= {e.text("DamageType") for e in self.world.events if e.type == "HIT"}
        super().step()
        if self.body.enemy and self.body.behaviour == "fight":
            self.distances.append(self.world.distance(self.body.enemy.location))


class Statue:
    async def play(self, client):
        async for _ in client:
            pass


def test_the_body_uses_alternate_fire_when_asked():
    duel(bot := Watcher(alt=True), Statue(), trials=4, seed=1)
    assert "XWeapons.DamTypeShockBall" in bot.kinds
    assert "XWeapons.DamTypeShockBeam" not in bot.kinds


def test_the_body_keeps_the_distance_that_it_is_given():
    class Unarmed(Watcher):
        def step(self):
            super().step()
            self.body.client.stop_shooting()

    for wanted in 300, 700:
        duel(bot := Unarmed(distance=wanted), Statue(), trials=1, seed=1)
        assert sorted(bot.distances)[len(bot.distances) // 2] == pytest.approx(wanted, abs=150)
