"""A command's GAME arguments: replays, folders or packs of them, and ids of episodes."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from famml_tools.cli.output import complain
from famml_tools.errors import Failure

if TYPE_CHECKING:
    from famml_core import Episode
    from replay_store import Store
    from replay_store.archive import Stored

Games = Annotated[
    list[str],
    Argument(metavar="GAME", help="Replays, folders or zip packs of them, or episodes' ids."),
]
PlayerName = Annotated[
    str | None, Option(metavar="NAME", help="Only this player: a name, or any part of one.")
]

NAMES_LISTED = 12
_ID = re.compile(r"\w[\w-]*", re.ASCII)


@dataclass(frozen=True)
class Given:
    """One game. A replay's episode is a `ReplayGame`. Either kind has its header as `about`."""

    episode: "Episode"
    path: str | None
    """The file that it was read from; `None` for an episode of the home."""

    @property
    def label(self) -> str:
        return self.path or self.episode.id


class GameArguments:
    """Reads one game at a time. One that cannot be read is named, and the rest go on.

        games = GameArguments(arguments, store)
        for game in games: ...
        raise Exit(games.exit_code)

    An argument is a path if there is such a file or folder, and else an id or the start of one.
    """

    def __init__(self, arguments: Sequence[str], store: "Store", deathmatch: bool = False) -> None:
        self._arguments, self._store, self._deathmatch = arguments, store, deathmatch
        self.exit_code = 0

    def __iter__(self) -> Iterator[Given]:
        for argument in self._arguments:
            is_id = _ID.fullmatch(argument) and not os.path.lexists(argument)
            for stored, path in self._stored(argument) if is_id else self._files(argument):
                if stored[0].game not in ["sc2", *["ut"] * self._deathmatch]:
                    other = " or a deathmatch" * self._deathmatch
                    self.refuse(argument, f"it is not a game of StarCraft II{other}")
                elif stored[0].kind not in ("play", "replay"):
                    self.refuse(argument, "it is an episode, but no game")
                else:
                    yield Given(_episode(stored), path)

    def refuse(self, label: str, reason: object) -> None:
        """Say why a game gives no answer. The command then ends with 1."""
        complain(f"{label}: {reason}")
        self.exit_code = 1

    def _stored(self, id: str) -> Iterator[tuple["Stored", None]]:
        from replay_store import StoreError

        try:
            yield self._store.read(id), None
        except StoreError as error:
            self.refuse(id, f"there is no such file or folder, and {error}")

    def _files(self, path: str) -> Iterator[tuple["Stored", str]]:
        from replay_store.importing import header_of, id_of
        from replay_store.sc2replay import ReplayError, read_replay
        from replay_store.sources import sources

        if not path:
            self.refuse("''", "an empty argument names no game")
            return
        with ExitStack() as packs:
            for source in sources(Path(path), packs):
                try:
                    replay = read_replay(data := source.read())
                except ReplayError as error:
                    self.refuse(source.name, error)
                else:
                    yield (header_of(replay, id_of(data), source.name), replay.events), source.name


def of_player(answers: list[dict[str, Any]], name: str) -> list[dict[str, Any]]:
    """A whole name comes before a part of one."""
    names, wanted = {each["name"] for each in answers}, name.casefold()
    fitting = {each for each in names if each.casefold() == wanted}
    if not (fitting := fitting or {each for each in names if wanted in each.casefold()}):
        known = ", ".join(sorted(names)[:NAMES_LISTED]) + ", ..." * (len(names) > NAMES_LISTED)
        raise Failure(f"no player is called '{name}'; there are {known}")
    return [each for each in answers if each["name"] in fitting]


def _episode(stored: "Stored") -> "Episode":
    from famml_bots.sc2.replays.game import ReplayGame
    from replay_store.store import as_episode

    episode = as_episode(stored)
    return ReplayGame.of_episode(episode) if episode.engine == "replay" else episode
