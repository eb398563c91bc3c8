"""What the page shows, as JSON values: one part for each tournament, and for each game played."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from famml_core.schema.rules import wilson
from famml_tools.cli.timelines import timeline
from famml_tools.games import GAMES, memory_of
from famml_tools.tournament.folder import Folder
from famml_tools.tournament.results import Record
from replay_store import Header, Store, recall

Facts = dict[str, Any]

EPISODES_IN_FULL, EVENTS_SHOWN = 40, 500
"""Events are shown for the latest episodes of each part, so that the page stays quick."""
EVIDENCE_SHOWN = 12
CURVE_POINTS = 200
SCORES = {"victory": 1.0, "tie": 0.5, "defeat": 0.0}


def of_tournament(folder: Folder) -> Facts:
    results = folder.results()
    plan, counted = results.plan, {each.number for each in results.matches}
    stores = {player.name: Store(folder.home(player.name)) for player in plan.players}
    episodes = [id for each in results.records for id in each.episodes if id]
    return results.to_json() | {
        "learners": [_curve(name, results.engine, s) for name, s in results.learners.items()],
        "rules": [r for name, store in stores.items() for r in _rules(store, plan.game, name)],
        "matches": [_record(each, each.number in counted) for each in results.records],
        "events": _events([*stores.values(), folder.unlearned()], plan.game, episodes),
    }


def of_home(store: Store) -> Iterator[Facts]:
    for game in GAMES:
        headers, rules = store.headers(store.paths(game, "play")), _rules(store, game, "")
        scores: dict[tuple[str, str], list[float]] = {}
        for header in headers:
            if header.result in SCORES:
                key = _names(header)[0], header.engine
                scores.setdefault(key, []).append(SCORES[header.result])
        if headers or rules:
            engines = {each.engine for each in headers} | {rule["engine"] for rule in rules}
            yield {
                "name": f"This home's {game}",
                "game": game,
                "engine": ", ".join(sorted(engines)),
                "learners": [_curve(*key, each) for key, each in scores.items()],
                "rules": rules,
                "matches": [_header(number, each) for number, each in enumerate(headers, 1)],
                "events": _events([store], game, [each.id for each in headers]),
            }


def _curve(name: str, engine: str, scores: Sequence[float]) -> Facts:
    """The score over a moving window, with its 95% interval."""
    window = max(min(len(scores), 5), len(scores) // 8)
    totals, points = np.cumsum([0, *scores]), []
    for end in np.unique(np.linspace(1, len(scores), CURVE_POINTS).round().astype(int)).tolist():
        size = min(window, end)
        score = float(totals[end] - totals[end - size]) / size
        points.append([end, *(round(each, 3) for each in (score, *wilson(score, size)))])
    return {"name": name, "engine": engine, "window": window, "points": points}


def _rules(store: Store, game: str, owner: str) -> list[Facts]:
    if not store.snapshot_path(game).exists():
        return []
    return [
        rule.to_json() | {"owner": owner, "episodes": rule.episodes[-EVIDENCE_SHOWN:]}
        for rule in recall(store, memory_of(game)).memory.rules()
    ]


def _record(record: Record, counted: bool) -> Facts:
    return {
        "number": record.number,
        "players": record.players,
        "races": record.races,
        "winner": record.winner,
        "counted": counted,
        "text": record.text + ("" if counted or record.status == "void" else " (not counted)"),
        "map": record.map,
        "seconds": record.game_seconds,
        "engine": record.engine,
        "timeline": record.timeline,
        "episodes": record.episodes,
        "log": record.log,
    }


def _header(number: int, header: Header) -> Facts:
    names = _names(header)
    return {
        "number": number,
        "players": names,
        "races": [player.get("race", "") for player in header.players],
        "text": f"{' against '.join(names)}: {header.result or header.status}",
        "map": header.map,
        "seconds": header.seconds,
        "engine": header.engine,
        "timeline": [],
        "episodes": [header.id],
    }


def _names(header: Header) -> list[str]:
    return [player["name"] for player in header.players] or ["bot"]


def _events(stores: Sequence[Store], game: str, ids: Sequence[str]) -> Mapping[str, Facts]:
    found = {}
    for store in stores:
        paths: Mapping[str, Path] = store.paths(game)
        for header, events in store.tables(
            paths[id] for id in ids[-EPISODES_IN_FULL:] if id in paths
        ):
            headings, rows = timeline(header, events)
            shown = list(islice(rows, EVENTS_SHOWN))
            found[header.id] = {"headings": headings, "rows": shown, "whole": not any(rows)}
    return found
