"""A worker's process, which starts each match in a process of its own and watches its time.

It reads a scratch folder's path from stdin, and answers in lines of JSON. On Linux it loads the
game once and forks, so a match starts in milliseconds.
"""

import gc
import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from famml_bots.game import Player, games
from famml_tools.matches.referee import (
    CONTEXT,
    FORKS,
    GUEST,
    Clock,
    RefereedMatch,
    forfeited,
    has_guest,
)
from famml_tools.matches.workers import stop_tree, voided

TICK = 0.25
ENGINE_SECONDS = 240
"""An engine that answers nobody for this long has hung. StarCraft II may take 180 s to start."""


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the tournament to handle.
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)

    def answer(message: dict[str, Any]) -> None:
        answers.write(json.dumps(message).encode() + b"\n")

    for game in sys.argv[1:]:
        _warm_up(game)
    for line in sys.stdin.buffer:
        folder = Path(json.loads(line))
        try:
            answer({"verdict": _supervise(folder, answer)})
        except OSError:  # Nobody is listening any more.
            shutil.rmtree(folder, ignore_errors=True)
            break
    os._exit(0)


@cache
def _warm_up(game: str) -> None:
    if FORKS:
        with suppress(Exception):  # The match will meet the same fault, and report it.
            games()[game].warm_up()
        gc.freeze()  # Or each match's first collection would copy every page that it inherits.


def _supervise(folder: Path, answer: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
    task = json.loads((folder / "task.json").read_bytes())
    if (game := games().get(name := task.pop("game"))) is None:
        return voided(f"{name} is not installed on the worker")
    _warm_up(name)
    ours, theirs = CONTEXT.Pipe()
    seats, path = enumerate(task.pop("players")), task.pop("path")
    players = [Player(**each, home=folder / str(seat) / "home") for seat, each in seats]
    task |= {"folder": folder, "base": Path(task["base"] or folder / "modules").resolve()}
    match = RefereedMatch(game, players, **task, clock=Clock(), supervisor=theirs, pipe=theirs)
    process, began = CONTEXT.Process(target=_run, args=(match, path)), time.monotonic()
    process.start()
    theirs.close()
    facts: dict[str, Any] = {}
    verdict, modules = None, set()
    try:
        for message in _messages(process, ours, match):
            verdict = verdict or message.get("verdict")
            facts |= message.get("facts", {})
            modules.update(message.get("modules", ()))
            answer({"state": message.get("state")})  # Even if empty, it shows who is listening.
            if message.get("over"):
                break
    finally:
        stop_tree(process.pid)
        process.join()
        ours.close()
    seconds = round(time.monotonic() - began, 3)
    return {**facts, **(verdict or {}), "wall_seconds": seconds, "modules": sorted(modules)}


def _run(match: RefereedMatch, path: list[str]) -> None:
    if hasattr(os, "setsid"):
        os.setsid()
    os.chdir(match.base)
    sys.path[:0] = [str(match.base), *path]
    os.environ["FAMML_HOME"] = str(match.folder / "spare")
    match.run(RefereedMatch.do)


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
