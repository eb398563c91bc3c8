"""Casts the spells of the spellbook, scans for cloaked enemies, and merges spent templar."""

from collections import defaultdict

import numpy as np
from s2clientprotocol.data_pb2 import AbilityData
from s2clientprotocol.query_pb2 import RequestQuery, RequestQueryAvailableAbilities
from sc2.bot_ai import BotAI
from sc2.ids.ability_id import AbilityId
from sc2.position import Point2

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.census import Census
from famml_bots.sc2.bot.body.fighting.battle import Battle, Target
from famml_bots.sc2.bot.body.fighting.spellbook import NOVA, SPELLS, Spell, Use
from famml_bots.sc2.bot.body.forces import Force, Mask, Trait, each
from famml_bots.sc2.bot.body.sites import Sites
from famml_core.arrays import Doubles

SCAN_ENERGY, SCAN_SECONDS = 50, 9
NOVA_TYPE = "DisruptorPhased"
_ESCAPES = Use.AWAY, Use.HOME


class Spells:
    def __init__(self, bot: BotAI, census: Census) -> None:
        self._bot, self._census = bot, census
        known = bot.game_data.abilities
        self._data = {s: known[s.ability.value]._proto for s in SPELLS if s.ability.value in known}
        self._asked: dict[int, float] = {}
        """Until when a caster that could cast nothing is not asked again."""
        self._struck: dict[AbilityId, dict[int, float]] = defaultdict(dict)
        """Until when each spell is at work on each unit."""
        self._scan_due = 0.0

    async def cast(self, battle: Battle) -> None:
        ours, now = battle.ours, battle.now
        self._asked = {tag: until for tag, until in self._asked.items() if until > now}
        near = battle.gaps.min(axis=1, initial=np.inf) < tuning.BATTLE_RADIUS
        casters = battle.free & near & ~ours.tagged(self._asked)
        names = ours.names(casters)
        chances = {
            spell: self._chances(spell, battle, casters & ours.named((spell.caster,)))
            for spell in self._data
            if spell.caster in names
        }
        wishing = {index for rows in chances.values() for index in rows}
        able = await self._able([ours.tags[index] for index in wishing])
        for spell, rows in chances.items():
            for index, targets in rows.items():
                if battle.free[index] and spell.ability.value in able.get(ours.tags[index], ()):
                    self._cast(spell, battle, index, targets)
        again = (now // tuning.ASK_SECONDS + 1) * tuning.ASK_SECONDS  # All in one query.
        self._asked |= {ours.tags[index]: again for index in wishing if battle.free[index]}

    def steer_novas(self, battle: Battle) -> None:
        for nova in self._census.ready.get("", ()):
            near = battle.theirs.near(nova.position, tuning.NOVA_CHASE)
            if nova.name == NOVA_TYPE and near.any():
                worth = _clumps(NOVA, battle, _worth(NOVA, battle.theirs)) * near
                nova.move(battle.theirs.place(worth.argmax()))

    def scan(self, battle: Battle) -> None:
        """Reveal a cloaked enemy, or a Lurker just seen, that enough of ours could then shoot."""
        theirs = battle.theirs
        burrowed = theirs.named(("LurkerMPBurrowed",))
        lurking = np.where(theirs.in_sight, theirs.hidden, burrowed) & (theirs.damage > 0)
        if lurking.any():
            close = (battle.reach >= 0) & (battle.gaps < battle.reach + tuning.SCAN_MARGIN)
            odds = lurking * (battle.ours.strength @ close) / (theirs.strength + 1)
            if odds.max() > tuning.SCAN_ODDS:
                self.sweep(theirs.place(odds.argmax()))

    def sweep(self, place: Point2) -> None:
        for orbital in self._census.ready.get("OrbitalCommand", ()):
            is_due = self._bot.time >= self._scan_due
            if is_due and orbital.energy >= SCAN_ENERGY and not orbital.is_flying:
                orbital(AbilityId.SCANNERSWEEP_SCAN, place)
                self._scan_due = self._bot.time + SCAN_SECONDS

    def merge_templar(self, battle: Battle, sites: Sites) -> None:
        """Two at a time: those that are spent, or any if there is no storm to wait for."""
        ours = battle.ours
        least = tuning.SPENT_ENERGY if self._census.counts["PsiStormTech"] else np.inf
        spent = battle.free & ours.named(("HighTemplar",)) & (ours.energy < least)
        spent[[index for index in each(spent) if sites.would_trap(ours.place(index))]] = False
        if spent.sum() > 1:
            first = spent.argmax()
            spent[first] = False
            for index in (first, ours.nearest(ours.place(first), spent)):
                battle.order(index, AbilityId.MORPH_ARCHON, hold=1)

    async def _able(self, tags: list[int]) -> dict[int, set[int]]:
        """The game knows each unit's energy, cooldowns and research, in whatever patch it runs."""
        if not tags:
            return {}
        query = RequestQuery(
            abilities=[RequestQueryAvailableAbilities(unit_tag=tag) for tag in tags]
        )
        answer = await self._bot.client._execute(query=query)
        return {
            card.unit_tag: {ability.ability_id for ability in card.abilities}
            for card in answer.query.abilities
        }

    def _chances(self, spell: Spell, battle: Battle, casters: Mask) -> dict[int, Mask]:
        """For each caster that has a use for the spell, the units that it could aim at."""
        ours, theirs, struck = battle.ours, battle.theirs, self._struck[spell.ability]
        for tag in [tag for tag, until in struck.items() if until <= battle.now]:
            del struck[tag]
        reach = spell.reach or self._data[spell].cast_range + tuning.CAST_WALK
        if spell.use in _ESCAPES:
            bare = ours.named(("Stalker", "Adept")) & (ours.shield < tuning.BLINK_SHIELD)
            casters = casters & (bare | (ours.health < tuning.ESCAPE_HEALTH))
            within = battle.margins[casters] < 0
        elif spell.use == Use.ON_FRIEND:
            within = (reach > ours.distances(ours.places[casters]).T) & _is_needy(spell, ours)
            within[np.arange(len(within)), casters.nonzero()[0]] = False
        else:
            if spell.use == Use.ON_SELF:
                casters = casters & (ours.health > tuning.FRESH) & ~ours.tagged(struck)
                casters &= ~battle.fleeing
            worth = _worth(spell, theirs)
            if spell.use == Use.ON_SELF and spell.lasts > 1:
                worth *= theirs.damage > 0  # What is spent for a while is not spent on a depot.
            least = 1 if spell.radius else spell.least
            within = (battle.gaps[casters] < reach) & (worth >= least)
        return {i: row for i, row in zip(each(casters), within, strict=True) if row.any()}

    def _cast(self, spell: Spell, battle: Battle, index: int, targets: Mask) -> None:
        ours, theirs, struck = battle.ours, battle.theirs, self._struck[spell.ability]
        here, taken = ours.place(index), [ours.tags[index]]
        aim: Target = None
        if spell.share < 1 and len(struck) >= spell.share * ours.named((spell.caster,)).sum():
            return
        match spell.use:
            case Use.ON_FOES:
                worth = _clumps(spell, battle, _worth(spell, theirs) * ~theirs.tagged(struck))
                best = (worth * targets).argmax()
                if not targets[best] or worth[best] < spell.least:
                    return
                on_unit = self._data[spell].target == AbilityData.Unit
                aim = theirs.units[best] if on_unit else theirs.place(best)
                if spell.short:
                    aim = theirs.place(best).towards(here, spell.short)
                covered = theirs.near(theirs.place(best), spell.radius + theirs.radius)
                taken = [theirs.tags[i] for i in (each(covered) if spell.radius else [best])]
            case Use.ON_FRIEND:
                if not (targets := targets & ~ours.tagged(struck)).any():
                    return
                friend = np.where(targets, ours.health, np.inf).argmin()
                aim, taken = ours.units[friend], [ours.tags[friend]]
            case Use.BESIDE:
                aim = here.towards(theirs.place(theirs.nearest(here, targets)), tuning.STEP)
            case Use.AWAY if spell.reach:
                aim = here.towards(theirs.place(theirs.nearest(here, targets)), -spell.reach)
            case Use.HOME:
                aim = self._bot.start_location
        battle.order(index, spell.ability, aim, spell.hold)
        struck |= dict.fromkeys(taken, battle.now + spell.lasts)


def _worth(spell: Spell, theirs: Force) -> Doubles:
    fits = theirs.having(spell.target, spell.but) & theirs.in_sight
    if spell.worth == "hidden":
        return np.asarray(theirs.price * fits * theirs.hidden * (theirs.damage > 0))
    worths = {
        "price": np.where(
            theirs.damage > 0, theirs.price, np.minimum(theirs.price, tuning.IDLE_WORTH)
        ),
        "brawl": theirs.price * (theirs.ground >= 0) * (theirs.ground <= tuning.BRAWL_REACH),
        "energy": theirs.energy,
        "charge": theirs.energy + np.minimum(theirs.shield, tuning.EMP_SHIELD),
    }
    return np.asarray(worths[spell.worth] * fits * ~theirs.hidden)


def _clumps(spell: Spell, battle: Battle, worth: Doubles) -> Doubles:
    """What a cast at each enemy would be worth, less the friends that it would hit."""
    if not spell.radius:
        return worth
    ours, theirs = battle.ours, battle.theirs
    gain = worth @ (theirs.distances(theirs.places) < spell.radius + theirs.radius[:, None])
    if spell.hits_friends:
        friends = ours.price * ours.having(Trait.ANY, spell.but)
        gain -= tuning.FRIENDLY_FIRE * friends @ (battle.gaps + theirs.radius < spell.radius + 0.5)
    return np.asarray(gain * (worth > 0))


def _is_needy(spell: Spell, ours: Force) -> Mask:
    lacking = ours.life / np.maximum(ours.health, 1e-3) - ours.life
    return np.asarray(ours.having(spell.target, spell.but) & (lacking >= spell.least))
