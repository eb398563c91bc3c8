"""The bots that Wang, Tan and Teow (2016) compare MemBot with. All four share one body."""

import math
import random
from collections import Counter
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from famml_bots.gamebots.bots.behaviour_chooser import BehaviourChooser
from famml_bots.gamebots.bots.body import Body
from famml_bots.gamebots.knowledge.enemies import SightingLog
from famml_bots.gamebots.knowledge.events import FIGHT
from famml_bots.gamebots.knowledge.pickups import PickupLog
from famml_bots.gamebots.memory import DeathmatchMemory
from famml_bots.gamebots.protocol.client import Client
from famml_bots.gamebots.protocol.level import Item
from famml_bots.gamebots.protocol.scoreboard import Scoreboard, death
from famml_bots.gamebots.protocol.world import World
from famml_bots.gamebots.review.record import FragLog, ground
from famml_core.schema import Event
from replay_store import Header, Store, recall, update

MEMORIES = ("learning", "frozen", "blank")
LEAP = 600
"""A way that changes by more than this in one step is another way."""

PREFERENCES = {
    300: ("FlakCannon", "LinkGun", "Minigun", "BioRifle", "ShockRifle", "SniperRifle"),
    700: ("Minigun", "LinkGun", "ShockRifle", "FlakCannon", "SniperRifle", "RocketLauncher"),
    1200: ("ShockRifle", "SniperRifle", "Minigun", "LinkGun", "RocketLauncher", "AssaultRifle"),
    math.inf: ("SniperRifle", "ShockRifle", "Minigun", "LinkGun", "AssaultRifle"),
}
"""AdvanceBot's weapons up to each distance, the best first: tuned on the practice server."""


class News(NamedTuple):
    """The rows of an episode that one step adds."""

    fire: list[dict[str, Any]]
    steps: list[dict[str, Any]]
    sightings: list[dict[str, Any]]
    pickups: list[dict[str, Any]]
    story: list[dict[str, Any]]
    """Tries of links, and everyone's deaths."""
    outcomes: list[dict[str, Any]]


class AdvanceBot:
    """Fixed rules choose the behaviour, and a fixed heuristic the weapon. It remembers nothing.

    To write a bot on this body, override `choose_behaviour` or `choose_weapon`. A subclass may set
    `self.body.alt = True` for alternate fire, and `self.body.distance = 900` to fight from that
    far.
    """

    name: ClassVar[str] = "AdvanceBot"

    def __init__(
        self,
        home: Store | str | Path | None = None,
        memory: str = "learning",
        seed: int | None = None,
    ) -> None:
        if memory not in MEMORIES:
            raise ValueError(f"memory must be one of {', '.join(MEMORIES)}, not {memory!r}")
        self.home, self.memory, self.draw = home, memory, random.Random(seed)
        self.world = World()
        self.outcomes: Counter[str] = Counter()

    def choose_behaviour(self, state: Event, possible: Collection[str]) -> str:
        """One of the `possible` behaviours, for this state."""
        if "fight" in possible and (state["armed"] or "collect" not in possible):
            return "fight" if state["health"] > 25 else "escape"
        return "collect" if "collect" in possible else "roam"

    def choose_weapon(self, distance: float) -> str:
        """The name of the weapon to hold against an enemy at this distance."""
        loaded = self.world.loaded
        best = next(names for limit, names in PREFERENCES.items() if distance < limit)
        return next((name for name in best if name in loaded), loaded[-1])

    async def play(self, client: Client, trials: int | None = None) -> dict[str, Any]:
        """Play until the match ends, or until the bot's kills and deaths come to `trials`."""
        self.begin(client)
        finished, time = False, 0.0
        try:
            async for world in client:
                self.seconds += min(max(world.time - time, 0), 60) if time else 0
                time = world.time
                self.step()
                if trials and self.outcomes.total() >= trials:
                    self.world.events = []
                    break
            finished = True
        finally:
            self.review()  # What came after the last batch, such as the last kill.
            result = self.end(finished)
        return result

    def begin(self, client: Client) -> None:
        self.world, self.outcomes, self.seconds = client.world, Counter(), 0.0
        self._scores = Scoreboard()
        self.body = Body(client, self.choose_weapon, self.draw)

    def step(self) -> None:
        """One decision."""
        self.review()
        self.body.do(self.choose_behaviour(self.body.look(), self.body.possible))

    def review(self) -> list[str]:
        """Count the kills and deaths among the new events, and give them."""
        me, outcomes = self.world.id, []
        for victim, killer in filter(None, (death(event, me) for event in self.world.events)):
            self._scores.count(victim, killer, me)
            outcomes += ["death"] if victim == me else ["kill"] * (killer == me)
        self.outcomes.update(outcomes)
        return outcomes

    def end(self, finished: bool) -> dict[str, Any]:
        kills, deaths = self.outcomes["kill"], self.outcomes["death"]
        lead = self._scores.lead
        result = "victory" if lead > 0 else "defeat" if lead < 0 else "tie"
        return {
            "engine": self.world.level.engine,
            "result": result,
            "kills": kills,
            "deaths": deaths,
            "game_seconds": round(self.seconds, 1),
        }


