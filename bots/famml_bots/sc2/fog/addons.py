"""Add-ons that changed buildings. A build lists one only under the name that it was built with."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from famml_bots.sc2.replays.builds import Build, build_of
from famml_bots.sc2.replays.columns import integers, texts
from famml_bots.sc2.replays.forecast import Recollection
from famml_bots.sc2.replays.game import Game
from famml_bots.sc2.replays.roster import ROSTERS
from famml_core.kernels import Doubles
from replay_store.sc2replay import LOOPS_A_SECOND

ADDONS = [name for name in ROSTERS["Terran"].structures if name.endswith(("TechLab", "Reactor"))]


class Swaps(dict[str, dict[str, int]]):
    """For each build, the second at which an add-on first had each name."""

    def absorb(self, game: Game) -> None:
        for player, enemy in game.duel:
            if player["race"] != "Terran":
                continue
            (names, kinds), life = texts(game.events, "unit_type"), game.life
            own = np.isin(integers(game.events, "unit"), life.unit[life.player == player["id"]])
            loops = integers(game.events, "loop")
            self[_key(build_of(game, player, enemy))] = {
                name: int(np.ceil(loops[rows].min() / LOOPS_A_SECOND))
                for name in ADDONS
                if name in names and (rows := own & (kinds == names.index(name))).any()
            }

    def snapshot(self) -> dict[str, Any]:
        return dict(sorted(self.items()))

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.clear()
        self.update(snapshot)


def first_had(past: Recollection, layers: Sequence[Swaps]) -> Doubles:
    """The second at which each [build, type] was first had, whether made or swapped for."""
    first = past.first.copy()
    for row, key in zip(first, map(_key, past.builds), strict=True):
        for name, second in next((swaps[key] for swaps in layers if key in swaps), {}).items():
            if (place := past.roster.places.get(name)) is not None:
                row[place] = min(row[place], second)
    return first


def _key(build: Build) -> str:
    """A build by its contents, since the shipped memory keeps no ids."""
    return f"{zlib.crc32(build.made.astype('<i4').tobytes()):08x}"
