"""Finds the enemies at each of our bases, and shares out defenders among them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sc2.bot_ai import BotAI
from sc2.position import Point2

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.fighting.battle import Battle
from famml_bots.sc2.bot.body.forces import Mask


class Threat(NamedTuple):
    place: Point2
    """Of the enemy that is nearest to a base."""
    foes: Mask
    strength: float
    is_army: bool
    """Whether it is more than workers and buildings."""
    is_inside: bool
    """Whether it has reached our buildings."""


def find_threats(battle: Battle, census: Census) -> list[Threat]:
    """The strongest first. A lone scout is not worth a chase, and a proxy is worth a longer one."""
    bot, theirs = battle.bot, battle.theirs
    bases = [each.position for each in bot.townhalls or bot.structures]
    distance = theirs.distances(bases).min(axis=1, initial=np.inf)
    if not (distance < tuning.PROXY_RADIUS).any():
        return []
    is_ours = distance < theirs.distances(bot.enemy_start_locations).min(axis=1, initial=np.inf) / 3
    radius = np.where(theirs.stands & is_ours, tuning.PROXY_RADIUS, tuning.HOME_RADIUS)
    buildings = [at for at, each in census.standing.items() if "CreepTumor" not in each.name]
    among = theirs.distances(buildings).min(axis=1, initial=np.inf) < tuning.AMONG_BUILDINGS
    inside = ((distance < radius) | among) & ((theirs.damage > 0) | theirs.stands)
    inside &= theirs.in_sight | (theirs.speed == 0)
    threats = []
    while inside.any():
        place = theirs.place(np.where(inside, distance, np.inf).argmin())
        foes = theirs.near(place, tuning.BATTLE_RADIUS)
        is_alone = (foes & inside).sum() == 1 and theirs.works[foes & inside][0]
        if not is_alone or _is_biting(bot, place):
            strength = max(theirs.strength[foes].sum(), tuning.LEAST_THREAT)
            is_army = bool((theirs.speed * ~theirs.works)[foes].any())
            threats.append(
                Threat(place, foes, strength, is_army, bool((foes & inside & among).any()))
            )
        inside &= ~foes
    return sorted(threats, key=lambda threat: -threat.strength)


def _is_biting(bot: BotAI, place: Point2) -> bool:
    """Whether a worker there has a hurt worker or building of ours beside it."""
    return any(
        math.dist(each.position_tuple, place) < each.radius + tuning.SHY_MARGIN
        and each.shield_health_percentage < each.build_progress
        for each in (*bot.workers, *bot.structures)
    )


def share_out(battle: Battle, threats: Sequence[Threat], able: Sequence[Mask]) -> list[Mask]:
    """The nearest that can hurt each threat, of those `able` to go: first enough, then plenty."""
    ours = battle.ours
    # What is cloaked gets guards too: a scan or a detector is of use only with them.
    powers = [ours.power(battle.theirs, threat.foes, revealed=True) for threat in threats]
    guards, left = [np.zeros(len(ours), bool) for _ in threats], np.ones(len(ours), bool)
    for odds in tuning.DEFENCE_ODDS:
        for threat, power, may, sent in zip(threats, powers, able, guards, strict=True):
            order = ours.away(threat.place).argsort()
            order = order[(left & may & (power > 0))[order]]
            before = power[sent].sum() + power[order].cumsum() - power[order]
            sent[order[before < odds * threat.strength]] = True
            left &= ~sent
    return guards
