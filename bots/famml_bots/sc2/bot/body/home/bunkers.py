"""Marines man the Bunkers, and leave them to attack or to meet an enemy elsewhere."""

from collections.abc import Sequence

from sc2.ids.ability_id import AbilityId

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.fighting.battle import Battle
from famml_bots.sc2.bot.body.fighting.defence import Threat


def man_bunkers(battle: Battle, census: Census, threats: Sequence[Threat], attacking: bool) -> None:
    ours, theirs = battle.ours, battle.theirs
    for bunker in census.ready.get("Bunker", ()):
        here = bunker.position
        is_near = (theirs.near(here, tuning.BUNKER_RADIUS) & (theirs.strength > 0)).any()
        # An enemy that is still on its way in may yet come by the Bunker.
        is_past = any(threat.is_inside for threat in threats)
        if (attacking or is_past) and not is_near:
            if bunker.cargo_used:
                bunker(AbilityId.UNLOADALL_BUNKER)
            continue
        able = ours.named(("Marine",)) & battle.free & ours.near(here, tuning.HOME_RADIUS)
        for _ in range(min(bunker.cargo_left, able.sum())):
            able[index := ours.nearest(here, able)] = False
            if battle.target_of(ours.units[index]) != bunker.tag:
                battle.order(index, AbilityId.SMART, bunker)
            battle.free[index] = False
