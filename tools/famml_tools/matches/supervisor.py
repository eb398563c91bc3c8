"""A worker's process, which hands each match to a `MatchProcess` and watches its time.

It reads a scratch folder's path from stdin, and answers in lines of JSON. On Linux it loads the
game once and forks, so a match starts in milliseconds.
"""

import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from famml_bots.game import games
from famml_tools.matches.match_process import MatchProcess, leaves_nothing, read_match, warm_up
from famml_tools.matches.referee import FORKS, GUEST, RefereedMatch, forfeited, has_guest
from famml_tools.matches.workers import voided

TICK = 0.25
ENGINE_SECONDS = 240
"""An engine that answers nobody for this long has hung. StarCraft II may take 180 s to start."""


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the tournament to handle.
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    # On Windows a new Python hangs while its parent is reading from the stdin that they share.
    tasks = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def answer(message: dict[str, Any]) -> None:
        answers.write(json.dumps(message).encode() + b"\n")

    supervisor = _Supervisor()
    for game in sys.argv[1:]:
        supervisor.prepare(game)
    for line in tasks:
        folder = Path(json.loads(line))
        try:
            answer({"verdict": supervisor.supervise(folder, answer)})
        except OSError:  # Nobody is listening any more.
            shutil.rmtree(folder, ignore_errors=True)
            break
    os._exit(0)


class _Supervisor:
    def __init__(self) -> None:
        self._next: MatchProcess | None = None
        self._has_guests = False

    def prepare(self, game: str) -> MatchProcess:
        """The process for the next match, started now unless there is one."""
        if FORKS:
            warm_up(game)
        self._next = self._next or MatchProcess(game, self._has_guests)
        return self._next

    def supervise(self, folder: Path, answer: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
        game = json.loads((folder / "task.json").read_bytes())["game"]
        if game not in games():
            return voided(f"{game} is not installed on the worker")
        host, self._next = self.prepare(game), None
        match = read_match(folder, host.clock, host.pipe)
        self._has_guests |= has_guest(match)
        if not leaves_nothing(match):
            self.prepare(game)  # It loads while this match is played.
        host.begin(folder)
        began = time.monotonic()
        facts: dict[str, Any] = {}
        verdict, modules = None, set()
        try:
            for message in _messages(host.process, host.pipe, match):
                verdict = verdict or message.get("verdict")
                facts |= message.get("facts", {})
                modules.update(message.get("modules", ()))
                answer({"state": message.get("state")})  # Even if empty, it shows who is listening.
                if message.get("returned") and leaves_nothing(match):
                    self._next = host
                if message.get("over"):
                    break
        finally:
            if host is not self._next:
                host.stop()
        seconds = round(time.monotonic() - began, 3)
        return {**facts, **(verdict or {}), "wall_seconds": seconds, "modules": sorted(modules)}


def _messages(process: Any, pipe: Any, match: RefereedMatch) -> Iterator[dict[str, Any]]:
    """What the match says, at least once a tick. If it dies or is late, the verdict on that."""
    began = moved = time.monotonic()
    used = [0.0, 0.0]
    while True:
        try:
            if not (pipe.poll(TICK) or process.is_alive()):
                raise EOFError
            yield json.loads(pipe.recv_bytes()) if pipe.poll() else {}
        except (EOFError, OSError):
            process.join(1)
            yield {"verdict": _death(match, process.exitcode), "over": True}
        now, earlier, used = time.monotonic(), used, [match.clock.used(seat) for seat in (0, 1)]
        moved = moved if used == earlier else now
        if late := _lateness(match, used, now - began, now - moved):
            with suppress(OSError):
                pipe.send_bytes(b"where are you?")
            process.join(1)
            yield {"verdict": late, "over": True}


def _death(match: RefereedMatch, code: int | None) -> dict[str, Any]:
    inside = {seat for seat in (0, 1) if match.players[seat].kind == "python"}
    seat, _ = match.clock.mover(inside - {GUEST} if has_guest(match) else inside)
    if seat is None:
        return voided(f"the match's process died with code {code}")
    return forfeited(seat, f"crashed its process with code {code}")


def _lateness(
    match: RefereedMatch, used: list[float], lasted: float, silent: float
) -> dict[str, Any] | None:
    step, whole = match.settings["step_seconds"], match.settings["match_seconds"]
    seat, seconds = match.clock.mover()
    if seat is not None and seconds > step:
        return forfeited(seat, f"hung for {step:g} s")
    if silent > ENGINE_SECONDS:
        return voided(f"the engine did not answer for {ENGINE_SECONDS} s")
    if lasted <= whole:
        return None
    limit = f"the {whole:g} s that a match may take"
    if max(used) > whole / 2:
        return forfeited(used.index(max(used)), f"used most of {limit}")
    return voided(f"it did not end within {limit}: raise `match_seconds`")
