"""What a deathmatch bot records: steps of behaviour, fire, sightings, pickups and outcomes."""

from collections.abc import Iterator

from famml_core import Episode, Name, Number, Schema, Symbol
from famml_core.schema.episode import Rows

BEHAVIOURS = ("roam", "collect", "escape", "fight")
PRIMARY, ALTERNATE = MODES = ("primary", "alternate")
HEALTH = 100
BAND, BANDS = 300, 10
"""Distances are kept in bands of 300 units. The last has no upper end."""
MIDDLES = [round((place + 0.5) * BAND) for place in range(BANDS)]
"""A distance that stands for each band."""
EDGE = 262_144
"""No Unreal level reaches further from its origin."""


def _amount(name: str, high: int, low: int = 0) -> Number:
    return Number(name, low, high, whole=True, clip=True)


STATE = Schema(
    _amount("health", HEALTH),
    Symbol("damaged", [False, True]),
    Symbol("enemy", [False, True]),
    Symbol("armed", [False, True]),
    Symbol("behaviour", BEHAVIOURS),
)
"""The paper's state: health, being damaged, enemy seen, enough ammunition, current behaviour."""

STEP = Schema(*STATE.channels, Symbol("action", BEHAVIOURS), Number("reward", -1, 1))

CIRCUMSTANCES = Schema(
    _amount("height", 5000, -5000),
    _amount("crossing", 5000),
    _amount("closing", 5000, -5000),
    _amount("rising", 5000, -5000),
)
"""How far the enemy is above the bot, and its speed across the line of fire, toward it, and up."""

FIRE = Schema(
    Name("weapon"),
    Symbol("mode", MODES),
    _amount("distance", BAND * BANDS),
    *CIRCUMSTANCES.channels,
    Number("firing", 0, 60, clip=True),
    _amount("damage", 10_000),
    _amount("harm", 10_000),
    _amount("kills", 100),
)
"""`firing` is in seconds, and `harm` is what the weapon did to the bot itself."""

PLACES = ("x", "y", "z", "enemy_x", "enemy_y", "enemy_z")
SIGHTING = Schema(
    Name("opponent"),
    Name("holding"),
    *(_amount(name, EDGE, -EDGE) for name in PLACES),
    Number("unseen", 0, 60, clip=True),
)
"""Where the bot and an opponent stood, its weapon, and the seconds since it was last in view."""

PICKUP = Schema(
    Name("item"),
    Symbol("raises", ["health", "armor", "nothing"]),
    _amount("by", 1000),
    _amount("up_to", 1000),
)

CROSSING = Schema(Name("start"), Name("end"), Symbol("passable", [False, True]))
"""One try of a link, whose ends are named as the server names them."""

STORY = Schema(
    *map(Name, ("killer", "victim", "cause")),
    *(_amount(name, EDGE, -EDGE) for name in ("apart", "place_x", "place_y", "ground")),
)
"""For the review: anyone's death with its place, or a square of the level with its height."""

FIGHT = Schema(
    _amount("second", 1_000_000),
    *STEP.channels,
    *FIRE.channels,
    Symbol("outcome", ["kill", "death"]),
    *SIGHTING.channels,
    *PICKUP.channels,
    *CROSSING.channels,
    *STORY.channels,
)


def band(distance: float) -> int:
    return min(int(distance // BAND), BANDS - 1)


def fights(match: Episode) -> Iterator[Episode]:
    """A match, cut after each kill or death. One that broke off still counts."""
    events = []
    for event in match:
        events.append(event)
        if event.get("outcome"):
            yield Episode(match.id, Rows(events))
            events = []
    yield Episode(match.id, Rows(events))
