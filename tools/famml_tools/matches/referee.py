"""Inside a supervised match: whose move it is, and the verdict.

A bot has the move from the engine's answer until its next request. The times are kept in memory
that the supervisor shares, so it knows whom to blame even if this process hangs or dies.
"""

import asyncio
import json
import multiprocessing
import os
import random
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import getattr_static
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from famml_bots.game import GameError, Match
from famml_tools.errors import Failure, Mistake, brief
from famml_tools.matches.driver import DrivenMatch
from famml_tools.matches.loading import checked, package_of
from famml_tools.matches.source import OURS
from famml_tools.matches.workers import voided

FORKS = sys.platform == "linux"
CONTEXT: Any = multiprocessing.get_context("fork" if FORKS else "spawn")
LOADING_SECONDS = 60.0
"""Given to a bot on top of a step's time, to load before its first request."""
POLL_SECONDS = 0.02
GUEST = 1
"""The seat whose bot may get a process of its own."""


class Clock:
    """For each seat, since when it has had the move (0 if it has not) and its total so far."""

    def __init__(self) -> None:
        self._since, self._used, self._grace = (CONTEXT.RawArray("d", 2) for _ in range(3))
        self.called_off = CONTEXT.RawValue("b", False)
        """Set by a bot that has finished, on a server that would go on."""

    def reset(self) -> None:
        self._since[:] = self._used[:] = [0, 0]
        self.called_off.value = False

    def start(self, seat: int, grace: float = 0) -> None:
        self.stop(seat)
        self._since[seat], self._grace[seat] = time.monotonic(), grace

    def stop(self, seat: int) -> None:
        self._used[seat], self._since[seat] = self.used(seat), 0

    def used(self, seat: int) -> float:
        since = self._since[seat]
        return float(self._used[seat] + (time.monotonic() - since if since else 0))

    def mover(self, seats: Iterable[int] = (0, 1)) -> tuple[int | None, float]:
        """Who has the move, and for how long beyond its grace.

        Of two, the later: a bot that blocks the process keeps the other from moving.
        """
        since, seat = max(((self._since[seat], seat) for seat in seats), default=(0, 0))
        return (seat, time.monotonic() - since - self._grace[seat]) if since else (None, 0)


