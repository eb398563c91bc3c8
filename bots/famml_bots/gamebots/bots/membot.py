"""The paper's MemBot, which has all three memories."""

from collections.abc import Collection

from famml_bots.gamebots.bots.enemy_recall import EnemyRecall, Expected
from famml_bots.gamebots.bots.matchup import Matchup
from famml_bots.gamebots.bots.paper_bots import AdvanceBot, News, RLBot, RLBotPlus
from famml_bots.gamebots.bots.pickup_chooser import PickupChooser
from famml_bots.gamebots.bots.playback import Playback
from famml_bots.gamebots.bots.weapon_chooser import WeaponChooser
from famml_bots.gamebots.knowledge.circumstances import circumstances
from famml_bots.gamebots.knowledge.enemies import Enemies
from famml_bots.gamebots.knowledge.events import ALTERNATE, MODES, band
from famml_bots.gamebots.knowledge.fire import EnemyFire
from famml_bots.gamebots.knowledge.pickups import PickupEstimator
from famml_bots.gamebots.knowledge.weapons import Attack
from famml_bots.gamebots.memory import DeathmatchMemory
from famml_core.schema import Event


class MemBot(RLBotPlus):
    """TD-FALCON chooses the behaviour, among those that its other memories find worthwhile.

    Rules consolidated from its fights choose the weapon, the pickup and the distance, and its
    sightings of opponents tell it where to look.
    """

    name = "MemBot"

    def prepare(self, known: DeathmatchMemory, engine: str, version: str) -> None:
        super().prepare(known, engine, version)
        self.weapons = WeaponChooser(known, engine, version, self.learns("semantic"))
        gains = known.copy(PickupEstimator(), engine, version)
        self.pickups = PickupChooser(self.body, self.weapons, gains)
        sightings = known.copy(Enemies(), engine, version).episodic
        self.recall = EnemyRecall(sightings, self.world.level.name, self.learns("episodic"))
        self.playback, self.enemy_fire = Playback(self.habits, self.draw), EnemyFire()
        self.body.choose_item = lambda items: self.pickups.choose(items, self.recall.bands)
        self._expected: Expected | None = None
        self._grounds: tuple[str, object] = "", None
        """Those of its hunches: the weapon that it was born with, and its opponents' favourites."""

    def credit(self, fire: Event) -> float:
        """Half is what the rules promised, so that a few unlucky shots do not put it off."""
        promised = self.weapons.rates(Attack.of(fire))[band(fire["distance"])] * fire["firing"]
        return (super().credit(fire) + float(promised)) / 2

    def take_in(self, news: News) -> None:
        super().take_in(news)
        over = bool(news.outcomes)
        self.weapons.note([*self.enemy_fire.read(self.world), *news.fire], over)
        self.pickups.note(news.pickups)
        self.recall.note(news.sightings, over)
        if self.learns("episodic") and self.learns("procedural"):
            self.playback.note(news.steps, over)
        grounds = next(iter(self.world.weapons), ""), self.recall.favourites(None)
        if grounds[0] != self._grounds[0] or grounds[1] is not self._grounds[1]:
            self._grounds = grounds
            self.weapons.guess(*grounds)

    def step(self) -> None:
        """A step with little else to do takes on one small piece of learning."""
        super().step()
        if not (self.world.enemy or self.world.events or self.behaviours.is_new):
            any(part.catch_up() for part in (self.weapons, self.recall, self.playback))

    def choose_behaviour(self, state: Event, possible: Collection[str]) -> str:
        world, body, is_outgunned = self.world, self.body, False
        if enemy := body.enemy:
            distance = world.distance(enemy.location)
            matchup = Matchup(world.me, self.attacks, enemy, distance, self.weapons, self.recall)
            body.distance, is_outgunned = matchup.distance, matchup.is_outgunned
        self._expected = None if state["enemy"] else self.recall.expect(world.me)
        body.watch = self._expected and self._expected.place
        if "fight" in possible and not state["damaged"]:
            body.watch = self.recall.last_seen or body.watch
        worthwhile = [each for each in possible if each != "escape" or is_outgunned]
        return super().choose_behaviour(state, worthwhile)

    def choose_weapon(self, distance: float) -> str:
        held = self.world.me.weapon if self.body.enemy else ""  # Out of a fight, a change is free.
        distance = self._expected.distance if self._expected else distance
        attack = self.weapons.choose(distance, self.attacks, held, circumstances(self.world))
        self.body.alt = attack.mode == ALTERNATE
        return attack.weapon

    @property
    def attacks(self) -> list[Attack]:
        """Those that it can make now."""
        return [
            Attack(weapon, mode)
            for weapon in self.world.loaded
            for mode in MODES
            if self.world.can_fire(weapon, alt=mode == ALTERNATE)
        ]


BOTS = {"advancebot": AdvanceBot, "rlbot": RLBot, "rlbot_plus": RLBotPlus, "membot": MemBot}
"""The classes of the four bots, by the names that `--bot` takes."""
