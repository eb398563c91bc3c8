"""Loads a bot's class, in the process that will play it."""

import inspect
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from famml_bots.game import Game, Player, parameters
from famml_tools.errors import Mistake, brief, named, nearest

GIVEN_BY_A_GAME = {"home", "memory", "seed"}


def split(bot: str) -> tuple[str, str]:
    """The folder and the `module:Class` of a user's Python bot. Any other bot has neither."""
    folder, _, name = bot.rpartition("/")
    module, colon, kind = name.partition(":")
    importable = colon and all(map(str.isidentifier, f"{module}.{kind}".split(".")))
    return (folder, name) if importable else ("", "")


def package_of(bot: str) -> str:
    """The first word of that module's name."""
    return split(bot)[1].partition(":")[0].partition(".")[0]


def load(game: Game, bot: str) -> type[Any]:
    """One of the game's bots, or a user's, whose folder then comes first on the path.

    Raises a `Mistake` with the nearest name.
    """
    folder, name = split(bot)
    if not name:
        return game.bots[named("bot", bot, game.bots, key="bot")]
    if (root := str(Path(folder).absolute())) != sys.path[0]:
        sys.path.insert(0, root)
    try:
        kind = game.bot_class(name)
    except (Exception, SystemExit) as error:
        raise Mistake("bot", f"cannot load '{bot}': {brief(error)}{_guess(name)}") from error
    if not isinstance(kind, type):
        raise Mistake("bot", f"'{bot}' is not a class")
    return kind


def checked(game: Game, player: Player) -> type[Any]:
    """A player's class, if it loads, takes the player's options and needs no others."""
    taken = parameters(kind := load(game, player.bot))
    is_open = any(each.kind == each.VAR_KEYWORD for each in taken.values())
    for key in () if is_open else player.options.keys() - taken.keys():
        guess = f": did you mean '{nearest(key, taken)}'?" if taken else ""
        raise Mistake(f"options.{key}", f"unknown option{guess}")
    for key in taken.keys() - player.options.keys() - GIVEN_BY_A_GAME:
        if taken[key].default is taken[key].empty and not str(taken[key]).startswith("*"):
            raise Mistake("bot", f"cannot make {kind.__name__}(): it lacks an argument: '{key}'")
    return kind


def _guess(name: str) -> str:
    module, _, kind = name.partition(":")
    with suppress(Exception, SystemExit):
        classes = dict(inspect.getmembers(resolve_name(f"{module}:"), inspect.isclass))
        if classes and kind not in classes:
            return f": did you mean '{module}:{nearest(kind, classes)}'?"
    return ""
