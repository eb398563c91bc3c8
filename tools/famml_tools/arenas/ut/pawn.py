"""A player's body: where it is, what it has, and what it was last told to do."""

import math
from dataclasses import dataclass, field

from famml_bots.gamebots.codec import Vector, encode
from famml_tools.arenas.ut.floor import EYES, Cell, Point

SPEED, GRAVITY, STEP, SAFE_FALL = 440, 950, 35, 1200
"""`STEP` is the highest ledge that it walks up. A landing faster than `SAFE_FALL` hurts."""
JUMP, SECOND_JUMP = 340, 415
"""The upward speeds of the two halves of a double jump."""
JUMP_HEIGHT, DOUBLE_JUMP_HEIGHT = 60, 150
TURN_RATE = 60_000 / 65_536 * math.tau
AHEAD, AROUND = 0.707, -0.3
"""The cosines of the angles within which UT2004 shows a bot things, and other players."""


@dataclass(eq=False)
class Pawn:
    id: str
    name: str
    skill: float | None = None
    """That of a built-in opponent; `None` for a bot on a socket."""
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    yaw: float = 0.0
    vx: float = 0.0
    vy: float = 0.0
    vz: float = 0.0
    standing: bool = True
    thrown: bool = False
    """Whether a jump pad has it in flight, so that it cannot steer."""
    boost: tuple[float, Vector] | None = None
    """The seconds until the second half of a double jump or dodge, and its velocity."""
    dodged_at: float = -math.inf
    arrived: Cell | None = None
    """The teleporter that it came out of and still touches."""
    health: int = 0
    armor: float = 0
    small_armor: float = 0
    """The part of `armor` that came from a small shield pack."""
    ammo: dict[str, int] = field(default_factory=dict)
    alt_ammo: dict[str, int] = field(default_factory=dict)
    """For the weapons whose alternate fire has ammunition of its own."""
    weapon: str = ""
    life: int = 0
    """A number for the present life that no other pawn or life has, for inventory ids."""
    score: int = 0
    deaths: int = 0
    route: list[Point] = field(default_factory=list)
    focus: "Pawn | Vector | None" = None
    firing: bool = False
    alt: bool = False
    held_since: float | None = None
    """When it began to load a shot that leaves on release."""
    leads: bool = True
    wanted: str = ""
    ready_at: float = 0.0
    """When it may next fire, finish a change of weapon, or come back to life."""
    outbox: list[str] = field(default_factory=list)

    @property
    def place(self) -> Vector:
        return self.x, self.y, self.z

    @property
    def eyes(self) -> Vector:
        return self.x, self.y, self.z + EYES

    def rounds(self, weapon: str, alt: bool) -> int:
        return self.alt_ammo[weapon] if alt and weapon in self.alt_ammo else self.ammo[weapon]

    def tell(self, kind: str, /, **fields: object) -> None:
        if self.skill is None:
            self.outbox.append(encode(kind, **fields))

    def facing(self, x: float, y: float, view: float = AHEAD) -> bool:
        dx, dy = x - self.x, y - self.y
        return dx * math.cos(self.yaw) + dy * math.sin(self.yaw) >= view * math.hypot(dx, dy)

    def turn(self, seconds: float) -> float:
        """How far it turns in this time, toward its focus or else the way that it goes."""
        focus = self.focus or (self.route[0] if self.route else None)
        if focus is None:
            return 0.0
        x, y = (focus.x, focus.y) if isinstance(focus, Pawn) else (focus[0], focus[1])
        wanted = math.remainder(math.atan2(y - self.y, x - self.x) - self.yaw, math.tau)
        most = TURN_RATE * seconds
        return wanted if abs(wanted) < most else math.copysign(most, wanted)
