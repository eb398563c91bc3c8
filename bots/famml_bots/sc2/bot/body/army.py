"""Where the army goes: it gathers, defends, attacks, falls back and hunts the last building."""

from collections.abc import Callable, Sequence

import numpy as np
from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.position import Point2
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.fighting import roles
from famml_bots.sc2.bot.body.fighting.battle import Battle
from famml_bots.sc2.bot.body.fighting.defence import Threat, find_threats, share_out
from famml_bots.sc2.bot.body.fighting.drops import Drops
from famml_bots.sc2.bot.body.fighting.foes import Foes
from famml_bots.sc2.bot.body.fighting.hazards import Hazards
from famml_bots.sc2.bot.body.fighting.militia import Militia
from famml_bots.sc2.bot.body.fighting.modes import Modes
from famml_bots.sc2.bot.body.fighting.search import Search
from famml_bots.sc2.bot.body.fighting.skirmish import fight
from famml_bots.sc2.bot.body.fighting.spells import Spells
from famml_bots.sc2.bot.body.forces import Arms, Force, Mask, each
from famml_bots.sc2.bot.body.home.bunkers import man_bunkers
from famml_bots.sc2.bot.body.home.gate import Gate
from famml_bots.sc2.bot.body.home.repairs import Repairs
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.roster import ROSTERS


def _fights(unit: Unit) -> bool:
    return not unit._proto.is_hallucination and (unit.name != "Bunker" or unit.cargo_used > 0)


def _pace(force: Force, some: Mask) -> float:
    return float(np.average(force.speed[some], weights=force.strength[some] + 1e-6))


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


