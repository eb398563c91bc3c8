"""What episodic memory recalls of one opponent: what they showed, and when."""

import numpy as np

from famml_bots.sc2.knowledge.history import History

LATELY = 3
"""The matches that say how much army to expect."""


class Meetings:
    """The past matches against an opponent, the latest last."""

    def __init__(self, history: History, opponent: str) -> None:
        memory, ids = history.memory, history.against(opponent)
        self.shown = memory.timelines("type", "second", ids)
        self.seconds = np.array([each.about["seconds"] for each in self.shown.episodes])
        second, supply, reward = memory.gather(ids[-LATELY:], "second", "supply", "reward")[1]
        self._army = second, np.nan_to_num(supply) * np.isnan(reward) / len(ids[-LATELY:] or [0])

    def __len__(self) -> int:
        return len(self.seconds)

    def army(self, second: float) -> float:
        """The army supply that they have lately shown by then."""
        seconds, supplies = self._army
        return float(supplies[seconds <= second].sum())
