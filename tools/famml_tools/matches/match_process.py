"""The processes in which matches are played. Each starts, and loads its game, ahead of its match.

One that has run a user's code is never used again. Without fork a new one is a new Python, so one
that has run only famml's own code goes on to the next match.
"""

import faulthandler
import gc
import json
import multiprocessing.connection
import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from famml_bots.game import Player, games
from famml_tools.matches.lifetimes import lead, stop_tree
from famml_tools.matches.loading import package_of
from famml_tools.matches.referee import CONTEXT, GUEST, Clock, RefereedMatch, has_guest

LOADING_SECONDS = 900
"""The first load after an installation compiles the practice server."""

_is_playing = threading.Event()


class MatchProcess:
    """As the supervisor sees it. With `guest`, it starts a second one for the second bot."""

    def __init__(self, game: str, guest: bool) -> None:
        self.clock = Clock()
        self.pipe, theirs = CONTEXT.Pipe()
        tasks, self._tasks = CONTEXT.Pipe(duplex=False)
        self.process = CONTEXT.Process(target=_host, args=(game, guest, self.clock, theirs, tasks))
        self.process.start()
        theirs.close()
        tasks.close()

    def begin(self, folder: Path) -> None:
        """Hand it a task, and wait until it has loaded the game, or died, or been stopped."""
        self.clock.reset()
        with suppress(EOFError, OSError):
            self._tasks.send_bytes(os.fsencode(folder))
            # On Windows, the pipe of a process that died in its imports does not close.
            waited = [self.pipe, self.process.sentinel]
            if self.pipe in multiprocessing.connection.wait(waited, LOADING_SECONDS):
                self.pipe.recv_bytes()
            else:
                stop_tree(self.process.pid)

    def stop(self) -> None:
        stop_tree(self.process.pid)
        self.process.join()
        self.pipe.close()
        self._tasks.close()


def read_match(folder: Path, clock: Clock, pipe: Any) -> RefereedMatch:
    """The match that a folder's `task.json` describes."""
    task = json.loads((folder / "task.json").read_bytes())
    game, seats = games()[task.pop("game")], enumerate(task.pop("players"))
    players = [Player(**each, home=folder / str(seat) / "home") for seat, each in seats]
    task |= {"folder": folder, "base": Path(task["base"] or folder / "modules").resolve()}
    return RefereedMatch(game, players, **task, clock=clock, pipe=pipe)


def leaves_nothing(match: RefereedMatch) -> bool:
    """Whether only famml's own code runs in a match, and it starts no other program."""
    if not type(match.game).__module__.startswith("famml_tools."):
        return False
    if match.purpose != "tournament":
        return match.purpose == "settling"
    users = any(each.kind == "ladder" or package_of(each.bot) for each in match.players)
    return match.engine == "practice" and not users


@cache
def warm_up(game: str) -> None:
    """Before any clock runs, so that no bot is charged for loading or compiling famml."""
    with suppress(Exception):  # The match will meet the same fault, and report it.
        games()[game].warm_up()
    gc.freeze()  # Or each collection would read, and after a fork copy, every page of it.


def _host(game: str, with_guest: bool, clock: Clock, supervisor: Any, tasks: Any) -> None:
    lead()
    guest = _start_guest(game, clock, supervisor) if with_guest else None
    _obey(supervisor)
    warm_up(game)
    with suppress(EOFError, OSError):  # The supervisor has died.
        while True:
            match = read_match(Path(os.fsdecode(tasks.recv_bytes())), clock, supervisor)
            if has_guest(match):
                match.guest = guest = guest or _start_guest(game, clock, supervisor)
            supervisor.send_bytes(b"loaded")
            with _inside(match):
                last = match.run(RefereedMatch.do)
            match.tell(**last, over=True, returned=True)
    stop_tree(os.getpid())


def _start_guest(game: str, clock: Clock, supervisor: Any) -> tuple[Any, Any]:
    ours, theirs = CONTEXT.Pipe()
    process = CONTEXT.Process(target=_visit, args=(game, clock, supervisor, theirs))
    process.start()
    theirs.close()
    return process, ours


def _visit(game: str, clock: Clock, supervisor: Any, host: Any) -> None:
    _obey(supervisor)
    warm_up(game)
    with suppress(EOFError, OSError):  # The host has died.
        folder, play = host.recv()
        with _inside(match := read_match(folder, clock, host)):
            match.tell(**match.run(lambda match: {"played": play(host.recv, match)}, GUEST))


@contextmanager
def _inside(match: RefereedMatch) -> Iterator[None]:
    """Give a match its paths and its log. Windows deletes no folder until both are let go."""
    path, outputs = sys.path.copy(), [os.dup(1), os.dup(2)]
    with (match.folder / "log.txt").open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    faulthandler.enable()
    sys.path[:0] = [str(match.base), *match.path]
    os.environ["FAMML_HOME"] = str(match.folder / "spare")
    tempfile.tempdir = str(match.folder)  # So that a match that is stopped leaves nothing.
    os.chdir(match.base)
    _is_playing.set()
    yield
    _is_playing.clear()
    if leaves_nothing(match):
        gc.collect()  # A bot is a few objects that hold tens of MB, so it would be left long.
        sys.path[:] = path
        tempfile.tempdir = None
        os.chdir(match.folder.parent)
        for place, output in enumerate(outputs, 1):
            os.dup2(output, place)
            os.close(output)


def _obey(supervisor: Any) -> None:
    """The supervisor asks where a hung bot is, for the log. If it has died, so must the match."""

    def stop_when_told() -> None:
        parent: Any = multiprocessing.parent_process()
        if supervisor in multiprocessing.connection.wait([supervisor, parent.sentinel]):
            if _is_playing.is_set():  # A pipe that has closed is ready too.
                faulthandler.dump_traceback()
            for guest in multiprocessing.active_children():
                guest.join(0.5)  # It has been asked too.
        stop_tree(os.getpid())

    threading.Thread(target=stop_when_told, daemon=True).start()
