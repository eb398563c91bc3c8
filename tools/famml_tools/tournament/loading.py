"""Finds a player's class, in the process that checks or plays it."""

import inspect
from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import Any

from famml_tools.errors import brief
from famml_tools.tournament.mistakes import Mistake, nearest, player_key
from famml_tools.tournament.plan import Player
from famml_tools.tournament.referee import Referee


def checked(
    referee: Referee, find: Callable[[Player], Any]
) -> Iterator[tuple[int, Player, type[Any]]]:
    """The place, the player and the class of each Python bot, if it loads and takes its options."""
    for place, player in enumerate(referee.plan.players):
        if player.kind != "python":
            continue
        try:
            kind = find(player)
        except (Exception, SystemExit) as error:
            problem = f"cannot load '{player.bot}': {brief(error)}{_guess(player.bot)}"
            raise Mistake(player_key(place, "bot"), problem) from error
        if not isinstance(kind, type):
            raise Mistake(player_key(place, "bot"), f"'{player.bot}' is not a class")
        taken = _parameters(kind)
        for key in player.options.keys() - taken.keys():
            if not any(each.kind == each.VAR_KEYWORD for each in taken.values()):
                guess = f": did you mean '{nearest(key, taken)}'?" if taken else ""
                raise Mistake(player_key(place, f"options.{key}"), f"unknown option{guess}")
        yield place, player, kind


def build(kind: type[Any], player: Player, seed: int, **more: Any) -> Any:
    """A class with a `seed` parameter gets the match's, unless the options fix it."""
    seeded = {"seed": seed} if "seed" in _parameters(kind) else {}
    return kind(**seeded | more | player.options)


def _parameters(kind: type[Any]) -> dict[str, inspect.Parameter]:
    if kind.__init__ is object.__init__:
        return {}
    return dict(list(inspect.signature(kind.__init__).parameters.items())[1:])


def _guess(bot: str) -> str:
    module, _, name = bot.partition(":")
    try:
        classes = dict(inspect.getmembers(resolve_name(f"{module}:"), inspect.isclass))
    except (Exception, SystemExit):
        return ""
    return f": did you mean '{module}:{nearest(name, classes)}'?" if classes else ""
