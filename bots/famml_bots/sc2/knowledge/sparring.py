"""Counter rules from staged fights between two armies of equal cost, each of one type."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_bots.sc2.knowledge.counters import DEFENCELESS
from famml_bots.sc2.knowledge.trades import BY_SPELL, LAYERS
from famml_bots.sc2.roster import UNITS
from famml_core import Episode, Rule
from famml_core.memory.precedence import is_release

SPARRING = "sparring"
"""The kind of an episode of such fights."""
FIGHTS = pa.schema(
    [
        (f"{side}{column}", kind)
        for side in ("", "enemy_")
        for column, kind in {
            "type": pa.string(),
            "count": pa.int64(),
            "worth": pa.int64(),
            "lost": pa.int64(),
        }.items()
    ]
)
"""A row a fight. `worth` is in minerals and gas, and `lost` is the part that was destroyed."""

DECISIVE, DESTROYED = 2 / 3, 0.5
"""In each fight a counter's enemy has this share of the losses, and loses this share of itself."""
FEWEST_UNANSWERED = 6
"""A unit that did no harm in so many fights with flyers has no weapon for them; so for walkers."""


class Sparring(Noticing[None], Estimator):
    """A pair's latest fights replace its earlier ones, since the server may have changed."""

    kind = "counter"

    def __init__(self) -> None:
        self._pairs: dict[str, dict[str, Any]] = {}

    def spar(self, episode: Episode) -> None:
        """Notice an episode of `FIGHTS`. A match says nothing of them."""
        fought: dict[str, list[Any]] = {}
        for fight in episode:
            for us, them in ("", "enemy_"), ("enemy_", ""):
                losses = fight[f"{us}lost"], fight[f"{them}lost"], fight[f"{them}worth"]
                fought.setdefault(f"{fight[f'{us}type']} {fight[f'{them}type']}", []).append(losses)
        for pair, fights in fought.items():
            about = {"version": episode.version, "episodes": [episode.id]}
            self._pairs[pair] = {"fights": [*map(list, fights)], **about}

    def rules_of(self, wanted: str) -> Iterator[Rule]:
        """One for each pair of which the same unit won every fight clearly."""
        pairs = {
            (UNITS.index(unit), UNITS.index(enemy)): met
            for (unit, enemy), met in ((pair.split(), met) for pair, met in self._pairs.items())
            if is_release(met["version"], wanted)
        }
        fights, harm = np.zeros((2, len(UNITS), len(UNITS)))
        for pair, met in pairs.items():
            fights[pair], harm[pair] = len(met["fights"]), sum(each[1] for each in met["fights"])
        blind = ((fights @ LAYERS.T >= FEWEST_UNANSWERED) & (harm @ LAYERS.T == 0)) @ LAYERS
        for (a, b), met in sorted(pairs.items(), key=lambda each: each[0][::-1]):
            lost, killed, worth = np.transpose(met["fights"])
            won = (killed >= DECISIVE * (killed + lost)) & (killed >= DESTROYED * worth)
            # A caster's win says little: its energy was a gift, and nobody dodged.
            if won.all() and not BY_SPELL[a, b]:
                yield Rule(
                    self.kind,
                    {"enemy": UNITS[b]} | ({DEFENCELESS: True} if blind[b, a] else {}),
                    {"action": UNITS[a]},
                    support=len(won),
                    confidence=float(killed.sum() / (killed + lost).sum()),
                    episodes=tuple(met["episodes"]),
                    version=met["version"],
                )

    def snapshot(self) -> dict[str, Any]:
        return dict(self._pairs)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._pairs = dict(snapshot)
