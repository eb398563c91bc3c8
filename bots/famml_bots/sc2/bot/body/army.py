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
from famml_bots.sc2.bot.body.fighting.battle import Battle, Tasks
from famml_bots.sc2.bot.body.fighting.contact import Contact, hunt, is_full
from famml_bots.sc2.bot.body.fighting.defence import Threat, find_threats, share_out
from famml_bots.sc2.bot.body.fighting.drops import Drops
from famml_bots.sc2.bot.body.fighting.foes import Foes
from famml_bots.sc2.bot.body.fighting.hazards import Hazards
from famml_bots.sc2.bot.body.fighting.militia import Militia
from famml_bots.sc2.bot.body.fighting.modes import Modes
from famml_bots.sc2.bot.body.fighting.search import Search
from famml_bots.sc2.bot.body.fighting.skirmish import fight
from famml_bots.sc2.bot.body.fighting.spells import Spells
from famml_bots.sc2.bot.body.forces import Arms, Force, Mask
from famml_bots.sc2.bot.body.home.bunkers import man_bunkers
from famml_bots.sc2.bot.body.home.gate import Gate
from famml_bots.sc2.bot.body.home.repairs import Repairs
from famml_bots.sc2.bot.body.sites import Sites
from famml_bots.sc2.roster import ROSTERS


def _fights(unit: Unit) -> bool:
    return not unit._proto.is_hallucination and (unit.name != "Bunker" or unit.cargo_used > 0)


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
        self._contact = Contact(bot, sites, self._gate)
        self._held: dict[int, float] = {}
        self._tasks = Tasks()
        self._due = self._stepped = self._last_ready = 0.0

    @property
    def _is_due(self) -> bool:
        """Whether this step gives the units new goals. Between two such, they only fight on."""
        return bool(self.bot.state.game_loop >= self._due)

    @property
    def needs_short_steps(self) -> bool:
        """Under fire; or near the enemy, with so many units that a whole step would take long."""
        is_large = self.bot.supply_used >= tuning.LARGE_SUPPLY
        return bool(self.under_fire or (self.in_contact and is_large))

    @property
    def is_pressed(self) -> bool:
        """Whether this is the longer of every two short steps. Other work takes the next."""
        # In real time, a slow machine may never show a step between.
        is_short = self.bot.state.game_loop < self._stepped + tuning.MARCH_LOOPS
        return self.needs_short_steps and self._is_due and is_short

    async def step(self, should_attack: Callable[[], bool]) -> None:
        """`should_attack` is asked whenever an attack could begin."""
        if not (self._is_due or self.under_fire):
            return
        self._stepped = self.bot.state.game_loop
        units = [unit for name in self._names for unit in self.census.ready.get(name, ())]
        ours = Force([*filter(_fights, units)], self._arms)
        theirs = self._foes.look()
        battle = Battle(self.census, ours, theirs, self._held)
        self._hazards.look()
        if (is_due := self._is_due) or self._militia.is_out:
            self._due = self.bot.state.game_loop + tuning.MARCH_LOOPS if is_due else self._due
            await self._command(battle, should_attack)
            self._tasks = battle.tasks()
        else:
            battle.carry_on(self._tasks)
        dodging = self._hazards.dodge(battle).any()
        if theirs.in_sight.any():
            await self._spells.cast(battle)
            self._spells.steer_novas(battle)
            self._spells.scan(battle)
        self._spells.merge_templar(battle, self.sites)
        self._modes.step(battle, (battle.goals == self.sites.guard_post()).all(axis=1))
        fight(battle)
        await battle.send()
        fighters = theirs.in_sight & (theirs.strength > 0) & ~theirs.works
        close = battle.gaps < np.maximum(battle.reach, battle.their_reach) + tuning.KITE_MARGIN
        self.census.needs_scans |= bool((fighters & theirs.hidden).any())
        self.in_contact = bool(self.attacking or fighters.any() or self.defending or self._hazards)
        self.under_fire = bool(dodging or close[:, fighters].any() or self._militia.is_out)

    async def _command(self, battle: Battle, should_attack: Callable[[], bool]) -> None:
        theirs, threats = battle.theirs, find_threats(battle, self.census)
        self.defending = bool(threats)
        self.census.is_attacked = self.defending
        towers = theirs.places[theirs.stands & (theirs.ground >= 0)].tolist()
        # Workers are a raid too, if there are many.
        raids = [t.place for t in threats if t.is_army or t.strength > tuning.LEAST_THREAT]
        self.census.dangers = [*map(Point2, towers), *raids]
        self._gate.step(battle, is_idle=not (self.attacking or any(t.is_inside for t in threats)))
        self._repairs.step(theirs)
        await self._militia.step(battle, threats, self._hazards)
        self._deploy(battle, threats, should_attack)
        man_bunkers(battle, self.census, threats, self.attacking)

    def _deploy(
        self, battle: Battle, threats: Sequence[Threat], should_attack: Callable[[], bool]
    ) -> None:
        """Give each unit its goal."""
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
            is_coming = threat.is_army and threat.place.distance_to(post) < tuning.AWAIT_RADIUS
            if is_coming and not (is_raid or self.attacking or threat.is_inside):
                continue  # It is met at the post, among our tanks and towers.
            battle.goals[guards], busy = threat.place, busy | guards
            if not is_raid and (guards & field).any():
                self._march(battle, guards & field, ours.thickest(guards & field), threat.place)
        self._contact.meet(battle, field | queens, busy, core, threats, self.attacking)
        self.attacking &= battle.now >= self._contact.beaten_until
        self._escort(battle, field, core)
        hunt(battle, summoned, battle.theirs.exposed & ~battle.theirs.flying)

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
        barred = self._search.cover > army and not is_full(self.bot)
        if not (self.attacking or pressed or barred) and battle.now >= self._contact.beaten_until:
            self.attacking = should_attack()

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
