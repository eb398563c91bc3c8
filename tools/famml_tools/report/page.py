"""Puts the facts, the style and the script into one file."""

import base64
import hashlib
import json
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from string import Template

from famml_bots.game import games
from famml_tools.errors import Failure, named
from famml_tools.outputs import expect_replaceable, is_report
from famml_tools.report.facts import Facts, of_home, of_tournament
from famml_tools.tournament.folder import Folder
from famml_tools.tournament.plan import read_plan
from replay_store import Store
from replay_store.files import replacing


def write_report(
    output: str | Path, home: Store | str | Path | None = None, tournament: str | None = None
) -> int:
    """Report on the whole home, or on one tournament by name or file. Gives how many matches."""
    expect_replaceable(Path(output), "a report", is_report)
    store = Store.of(home)
    folders = [folder for folder in Folder.all(store) if folder.begun]
    if tournament is None:
        parts = [*map(of_tournament, folders), *of_home(store)]
    else:
        parts = [of_tournament(_named(tournament, folders))] if folders else []
    if not parts:
        raise Failure(f"{store.home} has nothing to report: run famml tournament or famml play")

    facts: Facts = {"written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC", "parts": parts}
    facts["engines"] = {
        name: words for each in games().values() for name, words in each.engines.items()
    }
    script = _asset("charts.js") + _asset("report.js")
    page = Template(_asset("report.html")).substitute(
        style=_asset("report.css"),
        script=script,
        # The browser runs this one script and fetches nothing, whatever a name may hold.
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        facts=json.dumps(facts, separators=(",", ":")).replace("<", "\\u003c"),
    )
    try:
        with replacing(Path(output)) as file:
            file.write(page.encode())
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "it is not a file's name"
        raise Failure(f"cannot write {output}: {reason}") from error
    return sum(len(part["matches"]) for part in parts)


def _named(name: str, folders: list[Folder]) -> Folder:
    if name.lower().endswith(".toml"):
        name = read_plan(name)[0].name
    known = {folder.plan().name: folder for folder in folders}
    return known.get(name) or known[named("tournament", name, known)]


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
