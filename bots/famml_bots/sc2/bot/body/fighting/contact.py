"""What a group does when it meets an enemy: it forms up and closes in, or it falls back."""

import math
from collections.abc import Sequence

import numpy as np
from sc2.bot_ai import BotAI
from sc2.position import Point2

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.fighting import roles
from famml_bots.sc2.bot.body.fighting.battle import Battle
from famml_bots.sc2.bot.body.fighting.defence import Threat
from famml_bots.sc2.bot.body.forces import Force, Mask, each
from famml_bots.sc2.bot.body.home.gate import Gate
from famml_bots.sc2.bot.body.sites import Sites


class Contact:
    def __init__(self, bot: BotAI, sites: Sites, gate: Gate) -> None:
        self._bot, self._sites, self._gate = bot, sites, gate
        self.beaten_until = 0.0
        """Until when the main army rests, after it has fallen back."""
        self._baited = self._judged = 0.0  # For how long, and until when that was counted.
        self._last_stand = bot.start_location.towards(bot.game_info.map_center, 6)
        self._fleeing: dict[int, tuple[float, Point2]] = {}
        """Until when each unit falls back, and to where."""

    def meet(
        self,
        battle: Battle,
        some: Mask,
        busy: Mask,
        core: Point2,
        threats: Sequence[Threat],
        attacking: bool,
    ) -> None:
        """Each group that is near an enemy closes in, or falls back from a fight it would lose."""
        ours, theirs, now = battle.ours, battle.theirs, battle.now
        fighters = (theirs.strength > 0) & ~theirs.works
        margin = np.minimum(battle.margins, battle.gaps)[:, fighters].min(axis=1, initial=np.inf)
        left = some & (margin < tuning.CONTACT)
        while left.any():
            middle = ours.thickest(left)
            group = some & ours.near(middle, tuning.BATTLE_RADIUS)
            front = theirs.place(theirs.nearest(middle, fighters))
            foes = theirs.near(front, tuning.BATTLE_RADIUS) & (theirs.strength > 0)
            is_main = middle.distance_to(core) < tuning.BATTLE_RADIUS
            is_baited = is_main and not attacking and self._is_baited(battle, group, foes)
            if self._is_outmatched(battle, group, middle, front, foes, is_baited):
                self._fall_back(battle, group, core if not is_main else None, front, bool(threats))
            else:
                if _is_caught(battle, group, foes):
                    for index in each(group):
                        self._fleeing.pop(ours.tags[index], None)
                provoked = (battle.margin[group] < tuning.HURT_MARGIN).any()
                hunt(battle, group & (busy | provoked), foes & fighters & ~theirs.hidden)
                if not attacking:
                    self._leash(battle, group, foes, threats)
                if not provoked:
                    _form_up(battle, group & busy, foes & fighters)
            left &= ~group
        self._fleeing = {tag: each for tag, each in self._fleeing.items() if each[0] > now}
        for index in each(ours.tagged(self._fleeing)):
            battle.goals[index] = self._fleeing[ours.tags[index]][1]
            battle.fleeing[index] = True
        battle.fleeing &= battle.to_go() > tuning.POST_RADIUS

    def _leash(self, battle: Battle, group: Mask, foes: Mask, threats: Sequence[Threat]) -> None:
        """Defenders are not lured away: least of all by a faster enemy, who would shoot and run."""
        ours, post = battle.ours, self._sites.guard_post()
        homes = [post, *(base.position for base in self._bot.townhalls)]
        if _pace(battle.theirs, foes) * tuning.OUTRUN <= _pace(ours, group):
            homes += [threat.place for threat in threats]
        else:
            homes += [threat.place for threat in threats if threat.is_inside]
        away = ours.distances(homes).min(axis=1)
        back = threats[0].place if threats and threats[0].is_inside else post
        for index in each(group & (away > tuning.LEASH) & (away < tuning.GUARD_RADIUS)):
            self._fleeing[ours.tags[index]] = battle.now + tuning.RALLY_SECONDS / 2, back

    def _is_baited(self, battle: Battle, group: Mask, foes: Mask) -> bool:
        """Whether the group has lately been under fire for long, and could hardly fire back."""
        ours, now = battle.ours, battle.now
        passed, self._judged = now - self._judged, now
        margins = battle.margins[group][:, foes & (battle.theirs.speed > 0)]
        if _share(ours, group, battle.in_reach[:, foes].any(axis=1)) > tuning.ENGAGED:
            self._baited = 0
        elif (margins < tuning.SHY_MARGIN).any():
            self._baited = min(self._baited + min(passed, 1), 2 * tuning.BAITED_SECONDS)
        else:
            self._baited = max(self._baited - tuning.BAIT_FADES * passed, 0)
        return self._baited > tuning.BAITED_SECONDS

    def _is_outmatched(
        self, battle: Battle, group: Mask, middle: Point2, front: Point2, foes: Mask, baited: bool
    ) -> bool:
        ours, theirs = battle.ours, battle.theirs
        is_coming = (theirs.speed[foes & ~theirs.works] > 0).any()
        if is_coming and front.distance_to(self._last_stand) < tuning.LAST_STAND_RADIUS:
            return False
        if self._gate.shelters(middle, front) and not baited:
            return False
        towers = ours.stands & ours.near(front, tuning.COMPANY)
        friends = (ours.near(middle, tuning.HELP_RADIUS) & ~ours.stands) | towers
        # A large army walks past the one Banshee that it cannot hit.
        unhindered = tuning.UNHINDERED * ours.strength[friends].sum()
        own = max(ours.power(theirs, foes)[friends].sum(), unhindered)
        enemy = theirs.power(ours, friends)[foes].sum()
        # Under fire, turning its back costs a group dearly.
        is_engaged = _share(ours, group, battle.margin < tuning.KITE_MARGIN) > tuning.ENGAGED
        odds = tuning.ROUT if is_engaged or is_full(self._bot) else tuning.LOST_FIGHT
        if _is_caught(battle, group, foes):
            odds = tuning.LAST_ODDS
        return bool(enemy > (tuning.BAITED_ODDS if baited else odds) * own)

    def _fall_back(
        self, battle: Battle, group: Mask, army: Point2 | None, front: Point2, at_home: bool
    ) -> None:
        seconds = tuning.RALLY_SECONDS if at_home or army else tuning.REGROUP_SECONDS
        if army is None:
            self.beaten_until = battle.now + seconds + tuning.REGROUP_SECONDS
        middle = Point2(battle.ours.places[group].mean(axis=0).tolist())
        flight = battle.now + seconds, self._refuge(middle, front, army)
        self._fleeing |= {battle.ours.tags[index]: flight for index in each(group)}

    def _refuge(self, middle: Point2, front: Point2, army: Point2 | None) -> Point2:
        """The main army if this is not it, else the post, or a place behind the first base."""
        post, walk = self._sites.guard_post(), self._sites.walk
        for refuge in filter(None, (army, post, self._last_stand)):
            if front.distance_to(refuge) > max(middle.distance_to(refuge), tuning.BATTLE_RADIUS):
                return refuge
        if walk(middle) <= walk(front) or math.isinf(walk(middle)):
            return self._bot.start_location.towards(front, -tuning.POST_RADIUS)
        # The way home leads through the enemy.
        is_behind = front.distance_to(post) > front.distance_to(middle)
        return post if is_behind else middle.towards(front, -tuning.BATTLE_RADIUS)


