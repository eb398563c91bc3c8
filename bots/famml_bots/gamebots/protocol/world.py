"""A typed view of the game, kept up to date from messages. No I/O."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from famml_bots.gamebots.codec import TURN, Message, Vector
from famml_bots.gamebots.protocol.level import Item, Level, short

ZERO = (0.0, 0.0, 0.0)
NOT_FOR_SHOOTING = ("ShieldGun", "TransLauncher", "Translauncher", "BallLauncher")


class Me(NamedTuple):
    """The bot's own state."""

    location: Vector = ZERO
    velocity: Vector = ZERO
    yaw: float = 0.0
    """In radians."""
    health: int = 0
    armor: int = 0
    weapon: str = ""
    """The name of the weapon in hand."""
    team: int = 255


class SeenPlayer(NamedTuple):
    """Another player who is in view."""

    id: str
    name: str
    location: Vector
    velocity: Vector
    team: int
    weapon: str
    firing: bool
    alt: bool = False
    """Whether what it fires is the alternate fire."""


class Projectile(NamedTuple):
    type: str
    location: Vector
    velocity: Vector


@dataclass
class Weapon:
    id: str
    """The inventory id, which `CHANGEWEAPON` needs."""
    ammo: int = 0
    alt_ammo: int = 0
    """For an alternate fire with ammunition of its own, as the assault rifle's grenades are."""


class World:
    """What the bot knows of the game. The server reports it in batches, four a game second."""

    def __init__(self) -> None:
        self.level, self.id, self.time = Level(), "", 0.0
        self.me = Me()
        """The bot's own state. `id` is its id, `time` the game's clock, and `level` the `Level`."""
        self.players: list[SeenPlayer] = []
        """The other players in view."""
        self.weapons: dict[str, Weapon] = {}
        """What the bot carries, by name, such as `FlakCannon`. Each has its `ammo`."""
        self.scores: dict[str, int] = {}
        """Each player's score, by id."""
        self.events: list[Message] = []
        """All that came between batches, such as `HIT`, `DAM`, `KIL` and `DIE`, in order."""
        self.alive = self.paused = self.over = False
        self.batches = 0
        self._batch: list[Message] = []
        self._coming: list[Message] | None = None

    @property
    def items(self) -> list[Item]:
        """The pickups in view. Those of the whole map are in `level.items`."""
        seen = (self.level.item(message) for message in self._batch if message.type == "INV")
        return [item for item in seen if item]

    @property
    def projectiles(self) -> list[Projectile]:
        """The projectiles in view, each with its `type`, `location` and `velocity`."""
        return [
            Projectile(short(message.text("Type")), location, message.vector("Velocity") or ZERO)
            for message in self._batch
            if message.type == "PRJ" and (location := message.vector("Location"))
        ]

    @property
    def movers(self) -> dict[str, Vector]:
        """Where the lifts and doors that are near or in view stand now, by id."""
        return {
            message.text("Id"): location
            for message in self._batch
            if message.type == "MOV" and (location := message.vector("Location"))
        }

    @property
    def enemy(self) -> SeenPlayer | None:
        """The nearest opponent in view."""
        others = (each for each in self.players if each.team == 255 or each.team != self.me.team)
        return min(others, key=lambda player: self.distance(player.location), default=None)

    @property
    def loaded(self) -> list[str]:
        """The weapons that can be fired now."""
        return [name for name in self.weapons if self.can_fire(name)]

    def can_fire(self, weapon: str, alt: bool = False) -> bool:
        """Whether a weapon is carried, has such a fire, and has the ammunition for it."""
        held, mode = self.weapons.get(weapon), self.level.modes.get((weapon, alt))
        if held is None or weapon in NOT_FOR_SHOOTING:
            return False
        if mode is None:
            return held.ammo > 0 and not alt
        return (held.alt_ammo if mode.own_ammo else held.ammo) >= mode.ammo

    def distance(self, location: Vector) -> float:
        """How far a place is from the bot, in a straight line."""
        return math.dist(self.me.location, location)

    def bearing(self, location: Vector) -> float:
        """The turn that would face a place, in radians from -pi to pi."""
        x, y, _ = self.me.location
        return math.remainder(math.atan2(location[1] - y, location[0] - x) - self.me.yaw, math.tau)

    def enter(self, level: Level) -> None:
        """Start anew on a map, with the events that were not yet looked at."""
        old = self.level
        same = (old.name, old.engine, old.version) == (level.name, level.engine, level.version)
        self.over = bool(self.id) and not same  # Coming back to another game ends this one.
        self.level, self.alive, self.paused, self._coming = level, False, False, None
        self.weapons, self.players, self._batch = {}, [], []

    def update(self, message: Message) -> None:
        if message.type == "BEG":
            self._coming = []
        elif self._coming is not None and message.type in _IN_BATCH:
            self._coming.append(message)
        elif message.type == "END":
            self._see(self._coming or [], message.number("Time", self.time))
        elif message.type not in ("UPD", "PONG"):
            self.events.append(message)
            self._note(message)

    def _see(self, batch: list[Message], time: float) -> None:
        self._coming, self._batch, self.time, self.players = None, batch, time, []
        for message in batch:
            if message.type == "PLS":
                self.scores[message.text("Id")] = int(message.number("Score"))
            elif message.type == "SLF" and (location := message.vector("Location")):
                self.me, self.alive = self._me(message, location), True
                self.batches += 1
            elif message.type == "PLR" and (location := message.vector("Location")):
                self.players.append(_player(message, location))

    def _me(self, message: Message, location: Vector) -> Me:
        return Me(
            location,
            message.vector("Velocity") or ZERO,
            (message.vector("Rotation") or ZERO)[1] * math.tau / TURN,
            int(message.number("Health")),
            int(message.number("Armor")),
            self._load(message.text("Weapon"), message),
            int(message.number("Team", 255)),
        )

    def _load(self, id: str, message: Message) -> str:
        """Note a weapon's ammunition; gives its name."""
        for name, weapon in self.weapons.items():
            if weapon.id == id:
                weapon.ammo = max(int(message.number("PrimaryAmmo", weapon.ammo)), 0)
                weapon.alt_ammo = max(int(message.number("SecondaryAmmo", weapon.alt_ammo)), 0)
                return name
        return ""

    def _note(self, message: Message) -> None:
        match message.type:
            case "INITED":
                self.id = message.text("BotId")
            case "AIN" if not message.text("Type").endswith("Ammo"):
                self.weapons[short(message.text("Type"))] = Weapon(message.text("Id"))
            case "IPK":
                name = self.level.weapons.get(message.text("Type"))
                for each, weapon in self.weapons.items():
                    if each == name or weapon.id == message.text("InventoryId"):
                        weapon.ammo += max(int(message.number("Amount")), 0)
                        weapon.alt_ammo += max(int(message.number("AmountSec")), 0)
            case "CWP" | "WUP":
                self._load(message.text("Id"), message)
            case "DIE":
                self.alive, self.weapons = False, {}
            case "PAUSED" | "RESUMED":
                self.paused = message.type == "PAUSED"
            case "FIN" | "MAPCHANGE":
                self.over = True


_IN_BATCH = frozenset(["SLF", "PLR", "INV", "NAV", "PRJ", "PLS", "MOV", "FLG", "BOM", "ATR"])


def _player(message: Message, location: Vector) -> SeenPlayer:
    return SeenPlayer(
        message.text("Id"),
        message.text("Name"),
        location,
        message.vector("Velocity") or ZERO,
        int(message.number("Team", 255)),
        short(message.text("Weapon")),
        message.number("Firing") > 0,
        message.number("Firing") == 2,
    )
