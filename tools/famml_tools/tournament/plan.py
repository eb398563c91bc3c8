"""What a tournament's TOML file says."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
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
    create_model,
)

from famml_bots.game import BUILTIN, Game, Setting, games
from famml_tools.errors import Mistake, Usage, named, nearest, player_key
from famml_tools.matches.loading import split
from famml_tools.matches.source import find

MOST_PLAYERS, MOST_MATCHES = 100, 1_000_000
MOST_DIGITS = 100
TEST_MATCHES = 1000
"""Where a test gives up, unless the file says."""

TAKING_TURNS = {"race": "race", "map": "maps"}
"""The settings of which the file gives a list, with their keys there."""
KEYS_OF_KIND = {BUILTIN: set(), "python": {"memory", "home", "options"}, "ladder": {"memory"}}
"""Besides the settings that the game has for that kind of player."""


def _one_of(choices: Iterable[str]) -> AfterValidator:
    def spelled(word: str) -> str:
        try:
            return named("", word, [each.lower() for each in choices], key="value")
        except Mistake as mistake:
            raise ValueError(mistake.problem) from None

    return AfterValidator(spelled)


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


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Entrant(_Table, extra="allow"):
    """One of the `[[players]]`. Its game adds keys."""

    name: Name
    bot: Place = Field(min_length=1)
    memory: Annotated[str, _one_of(["learning", "frozen", "blank"])] = "learning"
    home: Place | None = None
    options: dict[str, JsonValue] = {}
    _is_folder: bool = False

    @property
    def kind(self) -> str:
        """A key of `KEYS_OF_KIND`."""
        return BUILTIN if self.bot == BUILTIN else "ladder" if self._is_folder else "python"


class Sequential(_Table):
    """Is the first player stronger than the second by `elo`, or no stronger?"""

    elo: float = Field(100, ge=1, le=800)
    alpha: float = Field(0.05, gt=0, lt=0.5)
    beta: float = Field(0.05, gt=0, lt=0.5)
    training: int = Field(0, ge=0, le=MOST_MATCHES, multiple_of=2)


class Plan(_Table, extra="allow"):
    """The keys that every tournament has. Its game adds others."""

    game: str
    players: list[Entrant]
    name: Name = "tournament"
    matches: int = Field(10, ge=1)
    format: Annotated[str, _one_of(["round-robin", "gauntlet"])] = "round-robin"
    engine: str = "auto"
    seed: int = Field(0, ge=0)
    step_seconds: float = Field(30, gt=0)
    match_seconds: float = Field(3600, gt=0)
    test: Sequential | None = None

    @property
    def pairs(self) -> list[tuple[Entrant, Entrant]]:
        """No game hosts a match of its own AI against itself."""
        return [
            (one, other)
            for one, other in combinations(self.players, 2)
            if (self.format != "gauntlet" or one is self.players[0])
            and not one.kind == other.kind == BUILTIN
        ]

    @property
    def training(self) -> int:
        return self.test.training if self.test else 0

    @property
    def total(self) -> int:
        return len(self.pairs) * (self.training + self.matches)

    def player(self, name: str) -> Entrant:
        return next(each for each in self.players if each.name == name)


def read_plan(source: str | Path | Mapping[str, Any]) -> tuple[Plan, Path]:
    """A file, or the same keys in a dictionary. Also gives the folder that its paths start from."""
    if isinstance(source, Mapping):
        table, folder = dict(source), Path.cwd().resolve()
    else:
        path = Path(source)
        table, folder = {"name": path.stem[:64]} | _read(path), path.resolve().parent
    _check_numbers(table)
    # Without a game that is known, the keys of all pass, so that the mistake told is that one.
    word = str(table.get("game")).strip().lower()
    model = _model(word) if word in games() else _model(*games())
    try:
        plan = model.model_validate(table)
    except ValidationError as error:
        # A misspelt key also shows as a missing one, which says less.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise Mistake(*_told(first, model, word)) from None
    _check_players(plan, games()[plan.game], folder)
    _check_whole(plan)
    return plan, folder


@cache
def _model(*names: str) -> type[Plan]:
    """With the settings of these games, and no other keys."""
    chosen = [games()[name] for name in names]
    own = (settings for game in chosen for settings in game.player_settings.values())
    entrant = _closed(Entrant, own)
    players = list[entrant], Field(min_length=2, max_length=MOST_PLAYERS)  # type: ignore[valid-type]
    engines = ["auto", *dict.fromkeys(each for game in chosen for each in game.engines)]
    words = {
        "game": Annotated[str, _one_of(games())],
        "engine": (Annotated[str, _one_of(engines)], "auto"),
    }
    return _closed(Plan, (game.settings for game in chosen), players=players, **words)  # type: ignore[no-any-return]


def _closed(base: type[BaseModel], offered: Iterable[Mapping[str, Setting]], **fields: Any) -> Any:
    for name, setting in (each for settings in offered for each in settings.items()):
        default = setting.default
        kind: Any = {list: list[str], type(None): Place | None}.get(type(default), type(default))
        kind = Annotated[str, _one_of(setting.choices)] if setting.choices else kind
        if name in TAKING_TURNS:
            name, default = TAKING_TURNS[name], []
            kind = Annotated[list[kind], _ONE_OR_MORE]
        fields[name] = kind, Field(default, ge=setting.low, le=setting.high)
    return create_model(base.__name__, __base__=base, __cls_kwargs__={"extra": "forbid"}, **fields)


def _keys(model: Any, place: tuple[Any, ...]) -> Iterable[str]:
    """Those that could stand where an unknown one does."""
    if place[1:]:
        players = model.model_fields["players"].annotation.__args__[0]
        model = players if place[0] == "players" else Sequential
    return list(model.model_fields)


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


def _told(error: Mapping[str, Any], model: type[Plan], game: str) -> tuple[str, str]:
    place = error["loc"]
    if isinstance(place[-1], int) and place[-2] in TAKING_TURNS.values():
        place = place[:-1]  # One word is read as a list of one.
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    match error["type"]:
        case "extra_forbidden":
            problem = f"unknown key: did you mean '{nearest(place[-1], _keys(model, place))}'?"
            if place[-1] in _keys(_model(*games()), place):
                problem = f"it means nothing in {game}"
            elif place[1:] and place[-1] in model.model_fields:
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


def _check_players(plan: Plan, game: Game, folder: Path) -> None:
    for place, player in enumerate(plan.players):
        if plan.player(player.name) is not player:
            raise Mistake(player_key(place, "name"), f"two players are named '{player.name}'")
        try:
            _settle_bot(player, game, folder)
        except Usage as error:
            raise Mistake(player_key(place, "bot"), getattr(error, "problem", str(error))) from None
        keys = {"name", "bot", *KEYS_OF_KIND[player.kind], *game.player_settings[player.kind]}
        for key in sorted(player.model_fields_set - keys):
            raise Mistake(player_key(place, key), f"it means nothing for the bot '{player.bot}'")
        if player.home and player.memory == "blank":
            raise Mistake(player_key(place, "home"), "a blank memory starts from nothing")
    roots = {root for root, name in (split(each.bot) for each in plan.players) if name}
    if len(roots) > 1 and not game.separates_bots:
        raise Mistake("players", f"bots of {game.name} share their modules: put them in one folder")


def _settle_bot(player: Any, game: Game, folder: Path) -> None:
    """Leave in `bot` a ladder bot's folder, `[folder/]module:Class` or one of the game's words."""
    root, name = split(player.bot)
    path, takes_folders = folder / player.bot, "ladder" in game.player_settings
    if re.search(r"\.py(:\w+)?$", player.bot):
        source = find(str(path))
        root, name = str(source.root), source.name
        if source.race and getattr(player, "race", None) == []:
            player.race = [source.race.lower()]
    if name:
        if not (place := (folder / root).resolve()).is_relative_to(folder):
            raise Usage(f"it is imported from {place}: put the tournament's file there")
        player.bot = (place.relative_to(folder) / name).as_posix()
    elif takes_folders and path.is_dir() and player.bot not in (BUILTIN, "famml"):
        player._is_folder = True
        if not player.command and not (path / "run.py").is_file():
            raise Usage(f"{path} has no run.py: give the `command` that starts it")
    elif player.bot not in (BUILTIN, "famml"):  # These need no wait for the game's bots to load.
        try:
            player.bot = named("bot", player.bot, [BUILTIN, *game.bots], key="bot")
        except Mistake as error:
            ladder = ", or a ladder bot's folder" * takes_folders
            raise Usage(f"{error.problem} Or give a .py file or module:Class{ladder}.") from None


def _check_whole(plan: Plan) -> None:
    if plan.test and "matches" not in plan.model_fields_set:
        plan.matches = TEST_MATCHES
    if plan.test and len(plan.players) != 2:
        raise Mistake("test", f"it compares two players, not {len(plan.players)}")
    if not plan.pairs:
        raise Mistake("players", "a builtin player cannot play another: add a bot")
    if plan.total > MOST_MATCHES:
        raise Mistake("matches", f"a tournament has at most {MOST_MATCHES:,} in all")