class RLBotPlus(AdvanceBot):
    """RLBot++: TD-FALCON chooses the behaviour, and AdvanceBot's heuristic the weapon.

    Its `memory` is `learning`: it starts from the home, records the match and consolidates it;
    `frozen`: it plays as the home knows best and changes nothing; or `blank`: it starts each
    match knowing nothing, learns as it goes, and never opens the home.
    """

    name = "RLBot++"

    def begin(self, client: Client) -> None:
        super().begin(client)
        self._frags = FragLog(self.name)
        self._sightings, self._pickups = SightingLog(), PickupLog()
        self._way: tuple[Item | None, float] = None, math.inf
        level, known, self.journal = self.world.level, DeathmatchMemory(), None
        if self.memory != "blank":
            self.store = Store.of(self.home)
            known = (recall if self.memory == "frozen" else update)(self.store, type(known)).memory
        if self.memory == "learning":
            header = Header(
                game=known.game,
                kind="play",
                engine=level.engine,
                version=level.version,
                map=level.name,
                players=[{"name": self.name}],
            )
            self.journal = self.store.record(header, FIGHT)
        self.prepare(known, level.engine, level.version)

    def prepare(self, known: DeathmatchMemory, engine: str, version: str) -> None:
        """Take from the home's memory what this match goes by."""
        self.body.navigator.failed.recall(known.semantic["link"].rules(), engine)
        self.habits, seed = known.habits(engine, version), self.draw.getrandbits(32)
        self.behaviours = BehaviourChooser(self.habits, self.learns("procedural"), seed)

    def learns(self, memory: str) -> bool:
        """Whether the `episodic`, `semantic` or `procedural` memory takes in this match."""
        return self.memory != "frozen"

    def choose_behaviour(self, state: Event, possible: Collection[str]) -> str:
        return self.behaviours.choose(state, possible, self.seconds)

    def review(self) -> list[str]:
        outcomes = super().review()
        pickups = sum(event.type == "IPK" for event in self.world.events)
        fire = self.body.fire.read(self.world)
        self.behaviours.note(sum(map(self.credit, fire)), outcomes, pickups, self._approach())
        news = News(
            fire,
            self.behaviours.finished_steps(),
            self._sightings.read(self.world),
            self._pickups.read(self.world),
            [*self.body.navigator.failed.read(), *self._frags.read(self.world)],
            [{"outcome": outcome} for outcome in outcomes],
        )
        self.take_in(news)
        return outcomes

    def _approach(self) -> float:
        """How much shorter the way to the wanted item has become since the last step."""
        (old, before), item = self._way, self.body.item
        self._way = item, self.body.distance_to(item) if item else math.inf
        return before - self._way[1] if item == old and abs(before - self._way[1]) < LEAP else 0

    def credit(self, fire: Event) -> float:
        """The damage for which a row of fire rewards the behaviour."""
        return float(fire["damage"] - fire["harm"])

    def take_in(self, news: News) -> None:
        """Record what has happened since the last step."""
        if self.journal:
            for event in chain(*news):
                self.journal.append({"second": int(self.seconds), **event})
            if news.outcomes:
                self.journal.flush_soon()

    def end(self, finished: bool) -> dict[str, Any]:
        result = super().end(finished)
        if self.journal is None:
            return result
        for square in ground(self.world.level):
            self.journal.append({"second": int(self.seconds), **square})
        header = self.journal.finish(
            result=result["result"] if finished else None,
            status="finished" if finished else "interrupted",
            seconds=result["game_seconds"],
            players=[{"name": name} for name in [self.name, *self._frags.rivals]],
            about={"kills": result["kills"], "deaths": result["deaths"]},
        )
        update(self.store, DeathmatchMemory)
        return {"id": header.id, **result}


class RLBot(RLBotPlus):
    """TD-FALCON chooses the behaviour. The weapon is drawn anew at each pickup, kill or death."""

    name = "RLBot"
    _drawn: tuple[Any, str] = None, ""

    def choose_weapon(self, distance: float) -> str:
        occasion = self.world.loaded, self.outcomes.total()
        if self._drawn[0] != occasion:
            self._drawn = occasion, self.draw.choice(self.world.loaded)
        return self._drawn[1]
