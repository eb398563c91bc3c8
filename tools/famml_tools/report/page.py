"""Puts the facts, the packed pages, the style and the script into one file."""

import base64
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from string import Template

from famml_bots.game import games
from famml_tools.errors import Failure, named
from famml_tools.outputs import expect_replaceable, is_report
from famml_tools.report.facts import Facts, Part, of_home, of_tournament
from famml_tools.report.game_pages import Batch, GamePages
from famml_tools.report.packs import PAGES_A_PACK, pack
from famml_tools.tournament.folder import Folder
from famml_tools.tournament.plan import read_plan
from replay_store import Store
from replay_store.files import replacing
from replay_store.spreading import batches

SCRIPTS = ("charts.js", "lists.js", "overview.js", "pages.js", "report.js")


def write_report(
    output: str | Path,
    home: Store | str | Path | None = None,
    tournament: str | None = None,
    pages: int = 1000,
    workers: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> int:
    """Report on the whole home, or on one tournament by name or file. Gives how many games.

    The latest `pages` games of each part are reviewed. With several `workers`,
    a script must guard its start with `if __name__ == "__main__"`.
    """
    expect_replaceable(Path(output), "a report", is_report)
    store = Store.of(home)
    game_pages = GamePages(store)
    folders = [folder for folder in Folder.all(store) if folder.begun]
    if tournament is None:
        parts = [*map(of_tournament, folders), *of_home(store, game_pages.memory)]
    else:
        parts = [of_tournament(_named(tournament, folders))] if folders else []
    if not parts:
        raise Failure(f"{store.home} has nothing to report: run famml play, import or tournament")

    wanted = [batch for part in parts for batch in _batches(part, pages)]
    packs, episodes = list[str](), list[list[str]]()
    for packed in game_pages.packed(wanted, workers):
        packs.append(packed.text)
        episodes.append(packed.ids)
        progress(sum(map(len, episodes)), sum(len(each.paths) for each in wanted))
        for warning in packed.warnings:
            store.warn(warning)
    for part in parts:
        part.facts["opponents"] = []
        for batch in batches(part.opponents, PAGES_A_PACK):
            part.facts["opponents"] += ((each.name, len(packs)) for each in batch)
            packs.append(pack({each.name: each.sections for each in batch}))

    facts: Facts = {"written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC", "pages": pages}
    facts |= {"parts": [part.facts for part in parts], "packs": episodes}
    facts["engines"] = {
        name: words for each in games().values() for name, words in each.engines.items()
    }
    script = "".join(map(_asset, SCRIPTS))
    page = Template(_asset("report.html")).substitute(
        style=_asset("report.css"),
        script=script,
        # The browser runs this one script and fetches nothing, whatever a name may hold.
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        facts=json.dumps(facts, separators=(",", ":")).replace("<", "\\u003c"),
        packs="\n".join(
            f'<script class="pack" type="text/plain">{each}</script>' for each in packs
        ),
    )
    try:
        with replacing(Path(output)) as file:
            file.write(page.encode())
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "it is not a file's name"
        raise Failure(f"cannot write {output}: {reason}") from error
    return sum(len(part.facts["matches"]) for part in parts)


def _batches(part: Part, pages: int) -> Iterator[Batch]:
    game, matches = part.facts["game"], part.facts["matches"][::-1][:pages]
    ids: Sequence[str] = [id for each in matches for id in each["episodes"] if id]
    for store in part.stores:
        paths = store.paths(game)
        for batch in batches([paths[id] for id in ids if id in paths], PAGES_A_PACK):
            yield Batch(game, store.home, batch)


def _named(name: str, folders: list[Folder]) -> Folder:
    if name.lower().endswith(".toml"):
        name = read_plan(name)[0].name
    known = {folder.plan().name: folder for folder in folders}
    return known.get(name) or known[named("tournament", name, known)]


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
