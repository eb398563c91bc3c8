"""What the page shows, as JSON values: one part for each tournament, and for each game played."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from famml_bots.game import Game, games
from famml_core.schema.rules import wilson
from famml_tools.errors import named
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
    game = games()[named("game", plan.game, games())]
    return results.to_json() | {
        **_described(game),
        "learners": [_curve(name, results.engine, s) for name, s in results.learners.items()],
        "rules": [r for name, store in stores.items() for r in _rules(store, game, name)],
        "matches": [_record(each, each.number in counted) for each in results.records],
        "events": _events([*stores.values(), folder.unlearned()], game, episodes),
    }


def of_home(store: Store) -> Iterator[Facts]:
    for game in games().values():
        headers, rules = store.headers(store.paths(game.name, "play")), _rules(store, game, "")
        scores: dict[tuple[str, str], list[float]] = {}
        for header in headers:
            if header.result in SCORES:
                key = _names(header)[0], header.engine
                scores.setdefault(key, []).append(SCORES[header.result])
        if headers or rules:
            engines = {each.engine for each in headers} | {rule["engine"] for rule in rules}
            yield {
                "name": f"This home's {game.name}",
                **_described(game),
                "engine": ", ".join(sorted(engines)),
                "learners": [_curve(*key, each) for key, each in scores.items()],
                "rules": rules,
                "matches": [_header(number, each) for number, each in enumerate(headers, 1)],
                "events": _events([store], game, [each.id for each in headers]),
            }


def _described(game: Game) -> Facts:
    raced = any("race" in each for each in game.player_settings.values())
    return {
        "game": game.name,
        "title": game.title or game.name,
        "course": game.course,
        "raced": raced,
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


def _rules(store: Store, game: Game, owner: str) -> list[Facts]:
    if not store.snapshot_path(game.name).exists():
        return []
    return [
        rule.to_json() | {"owner": owner, "episodes": rule.episodes[-EVIDENCE_SHOWN:]}
        for rule in recall(store, game.memory).memory.rules()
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


def _events(stores: Sequence[Store], game: Game, ids: Sequence[str]) -> Mapping[str, Facts]:
    found = {}
    for store in stores:
        paths: Mapping[str, Path] = store.paths(game.name)
        for header, events in store.tables(
            paths[id] for id in ids[-EPISODES_IN_FULL:] if id in paths
        ):
            headings, rows = game.tell(header, events)
            shown = list(islice(rows := iter(rows), EVENTS_SHOWN))
            found[header.id] = {"headings": headings, "rows": shown, "whole": not any(rows)}
    return found
