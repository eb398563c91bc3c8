"""`self.memory` of a bot: what it can ask during a match."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from sc2.bot_ai import BotAI
from sc2.data import Race

from famml_bots.sc2.knowledge.choices import OPENING, Choices, Sighting
from famml_bots.sc2.knowledge.history import History, opponent_named
from famml_bots.sc2.knowledge.meetings import Meetings
from famml_bots.sc2.knowledge.networks import trade
from famml_bots.sc2.knowledge.opponent import UNKNOWN, Inference, Prediction
from famml_bots.sc2.knowledge.orders import OrderRules
from famml_bots.sc2.knowledge.prices import Prices
from famml_bots.sc2.knowledge.tactics import ALL_IN_SECONDS, TACTICS
from famml_bots.sc2.knowledge.tech import Tech
from famml_bots.sc2.memory import Sc2Memory
from famml_bots.sc2.names import Named
from famml_bots.sc2.recording.choosing import Choosing
from famml_bots.sc2.recording.game_facts import GameFacts
from famml_bots.sc2.roster import STARTING
from famml_bots.sc2.scouted import Scouted
from famml_core.decisions import Option
from famml_core.schema.parsing import spelled
from replay_store import Journal

FRESH_SECONDS = 5
"""How long an answer about the opponent stands while nothing new is seen."""

Answer = TypeVar("Answer")


class Price(NamedTuple):
    minerals: int
    gas: int
    supply: float


class BotMemory:
    """Knows what the home had learned at the start, and what this match has shown since.

    Unless `blank`, it also knows the starter memory, and the prices in the game's own data.
    """

    def __init__(
        self, bot: BotAI, learned: Sc2Memory, journal: Journal, blank: bool, explores: bool = True
    ) -> None:
        self._bot, self.journal = bot, journal
        self.learned = learned = learned if blank else learned.with_starter()
        engine, version, race = journal.header.engine, journal.header.version, bot.race.name
        self.opponent: str = journal.header.about["opponent"]
        """The ladder's id for the opponent, else their name."""
        self.seen = Scouted()
        """The game second at which each enemy unit was first seen, by type."""
        self.facts, self.workers = GameFacts(bot.game_data), int(bot.state.common.food_workers)
        told = () if blank else self.facts.prices(engine, version)
        self.semantic = learned.for_match(engine, version, told)
        self.orders = OrderRules(
            self.semantic,
            learned.of(engine, Prices).versions.get(version, {}),
            learned.of(engine, Tech).versions.get(version, {}),
        )
        self.meetings = Meetings(learned.of(engine, History), self.opponent)
        self.trade = cache(partial(trade, self.semantic))
        name = opponent_named(vars(journal.header), self.opponent)
        games = learned.players(engine).games(name)
        self._model = learned.opponent(race, self.workers, self.semantic, self.meetings, games)
        decisions = learned.of(engine, Choices).of(race)
        decisions.taught, decisions.frozen = learned.taught, not explores
        self.choosing = Choosing(bot, decisions, self.opponent, self.record)
        self._openings: list[str] = []
        self._answers: dict[tuple[Any, ...], Any] = {}
        self._asked = (0.0, 0)

    def price(self, thing: Named) -> Price | None:
        """What the order for a unit, building or upgrade takes; `None` if that is not known yet."""
        known = self.orders.price(self.facts.order_named(thing))
        if not {"minerals", "gas"} <= known.keys():
            return None
        return Price(int(known["minerals"]), int(known["gas"]), known.get("supply", 0))

    def expects(self, thing: Named, within: float = 60) -> float:
        """The probability that the opponent has a unit, building or upgrade, or will within so many
        game seconds. For a thing of which memory knows nothing, it is `UNKNOWN`."""
        name, race = self.facts.type_named(thing), self._enemy_race
        if name in self.seen:
            return 1.0
        if name in STARTING:
            return 1 / 3 if race == "Random" else float(STARTING[name] == race)
        possible = race == "Random" or self.facts.race_of(name) in (race, None)
        return self.hidden(within).has.get(name, UNKNOWN * possible)

    def suspects(self, tactic: str) -> float:
        """The probability that the opponent plays a "rush", a "proxy" or an "all-in", by what has
        been scouted and what they did before. Without replays to go by, it is `UNKNOWN`."""
        return self.hidden().tactics.get(spelled(tactic, TACTICS), UNKNOWN)

    def recognised(self) -> dict[str, float]:
        """The chance of each tactic by this match's sightings alone; empty if none came in time."""
        if not any(min(self.seen[n]) <= ALL_IN_SECONDS for n in self.seen.keys() - STARTING.keys()):
            return {}
        found = self._model.recognise(self._enemy_race, self.seen, self._bot.time)
        return {name: round(chance, 3) for name, chance in found.items()}

    def hidden(self, within: float = 0) -> Inference:
        """What the opponent probably has, seen or not, and the advice that follows from it."""
        return self._ask(self._model.infer, within)

    def predict(self, within: float = 60) -> Prediction:
        """Which units the opponent will make within so many game seconds."""
        return self._ask(self._model.predict, within)

    def choose(
        self, name: str, options: Iterable[Option], context: Mapping[str, Any] | None = None
    ) -> Option:
        """The option, a name or a number, that memory expects most of here; of equals, the first.

        Each call is a choice of its own. `context` adds what you know now to the opponent, the
        races, the map, the time and the sightings. Bad input raises a `ValueError`.
        """
        return self.choosing.choose(name, options, context)

    def note(self, /, **facts: Any) -> None:
        """Add facts of this match, under any names: numbers, text or truths."""
        self.choosing.note(facts)

    def reward(self, name: str, value: float) -> None:
        """Credit a decision's choices since its last reward by this, in place of the result."""
        self.choosing.reward(name, value)

    def opening(self, names: Sequence[str]) -> str:
        """`choose("opening", names)`, but the choice holds for the match if you ask again."""
        held = [name for name in self._openings if not isinstance(names, str) and name in names]
        if not held:
            self._openings += (held := [self.choose(OPENING, names)])
        return held[0]

    def record(self, **event: Any) -> None:
        """Record an event, and if it is an order, learn from it for the rest of the match."""
        event.setdefault("loop", self._bot.state.game_loop)
        self.journal.append(event)
        if event["event"] == "order":
            self.orders.learn(event)
        elif event["event"] == "seen":
            second, supply = round(self._bot.time, 1), event.get("enemy_supply") or 0
            self.choosing.seen.append(Sighting(second, event["enemy"], supply))

    def _ask(self, question: Callable[..., Answer], within: float) -> Answer:
        """All answers rest on one moment, so that they agree."""
        (at, sighted), now = self._asked, (self._bot.time, self.seen.size)
        if now[0] >= at + FRESH_SECONDS or now[1] != sighted:
            self._asked, self._answers = now, {}
        if (key := (question, within)) not in self._answers:
            at = self._asked[0]
            self._answers[key] = question(self._enemy_race, self.seen, at, at + within)
        answer: Answer = self._answers[key]
        return answer

    @property
    def _enemy_race(self) -> str:
        """Random until the opponent has shown a unit."""
        return str((self._bot.enemy_race or Race.Random).name)
