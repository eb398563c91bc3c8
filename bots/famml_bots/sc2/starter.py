"""The memory that famml ships: what a home learned from replays, with nothing that names one."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from famml_bots.memory import GameMemory
from famml_bots.sc2.knowledge.chance import Chance
from famml_bots.sc2.knowledge.history import UNNAMED
from famml_bots.sc2.knowledge.outlines import Outlines
from famml_core import Rule
from famml_core.memory.precedence import MOD
from replay_store.snapshots import write_snapshot

PATH = Path(__file__).with_name("starter.arrow")


def write_starter(path: Path, memory: GameMemory) -> None:
    """Keep what replays and sparring taught, and which order serves which goal; no ids or names."""
    saved = memory.snapshot()
    engines = {
        name: {kind: each[kind] for kind in ("procedure", "counter") if kind in each}
        for name, each in saved["engines"].items()
    }
    engines["replay"] = replays = _without_episodes(saved["engines"]["replay"])
    replays.pop("copies", None)
    replays["history"]["outlines"] = Outlines().snapshot()
    replays["chance"] = memory.of("replay", Chance).over(Chance()).snapshot()
    games: dict[str, int] = {}
    players: dict[int, int] = {}
    for game in replays["history"]["origins"]:
        game[0], game[3]["player"] = f"{UNNAMED}{games.setdefault(game[0], len(games)):05}", 0
    for side in (each for sides, _ in replays["tech"]["sides"].values() for each in sides):
        side[0] = f"{UNNAMED}{games.setdefault(side[0], len(games)):05}"
        side[2] = players.setdefault(side[2], len(players))
    shipped = type(memory)()
    shipped.restore({"versions": saved["versions"], "engines": engines})
    state = {
        "revision": memory.revision,
        "episodes": [],
        "starter": True,
        "memory": shipped.snapshot(),
    }
    write_snapshot(path, _without_episodes(state))


def unsettled(shipped: Iterable[Rule], own: Iterable[Rule]) -> list[Rule]:
    """The shipped rules on which the home has no rule of its own, and no evidence against."""
    known = {_subject(rule): rule for rule in own}

    def stands(rule: Rule) -> bool:
        if (ours := known.get(_subject(rule))) is None or rule.kind != "tech":
            return ours is None
        return not ours.given["has"] and rule.given["has"].keys().isdisjoint(ours.needless)

    return [replace(rule, episodes=()) for rule in shipped if stands(rule)]


def _subject(rule: Rule) -> tuple[Any, ...]:
    about = (rule.given.get(name) for name in ("race", "versus", "workers", "opening", "goal"))
    return (
        rule.kind,
        rule.engine,
        rule.kind == "resource" and rule.version.startswith(MOD),
        frozenset([rule.then.get("action"), rule.given.get("enemy"), rule.given.get("action")]),
        *about,
    )


def _without_episodes(value: Any, inside: bool = False) -> Any:
    """A copy without any text that is listed under a key "episodes"."""
    if isinstance(value, dict):
        return {key: _without_episodes(v, inside or key == "episodes") for key, v in value.items()}
    if isinstance(value, list | tuple):
        return [_without_episodes(v, inside) for v in value if not (inside and isinstance(v, str))]
    return value
