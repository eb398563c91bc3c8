"""The contract between famml and a game: `Game`, the `Match` that it plays, and `check_game`.

A package adds a game by naming its class in the entry point group `famml.games`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache
from inspect import Parameter, signature
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NoReturn

if TYPE_CHECKING:  # Listing the games must not wait for NumPy.
    import pyarrow as pa

    from famml_bots.memory import GameMemory
    from famml_core import Rule, Schema
    from replay_store import Header, Store

BUILTIN = "builtin"
"""The player that the game itself moves."""

Table = tuple[Sequence[str], Iterable[Sequence[Any]]]
"""Headings, and rows."""

EVENTS_SHOWN = 500


class GameError(Exception):
    """A game cannot be loaded, breaks the contract, or broke off a match."""


@dataclass(frozen=True)
class Setting:
    """A setting of a game: a key of a tournament's file, and for a match an option of `play`.

    Its values have the type of its `default`, or are text if that is `None`.
    """

    default: Any
    help: str = ""
    choices: Sequence[str] = ()
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Player:
    """One of a match's two seats."""

    name: str
    bot: str = "famml"
    """One of the game's `bots`, `[folder/]module:Class`, or a ladder bot's folder."""
    kind: str = "python"
    """"python", "builtin", or "ladder" for a program that joins by itself."""
    home: "Store | Path | None" = None
    memory: str = "learning"
    """"learning", "frozen" or "blank"."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keyword arguments for its class."""
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    """A part of a page of the report. Whatever it holds is shown as text, never as markup."""

    title: str
    note: str = ""
    table: Table | None = None
    """The headings, and the rows."""
    lines: Mapping[str, Sequence[float]] | None = None
    """Curves by name, drawn on `axes`."""
    axes: tuple[float, str, str] | None = None
    """As a game's `course`, which is the default. An upright title of "%" runs to 100."""
    spots: Mapping[str, Sequence[tuple[float, float, float, str]]] | None = None
    """A map: for each colour's name, x, y, a size and a label. Size 0 is a landmark."""
    ground: Sequence[tuple[int, int, float]] | None = None
    """Under the map's spots: x, y and a height for each square of side 1 that has any ground."""


class Opponent(NamedTuple):
    """A player's page of the report."""

    name: str
    episodes: Sequence[str]
    """The games that they were in, under whatever name."""
    sections: Sequence[Section]


