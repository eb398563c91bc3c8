"""Inside a match's process: whose move it is, and the verdict.

A bot has the move from the engine's answer until its next request. The times are kept in memory
that the steward shares, so the steward knows whom to blame even if this process hangs or dies.
"""

import json
import sys
import threading
import time
import traceback
from collections.abc import Iterable, Iterator, MutableSequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from famml_tools.errors import brief
from famml_tools.tournament.imports import Imports
from famml_tools.tournament.plan import Plan
from famml_tools.tournament.schedule import Fixture

LOADING_SECONDS = 60.0
"""Given to a bot on top of a step's time, to load before its first request."""
STATE_SECONDS = 1.0


class Clock:
    """For each seat, since when it has had the move (0 if it has not) and its total so far."""

    SIZE = 6

    def __init__(self, shared: MutableSequence[float]) -> None:
        self._times = shared

    def start(self, seat: int, grace: float = 0) -> None:
        self.stop(seat)
        self._times[seat], self._times[4 + seat] = time.monotonic(), grace

    def stop(self, seat: int) -> None:
        self._times[2 + seat], self._times[seat] = self.used(seat), 0

    def used(self, seat: int) -> float:
        since = self._times[seat]
        return self._times[2 + seat] + (time.monotonic() - since if since else 0)

    def mover(self, seats: Iterable[int] = (0, 1)) -> tuple[int | None, float]:
        """Who has the move, and for how long beyond its grace.

        Of two, the later: a bot that blocks the process keeps the other from moving.
        """
        since, seat = max(((self._times[seat], seat) for seat in seats), default=(0, 0))
        return (seat, time.monotonic() - since - self._times[4 + seat]) if since else (None, 0)


@dataclass
class Referee:
    plan: Plan
    fixture: Fixture
    folder: Path
    """Scratch space. Each seat has a folder in it, with its `home` and its `bot`."""
    clock: Clock
    send: Any
    """Takes the bytes of one message for the steward."""
    steward: Any
    """Its end of a pipe, on which it asks where a hung bot is."""
    rehearsal: bool = False
    """Whether the first bot only has to show that it can start."""

    def __post_init__(self) -> None:
        self.players = [self.plan.player(name) for name in self.fixture.players]
        self.facts: dict[str, Any] = {"timeline": [[], []]}
        """Fields of the match's record, as far as they are known."""
        self._state_due = [0.0, 0.0]
        self._imports = Imports(self.players)

    def home(self, seat: int) -> Path:
        return self.folder / str(seat) / "home"

    def seed(self, seat: int) -> int:
        return self.fixture.seed + seat

    def note(self, **facts: Any) -> None:
        """Facts that the record gets even if this process hangs or dies."""
        self.facts |= facts
        self.tell(facts=facts)

    def stepping(self, step: int) -> None:
        """A bot has come to this step, counted from 0. A rehearsal ends after the first."""
        if self.rehearsal and step == 0:
            self.note(started=True)
        elif self.rehearsal and step > 0:
            self.end({"status": "checked"})

    def show(self, seat: int, **state: Any) -> None:
        """Pass on how a bot is doing, now and then."""
        if (now := time.monotonic()) >= self._state_due[seat]:
            self._state_due[seat] = now + STATE_SECONDS
            where = {"match": self.fixture.number, "engine": self.facts.get("engine", "")}
            self.tell(state={"bot": self.fixture.players[seat], **where, **state})

    def decide(self, winner: int | None) -> None:
        """The first verdict stands, whatever a bot does afterwards."""
        self.tell(verdict=self.facts | {"status": "played", "winner": winner})

    def forfeit(self, seat: int, reason: str) -> NoReturn:
        self.end(self.facts | forfeited(seat, reason))

    def fault(self, reason: str) -> NoReturn:
        self.end(voided(reason))

    def end(self, verdict: dict[str, Any]) -> NoReturn:
        """Wait to be stopped by the steward, who also stops all that this process has started."""
        sys.stdout.flush()
        self.tell(verdict=verdict, over=True)
        while True:
            threading.Event().wait()

    @contextmanager
    def blaming(self, seat: int) -> Iterator[None]:
        """Run a bot's own code."""
        self.clock.start(seat, LOADING_SECONDS)
        try:
            yield
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            traceback.print_exc()
            self.forfeit(seat, f"crashed with {brief(error)}")
        finally:
            self.clock.stop(seat)

    def tell(self, **message: Any) -> None:
        """Each message also names the files of the bots' code that were imported since the last."""
        message["modules"] = [*message.get("modules", ()), *self._imports.new()]
        self.send(json.dumps(message).encode())


def forfeited(seat: int, reason: str) -> dict[str, Any]:
    return {"status": "forfeit", "winner": 1 - seat, "reason": reason}


def voided(reason: str) -> dict[str, Any]:
    return {"status": "void", "reason": reason}
