"""Records each order for a unit, building or upgrade that a bot sends."""

from typing import Any

from s2clientprotocol import sc2api_pb2 as api
from sc2.bot_ai import BotAI
from sc2.data import ActionResult
from sc2.dicts.generic_redirect_abilities import GENERIC_REDIRECT_ABILITIES
from sc2.dicts.unit_train_build_abilities import TRAIN_INFO
from sc2.ids.ability_id import AbilityId

from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.recording.events import US
from famml_bots.sc2.recording.receipts import code_name
from famml_bots.sc2.roster import LAB, PASSING, RACE_OF

REFUSAL_LOOPS = 112
"""A bot may repeat a refused order in every step. It is recorded once in so many loops."""

_SUCCESS = ActionResult.Success.value
_CANCELS = (AbilityId.CANCEL.value, AbilityId.CANCEL_BUILDINPROGRESS.value)


class OrderLog:
    def __init__(self, bot: BotAI, memory: BotMemory) -> None:
        self._bot, self._memory, facts = bot, memory, memory.facts
        # The game's data names one order for each unit. A warp-in is another.
        made = {
            way["ability"]: facts.named(kind.value)
            for ways in TRAIN_INFO.values()
            for kind, way in ways.items()
        } | facts.made
        made |= {AbilityId.MORPH_ARCHON: "Archon"}
        made |= {AbilityId.BUILD_TECHLAB: LAB, AbilityId.BUILD_REACTOR: "Reactor"}
        wanted = {*RACE_OF, *facts.upgrades.values(), LAB, "Reactor", "OverlordTransport"}
        wanted -= {*PASSING, "WarpGate"}
        self._made = {ability.value: name for ability, name in made.items() if name in wanted}
        self._levels: dict[int, list[str]] = {}
        """For an order such as "research ground weapons", the upgrades that it may mean."""
        for exact, general in GENERIC_REDIRECT_ABILITIES.items():
            if (name := made.get(exact)) in facts.upgrades.values():
                self._levels.setdefault(general.value, []).append(str(name))
        self._refused: dict[tuple[str, int], int] = {}
        self.cancelled: set[int] = set()
        """The tags that were told to cancel."""

    def answered(self, request: api.RequestAction, response: api.ResponseAction) -> None:
        for action, result in zip(request.actions, response.result, strict=False):
            command = action.action_raw.unit_command
            ability = command.ability_id
            if name := self._made.get(ability) or self._next_level(ability):
                self._record(name, command, result)
            elif ability in _CANCELS:
                self.cancelled.update(command.unit_tags)

    def _next_level(self, ability: int) -> str | None:
        if ability not in self._levels:
            return None
        names = self._memory.facts.upgrades
        done = {names.get(id) for id in self._bot.state.observation_raw.player.upgrade_ids}
        return min((name for name in self._levels[ability] if name not in done), default=None)

    def _record(self, name: str, command: Any, result: int) -> None:
        event: dict[str, Any] = {"event": "ordered", "player": US, "type": name}
        if result != _SUCCESS:
            if (loop := self._bot.state.game_loop) < self._refused.get((name, result), 0):
                return
            self._refused[name, result] = loop + REFUSAL_LOOPS
            event["code"] = code_name(result)
        if command.HasField("target_world_space_pos"):
            place = command.target_world_space_pos
        elif command.target_unit_tag:
            place = self._place_of(command.target_unit_tag, self._bot.all_units)
        else:
            place = self._place_of(next(iter(command.unit_tags), 0), self._bot.all_own_units)
        if place and 0 <= place.x + place.y < 1024:  # A bot can aim at what is no number.
            event |= {"x": int(place.x), "y": int(place.y)}
        self._memory.record(**event)

    @staticmethod
    def _place_of(tag: int, units: Any) -> Any:
        return next((unit._proto.pos for unit in units if unit._proto.tag == tag), None)
