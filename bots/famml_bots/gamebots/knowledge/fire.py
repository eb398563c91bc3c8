"""Measures weapons from the wire alone: time spent firing, damage, kills and harm to oneself."""

from collections import Counter, defaultdict
from typing import Any

from famml_bots.gamebots.knowledge.circumstances import circumstances
from famml_bots.gamebots.knowledge.events import ALTERNATE, HEALTH, MODES, PRIMARY
from famml_bots.gamebots.knowledge.weapons import Attack
from famml_bots.gamebots.protocol.level import ALT_DAMAGE_TYPES, short
from famml_bots.gamebots.protocol.world import World

HALF_BATCH = 0.125
"""Fire that ended in death or a drop lasted for an unknown part of the time between batches."""


class FireLog:
    def __init__(self) -> None:
        self._wounds: Counter[str] = Counter()
        self._aims: dict[Attack, dict[str, int]] = {}
        self._modes: dict[str, str] = {}
        self._attack = Attack("")
        self._circumstances: dict[str, int] = {}
        self._since: float | None = None

    def fired(self, weapon: str, distance: float, time: float, alt: bool = False) -> None:
        """The trigger is held from `time` until the next `read`."""
        self._attack, self._since = Attack(weapon, MODES[alt]), time
        self._aims[self._attack] = {"distance": round(distance), **self._circumstances}
        self._modes[weapon] = self._attack.mode

    def read(self, world: World) -> list[dict[str, Any]]:
        """A row for each attack that was fired or did something since the last look.

        A rocket may land after a change of weapon, so damage goes to the weapon of its type, at
        the distance from which that was last fired. A killing blow may come without a `HIT`, so
        a kill counts for the health that the bot's hits had left.
        """
        tallies: dict[Attack, Counter[str]] = defaultdict(Counter)
        cut_short, last_hit = False, self._attack
        for event in world.events:
            if event.type in ("HIT", "KIL"):
                kind = short(event.text("DamageType"))
                attack = self._behind(kind, world) if kind else last_hit
                victim, damage = event.text("Id"), max(int(event.number("Damage")), 0)
                if event.type == "HIT":
                    tallies[attack]["harm" if victim == world.id else "damage"] += damage
                    self._wounds[victim] += damage
                    last_hit = attack
                    continue
                left = max(HEALTH - self._wounds.pop(victim, 0), 0)
                if event.text("Killer") == world.id != victim:
                    tallies[attack].update(kills=1, damage=left)
            cut_short |= event.type in ("DIE", "INITED")
        firing = {}
        if self._since is not None:
            seconds = round(world.time - self._since, 2)
            firing[self._attack] = HALF_BATCH if cut_short or seconds <= 0 else seconds
            self._since = None
        self._circumstances = circumstances(world)
        return [
            {**attack._asdict(), **aim, "firing": firing.get(attack, 0.0)}
            | {what: tallies[attack][what] for what in ("damage", "harm", "kills")}
            for attack, aim in self._aims.items()
            if attack in firing or attack in tallies
        ]

    def _behind(self, damage_type: str, world: World) -> Attack:
        """A type that both modes have goes to the one in which the weapon was last fired."""
        weapon = world.level.damage_types.get(damage_type, self._attack.weapon)
        if damage_type in ALT_DAMAGE_TYPES:
            return Attack(weapon, ALTERNATE)
        return Attack(weapon, self._modes.get(weapon, PRIMARY))


class EnemyFire:
    """Measures the enemy's weapon in the same way, from what it does to the bot: only a hint."""

    def __init__(self) -> None:
        self._shot: tuple[str, float, float, int] | None = None
        self._mode = PRIMARY

    def read(self, world: World) -> list[dict[str, Any]]:
        """A row if an enemy that was in view at the last look has been firing since.

        Its first shot comes before it is seen to fire, and for a slow weapon that is most of them.
        """
        shot, enemy = self._shot, world.enemy
        self._shot = None
        if enemy:
            self._shot = enemy.weapon, world.distance(enemy.location), world.time, world.me.health
            self._mode = MODES[enemy.alt] if enemy.firing else self._mode
        if shot is None:
            return []
        weapon, distance, since, health = shot
        blows = [
            event
            for event in world.events
            if event.type in ("DAM", "DIE")
            and world.level.damage_types.get(short(event.text("DamageType"))) == weapon
        ]
        if not (blows or (enemy and enemy.firing and enemy.weapon == weapon)):
            return []
        killed = any(event.type == "DIE" for event in blows)
        damage = health if killed else sum(event.number("Damage") for event in blows)
        firing = HALF_BATCH if killed else min(max(world.time - since, 0), 1)
        seen = {"weapon": weapon, "mode": self._mode, "distance": distance, "firing": firing}
        return [seen | {"damage": damage, "harm": 0, "kills": killed, "hint": True}]
