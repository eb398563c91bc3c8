"""Has each bot start once before the first match, so that one that cannot is never rated."""

import re
from typing import Any

from famml_tools.tournament.entrants import Entrants
from famml_tools.tournament.mistakes import Mistake, player_key
from famml_tools.tournament.plan import Plan
from famml_tools.tournament.schedule import fixtures
from famml_tools.tournament.workers import Workers, outcome

_EXCEPTION = re.compile(r"[\w.]*(Error|Exception)\b")
_MISSING_IMPORT = re.compile(r"\b(ModuleNotFound|Import)Error\b")


def rehearse(plan: Plan, entrants: Entrants, workers: Workers) -> list[str]:
    """Raises a `Mistake` with the error of a bot that cannot start. Gives the files imported."""
    modules = []
    for place, player in enumerate(plan.players):
        if player.class_name or player.options or player.kind == "ladder":
            fixture = next(each for each in fixtures(plan) if player.name in each.players)
            verdict, files = outcome(workers.submit(*entrants.rehearsal(player, fixture)))
            if verdict["status"] == "mistake":
                raise Mistake(player_key(place, verdict["key"]), verdict["problem"])
            if error := _error(verdict, files.get("log.txt", b"").decode(errors="replace")):
                raise Mistake(player_key(place, "bot"), f"'{player.name}' cannot start: {error}")
            modules += verdict.get("modules", ())
    return modules


def _error(verdict: dict[str, Any], log: str) -> str:
    """The matches deal with a fault of the engine, and with a step's unless it is an import."""
    if verdict["status"] in ("checked", "void"):
        return ""
    error = f"it {verdict.get('reason') or 'left the game'}"
    if not error.startswith(("it crashed with", "it hung")):  # Only the log has the cause.
        lines = [line.strip() for line in log.splitlines() if line.strip()]
        error += "".join(
            f": {line:.300}" for line in ([*filter(_EXCEPTION.match, lines)] or lines)[-1:]
        )
    return error if not verdict.get("started") or _MISSING_IMPORT.search(error) else ""
