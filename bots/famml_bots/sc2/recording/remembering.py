"""The mixin that gives any `BotAI` a memory."""

import gc
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any, Self

from sc2.bot_ai import BotAI
from sc2.data import PlayerType, Result

from famml_bots.sc2.bot.production.build_order import BuildOrder
from famml_bots.sc2.bot.production.follower import Follower
from famml_bots.sc2.memory import Sc2Memory
from famml_bots.sc2.recording.bot_memory import BotMemory
from famml_bots.sc2.recording.choosing import traded
from famml_bots.sc2.recording.events import ORDER
from famml_bots.sc2.recording.watch import Watch
from replay_store import Header, Journal, Store, recall, update

RESULTS = {Result.Victory: "victory", Result.Defeat: "defeat"}
OPPOSITE = {"victory": "defeat", "defeat": "victory", "tie": "tie"}

Hook = Callable[..., Awaitable[Any]]


class Remembering:
    """A base class that records each match of a python-sc2 bot, and gives the bot a memory.

    Write `class MyBot(Remembering, BotAI)`. Your hooks need no call to `super()`. A match is stored
    and learned from when it ends, and one that ends in an exception is kept as interrupted. The
    class uses the names `memory`, `recorder` and `follow`, so keep those free. Set the `memory_`
    attributes on your class or in its `__init__`.
    """

    memory_home: Store | str | Path | None = None
    """The folder that keeps the matches; by default `FAMML_HOME`, else `./famml-home`."""
    memory_blank = False
    """Whether to leave out the starter memory and the prices in the game's own data."""
    memory_explores = True
    """Whether a choice may try an option to learn about it. If not, it takes the best known."""
    notes_own_orders = False
    """A bot that follows each of its orders itself can learn from refusals too."""

    memory: BotMemory
    """The `BotMemory` of the current match. It is there from `on_before_start` on."""
    recorder: "Recorder"

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        bot = super().__new__(cls)
        bot.recorder = Recorder(bot)
        return bot

    async def follow(self, build: BuildOrder | Path | str | None = None) -> bool:
        """Carry on with a build order, and say whether it is done. Call it in every `on_step`.

        `build` is typed steps such as "14 Pylon, 16 Gateway", the `Path` of a file of such steps,
        the path of a replay, the name of a learned opening or a `BuildOrder`. With none, memory
        recalls one. It is done once every step has been started or dropped, and after that it only
        keeps the workers mining and uses energy. Passing another build drops what remains of the
        last. Raises a `ValueError` for a build that cannot be read.
        """
        if self.recorder.follower is None:
            self.recorder.follower = Follower(self, self.memory)
        return await self.recorder.follower.follow(build)


