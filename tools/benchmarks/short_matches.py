"""Matches on the practice servers that last a game minute or so, for drivers that need many."""

from famml_bots.game import BUILTIN, Match, Player
from famml_bots.gamebots import MemBot
from famml_bots.sc2 import FammlBot
from famml_tools.arenas.sc2 import RACES
from famml_tools.duels import duel
from famml_tools.games.sc2 import StarCraft
from replay_store import Header, Store


class Leaver(FammlBot):
    seconds = 60

    async def on_step(self, iteration: int) -> None:
        await super().on_step(iteration)
        if self.time > self.seconds:
            await self.client.leave()


def sc2(store: Store, seed: int, kind: type[Leaver] = Leaver) -> Header:
    race, versus = RACES[seed % 3], RACES[seed // 3 % 3]
    game = StarCraft()
    game.bots = {"famml": kind}
    ours = Player("famml", home=store, settings={"race": race})
    theirs = Player(BUILTIN, BUILTIN, BUILTIN, settings={"race": versus})
    game.play(match := Match(game, [ours, theirs], "practice", seed))
    return store.read(match.summary["id"])[0]


def ut(store: Store, seed: int, kind: type[MemBot] = MemBot) -> Header:
    duel(bot := kind(store, seed=seed), trials=3, seed=seed)
    return bot.journal.header


GAMES = {"sc2": sc2, "ut": ut}
