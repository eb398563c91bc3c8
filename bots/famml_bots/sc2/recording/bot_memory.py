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
    """What an order takes from the bank and from the free supply."""

    minerals: int
    gas: int
    supply: float


class BotMemory:
    """A bot's `self.memory`, which `Remembering` creates for each match.

    It knows what the home had learned at the start, and what this match has shown since. Unless
    `blank`, it also knows the starter memory and the prices in the game's own data. A `thing` is a
    `UnitTypeId`, an `UpgradeId` or a name. All times are in game seconds.
    """

    def __init__(
        self, bot: BotAI, learned: Sc2Memory, journal: Journal, blank: bool, explores: bool = True
    ) -> None:
        self._bot, self.journal = bot, journal
        self.learned = learned = learned if blank else learned.with_starter()
        engine, version, race = journal.header.engine, journal.header.version, bot.race.name
        self.opponent: str = journal.header.about["opponent"]
        """The key under which this opponent is remembered.

        It is the bot's `opponent_id`, which ladders set. Without that, it is the opponent's name
        and race, or the built-in AI's difficulty, build and race.
        """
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
        """What an order for a thing takes on this patch, or `None` if that is not known yet.

        Prices start from the game's own data. They are also measured from what leaves the bank, the
        first few times that the bot sends an order alone. Nothing is measured while a Carrier, a
        repair or a WarpGate may be spending too.
        """
        known = self.orders.price(self.facts.order_named(thing))
        if not {"minerals", "gas"} <= known.keys():
            return None
        return Price(int(known["minerals"]), int(known["gas"]), known.get("supply", 0))

    def expects(self, thing: Named, within: float = 60) -> float:
        """The probability that the opponent has a thing, or will have it `within` so many seconds.

        It is 0.1 for a thing of which memory knows nothing. The first call of `expects` or `hidden`
        builds tables, so make one in `on_start`, where no step waits for it.
        """
        name, race = self.facts.type_named(thing), self._enemy_race
        if name in self.seen:
            return 1.0
        if name in STARTING:
            return 1 / 3 if race == "Random" else float(STARTING[name] == race)
        possible = race == "Random" or self.facts.race_of(name) in (race, None)
        return self.hidden(within).has.get(name, UNKNOWN * possible)

    def suspects(self, tactic: str) -> float:
        """The probability that the opponent is playing a "rush", a "proxy" or an "all-in".

        It goes by what your scouts saw and did not see, and by what this opponent did before. It is
        0.1 if memory has no replays to go by.
        """
        return self.hidden().tactics.get(spelled(tactic, TACTICS), UNKNOWN)

    def recognised(self) -> dict[str, float]:
        """The chance of each tactic by this match's sightings alone; empty if none came in time."""
        if not any(min(self.seen[n]) <= ALL_IN_SECONDS for n in self.seen.keys() - STARTING.keys()):
            return {}
        found = self._model.recognise(self._enemy_race, self.seen, self._bot.time)
        return {name: round(chance, 3) for name, chance in found.items()}

    def hidden(self, within: float = 0) -> Inference:
        """What the opponent probably has, seen or not, and whether to get detection or anti-air."""
        return self._ask(self._model.infer, within)

    def predict(self, within: float = 60) -> Prediction:
        """The probability that the opponent makes one more of each unit `within` that time."""
        return self._ask(self._model.predict, within)

    def choose(
        self, name: str, options: Iterable[Option], context: Mapping[str, Any] | None = None
    ) -> Option:
        """Make the decision `name`, and give the option that memory expects to do best.

        Options are names, numbers or members of an enum. With nothing learned, the first is chosen.
        `context` holds facts that you know now. Each call is a choice of its own, so ask when you
        decide and not in every step. Raises a `ValueError` if there are no options, or if a fact is
        NaN or has changed its type.
        """
        return self.choosing.choose(name, options, context)

    def note(self, /, **facts: Any) -> None:
        """Add facts of this match, under any names: numbers, text, `True` or `False`.

        They count for later choices in the match, and tell memory how this opponent plays. `None`
        means unknown.
        """
        self.choosing.note(facts)

    def reward(self, name: str, value: float) -> None:
        """Judge the choices of the decision `name` since its last reward by `value`.

        They are then not judged by the match's result. More is better, on any scale. Raises a
        `ValueError` if the decision has not been made.
        """
        self.choosing.reward(name, value)

    def opening(self, names: Sequence[str]) -> str:
        """Make the decision "opening". Asking again gives the same answer for the whole match."""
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
