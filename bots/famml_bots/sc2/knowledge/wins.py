"""The matches that a bot won while following each of its orders, in episodic memory."""

from collections.abc import Mapping
from typing import Any

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_core import Episode, EpisodicMemory, Name, Number, Schema
from famml_core.memory.episodic import Prepared
from replay_store.sc2replay import LOOPS_A_SECOND

WINS_KEPT = 30
"""The latest, for each race."""
SECONDS_KEPT = 1200

_COUNTS = (Number(name, 0, 500, clip=True) for name in ("workers", "army"))
WON = Schema(Name("type"), Name("enemy"), Number("second", 0, SECONDS_KEPT), *_COUNTS)
"""An event is an order with the workers and army supply before it, or an enemy type first seen."""


class Wins(Noticing[Prepared], Estimator):
    """One engine's."""

    kind = "wins"

    def __init__(self) -> None:
        self.memory = EpisodicMemory(WON, capacity=10**9, decay=0, merge=False)

    def notice(self, match: Episode) -> Prepared | None:
        if match.about.get("result") != "victory":
            return None
        events: list[tuple[Any, ...]] = []
        seen = set()
        for loop, kind, outcome, action, enemy, workers, army in match.select(
            "loop", "event", "outcome", "action", "enemy", "workers", "army"
        ):
            second = round((loop or 0) / LOOPS_A_SECOND)
            if second > SECONDS_KEPT:
                continue
            if outcome == "paid" and workers is not None:
                events.append((action, None, second, workers, army))
            elif kind == "seen" and enemy not in seen:
                seen.add(enemy)
                events.append((None, enemy, second, None, None))
        columns = dict(zip(WON, map(list, zip(*events, strict=True)), strict=False))
        if (first := next((n for n in columns.get("workers", ()) if n is not None), None)) is None:
            return None
        us, *others = match.about["players"]
        about = {"race": us["race"], "versus": others[0]["race"] if others else "Random"}
        about |= {"workers": first, "seconds": match.about.get("seconds") or 0}
        about["opponent"] = match.about.get("about", {}).get("opponent", "")
        return self.memory.prepared(Episode(match.id, columns, about=about))

    def tally(self, match: Episode, win: Prepared) -> None:
        self.memory.keep(win)
        for id in self.of(win.origin.about["race"])[:-WINS_KEPT]:
            self.memory.forget(id)

    def of(self, race: str) -> list[int]:
        """The latest last."""
        return [id for id in self.memory if self.memory.origin(id).about["race"] == race]

    def snapshot(self) -> dict[str, Any]:
        return self.memory.snapshot()

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.memory.restore(snapshot)
