"""Finds a player's class, in the process that checks or plays it."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from famml_tools.errors import brief
from famml_tools.tournament.mistakes import Mistake, nearest
from famml_tools.tournament.plan import Player
from famml_tools.tournament.referee import LOADING_SECONDS, Referee


def load(player: Player, resolve: Callable[[str], Any]) -> Any:
    """The class of a user's bot. Its own folder comes first among the places to import from."""
    sys.path.insert(0, str(Path(player.root).absolute()))
    return resolve(player.class_name)


def checked(referee: Referee, find: Callable[[Player], Any]) -> type[Any]:
    """The class of the bot that rehearses, if it loads and takes its options.

    A `Mistake` names a key of the player's own table.
    """
    player = referee.players[0]
    referee.clock.start(0, LOADING_SECONDS)
    try:
        kind = find(player)
    except (Exception, SystemExit) as error:
        problem = f"cannot load '{player.bot}': {brief(error)}{_guess(player)}"
        raise Mistake("bot", problem) from error
    if not isinstance(kind, type):
        raise Mistake("bot", f"'{player.bot}' is not a class")
    taken = _parameters(kind)
    for key in player.options.keys() - taken.keys():
        if not any(each.kind == each.VAR_KEYWORD for each in taken.values()):
            guess = f": did you mean '{nearest(key, taken)}'?" if taken else ""
            raise Mistake(f"options.{key}", f"unknown option{guess}")
    return kind


def build(kind: type[Any], player: Player, seed: int, **more: Any) -> Any:
    """A class with a `seed` parameter gets the match's, unless the options fix it."""
    seeded = {"seed": seed} if "seed" in _parameters(kind) else {}
    return kind(**seeded | more | player.options)


def _parameters(kind: type[Any]) -> dict[str, inspect.Parameter]:
    if kind.__init__ is object.__init__:
        return {}
    return dict(list(inspect.signature(kind.__init__).parameters.items())[1:])


def _guess(player: Player) -> str:
    module, _, name = player.class_name.partition(":")
    try:
        classes = dict(inspect.getmembers(resolve_name(f"{module}:"), inspect.isclass))
    except (Exception, SystemExit):
        return ""
    return f": did you mean '{module}:{nearest(name, classes)}'?" if classes else ""
