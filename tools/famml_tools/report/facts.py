"""What the report lists, as JSON values: a part for each tournament and each game of a home."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from famml_bots.game import Game, Opponent, games
from famml_core import Rule
from famml_core.schema.rules import wilson
from famml_tools.errors import named
from famml_tools.tournament.folder import Folder
from famml_tools.tournament.results import Record
from famml_tools.unmodelled import in_words, summed
from replay_store import Header, Store, recall

Facts = dict[str, Any]

GAME_KINDS = ("play", "replay")
"""The episodes that are games, unlike a rule that was taught."""
OTHER_SIDE = {"victory": "defeat", "defeat": "victory", "tie": "tie"}
EVIDENCE_SHOWN = 12
CURVE_POINTS = 200
SCORES = {"victory": 1.0, "tie": 0.5, "defeat": 0.0}


class Part(NamedTuple):
    facts: Facts
    stores: Sequence[Store]
    """Where its episodes are."""
    opponents: Sequence[Opponent] = ()


def of_tournament(folder: Folder) -> Part:
    results = folder.results()
    plan, counted = results.plan, {each.number for each in results.matches}
    stores = {player.name: Store(folder.home(player.name)) for player in plan.players}
    game = games()[named("game", plan.game, games())]
    facts = results.to_json() | {
        "key": f"tournament-{plan.name}",
        "caveats": results.caveats,
        **_described(game),
        "learners": [_curve(name, results.engine, s) for name, s in results.learners.items()],
        "rules": [
            _rule(rule, name)
            for name, store in stores.items()
            if store.snapshot_path(game.name).exists()
            for rule in recall(store, game.memory).memory.rules()
        ],
        "matches": [_record(each, each.number in counted) for each in results.records],
    }
    return Part(facts, [*stores.values(), folder.unlearned()])


def of_home(store: Store, memory_of: Callable[[str], Any]) -> Iterator[Part]:
    for game in games().values():
        if not (store.paths(game.name) or store.snapshot_path(game.name).exists()):
            continue
        memory = memory_of(game.name)
        headers = [
            each for each in store.headers(store.paths(game.name)) if each.kind in GAME_KINDS
        ]
        rules, opponents = [_rule(each) for each in memory.rules()], [*game.opponents(memory)]
        met: dict[str, dict[str, str]] = {}
        for each in opponents:
            for id in each.episodes:
                met.setdefault(id, {})[each.name.casefold()] = each.name
        scores: dict[tuple[str, str], list[float]] = {}
        for header in headers:
            if header.kind == "play" and header.result in SCORES:
                key = _names(header, {})[0], header.engine
                scores.setdefault(key, []).append(SCORES[header.result])
        if headers or rules:
            engines = {each.engine for each in headers} | {rule["engine"] for rule in rules}
            refused = summed(each.about.get("unmodelled", {}) for each in headers)
            facts = {
                "key": game.name,
                "name": f"This home's {game.title or game.name}",
                **_described(game),
                "engine": ", ".join(sorted(engines)),
                "learners": [_curve(*key, each) for key, each in scores.items()],
                "rules": rules,
                "caveats": [f"Results may mislead: bots gave {in_words(refused)}."] * bool(refused),
                "matches": [_header(each, met.get(each.id, {})) for each in headers],
            }
            yield Part(facts, [store], opponents)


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


def _rule(rule: Rule, owner: str = "") -> Facts:
    return rule.to_json() | {"owner": owner, "episodes": rule.episodes[-EVIDENCE_SHOWN:]}


def _record(record: Record, counted: bool) -> Facts:
    results = {None: ["tie", "tie"], 0: ["victory", "defeat"], 1: ["defeat", "victory"]}
    return {
        "key": str(record.number),
        "players": record.players,
        "races": record.races,
        "results": [None, None] if record.status == "void" else results[record.winner],
        "counted": counted,
        "text": record.text + ("" if counted or record.status == "void" else " (not counted)"),
        "map": record.map,
        "seconds": record.game_seconds,
        "engine": record.engine,
        "timeline": record.timeline,
        "episodes": record.episodes,
        "log": record.log,
        **_caveats(record.players, record.unmodelled),
    }


def _header(header: Header, met: Mapping[str, str]) -> Facts:
    players = header.players or [{}]
    teams = [each.get("team", min(place, 1)) for place, each in enumerate(players)]
    results = [
        each.get("result", OTHER_SIDE.get(header.result or "") if place else header.result)
        for place, each in enumerate(players)
    ]
    return {
        "key": header.id,
        "players": _names(header, met),
        "races": [each.get("race") or "" for each in players],
        "results": results,
        "map": header.map,
        "seconds": header.seconds,
        "engine": header.engine,
        "played": header.played,
        "episodes": [header.id],
        **({"teams": teams} if len(teams) > 2 else {}),
        **({"own": True} if header.kind == "play" else {"file": header.about.get("file")}),
        **({"status": header.status} if header.status != "finished" else {}),
        **_caveats(_names(header, met), [header.about.get("unmodelled", {})]),
    }


def _caveats(names: Sequence[str], unmodelled: Sequence[Mapping[str, int]]) -> Facts:
    refused = (pair for pair in zip(names, unmodelled, strict=False) if pair[1])
    said = [f"The result may mislead: {name} gave {in_words(counts)}." for name, counts in refused]
    return {"caveats": said} if said else {}


def _names(header: Header, met: Mapping[str, str]) -> list[str]:
    """As the opponents' pages have them. `met` has those of this game, by their lower case."""
    names = [each["name"] or f"player {n}" for n, each in enumerate(header.players, 1)] or ["bot"]
    if header.kind == "play" and len(met) == 1 and len(names) == 2:
        return [names[0], *met.values()]  # A bot may know its opponent by an id.
    return [met.get(name.casefold(), name) for name in names]