def is_full(bot: BotAI) -> bool:
    """An army that cannot grow gains nothing by waiting."""
    return bool(bot.supply_used >= tuning.ALL_IN_SUPPLY)


def hunt(battle: Battle, some: Mask, foes: Mask) -> None:
    """Each goes for the nearest that it can hurt, in this form or its other one."""
    ours = battle.ours
    changing = ours.named(roles.CHANGING)
    hittable = foes & ((battle.reach >= 0) | (changing[:, None] & ~battle.theirs.flying))
    if (some := some & hittable.any(axis=1)).any():
        nearest = np.where(hittable[some], battle.gaps[some], np.inf).argmin(axis=1)
        battle.goals[some] = battle.theirs.places[nearest]


def _share(force: Force, group: Mask, some: Mask) -> float:
    return float(force.strength[group & some].sum() / (force.strength[group].sum() + 1e-6))


def _pace(force: Force, some: Mask) -> float:
    return float(np.average(force.speed[some], weights=force.strength[some] + 1e-6))


def _is_caught(battle: Battle, group: Mask, foes: Mask) -> bool:
    """Whether flight would leave much of the group to the enemy, being too slow and too near."""
    ours, theirs = battle.ours, battle.theirs
    slow = (ours.speed < tuning.OUTRUN * _pace(theirs, foes)) & (
        battle.margin < tuning.CAUGHT_MARGIN
    )
    return _share(ours, group, slow) > tuning.ENGAGED


def _form_up(battle: Battle, group: Mask, foes: Mask) -> None:
    """Those that would be in the fight long before most of the others wait for them."""
    ours = battle.ours
    to_walk = np.where(foes & (battle.reach >= 0), battle.gaps - battle.reach, np.inf).min(axis=1)
    if (group := group & (ours.speed > 0) & np.isfinite(to_walk)).any():
        seconds = to_walk / np.maximum(ours.speed, 0.1)
        order = np.flatnonzero(group)[seconds[group].argsort()]
        arrived = ours.strength[order].cumsum()
        usual = seconds[order[np.searchsorted(arrived, tuning.FORMED * arrived[-1])]]
        early = group & (seconds < usual - tuning.FORM_UP_SECONDS) & (to_walk > 0)
        battle.halt(early)
