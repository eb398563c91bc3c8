"""What episodic memory recalls of one opponent: what they showed, and how our attacks went."""

import numpy as np

from famml_bots.sc2.knowledge.history import History
from famml_core import Number, ProceduralMemory, Schema

LATELY = 3
"""The matches that say how much army to expect."""


class Meetings:
    """The past matches against an opponent, the latest last. `race` is ours in the next."""

    def __init__(self, history: History, opponent: str, race: str) -> None:
        memory, ids = history.memory, history.against(opponent)
        self.shown = memory.timelines("type", "second", ids)
        self.seconds = np.array([each.about["seconds"] for each in self.shown.episodes])
        ours = [id for id in ids if memory.origin(id).about["race"] == race]
        self._attacks = memory.gather(ours, "supply", "reward")[1]
        second, supply, reward = memory.gather(ids[-LATELY:], "second", "supply", "reward")[1]
        self._army = second, np.nan_to_num(supply) * np.isnan(reward) / len(ids[-LATELY:] or [0])

    def __len__(self) -> int:
        return len(self.seconds)

    def attacks(self) -> ProceduralMemory:
        """What attacking with an army of some size is worth, from playback. Even is 0.5."""
        state = Schema(Number("army", 0, 200, whole=True, clip=True))
        memory = ProceduralMemory(state, ["attack"], vigilance=0.93, initial=0.55, rate=0.3)
        for army, reward in self._attacks.T[~np.isnan(self._attacks[1])].tolist():
            memory.reinforce({"army": army}, "attack", reward)
        return memory

    def army(self, second: float) -> float:
        """The army supply that they have lately shown by then."""
        seconds, supplies = self._army
        return float(supplies[seconds <= second].sum())