class Game:
    """The class that adds a game to famml. Name it in the entry point group `famml.games`.

    A subclass gives `name`, `memory`, `events`, `engines`, `kinds`, `bots` and `play`, and the rest
    is optional. `docs/your-game.md` shows a whole one.
    """

    name: ClassVar[str]
    """The name of its entry point, which is also the `game` of its memory."""
    title: ClassVar[str] = ""
    """Its name in the report."""
    memory: "type[GameMemory]"
    """The class of its memory."""
    events: "Schema"
    """The schema of what a bot records in a match."""
    engines: ClassVar[Mapping[str, str]]
    """Each engine that can run it, with a description. The first is the default."""
    kinds: ClassVar[Sequence[str]]
    """The kinds of rule that its memory gives. `play` ends by showing the first that has any."""
    bots: Mapping[str, type[Any]]
    """The classes of its own bots, by name. "famml" plays unless another is asked for."""
    settings: ClassVar[Mapping[str, Setting]] = {}
    """The settings of a match. In a tournament, a `map` takes turns among the file's `maps`."""
    player_settings: ClassVar[Mapping[str, Mapping[str, Setting]]] = {BUILTIN: {}, "python": {}}
    """The settings of each kind of player. In a tournament, a `race` takes turns among a list."""
    course: ClassVar[tuple[float, str, str]] = 1, "turns", "score"
    """How to draw a match's `timeline`: the step between two values, and the titles of the axes."""
    separates_bots: ClassVar[bool] = False
    """Whether `play` gives the second of two users' bots a process of its own.

    If not, the two bots share a process, so their files must lie in one folder.
    """
    seats_builtin_first: ClassVar[bool] = False
    """Whether the builtin player always gets the first seat, so that sides cannot be swapped."""
    commands: Mapping[str, Callable[..., Any]] = {}
    """Typer commands of its own, by their words, such as "serve NAME".

    "play NAME" replaces the usual one. `famml --help` lists only famml's own commands.
    """

    def play(self, match: "Match") -> None:
        """Play one match to its end. Call `match.decide`, and then `match.keep` for each bot."""
        raise NotImplementedError

    def settle(self, match: "Match") -> dict[str, Any]:
        """Before the first match, with all the players: gives the `engine` that this machine has.

        It may add the `maps` as they are spelt here, and how many matches can run `at_once`.
        """
        return {"engine": next(iter(self.engines)) if match.engine == "auto" else match.engine}

    def warm_up(self) -> None:
        """Load what every match needs, in the process from which a tournament forks them."""

    def bot_class(self, name: str) -> Any:
        """Import a user's `module:Class`. Raises if that is no bot for this game."""
        from pkgutil import resolve_name

        return resolve_name(name)

    def tell(self, header: "Header", events: "pa.Table") -> Table:
        """An episode as headings and rows, for `famml episodes show` and the report."""
        return events.column_names, (list(row.values()) for row in events.to_pylist())

    def charts(self, rules: Sequence["Rule"]) -> Iterator[tuple[str, Table]]:
        """Tables, each with its caption, that show some of these rules better than a list does."""
        return iter(())

    def page(self, memory: Any, header: "Header", events: "pa.Table") -> Iterator[Section]:
        """An episode's page of the report, given the home's memory. By default, what it tells."""
        headings, rows = self.tell(header, events)
        shown = list(islice(rows, EVENTS_SHOWN + 1))
        rest = f"The first {EVENTS_SHOWN}. For all, run famml episodes show {header.id}"
        yield Section(
            "Events", rest * (len(shown) > EVENTS_SHOWN), (headings, shown[:EVENTS_SHOWN])
        )

    def opponents(self, memory: Any) -> Iterator[Opponent]:
        """What a memory knows of each player, beyond the record that the report counts itself."""
        return iter(())


@dataclass
class Match:
    """What `Game.play` is given. Its seats are 0 and 1. Settings left out have their defaults."""

    game: Game
    players: list[Player]
    engine: str = "auto"
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    purpose: str = "play"
    """"play" or "tournament"; before a tournament, "settling" and each bot's "rehearsal"."""

    def __post_init__(self) -> None:
        offered = self.game.player_settings
        self.settings = _filled(self.game.settings, self.settings)
        self.players = [
            replace(each, settings=_filled(offered[each.kind], each.settings))
            for each in self.players
        ]
        known = self.engine.replace("auto", "")
        self.facts: dict[str, Any] = {"timeline": [[], []], "engine": known}
        """For the record: `engine`, `game_seconds`, `races`, and a `timeline` for each seat."""
        self.summary: dict[str, Any] = {}
        """For `play --json`, from the first seat: its episode's `id`, and any figures."""
        self.decided = False
        self.winner: int | None = None

    def bot(self, seat: int, **more: Any) -> Any:
        """Make a seat's bot, with `more`, its options, and a `seed` if it takes one."""
        with self.turn(seat, loading=True):
            kind = self.bot_class(seat)
            seeded = {"seed": self.seed + seat} if "seed" in parameters(kind) else {}
            return kind(**seeded | more | dict(self.players[seat].options))

    def bot_class(self, seat: int) -> type[Any]:
        return self.game.bots[self.players[seat].bot]

    def memory(self, seat: int) -> "GameMemory":
        """All that a seat's home has learned."""
        from replay_store import Store, update

        return update(Store.of(self.players[seat].home), self.game.memory).memory

    def turn(self, seat: int, loading: bool = False) -> AbstractContextManager[None]:
        """Put this around a bot's move. In a tournament, a crash or a hang there is its forfeit.

        With `loading`, put it around the bot's start, or around a loop of its own in which it is
        sometimes `waiting`.
        """
        return nullcontext()

    def waiting(self, seat: int, step: bool = False) -> AbstractContextManager[None]:
        """Put this around a bot's wait for the engine. With `step`, the wait moves the game on."""
        return nullcontext()

    def show(self, seat: int, **state: Any) -> None:
        """Say how a bot is doing, for the progress bar and MQTT. Call it as often as you like."""

    def note(self, **facts: Any) -> None:
        """Add to `facts`, so that the record has them even if a bot hangs."""
        self.facts |= facts

    def decide(self, winner: int | None) -> None:
        """Name the seat that has won, or `None` for a tie. The first verdict stands."""
        if not self.decided:
            self.decided, self.winner = True, winner

    def result(self, seat: int) -> str:
        return "tie" if self.winner is None else "victory" if self.winner == seat else "defeat"

    def keep(self, seat: int, events: Iterable[Mapping[str, Any]], version: str = "1") -> None:
        """After `decide`, store a seat's events as an episode, and learn from it."""
        from replay_store import Header, Store, update

        store = Store.of(self.players[seat].home)
        names = [{"name": self.players[each].name} for each in (seat, 1 - seat)]
        header = Header(
            game=self.game.name, kind="play", engine=self.engine, version=version, players=names
        )
        with store.record(header, self.game.events) as kept:
            for event in events:
                kept.append(event)
            self.summary.setdefault("id", kept.finish(result=self.result(seat)).id)
        update(store, self.game.memory)

    def forfeit(self, seat: int, reason: str) -> NoReturn:
        """End the match by a bot's fault, such as "made an illegal move"."""
        raise GameError(f"{self.players[seat].name} {reason}")

    def fault(self, reason: str) -> NoReturn:
        """End the match by the engine's fault. A tournament plays it again."""
        raise GameError(reason)


