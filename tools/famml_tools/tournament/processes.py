"""The processes of a match. Two Python bots never share one, and so they share no module."""

import asyncio
import faulthandler
import json
import multiprocessing.connection
import os
import random
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from famml_tools.errors import brief
from famml_tools.tournament.plan import Player
from famml_tools.tournament.referee import Referee
from famml_tools.tournament.workers import stop_tree

FORKS = sys.platform == "linux"
CONTEXT: Any = multiprocessing.get_context("fork" if FORKS else "spawn")
POLL_SECONDS = 0.02
GUEST = 1
"""The seat whose bot may get a process of its own."""


def has_guest(players: Sequence[Player]) -> bool:
    """Whether both bots would run in the match's process, and one is a user's code."""
    return all(each.kind == "python" for each in players) and any(p.class_name for p in players)


def settle_in(referee: Referee, seed: int) -> None:
    """Send this process's output to the log, seed it, and end it when the steward says."""
    with (referee.folder / "log.txt").open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    faulthandler.enable()
    tempfile.tempdir = str(referee.folder)  # So that a match that is stopped leaves nothing behind.
    threading.Thread(target=_stop_when_told, args=[referee.steward], daemon=True).start()
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (for bots that use the global generator)


class Guest:
    """The second bot, in a process of its own. Make it before the first bot is loaded.

    There, `play(referee, address, *more)` gives JSON values; `address()` waits for where to join.
    """

    def __init__(self, referee: Referee, play: Callable[..., Any], *more: Any) -> None:
        self._referee = referee
        self._pipe, theirs = CONTEXT.Pipe()
        self._process = CONTEXT.Process(target=_visit, args=(referee, theirs, play, more))
        self._process.start()
        theirs.close()

    async def play(self, address: str) -> Any:
        """Have it join a game, and pass on what it says until it has played."""
        referee, pipe = self._referee, self._pipe
        try:
            if not pipe.poll():  # Or it has failed already.
                pipe.send(address)
            while True:
                while not pipe.poll():
                    await asyncio.sleep(POLL_SECONDS)
                message = json.loads(pipe.recv_bytes())
                verdict = message.pop("verdict", None)
                referee.tell(modules=message.get("modules", []), state=message.get("state"))
                if verdict:
                    referee.end(verdict | referee.facts)
                if "played" in message:
                    return message["played"]
        except (EOFError, OSError):
            self._process.join(1)
            referee.forfeit(GUEST, f"crashed its process with code {self._process.exitcode}")


def _visit(referee: Referee, pipe: Any, play: Callable[..., Any], more: Sequence[Any]) -> None:
    referee = replace(referee, send=pipe.send_bytes)
    settle_in(referee, referee.seed(GUEST))
    try:
        referee.tell(played=play(referee, pipe.recv, *more))
    except Exception as error:
        traceback.print_exc()
        referee.fault(brief(error))


def _stop_when_told(steward: Any) -> None:
    """The steward asks where a hung bot is, for the log. If it has died, so must the match."""
    parent: Any = multiprocessing.parent_process()
    if steward in multiprocessing.connection.wait([steward, parent.sentinel]):
        faulthandler.dump_traceback()
        for guest in multiprocessing.active_children():
            guest.join(0.5)  # It has been asked too.
    stop_tree(os.getpid())