class Recorder:
    """Keeps one bot's matches, from the first hook to consolidation.

    `Recorder(bot)` also records a bot without the mixin, and leaves its attributes alone.
    A fault of the disk costs at most the recording: the store warns, and the match goes on.
    """

    def __init__(self, bot: BotAI) -> None:
        self.bot = bot
        self.mixin = bot if isinstance(bot, Remembering) else object.__new__(Remembering)
        """Holds the settings, and is given the memory."""
        self.store: Store | None = None
        self.header: Header | None = None
        """Of the latest match."""
        self.kept = False
        """Whether that match is stored."""
        self.error: Exception | None = None
        """What ended it early. burnysc2 only logs an error at the start, and calls it a defeat."""
        self.figures: dict[str, Any] = {}
        """More to keep in the header at the end."""
        self.opponent_style = ""
        """That of the built-in AI, from whoever hosts it: the real game does not name it."""
        self.follower: Follower | None = None
        """Of the latest match, if the bot followed a build order."""
        self._watch: Watch | None = None
        wrappers: dict[str, Hook] = {
            "on_before_start": self.starting,
            "on_start": self.starting,
            "issue_events": self.looking,
            "on_step": self.stepping,
            "_after_step": self.stepping,
            "on_end": self.ending,
        }
        for name, wrapper in wrappers.items():
            setattr(bot, name, self.guarded(wrapper, getattr(bot, name)))

    def guarded(self, wrapper: Hook, hook: Hook) -> Hook:
        @wraps(hook)
        async def call(*args: Any, **kwargs: Any) -> Any:
            try:
                return await wrapper(hook, *args, **kwargs)
            except BaseException as error:
                # burnysc2 does not call `on_end` after an exception in a step.
                self.error = error if isinstance(error, Exception) else None
                self.break_off()
                raise

        return call

    async def starting(self, hook: Hook) -> None:
        if self._watch is None:
            await self._open()
        await hook()

    async def looking(self, hook: Hook) -> None:
        if self._watch is not None:
            self._watch.before_step()
        await hook()

    async def stepping(self, hook: Hook, *arguments: Any) -> Any:
        return await hook(*arguments)

    async def sending(self, execute: Hook, **request: Any) -> Any:
        if (watch := self._watch) is None or "action" not in request:
            return await execute(**request)
        if not self.mixin.notes_own_orders:
            watch.sent(request["action"])
        response = await execute(**request)
        watch.orders.answered(request["action"], response.action)
        return response

    async def ending(self, hook: Hook, game_result: Result) -> None:
        try:
            await hook(game_result)
        finally:
            self._finish(RESULTS.get(game_result, "tie"))

    def break_off(self) -> None:
        """Keep what has been recorded of a match that will not end."""
        watch, self._watch = self._watch, None
        if watch is not None:
            journal = watch.memory.journal
            self._keep(journal, status="interrupted", players=self._shown(journal.header.players))

    async def _open(self) -> None:
        bot, mixin, self.error, self.kept = self.bot, self.mixin, None, False
        self.store, self.follower = Store.of(mixin.memory_home), None
        # An earlier match leaves some 90 MB in too few objects for Python to collect them soon.
        gc.collect()
        learned = _learned(self.store)
        version = (await bot.client.ping()).ping.game_version
        players = _players(bot, self.opponent_style)
        rivals = ", ".join(f"{each['name']} {each['race']}" for each in players[1:])
        self.header = Header(
            game="sc2",
            kind="play",
            engine="practice" if version.startswith("practice") else "sc2",
            version=version,
            map=bot.game_info.map_name,
            players=players,
            about={"opponent": str(getattr(bot, "opponent_id", None) or rivals)} | _starts(bot),
        )
        journal = self.store.record(self.header, ORDER)
        mixin.memory = BotMemory(bot, learned, journal, mixin.memory_blank, mixin.memory_explores)
        self._watch = Watch(bot, mixin.memory)
        bot.client._execute = partial(self.sending, bot.client._execute)

    def _finish(self, result: str) -> None:
        watch, self._watch = self._watch, None
        if watch is None or self.store is None:
            return
        watch.close()
        journal = watch.memory.journal
        us, *others = self._shown(journal.header.players)
        course = {"tactics": watch.memory.recognised(), "trade": traded(self.bot)}
        self._keep(
            journal,
            result=result,
            seconds=round(self.bot.time, 1),
            players=[us | {"result": result}, *(o | {"result": OPPOSITE[result]} for o in others)],
            about=journal.header.about | course | self.figures,
        )
        if self.kept:
            with self.store.risking("This match is stored, but not learned from yet"):
                update(self.store, Sc2Memory)

    def _shown(self, players: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """With the race that a Random enemy has turned out to be."""
        if len(players) != 2 or self.bot.enemy_race is None:
            return players
        return [players[0], players[1] | {"race": self.bot.enemy_race.name}]

    def _keep(self, journal: Journal, **known: Any) -> None:
        assert self.store is not None
        with self.store.risking("This match is not stored"):
            journal.finish(**known)
            self.kept = True
        self.header = journal.header


def _learned(store: Store) -> Sc2Memory:
    with store.risking("Playing with the memory as it was last saved"):
        return update(store, Sc2Memory).memory
    with store.risking("Playing without the home's memory"):
        return recall(store, Sc2Memory).memory
    return Sc2Memory()


def _players(bot: BotAI, style: str) -> list[dict[str, Any]]:
    """This bot first."""
    players = [{"name": type(bot).__name__, "race": bot.race.name, "computer": False}]
    for each in bot.game_info._proto.player_info:
        if each.player_id != bot.player_id and each.type != PlayerType.Observer.value:
            computer = each.type == PlayerType.Computer.value
            name = getattr(bot, "opponent_id", None) or each.player_name or "opponent"
            if computer:
                style = (style or _word(each, "ai_build")).removesuffix("RandomBuild")
                name = f"Computer {_word(each, 'difficulty')} {style}".strip()
            players.append(
                {"name": str(name), "race": _word(each, "race_requested"), "computer": computer}
            )
    return players


def _starts(bot: BotAI) -> dict[str, Any]:
    """Where the enemy may have started."""
    return {"enemy_starts": [[each.x, each.y] for each in bot.game_info.start_locations]}


def _word(message: Any, field: str) -> str:
    values = message.DESCRIPTOR.fields_by_name[field].enum_type.values_by_number
    return str(values[getattr(message, field)].name)