@cache
def games() -> dict[str, Game]:
    """The installed games by name. Raises `GameError` for one that cannot be loaded."""
    from importlib.metadata import entry_points

    found = {}
    for entry in sorted(entry_points(group="famml.games"), key=lambda each: each.name):
        try:
            found[entry.name] = entry.load()()
        except Exception as error:
            raise GameError(f"cannot load the game {entry.value}: {error!r}") from error
    if not found:
        raise GameError("no game is installed, not even famml's own: install famml again")
    return found


def check_game(game: Game, engine: str = "", **settings: Any) -> None:
    """Play the game's bot against its builtin player, and raise `GameError` at the first breach.

    `settings` can make the match short.
    """
    from tempfile import TemporaryDirectory

    from replay_store import Store, recall, update
    from replay_store.columns import arrow_schema

    def require(holds: object, promise: str) -> None:
        if not holds:
            raise GameError(f"{type(game).__name__} breaks the contract: {promise}")

    for part in ("name", "memory", "events", "engines", "kinds", "bots"):
        require(getattr(game, part, None), f"it must give `{part}`")
    require(game.memory.game == game.name, "its memory's `game` must be its `name`")
    require("famml" in game.bots, 'its `bots` must have one named "famml"')
    with TemporaryDirectory() as home:
        players = [Player("famml", home=(store := Store(home))), Player(BUILTIN, BUILTIN, BUILTIN)]
        game.play(match := Match(game, players, engine or next(iter(game.engines)), 0, settings))
        require(match.decided, "`play` must call `match.decide`")
        require([*store.paths(game.name)] == [match.summary.get("id")], "a match is one episode")
        header, events = store.read(match.summary["id"])
        require(header.engine in game.engines, "an episode must name one of its `engines`")
        require(events.column_names == arrow_schema(game.events).names, "it must record `events`")
        headings, rows = game.tell(header, events)
        require(all(len(row) == len(headings) for row in rows), "`tell` must fill each column")
        memory = update(store, game.memory, rebuild=True).memory
        page, rules = [*game.page(memory, header, events)], memory.rules()
        require(all(isinstance(each, Section) for each in page), "`page` must give sections")
        require(rules, "a match must teach a rule")
        require({rule.kind for rule in rules} <= {*game.kinds}, "`kinds` must name every kind")
        require(
            recall(store, game.memory).memory.rules() == rules, "a snapshot must keep all rules"
        )


def parameters(kind: type[Any]) -> dict[str, Parameter]:
    """What a bot's class takes."""
    taken = () if kind.__init__ is object.__init__ else signature(kind.__init__).parameters.items()
    return dict(list(taken)[1:])


def _filled(offered: Mapping[str, Setting], given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: setting.default for name, setting in offered.items()} | dict(given)