@dataclass(kw_only=True)
class RefereedMatch(DrivenMatch):
    number: int
    folder: Path
    """Scratch space. Each seat has a folder in it, with its `home` and its `bot`."""
    base: Path
    """Where the paths of the bots start."""
    path: list[str]
    """Where else their modules are looked for."""
    clock: Clock
    pipe: Any
    """Where messages go: to the supervisor, or from a guest to the match's process."""
    guest: Any = None
    """The process that waits for the second bot, and a pipe to it."""

    def run(
        self, job: Callable[["RefereedMatch"], dict[str, Any]], seat: int = 0
    ) -> dict[str, Any]:
        """Do a `job` that gives the last message. A fault ends the match."""
        random.seed(self.seed + seat)
        np.random.seed(self.seed + seat)  # noqa: NPY002 (for bots that use the global generator)
        self._modules, self._steps = set(sys.modules), 0
        self.listener = lambda state: self.tell(state=state | {"match": self.number})
        try:
            return job(self)
        except Mistake as mistake:
            self.end({"status": "mistake", "key": mistake.key, "problem": mistake.problem})
        except BaseException as error:
            traceback.print_exc()
            self.fault(str(error) if isinstance(error, Failure | GameError) else brief(error))

    def do(self) -> dict[str, Any]:
        """What its `purpose` says."""
        if self.purpose == "settling":
            return {"verdict": {"status": "checked", **self.game.settle(self)}}
        if self.purpose == "rehearsal" and self.players[0].kind == "python":
            self.clock.start(0, LOADING_SECONDS)
            checked(self.game, self.players[0])
        self.play()
        return {}  # `decide` has told the verdict.

    @contextmanager
    def turn(self, seat: int, loading: bool = False) -> Iterator[None]:
        if not loading and seat == 0:
            self._step()
        self.clock.start(seat, LOADING_SECONDS if loading else 0)
        try:
            yield
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            traceback.print_exc()
            self.forfeit(seat, f"crashed with {brief(error)}")
        finally:
            self.clock.stop(seat)

    @contextmanager
    def waiting(self, seat: int, step: bool = False) -> Iterator[None]:
        self.clock.stop(seat)
        yield
        if step:
            self._step()
        self.clock.start(seat)

    def note(self, **facts: Any) -> None:
        super().note(**facts)
        self.tell(facts=facts)

    def decide(self, winner: int | None) -> None:
        if not self.decided:
            self.tell(verdict=self.facts | {"status": "played", "winner": winner})
        super().decide(winner)

    def forfeit(self, seat: int, reason: str) -> NoReturn:
        self.end(self.facts | forfeited(seat, reason))

    def fault(self, reason: str) -> NoReturn:
        self.end(voided(reason))

    def end(self, verdict: dict[str, Any]) -> NoReturn:
        """Wait to be stopped by the supervisor, who also stops all that this process started."""
        sys.stdout.flush()
        self.tell(verdict=verdict, over=True)
        while True:
            threading.Event().wait()

    def tell(self, **message: Any) -> None:
        """Each message also names the files of the bots' code that were imported since the last."""
        message["modules"] = [*message.get("modules", ()), *self._imported()]
        self.pipe.send_bytes(json.dumps(message).encode())

    def _step(self) -> None:
        """A rehearsal ends when the bot has made one."""
        self._steps += 1
        if self.purpose == "rehearsal" and self._steps == 1:
            self.note(started=True)
        elif self.purpose == "rehearsal":
            self.end({"status": "checked"})

    def _imported(self) -> Iterator[str]:
        """Not those of Python, famml or installed libraries, other than a bot's own package."""
        packages = {package_of(each.bot) for each in self.players} - {""}
        modules = sys.modules.copy() if packages else {}
        for name in modules.keys() - self._modules:
            self._modules.add(name)
            package, file = name.split(".")[0], getattr_static(modules[name], "__file__", None)
            if isinstance(file, str) and package not in (*OURS, "famml_tools"):
                path = Path(file).absolute()
                if path.is_file() and (package in packages or not _is_library(path)):
                    inside = path.is_relative_to(self.base)
                    yield (path.relative_to(self.base) if inside else path).as_posix()


def has_guest(match: Match) -> bool:
    """Whether both bots would run in the match's process, and one is a user's code."""
    inside = all(each.kind == "python" for each in match.players)
    users = match.purpose != "settling" and any(package_of(each.bot) for each in match.players)
    return match.game.separates_bots and inside and users


class Guest:
    """The second bot, in a process of its own.

    There, `play(address, match)` gives JSON values; `address()` waits for where to join.
    """

    def __init__(self, match: Match, play: Callable[[Callable[[], str], Match], Any]) -> None:
        assert isinstance(match, RefereedMatch)
        self._match = match
        self._process, self._pipe = match.guest
        self._pipe.send((match.folder, play))

    async def play(self, address: str) -> Any:
        """Have it join a game, and pass on what it says until it has played."""
        match, pipe = self._match, self._pipe
        try:
            if not pipe.poll():  # Or it has failed already.
                pipe.send(address)
            while True:
                while not pipe.poll():
                    await asyncio.sleep(POLL_SECONDS)
                message = json.loads(pipe.recv_bytes())
                match.tell(modules=message["modules"], state=message.get("state"))
                if verdict := message.get("verdict"):
                    match.end(verdict | match.facts)
                if "played" in message:
                    return message["played"]
        except (EOFError, OSError):
            self._process.join(1)
            match.forfeit(GUEST, f"crashed its process with code {self._process.exitcode}")


def forfeited(seat: int, reason: str) -> dict[str, Any]:
    return {"status": "forfeit", "winner": 1 - seat, "reason": reason}


def _is_library(path: Path) -> bool:
    installed = {"site-packages", "dist-packages", "DLLs"} & {*path.parts}
    return bool(installed) or path.is_relative_to(Path(os.__file__).parent)
