"""A worker's process that starts each match in a process of its own, and watches its time.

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
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from famml_tools.errors import Failure, brief
from famml_tools.tournament.mistakes import Mistake
from famml_tools.tournament.plan import Plan
from famml_tools.tournament.processes import CONTEXT, FORKS, GUEST, has_guest, settle_in
from famml_tools.tournament.referee import Clock, Referee, forfeited, voided
from famml_tools.tournament.schedule import Fixture
from famml_tools.tournament.workers import stop_tree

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
        _game(game)
    for line in sys.stdin.buffer:
        folder = Path(json.loads(line))
        try:
            answer({"verdict": _supervise(folder, answer)})
        except OSError:  # Nobody is listening any more.
            shutil.rmtree(folder, ignore_errors=True)
            break
    os._exit(0)


def _game(name: str) -> ModuleType:
    """It has `check`, `rehearse` and `play`, which take a referee, and `warm_up()`."""
    return import_module(f"famml_tools.tournament.{name}")


@cache
def _warm_up(game: str) -> None:
    with suppress(Exception):  # The match will meet the same fault, and report it.
        _game(game).warm_up()
    gc.freeze()  # Or each match's first collection would copy every page that it inherits.


def _supervise(folder: Path, answer: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
    task = json.loads((folder / "task.json").read_bytes())
    plan = Plan.model_validate(task["plan"])
    if FORKS and task["job"] != "check":
        _warm_up(plan.game)
    times = CONTEXT.RawArray("d", Clock.SIZE)
    ours, theirs = CONTEXT.Pipe()
    process = CONTEXT.Process(target=_match, args=(folder, task, times, theirs))
    began = time.monotonic()
    process.start()
    theirs.close()
    watch = _Watch(plan, Fixture(**task["fixture"]), Clock(times))
    facts: dict[str, Any] = {}
    verdicts, modules, over = [], set(), False
    try:
        while not over:
            message = _next_message(process, ours, watch)
            verdicts += [message["verdict"]] if "verdict" in message else []
            facts |= message.get("facts", {})
            modules.update(message.get("modules", ()))
            over = message.get("over", False)
            answer({"state": message.get("state")})  # Even if empty, it shows who is listening.
    finally:
        stop_tree(process.pid)
        process.join()
        ours.close()
    seconds = round(time.monotonic() - began, 3)
    return {**facts, **verdicts[0], "wall_seconds": seconds, "modules": sorted(modules)}


def _next_message(process: Any, pipe: Any, watch: "_Watch") -> dict[str, Any]:
    """What the match says within a tick. If it has died or is late, the verdict on that."""
    message: dict[str, Any] = {}
    try:
        if pipe.poll(TICK):
            message = json.loads(pipe.recv_bytes())
        elif not process.is_alive():
            raise EOFError
    except (EOFError, OSError):
        process.join(1)
        return {"verdict": watch.death(process.exitcode), "over": True}
    if "verdict" not in message and (late := watch.lateness()):
        with suppress(OSError):
            pipe.send_bytes(b"where are you?")
        process.join(1)
        return {"verdict": late, "over": True}
    return message


class _Watch:
    """Finds whose fault it is that a match has died, or is not ending."""

    def __init__(self, plan: Plan, fixture: Fixture, clock: Clock) -> None:
        self.plan, self.fixture, self.clock = plan, fixture, clock
        self.began = self.moved = time.monotonic()
        self.used = [0.0, 0.0]

    def death(self, code: int | None) -> dict[str, Any]:
        players = [self.plan.player(name) for name in self.fixture.players]
        inside = {seat for seat in (0, 1) if players[seat].kind == "python"}
        seat, _ = self.clock.mover(inside - {GUEST} if has_guest(players) else inside)
        if seat is None:
            return voided(f"the match's process died with code {code}")
        return forfeited(seat, f"crashed its process with code {code}")

    def lateness(self) -> dict[str, Any] | None:
        plan, now = self.plan, time.monotonic()
        used = [self.clock.used(seat) for seat in (0, 1)]
        if used != self.used:
            self.used, self.moved = used, now
        seat, seconds = self.clock.mover()
        if seat is not None and seconds > plan.step_seconds:
            return forfeited(seat, f"hung for {plan.step_seconds:g} s")
        if now - self.moved > ENGINE_SECONDS:
            return voided(f"the engine did not answer for {ENGINE_SECONDS} s")
        if now - self.began <= plan.match_seconds:
            return None
        limit = f"the {plan.match_seconds:g} s that a match may take"
        if max(used) > plan.match_seconds / 2:
            return forfeited(used.index(max(used)), f"used most of {limit}")
        return voided(f"it did not end within {limit}: raise `match_seconds`")


def _match(folder: Path, task: dict[str, Any], times: Any, steward: Any) -> None:
    if hasattr(os, "setsid"):
        os.setsid()
    os.chdir(task["modules"] or folder / "modules")
    sys.path[:0] = [str(Path.cwd()), *task["path"]]
    os.environ["FAMML_HOME"] = str(folder / "spare")
    plan, fixture = Plan.model_validate(task["plan"]), Fixture(**task["fixture"])
    rehearsal = task["job"] == "rehearse"
    referee = Referee(plan, fixture, folder, Clock(times), steward.send_bytes, steward, rehearsal)
    settle_in(referee, fixture.seed)
    try:
        found = getattr(_game(plan.game), task["job"])(referee)
    except Mistake as mistake:
        referee.end({"status": "mistake", "key": mistake.key, "problem": mistake.problem})
    except BaseException as error:
        traceback.print_exc()
        referee.fault(str(error) if isinstance(error, Failure) else brief(error))
    referee.end(found or voided("the match ended without a result"))