class Army:
    def __init__(self, bot: BotAI, census: Census, sites: Sites, seed: int | None) -> None:
        self.bot, self.census, self.sites = bot, census, sites
        self.attacking = self.defending = self.in_contact = self.under_fire = False
        self._names = (
            *ROSTERS[census.kit.race].units,
            *roles.TOWERS,
            "LocustMP",
            "OverlordTransport",
        )
        self._arms = Arms()
        self._foes = Foes(bot, census.facts, self._arms)
        self._hazards, self._modes, self._spells = Hazards(bot), Modes(), Spells(bot, census)
        self._militia = Militia(bot, census, self._arms)
        self._search, self._drops = Search(bot, sites, seed), Drops(bot)
        self._gate, self._repairs = Gate(census, sites), Repairs(census)
        self._last_stand = bot.start_location.towards(bot.game_info.map_center, 6)
        self._held: dict[int, float] = {}
        self._fleeing: dict[int, tuple[float, Point2]] = {}
        """Until when each unit falls back, and to where."""
        self._due = self._rested = self._last_ready = 0.0

    async def step(self, should_attack: Callable[[], bool]) -> None:
        """`should_attack` is asked whenever an attack could begin."""
        loop = self.bot.state.game_loop
        if loop < self._due and not self.under_fire:
            return
        self._due = loop + tuning.MARCH_LOOPS
        units = [unit for name in self._names for unit in self.census.ready.get(name, ())]
        ours = Force([*filter(_fights, units)], self._arms)
        theirs = self._foes.look()
        battle = Battle(self.census, ours, theirs, self._held)
        threats = find_threats(battle)
        self._hazards.look()
        towers = theirs.places[theirs.stands & (theirs.ground >= 0)].tolist()
        raids = [each.place for each in threats if (theirs.speed * ~theirs.works)[each.foes].any()]
        self.census.dangers = [*map(Point2, towers), *raids]
        self._gate.step(battle, is_idle=not (self.attacking or any(t.is_inside for t in threats)))
        self._repairs.step(theirs)
        await self._militia.step(battle, threats, self._hazards)
        guarding = self._deploy(battle, threats, should_attack)
        man_bunkers(battle, self.census, threats, self.attacking)
        dodging = self._hazards.dodge(battle).any()
        if theirs.in_sight.any():
            await self._spells.cast(battle)
            self._spells.steer_novas(battle)
            self._spells.scan(battle)
        self._spells.merge_templar(battle, self.sites)
        self._modes.step(battle, guarding)
        fight(battle)
        await battle.send()
        fighters = theirs.in_sight & (theirs.strength > 0) & ~theirs.works
        close = battle.gaps < np.maximum(battle.reach, battle.their_reach) + tuning.KITE_MARGIN
        self.census.needs_scans |= bool((fighters & theirs.hidden).any())
        self.defending = bool(threats)
        self.in_contact = bool(self.attacking or fighters.any() or threats or self._hazards)
        self.under_fire = bool(dodging or close[:, fighters].any() or self._militia.is_out)

    def _deploy(
        self, battle: Battle, threats: Sequence[Threat], should_attack: Callable[[], bool]
    ) -> Mask:
        """Give each unit its goal. Returns those that stand guard."""
        ours, post = battle.ours, self.sites.guard_post()
        queens, summoned = ours.named(("Queen",)), ours.named(roles.SUMMONED)
        dropping = self._drops.step(battle, post, is_needed=bool(threats or self.attacking))
        field = ~(ours.stands | queens | summoned | dropping | ours.named(("OverlordTransport",)))
        leaders = field & (ours.damage > 0) & ~ours.named(roles.TRANSPORTS)
        core = ours.thickest(leaders) if leaders.any() else post
        self._search.step(battle, core)
        self.attacking &= bool(leaders.any())
        if leaders.any():
            self._decide(battle, core, threats, should_attack)
        if not (threats or self.attacking):
            self._drops.start(battle)
        battle.goals[field] = post
        self._keep_home(battle, queens)
        if self.attacking and self._search.objective:
            self._march(battle, field, core, self._search.objective)
        elif self.attacking:
            self._search.comb(battle, field)
        # In an attack, only those that are nearer to a threat than to the army deal with it.
        able = [
            (field & ((not self.attacking) | ours.near(threat.place, ours.away(core) + 5)))
            | (queens & ours.near(threat.place, tuning.GUARD_RADIUS))
            for threat in threats
        ]
        busy = field & self.attacking
        for threat, guards in zip(threats, share_out(battle, threats, able), strict=True):
            # A raid needs haste more than order.
            is_raid = threat.strength < tuning.RAID * ours.strength[guards].sum()
            if not (is_raid or self.attacking) and self._is_awaited(battle, threat, post):
                continue
            battle.goals[guards], busy = threat.place, busy | guards
            if not is_raid and (guards & field).any():
                self._march(battle, guards & field, ours.thickest(guards & field), threat.place)
        self._meet(battle, field | queens, busy, core, bool(threats))
        self._escort(battle, field, core)
        self._hunt(battle, summoned, battle.theirs.exposed & ~battle.theirs.flying)
        return np.asarray((battle.goals == post).all(axis=1))

    def _is_awaited(self, battle: Battle, threat: Threat, post: Point2) -> bool:
        """An army is met at the post, among our tanks and towers, if it is coming that way."""
        is_army = (battle.theirs.speed * ~battle.theirs.works)[threat.foes].any()
        is_near = threat.place.distance_to(post) < tuning.AWAIT_RADIUS
        return bool(is_army and is_near and not threat.is_inside)

    def _keep_home(self, battle: Battle, some: Mask) -> None:
        if some.any() and (bases := [base.position for base in self.bot.townhalls]):
            distances = battle.ours.distances(bases)
            strays = some & (distances.min(axis=1) > tuning.TOGETHER)
            battle.goals[strays] = np.array(bases)[distances.argmin(axis=1)][strays]

    def _decide(
        self,
        battle: Battle,
        core: Point2,
        threats: Sequence[Threat],
        should_attack: Callable[[], bool],
    ) -> None:
        """Start an attack, or call it off for a threat that those at home cannot meet."""
        ours, theirs, army = battle.ours, battle.theirs, battle.ours.strength.sum()
        if threats:
            guards = ours.strength[ours.near(threats[0].place, tuning.GUARD_RADIUS)].sum()
            at_hand = theirs.strength[theirs.near(core, tuning.BATTLE_RADIUS)].sum()
            bearable = max(guards + tuning.BEARABLE_RAID * army, at_hand)
            self.attacking &= bool(threats[0].strength <= bearable)
        pressed = threats and threats[0].strength > tuning.BEARABLE_RAID * army
        barred = self._search.cover > army and not self._is_full
        if not (self.attacking or pressed or barred) and battle.now >= self._rested:
            self.attacking = should_attack()

    @property
    def _is_full(self) -> bool:
        """An army that cannot grow gains nothing by waiting."""
        return bool(self.bot.supply_used >= tuning.ALL_IN_SUPPLY)

    def _march(self, battle: Battle, some: Mask, core: Point2, objective: Point2) -> None:
        """Move as one body, which waits a while for those that are on their way."""
        ours, now = battle.ours, battle.now
        together = some & ours.near(core, tuning.TOGETHER)
        coming = some & ours.near(core, tuning.WAITED_FOR * (1 + self.attacking))
        ready = ours.strength[together].sum() >= tuning.GATHERED * ours.strength[coming].sum()
        if ready or now > self._last_ready + 2 * tuning.WAIT_SECONDS:
            self._last_ready = now
        battle.goals[some] = core
        if ready or now > self._last_ready + tuning.WAIT_SECONDS:  # Some may be stuck.
            battle.goals[together] = objective

    def _meet(self, battle: Battle, some: Mask, busy: Mask, core: Point2, at_home: bool) -> None:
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
            if self._is_outmatched(battle, group, middle, front, foes):
                self._fall_back(battle, group, core if not is_main else None, front, at_home)
            else:
                provoked = (battle.margin[group] < tuning.HURT_MARGIN).any()
                self._hunt(battle, group & (busy | provoked), foes & fighters & ~theirs.hidden)
                if not provoked:
                    _form_up(battle, group & busy, foes & fighters)
            left &= ~group
        self._fleeing = {tag: each for tag, each in self._fleeing.items() if each[0] > now}
        for index in each(ours.tagged(self._fleeing)):
            battle.goals[index] = self._fleeing[ours.tags[index]][1]
            battle.fleeing[index] = True
        battle.fleeing &= battle.to_go() > tuning.POST_RADIUS

    def _is_outmatched(
        self, battle: Battle, group: Mask, middle: Point2, front: Point2, foes: Mask
    ) -> bool:
        ours, theirs = battle.ours, battle.theirs
        is_coming = (theirs.speed[foes & ~theirs.works] > 0).any()
        if is_coming and front.distance_to(self._last_stand) < tuning.LAST_STAND_RADIUS:
            return False
        if self._gate.shelters(middle, front):
            return False
        towers = ours.stands & ours.near(front, tuning.COMPANY)
        friends = (ours.near(middle, tuning.HELP_RADIUS) & ~ours.stands) | towers
        # A large army walks past the one Banshee that it cannot hit.
        unhindered = tuning.UNHINDERED * ours.strength[friends].sum()
        own = max(ours.power(theirs, foes)[friends].sum(), unhindered)
        enemy = theirs.power(ours, friends)[foes].sum()
        # Under fire, turning its back costs a group dearly.
        shot_at = ours.strength[group & (battle.margin < tuning.KITE_MARGIN)].sum()
        is_engaged = shot_at > tuning.ENGAGED * ours.strength[group].sum()
        if is_engaged and _pace(ours, group) < tuning.OUTRUN * _pace(theirs, foes):
            return False
        odds = tuning.ROUT if is_engaged or self._is_full else tuning.LOST_FIGHT
        return bool(enemy > odds * own)

    def _fall_back(
        self, battle: Battle, group: Mask, army: Point2 | None, front: Point2, at_home: bool
    ) -> None:
        """To the main army if this is not it, else to the post, or behind the first base."""
        seconds = tuning.RALLY_SECONDS if at_home or army else tuning.REGROUP_SECONDS
        if army is None:
            self.attacking = False
            self._rested = battle.now + seconds + tuning.REGROUP_SECONDS
        middle = battle.ours.places[group].mean(axis=0)
        refuges = (each for each in (army, self.sites.guard_post(), self._last_stand) if each)
        behind = (
            each
            for each in refuges
            if front.distance_to(each) > max(np.hypot(*(middle - each)), tuning.BATTLE_RADIUS)
        )
        flight = (
            battle.now + seconds,
            next(behind, self.bot.start_location.towards(front, -tuning.POST_RADIUS)),
        )
        self._fleeing |= {battle.ours.tags[index]: flight for index in each(group)}

    def _hunt(self, battle: Battle, some: Mask, foes: Mask) -> None:
        """Each goes for the nearest that it can hurt, in this form or its other one."""
        ours = battle.ours
        changing = ours.named(roles.CHANGING)
        hittable = foes & ((battle.reach >= 0) | (changing[:, None] & ~battle.theirs.flying))
        if (some := some & hittable.any(axis=1)).any():
            nearest = np.where(hittable[some], battle.gaps[some], np.inf).argmin(axis=1)
            battle.goals[some] = battle.theirs.places[nearest]

    def _escort(self, battle: Battle, field: Mask, core: Point2) -> None:
        """Casters and healers stay with the fighters. A detector goes to what is cloaked."""
        ours, theirs = battle.ours, battle.theirs
        support = field & ours.named(roles.SUPPORT) & ~battle.fleeing
        if self.attacking and (field & ~support).any() and self._search.objective:
            battle.goals[support] = ours.place(ours.nearest(core, field & ~support))
        lurking = theirs.hidden & (theirs.damage > 0)
        detectors = field & ours.named(roles.DETECTORS)
        if lurking.any() and detectors.any():
            foe = theirs.place(theirs.nearest(core, lurking))
            index = ours.nearest(foe, detectors)
            battle.goals[index] = foe.towards(ours.place(index), tuning.DETECT_FROM, limit=True)
            battle.fleeing[index] = False
            battle.head(np.arange(len(ours)) == index, AbilityId.MOVE)
