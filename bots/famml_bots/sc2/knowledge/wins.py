"""The matches that a bot won while following each of its orders, in episodic memory."""

from collections.abc import Mapping
from typing import Any

from famml_bots.memory import Estimator
from famml_core import Episode, EpisodicMemory, Name, Number, Schema
from famml_core.schema import Event
from replay_store.sc2replay import LOOPS_A_SECOND

WINS_KEPT = 30
"""The latest, for each race."""
SECONDS_KEPT = 1200

_COUNTS = (Number(name, 0, 500, clip=True) for name in ("workers", "army"))
WON = Schema(Name("type"), Name("enemy"), Number("second", 0, SECONDS_KEPT), *_COUNTS)
"""An event is an order with the workers and army supply before it, or an enemy type first seen."""


class Wins(Estimator):
    """One engine's."""

    kind = "wins"

    def __init__(self) -> None:
        self.memory = EpisodicMemory(WON, capacity=10**9, decay=0, merge=False)

    def absorb(self, match: Episode) -> None:
        if match.about.get("result") != "victory":
            return
        events: list[Event] = []
        seen = set()
        for event in match:
            second = round((event.get("loop") or 0) / LOOPS_A_SECOND)
            if second > SECONDS_KEPT:
                continue
            if event.get("outcome") == "paid" and event.get("workers") is not None:
                counts = {name: event[name] for name in ("workers", "army")}
                events.append({"type": event["action"], "second": second, **counts})
            elif event.get("event") == "seen" and event["enemy"] not in seen:
                seen.add(event["enemy"])
                events.append({"enemy": event["enemy"], "second": second})
        if first := next((each for each in events if "type" in each), None):
            us, *others = match.about["players"]
            about = {"race": us["race"], "versus": others[0]["race"] if others else "Random"}
            about |= {"workers": first["workers"], "seconds": match.about.get("seconds") or 0}
            about["opponent"] = match.about.get("about", {}).get("opponent", "")
            self.memory.absorb(Episode.of(match.id, events, about=about))
            for id in self.of(us["race"])[:-WINS_KEPT]:
                self.memory.forget(id)

    def of(self, race: str) -> list[int]:
        """The latest last."""
        return [id for id in self.memory if self.memory.origin(id).about["race"] == race]

    def snapshot(self) -> dict[str, Any]:
        return self.memory.snapshot()

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.memory.restore(snapshot)
