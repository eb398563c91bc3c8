"""What a tournament's TOML file says."""

import hashlib
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
)

from famml_tools.errors import Usage, host_and_port
from famml_tools.games import DIFFICULTIES, GAMES, RACES, STYLES
from famml_tools.ladder.source import find
from famml_tools.tournament.mistakes import Mistake, meant, meant_at, nearest, player_key

MOST_PLAYERS, MOST_MATCHES = 100, 1_000_000
MOST_DIGITS = 100
TEST_MATCHES = 1000
"""Where a test gives up, unless the file says."""

ENGINES = {"sc2": ("auto", "sc2", "practice"), "ut": ("auto", "practice", "doom")}
OWN_BOTS = {"sc2": ("famml",), "ut": ("famml", "membot", "rlbot", "rlbot_plus", "advancebot")}

ONLY_FOR_GAME = {
    "sc2": {"maps", "game_minutes", "race", "style", "starter", "command"},
    "ut": {"trials", "server"},
}
KEYS_OF_KIND = {
    "builtin": {"race", "difficulty", "style"},
    "python": {"race", "memory", "home", "starter", "options"},
    "ladder": {"race", "memory", "command"},
}

_PLAIN = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]*")


def file_name(name: str) -> str:
    """Safe on any system, and different for names that differ, if only in letter case."""
    if _PLAIN.fullmatch(name):
        return name
    words = re.findall(r"[a-z0-9]+", name.lower())
    return "-".join([*words, hashlib.sha256(name.encode()).hexdigest()[:8]])


def _one_of(choices: Iterable[str]) -> AfterValidator:
    return AfterValidator(lambda word: meant(word, [each.lower() for each in choices]))


def _printable(name: str) -> str:
    if not name.strip() or {"Cc", "Cs", "Zl", "Zp"} & set(map(unicodedata.category, name)):
        raise ValueError("a name is one line of text that can be seen")
    return name


def _unescaped(path: str) -> str:
    if "Cc" in map(unicodedata.category, path):
        raise ValueError("TOML reads \\ in double quotes as an escape: use single quotes, or /")
    return path


