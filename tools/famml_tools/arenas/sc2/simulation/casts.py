"""A spell from its casting to its end, and the circles that it leaves on the map."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..maps.terrain import Point
from .kinds import Kind
from .spellbook import Spell


@dataclass(eq=False)
class Cast:
    """`tags` and `points` hold the caster, the target and what was summoned, by those names."""

    spell: Spell
    owner: int
    tags: dict[str, int]
    points: dict[str, Point]
    aim: Point | None = None
    product: Kind | None = None
    delay: int = 0
    worked: bool = False
    over: bool = False
    # What to take back when a bound spell ends.
    undo: list[Callable[[], object]] = field(default_factory=list)


@dataclass
class Zone:
    """What the game lists as an effect. It moves with the unit that has this `tag`, if any."""

    id: int
    owner: int
    point: Point
    radius: float
    until: int
    sees: bool = False
    tag: int = 0
