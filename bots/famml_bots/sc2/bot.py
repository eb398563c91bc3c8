"""The bot: memory decides what to make, and plain code places buildings and moves units."""

from pathlib import Path

import numpy as np
from sc2.bot_ai import BotAI
from sc2.data import PlayerType, Result

from famml_bots.sc2.army import Army
from famml_bots.sc2.census import Census
from famml_bots.sc2.economy import run_economy
from famml_bots.sc2.events import ORDER
from famml_bots.sc2.macro import Macro
from famml_bots.sc2.memory import Sc2Memory
from famml_bots.sc2.mind import Mind
from famml_bots.sc2.races import KITS
from famml_bots.sc2.sites import Sites
from replay_store import Header, Journal, Store, update

GAME_STEP = 8
CHORE_LOOPS = 20
"""Workers and the army get new orders about once a second."""

RESULTS = {Result.Victory: "victory", Result.Defeat: "defeat"}
OPPOSITE = {"victory": "defeat", "defeat": "victory", "tie": "tie"}


class FammlBot(BotAI):
    """Plays one match, records it in a home, and consolidates it at the end.

    It starts from what the home has learned, over the shipped starter memory unless `blank`.
    """

    def __init__(
        self,
        home: Store | str | Path | None = None,
        *,
        blank: bool = False,
        mode: str = "ps",
        seed: int | None = None,
    ) -> None:
        super().__init__()
        self.store = home if isinstance(home, Store) else Store(home)
        self.store.prepare()
        self.memory = update(self.store, Sc2Memory).memory
        self.mode, self.seed = mode, seed
        self.journal: Journal | None = None
        self.error: Exception | None = None
        """Why the bot could not start. burnysc2 only logs that, and calls the match a defeat."""
        self._memory_seconds: list[float] = []
        self._chores_due = 0
        self._surveyed = False

    async def on_start(self) -> None:
        try:
            await self._start()
        except Exception as error:
            self.error = error
            raise

    async def on_step(self, iteration: int) -> None:
        try:
            await self._step()
        except BaseException:
            self.break_off()  # burnysc2 does not call `on_end` after an exception.
            raise

    async def on_end(self, game_result: Result) -> None:
        if self.error or self.journal is None:
            return self.break_off()
        result = RESULTS.get(game_result, "tie")
        us, *others = self.journal.header.players
        them = [each | {"result": OPPOSITE[result]} for each in others]
        self.journal.finish(
            result=result,
            seconds=round(self.time, 1),
            players=[us | {"result": result}, *them],
            about=self.journal.header.about | self._figures(),
        )
        update(self.store, Sc2Memory)

    def break_off(self) -> None:
        """Keep what has been recorded of a match that will not end."""
        if self.journal is not None:
            self.journal.close()

    async def _start(self) -> None:
        race = self.race.name
        if race not in KITS:
            raise ValueError(f"FammlBot plays {', '.join(KITS)}, not {race}")
        self.client.game_step = GAME_STEP
        version = (await self.client.ping()).ping.game_version
        engine = "practice" if version.startswith("practice") else "sc2"
        header = Header(
            game="sc2",
            kind="play",
            engine=engine,
            version=version,
            map=self.game_info.map_name,
            players=self._players(),
            about={"mode": self.mode, "seed": self.seed},
        )
        self.census = Census(self, KITS[race])
        self.sites = Sites(self, KITS[race])
        self.army = Army(self, self.census, self.sites, self.seed)
        self.journal = self.store.record(header, ORDER)
        knowledge = self.memory.knowledge(engine, version, race)
        self.mind = Mind(knowledge, self.journal, self.mode, self.seed)
        self.macro = Macro(self, self.census, self.sites, self.mind)

    async def _step(self) -> None:
        if not self._surveyed and self.state.game_loop:
            self._surveyed = True
            self.sites.survey()
        before = self.mind.seconds
        self.census.take()
        await self.macro.step()
        self._memory_seconds.append(self.mind.seconds - before)
        if self.state.game_loop >= self._chores_due:
            self._chores_due = self.state.game_loop + CHORE_LOOPS
            run_economy(self, self.census)
            self.army.step()

    def _players(self) -> list[dict[str, object]]:
        """This bot first."""
        players = [{"name": "famml", "race": self.race.name, "computer": False}]
        for each in self.game_info.players:
            if each.id != self.player_id and each.type != PlayerType.Observer:
                computer = each.type == PlayerType.Computer
                name = f"Computer {each.difficulty.name}" if computer else each.name or "opponent"
                players.append({"name": name, "race": each.race.name, "computer": computer})
        return players

    def _figures(self) -> dict[str, float]:
        outcomes = self.macro.outcomes
        return {
            "orders": outcomes.total(),
            "refused": outcomes["refused"] + outcomes["failed"],
            "memory_ms_p99": round(1000 * float(np.percentile(self._memory_seconds or [0], 99)), 3),
        }
