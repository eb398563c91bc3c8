"""The enemies in sight, and the armed ones that are probably still where they were last seen."""

from s2clientprotocol.raw_pb2 import Snapshot
from sc2.bot_ai import BotAI
from sc2.ids.unit_typeid import UnitTypeId
from sc2.unit import Unit

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.forces import Arms, Force, each
from famml_bots.sc2.bot.body.grids import VISIBLE
from famml_bots.sc2.recording.game_facts import GameFacts
from famml_bots.sc2.roster import PASSING

HARMLESS = "Changeling", "CreepTumor", "OracleStasisTrap"
"""How the names begin of what is not worth a march, and need not die for a win."""


class Foes:
    def __init__(self, bot: BotAI, facts: GameFacts, arms: Arms) -> None:
        self._bot, self._arms = bot, arms
        names = {type.value: facts.named(type.value) for type in UnitTypeId}
        self._ignored = {id for id, n in names.items() if n in PASSING or n.startswith(HARMLESS)}
        self._remembered: dict[int, tuple[Unit, float]] = {}

    def look(self) -> Force:
        bot, now = self._bot, self._bot.time
        seen = [
            unit
            for unit in bot.all_enemy_units
            if (raw := unit._proto).display_type != Snapshot
            and raw.unit_type not in self._ignored
            and not raw.is_hallucination
        ]
        known = bot.state.dead_units | {unit._proto.tag for unit in seen}
        self._remembered = {
            tag: (unit, until)
            for tag, (unit, until) in self._remembered.items()
            if tag not in known and until > now and not self._has_left(unit, until - now)
        }
        unseen = [unit for unit, _ in self._remembered.values()]
        foes = Force([*seen, *unseen], self._arms, len(seen))
        for index in each(foes.in_sight & (foes.damage > 0) & ~foes.works):
            stays = tuning.DUG_IN_SECONDS if foes.speed[index] == 0 else tuning.TRAIL_SECONDS
            until = float("inf") if foes.stands[index] else now + stays
            self._remembered[foes.tags[index]] = seen[index], until
        return foes

    def _has_left(self, unit: Unit, left: float) -> bool:
        """An empty place proves nothing, for a while, about a unit that was burrowed there."""
        raw = unit._proto
        if raw.is_burrowed and left > tuning.DUG_IN_SECONDS - tuning.TRAIL_SECONDS:
            return False
        return bool(
            self._bot.state.visibility.data_numpy[int(raw.pos.y), int(raw.pos.x)] == VISIBLE
        )
