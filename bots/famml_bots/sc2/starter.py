"""The memory that famml ships: what a home learned from replays, with nothing that names one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from famml_bots.sc2.replays.balance import is_mod
from famml_bots.sc2.replays.builds import UNNAMED
from famml_bots.sc2.replays.lore import Lore
from famml_core import Rule
from replay_store.snapshots import write_snapshot

PATH = Path(__file__).with_name("starter.arrow")


def write_starter(path: Path, revision: int, snapshot: Mapping[str, Any]) -> None:
    """Keep what replays taught, and which order serves which goal; no episode ids or players."""
    kept = {name: snapshot[name] for name in ("builds", "counters", "openings", "swaps")}
    kept["requirements"] = [each for each in snapshot["requirements"] if each[0] == "replay"]
    kept["habits"] = snapshot["habits"]
    if builds := kept["builds"]:
        numbers = {id: f"{UNNAMED}{n:05}" for n, id in enumerate(dict.fromkeys(builds["id"]))}
        ids = [numbers[id] for id in builds["id"]]
        kept["builds"] = builds | {"id": ids, "player": [0] * len(ids)}
    write_snapshot(path, {"revision": revision, "episodes": [], "memory": _without_episodes(kept)})


def unsettled(shipped: Iterable[Rule], own: Iterable[Rule], lore: Lore) -> list[Rule]:
    """The shipped rules on which the home has no rule of its own, and no evidence against."""
    settled = {_subject(rule) for rule in own}
    kept = (rule for rule in shipped if _subject(rule) not in settled and not lore.overrules(rule))
    return [replace(rule, episodes=()) for rule in kept]


def _subject(rule: Rule) -> tuple[Any, ...]:
    about = (rule.given.get(name) for name in ("enemy", "race", "versus", "opening"))
    modded_price = rule.kind == "resource" and is_mod(rule.version)
    return rule.kind, modded_price, rule.engine, rule.then.get("action"), *about


def _without_episodes(value: Any, inside: bool = False) -> Any:
    """Drop every text that is listed under a key "episodes"."""
    if isinstance(value, dict):
        return {key: _without_episodes(v, inside or key == "episodes") for key, v in value.items()}
    if isinstance(value, list):
        return [_without_episodes(v, inside) for v in value if not (inside and isinstance(v, str))]
    return value