_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Name = Annotated[str, Field(max_length=64), AfterValidator(_printable)]
Place = Annotated[str, AfterValidator(_unescaped)]
Race = Annotated[str, _one_of(RACES)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Player(_Table):
    name: Name
    bot: Place = Field(min_length=1)
    race: Annotated[list[Race], _ONE_OR_MORE] = []
    difficulty: Annotated[str, _one_of(DIFFICULTIES)] = "easy"
    style: Annotated[str, _one_of(STYLES)] = "random"
    memory: Annotated[str, _one_of(["learning", "frozen", "blank"])] = "learning"
    home: Place | None = None
    starter: bool = True
    options: dict[str, JsonValue] = {}
    command: list[str] = []

    @property
    def kind(self) -> str:
        """A key of `KEYS_OF_KIND`."""
        if self.bot == "builtin":
            return "builtin"
        return "python" if self.class_name or self.bot in OWN_BOTS["ut"] else "ladder"

    @property
    def class_name(self) -> str:
        """Of a user's Python bot, as `module:Class`; else empty."""
        module, colon, name = self.bot.rpartition("/")[2].partition(":")
        imported = colon and all(map(str.isidentifier, f"{module}.{name}".split(".")))
        return f"{module}:{name}" if imported else ""

    @property
    def package(self) -> str:
        """The first word of that module's name."""
        return self.class_name.partition(":")[0].partition(".")[0]

    @property
    def root(self) -> str:
        """The folder from which that module is imported, below the file's own."""
        return self.bot.rpartition("/")[0]


class Sequential(_Table):
    """Is the first player stronger than the second by `elo`, or no stronger?"""

    elo: float = Field(100, ge=1, le=800)
    alpha: float = Field(0.05, gt=0, lt=0.5)
    beta: float = Field(0.05, gt=0, lt=0.5)
    training: int = Field(0, ge=0, le=MOST_MATCHES, multiple_of=2)


class Plan(_Table):
    game: Annotated[str, _one_of(GAMES)]
    players: list[Player] = Field(min_length=2, max_length=MOST_PLAYERS)
    name: Name = "tournament"
    matches: int = Field(10, ge=1)
    format: Annotated[str, _one_of(["round-robin", "gauntlet"])] = "round-robin"
    engine: str = "auto"
    maps: Annotated[list[Place], _ONE_OR_MORE] = []
    seed: int = Field(0, ge=0)
    game_minutes: float = Field(60, gt=0, le=600)
    trials: int = Field(25, ge=1, le=10_000)
    server: str | None = None
    step_seconds: float = Field(30, gt=0)
    match_seconds: float = Field(3600, gt=0)
    test: Sequential | None = None

    @property
    def pairs(self) -> list[tuple[Player, Player]]:
        """Neither game can host a match of its own AI against itself."""
        return [
            (one, other)
            for one, other in combinations(self.players, 2)
            if (self.format != "gauntlet" or one is self.players[0])
            and not one.kind == other.kind == "builtin"
        ]

    @property
    def training(self) -> int:
        return self.test.training if self.test else 0

    @property
    def total(self) -> int:
        return len(self.pairs) * (self.training + self.matches)

    def player(self, name: str) -> Player:
        return next(each for each in self.players if each.name == name)


def read_plan(source: str | Path | Mapping[str, Any]) -> tuple[Plan, Path]:
    """A file, or the same keys in a dictionary. Also gives the folder that its paths start from."""
    if isinstance(source, Mapping):
        table, folder = dict(source), Path.cwd()
    else:
        path = Path(source)
        table, folder = {"name": path.stem[:64]} | _read(path), path.resolve().parent
    _check_numbers(table)
    try:
        plan = Plan.model_validate(table)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, which says less.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise Mistake(*_told(first)) from None
    _check_keys(plan)
    _check_players(plan, folder)
    _check_whole(plan)
    return plan, folder


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise Usage(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise Usage(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "Text goes in straight quotes, and a path with \\ in single ones"
        raise Usage(f"{path} is not valid TOML: {error}. {hint}") from error
    except ValueError as error:  # Python reads no integer of thousands of digits.
        raise Usage(f"{path} holds a number of more than {MOST_DIGITS} digits") from error


def _check_numbers(table: object) -> None:
    """Python cannot even print a huge integer, as any later message about it would."""
    waiting = [("", table)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, Mapping):
            waiting += [(f"{key}.{name}", each) for name, each in value.items()]
        elif isinstance(value, list):
            waiting += [(f"{key}[{place}]", each) for place, each in enumerate(value, 1)]
        elif isinstance(value, int) and abs(value) >= 10**MOST_DIGITS:
            raise Mistake(key[1:], f"this number has more than {MOST_DIGITS} digits")


def _told(error: Mapping[str, Any]) -> tuple[str, str]:
    place = error["loc"]
    if isinstance(place[-1], int) and place[-2] in ("race", "maps"):
        place = place[:-1]  # One word is read as a list of one.
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    match error["type"]:
        case "extra_forbidden":
            table = (Player if place[0] == "players" else Sequential) if place[1:] else Plan
            problem = f"unknown key: did you mean '{nearest(place[-1], table.model_fields)}'?"
            if table is not Plan and place[-1] in Plan.model_fields:
                problem = "this key belongs at the top of the file, above the first [table]"
        case "missing":
            problem = "this key is missing"
        case "value_error":
            problem = str(error["ctx"]["error"])
        case "list_type" if key == "players":
            problem = "start each player with [[players]]"
        case "model_type":
            problem = "it should be a table of keys"
        case "too_short" | "too_long":
            problem = f"a tournament has from 2 to {MOST_PLAYERS}"
        case _:
            problem = f"{error['msg'].replace('Input', 'it', 1)}, not {error['input']!r:.70}"
    return key, problem


def _check_keys(plan: Plan) -> None:
    """A key that would have no effect is a mistake too."""
    foreign = set().union(*(keys for game, keys in ONLY_FOR_GAME.items() if game != plan.game))
    for key in sorted(plan.model_fields_set & foreign):
        raise Mistake(key, f"it means nothing in {plan.game}")
    for place, player in enumerate(plan.players):
        for key in sorted(player.model_fields_set & foreign):
            raise Mistake(player_key(place, key), f"it means nothing in {plan.game}")


def _check_players(plan: Plan, folder: Path) -> None:
    for place, player in enumerate(plan.players):
        if plan.player(player.name) is not player:
            raise Mistake(player_key(place, "name"), f"two players are named '{player.name}'")
        try:
            _settle_bot(player, plan.game, folder)
        except Usage as error:
            raise Mistake(player_key(place, "bot"), str(error)) from None
        for key in sorted(player.model_fields_set - {"name", "bot"} - KEYS_OF_KIND[player.kind]):
            raise Mistake(player_key(place, key), f"it means nothing for the bot '{player.bot}'")
        if player.home and player.memory == "blank":
            raise Mistake(player_key(place, "home"), "a blank memory starts from nothing")


def _settle_bot(player: Player, game: str, folder: Path) -> None:
    """Leave in `bot` a ladder bot's folder, `[folder/]module:Class` or one of our own words."""
    if re.search(r"\.py(:\w+)?$", player.bot):
        _read_source(player, folder, with_race=game == "sc2")
    if player.class_name and not (folder / player.root).resolve().is_relative_to(folder.resolve()):
        raise Usage(f"it is imported from {player.root}: put the tournament's file there")
    path = folder / player.bot
    if player.kind == "ladder" and game == "sc2" and path.is_dir():
        if not player.command and not (path / "run.py").is_file():
            raise Usage(f"{path} has no run.py: give the `command` that starts it")
    elif player.kind == "ladder" or ":" not in player.bot:
        try:
            player.bot = meant(player.bot, ["builtin", *OWN_BOTS[game]])
        except ValueError as error:
            ladder = ", or a ladder bot's folder" if game == "sc2" else ""
            raise Usage(f"{error} Or give a .py file or module:Class{ladder}.") from None


def _read_source(player: Player, folder: Path, with_race: bool) -> None:
    """Name the bot of a .py file as `module:Class`, and take the race that its code names."""
    source = find(str(folder / player.bot))
    if not (source.root and source.root.is_relative_to(folder)):
        raise Usage(f"it is imported from {source.root}: put the tournament's file there")
    player.bot = (source.root.relative_to(folder) / source.name).as_posix()
    if with_race and source.race and not player.race:
        player.race = [source.race.lower()]


def _check_whole(plan: Plan) -> None:
    plan.engine = meant_at("engine", plan.engine, ENGINES[plan.game])
    if plan.test and "matches" not in plan.model_fields_set:
        plan.matches = TEST_MATCHES
    if plan.test and len(plan.players) != 2:
        raise Mistake("test", f"it compares two players, not {len(plan.players)}")
    if not plan.pairs:
        raise Mistake("players", "a builtin player cannot play another: add a bot")
    if plan.total > MOST_MATCHES:
        raise Mistake("matches", f"a tournament has at most {MOST_MATCHES:,} in all")
    if plan.engine == "doom" and any("builtin" not in (a.kind, b.kind) for a, b in plan.pairs):
        raise Mistake("engine", "Doom seats one bot: put a builtin player first in a gauntlet")
    if plan.server is not None:
        _check_server(plan, plan.server)


def _check_server(plan: Plan, server: str) -> None:
    try:
        host_and_port("it", server)
    except Usage as error:
        raise Mistake("server", str(error)) from None
    if plan.engine != "auto":
        raise Mistake("engine", "leave it out when a server is given")
    if len(plan.players) > 2 and any(player.kind == "builtin" for player in plan.players):
        raise Mistake("server", "its own bot would join every match: have two players")
