"""A bot's decisions in a running match: what it knows at each, and the record of them."""

import json
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any

from sc2.bot_ai import BotAI
from sc2.data import Race

from famml_bots.sc2.knowledge.choices import OPENING, Sighting, Trade, sighted
from famml_bots.sc2.recording.sightings import is_attacked
from famml_core import Decisions
from famml_core.decisions import Option
from famml_core.decisions.matches import Facts, label

_PAID, _KINDS = ("minerals", "vespene"), ("army", "economy", "technology")


class Choosing:
    """Nothing is learned here: the events go to `record`, and consolidation learns from them."""

    def __init__(
        self, bot: BotAI, decisions: Decisions, opponent: str, record: Callable[..., None]
    ) -> None:
        self._bot, self._decisions, self._record = bot, decisions, record
        self.seen: list[Sighting] = []
        self._noted: Facts = {}
        self._due = 0.0
        decisions.begin(opponent)
        assert decisions.match
        self._match = decisions.match

    def choose(
        self, name: str, options: Iterable[Option], context: Mapping[str, Any] | None
    ) -> Option:
        bot, kinds = self._bot, self._decisions.kinds
        given = kinds.checked({} if context is None else context)
        known: Facts = {"race": bot.race.name, "map": bot.game_info.map_name}
        known["enemy_race"] = (bot.enemy_race or Race.Random).name
        self._match.facts = kinds.admitted(known | sighted(self.seen, bot.time)) | self._noted
        now: Facts = {"time": round(bot.time, 1), "enemy_army": sum(s.supply for s in self.seen)}
        now = {fact: value for fact, value in now.items() if fact not in self._noted}
        option = self._decisions.choose(name, options, kinds.admitted(now) | given)
        made = self._match.choices[-1]
        details = {"decision": name, "option": made.option, "context": made.context}
        self._record(
            event=OPENING if name == OPENING else "choice",
            action=label(made.option) if name == OPENING else f"{name} = {label(made.option)}",
            rule=made.reason,
            details=json.dumps(details | {"options": made.offered, "trade": traded(bot)}),
        )
        return option

    def note(self, facts: Mapping[str, Any]) -> None:
        checked = self._decisions.kinds.checked(facts)
        if new := {name: each for name, each in checked.items() if self._noted.get(name) != each}:
            self._noted |= new
            said = ", ".join(f"{name} = {label(each)}" for name, each in new.items())
            self._record(event="note", action=said, details=json.dumps(new))

    def reward(self, name: str, value: float) -> None:
        self._decisions.reward(name, value)
        self._record(event="reward", action=name, details=json.dumps({"value": float(value)}))

    def look(self) -> None:
        """Note the first attack. Once a second is enough."""
        if (now := self._bot.time) >= self._due and "first_attack" not in self._noted:
            self._due = now + 1
            if is_attacked(self._bot):
                self.note(self._decisions.kinds.admitted({"first_attack": round(now, 1)}))


def traded(bot: BotAI) -> Trade:
    """Of units and buildings of every kind."""
    score = bot.state.score
    return Trade(
        *(
            sum(getattr(score, f"{way}_{paid}_{kind}") for paid, kind in product(_PAID, _KINDS))
            for way in Trade._fields
        )
    )
