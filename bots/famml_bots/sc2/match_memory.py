"""`self.memory` of a bot: what it can ask during a match."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sc2.bot_ai import BotAI
from sc2.data import Race

from famml_bots.sc2.fog import Inference
from famml_bots.sc2.memory import Sc2Memory
from famml_bots.sc2.names import Named, Names
from famml_core import Episode
from replay_store import Journal

REPLAYS_COUNT_AS = 0.7
"""Against what this opponent did in their own matches, replays weigh as this many matches."""
FRESH_SECONDS = 10
"""How long a prediction stands while nothing new is seen."""


class Price(NamedTuple):
    minerals: int
    gas: int
    supply: float


class MatchMemory:
    """Knows what the home had learned at the start, and what this match has shown since."""

    def __init__(self, bot: BotAI, learned: Sc2Memory, journal: Journal) -> None:
        self._bot, self.learned, self.journal = bot, learned, journal
        header, race = journal.header, bot.race.name
        self.opponent: str = header.about["opponent"]
        """The ladder's id for the opponent, else their name."""
        self.names = Names(bot.game_data)
        self.knowledge = learned.knowledge(header.engine, header.version, race)
        self.dossier = learned.opponents.dossier(header.engine, self.opponent, race)
        self.seen: dict[str, list[float]] = {}
        """The game second at which each enemy unit was first seen, by type."""
        self._openings: list[str] = []
        self._predictions: dict[tuple[Any, ...], dict[str, float]] = {}

    def price(self, thing: Named) -> Price | None:
        """What the order for a unit, building or upgrade takes; `None` if that is not known yet."""
        known = self.knowledge.requirements.price(self.names.spell(thing))
        if known is None or not {"minerals", "gas"} <= known.keys():
            return None
        return Price(int(known["minerals"]), int(known["gas"]), known.get("supply", 0))

    def expects(self, unit: Named, within: float = 60) -> float:
        """The probability that the opponent has this unit, or will within so many game seconds."""
        name = self.names.spell(unit)
        if name in self.seen:
            return 1.0
        hits, matches = self.dossier.shown(name, self._bot.time + within)
        usual = self.predicted(within).get(name, 0.0)
        return (hits + REPLAYS_COUNT_AS * usual) / (matches + REPLAYS_COUNT_AS)

    def opening(self, names: Sequence[str]) -> str:
        """The one of your openings that has done best against this opponent. Of equals, the first.

        The choice is recorded and holds for the match, whose result then counts for it.
        """
        if isinstance(names, str) or not names:
            raise ValueError(f"give a list of your openings' names, not {names!r}")
        if not (held := [name for name in self._openings if name in names]):
            values = self.dossier.openings(list(dict.fromkeys(names)))
            self._openings += (held := [max(values, key=values.__getitem__)])
            worth = ", ".join(f"{name} {value:.2f}" for name, value in values.items())
            rule = f"IF opponent = {self.opponent} THEN {worth}"
            self.note(event="opening", action=held[0], rule=rule)
        return held[0]

    def hidden(self) -> Inference:
        """What the opponent probably has, seen or not, and the advice that follows from it."""
        return self.learned.infer(self._enemy_race, self._bot.race.name, self.seen, self._bot.time)

    def predicted(self, within: float) -> dict[str, float]:
        """What players in replays made within that time, after showing what has been seen."""
        at, race = self._bot.time, self._enemy_race
        key = (within, at // FRESH_SECONDS, len(self.seen))
        if key not in self._predictions:
            self._predictions = {k: v for k, v in self._predictions.items() if k[1:] == key[1:]}
            ours, until = self._bot.race.name, at + max(within, 1)
            self._predictions[key] = self.learned.predict(race, ours, self.seen, at, until).units
        return self._predictions[key]

    @property
    def _enemy_race(self) -> str:
        """Random until the opponent has shown a unit."""
        return str((self._bot.enemy_race or Race.Random).name)

    def note(self, **event: Any) -> None:
        """Record an event, and if it is an order, learn from it for the rest of the match."""
        event.setdefault("loop", self._bot.state.game_loop)
        self.journal.append(event)
        if event["event"] == "order":
            self.knowledge.absorb(Episode.of(self.journal.header.id, [event]))
