"""A build order: typed, imported from a replay, or recalled."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.races import KITS
from famml_bots.sc2.memory import Sc2Memory
from famml_bots.sc2.names import Named, race_named, type_named
from famml_bots.sc2.replays.forms import UNITS_AN_ORDER
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.replays.ledger import collected
from famml_bots.sc2.replays.orders import Order
from famml_bots.sc2.roster import ALIASES
from replay_store.importing import id_of
from replay_store.sc2replay import LOOPS_A_SECOND, read_replay

SECONDS = 300
"""How much of a game is its build order, unless the caller says."""
MOST_AT_ONCE, LEAST_SUPPLY = 200, 8
ON_SCREEN = {
    "warpgate": "WarpGateResearch",
    "blink": "BlinkTech",
    "resonatingglaives": "AdeptPiercingAttack",
    "psionicstorm": "PsiStormTech",
    "combatshield": "ShieldWall",
    "concussiveshells": "PunisherGrenades",
    "metabolicboost": "zerglingmovementspeed",
    "pneumatizedcarapace": "overlordspeed",
    "centrifugalhooks": "CentrificalHooks",
}
"""The upgrades of common build orders, as the game's screen names them."""

_LINE = re.compile(
    r"(?:(?P<supply>\d+)\s+(?![x*]\s))?(?:(?P<minutes>\d+):(?P<seconds>[0-5]\d)\s+)?"
    r"(?:(?P<count>\d+)\s*[x*]\s+)?(?P<name>[a-z][a-z0-9 ]*?)(?:\s+[x*]\s*(?P<times>\d+))?"
    r"(?P<notes>(?:\s*\([^()]*\))*)",
    re.IGNORECASE | re.ASCII,
)
_GAS = re.compile(r"gas ?workers (\d+)", re.IGNORECASE)
_HEADING = re.compile(r"supply\s+time\s+order|.*\.SC2Replay: .*", re.IGNORECASE)
GAS_WORKERS = "gas workers"


@dataclass(frozen=True)
class Step:
    """One order. For Zerglings, that is a pair."""

    name: str
    second: float = 0
    supply: int = 0
    """It waits for this second, and for this much supply to be in use."""
    chrono: bool = False
    source: str = ""
    """For an add-on that is taken over from another building: its name there."""
    workers: int = 0
    """For the step `GAS_WORKERS`: how many mine gas from then on."""


@dataclass(frozen=True)
class BuildOrder:
    """What `Remembering.follow` takes. If it lists no worker, workers are made throughout."""

    steps: tuple[Step, ...]
    name: str = "the build order"

    @classmethod
    def typed(cls, text: str) -> "BuildOrder":
        """From steps such as "14 Pylon, 0:40 Gateway, 2 x Zealot (chrono), gas workers 2".

        They stand one on a line, or between commas. Raises a `ValueError` that quotes a bad one.
        """
        steps = [Step("")]
        for line in text.lstrip("\ufeff").splitlines():
            for part in re.split("[,;>](?![^()]*[)])", line.partition("#")[0]):
                part = " ".join(word for word in part.replace("\u00d7", "x").split() if word != "-")
                if part and not _HEADING.fullmatch(part):
                    steps += _typed(part, steps[-1])
        if len(steps) == 1:
            raise ValueError('a build order needs a step or more, such as "14 Pylon, 16 Gateway"')
        return cls(tuple(steps[1:]))

    @classmethod
    def of_replay(
        cls, path: str | Path, player: str = "", race: Named = "", until: float = SECONDS
    ) -> "BuildOrder":
        """Of the player with that name or race; of several, the winner. Up to a game second.

        Raises a `ValueError` if the file is no replay or has no such player.
        """
        data = Path(path).read_bytes()
        game = ReplayGame.read(id_of(data), read_replay(data))
        found = [
            each
            for each, _ in game.sides
            if player.casefold() in ("", each["name"].casefold())
            and (not race or each["race"] == race_named(race))
        ]
        if not found:
            known = ", ".join(f"{each['name']} ({each['race']})" for each, _ in game.sides)
            wanted = " ".join([race and race_named(race), "player", player]).strip()
            raise ValueError(f"{path} has no {wanted}: it has {known or 'nobody'}")
        chosen = max(found, key=lambda each: each["result"] == "victory")
        return cls.of_game(game, chosen, Sc2Memory().with_starter(), until)

    @classmethod
    def of_game(
        cls, game: ReplayGame, player: Player, memory: Sc2Memory, until: float = SECONDS
    ) -> "BuildOrder":
        """What was cancelled is left out. The workers on gas follow from the player's income."""
        orders = [each for each in memory.orders(game, player) if not each.cancelled]
        steps = [*_ordered(orders), *_moved(game, player, orders), *_on_gas(game, player, orders)]
        steps = sorted((each for each in steps if each.second <= until), key=lambda s: s.second)
        return cls(tuple(steps), f"{player['name']}'s build order")


def _typed(text: str, last: Step) -> list[Step]:
    """A step waits for at least what the one before it waits for."""
    if not (found := _LINE.fullmatch(text)):
        raise ValueError(f"cannot read the step {text!r}: write it as in '14 0:20 2 x Pylon'")
    number, word = int(found["supply"] or 0), found["name"].replace(" ", "")
    if 0 < number < LEAST_SUPPLY and not found["minutes"]:
        raise ValueError(f"the step {text!r} starts with no supply: for a count, write {number} x")
    second = 60 * int(found["minutes"] or 0) + int(found["seconds"] or 0)
    # A time says it all. The supply beside it may rest on a loss or a trick.
    supply = 0 if found["minutes"] else max(number, last.supply)
    step = Step("", max(second, last.second), supply, "chrono" in found["notes"].lower())
    count = int(found["count"] or found["times"] or 1)
    if not 0 < count <= MOST_AT_ONCE:
        raise ValueError(f"the step {text!r} must ask for 1 to {MOST_AT_ONCE}")
    if gas := _GAS.fullmatch(found["name"]):
        return [replace(step, name=GAS_WORKERS, workers=int(gas[1]))]
    try:
        name = ON_SCREEN.get(word.lower()) or type_named(word)
    except ValueError as error:
        raise ValueError(f"in the step {text!r}, {error}") from None
    count *= "cancelled" not in found["notes"].lower()
    return [replace(step, name=name)] * -(-count // UNITS_AN_ORDER.get(name, 1))


def _ordered(orders: Iterable[Order]) -> Iterator[Step]:
    made: dict[str, int] = {}
    for order in orders:
        made[order.name] = made.get(order.name, -1) + 1
        if made[order.name] % UNITS_AN_ORDER.get(order.name, 1) == 0:
            name = ALIASES.get(order.name, order.name)
            yield Step(name, round(order.second, 1), chrono=order.boosted > 0)


def _moved(game: ReplayGame, player: Player, orders: Sequence[Order]) -> Iterator[Step]:
    names = {game.life.unit[each.row]: each.name for each in orders if each.row >= 0}
    for loop, unit, name in game.addon_moves(player):
        if names.get(unit, name) != name:
            second = round(loop / LOOPS_A_SECOND - tuning.SWAP_SECONDS, 1)
            yield Step(name, second, source=names[unit])
            names[unit] = name


def _on_gas(game: ReplayGame, player: Player, orders: Sequence[Order]) -> Iterator[Step]:
    """The crews that would have mined what the player did, at the real game's rates."""
    seconds, amounts = collected(game.table, player["id"])
    gas = KITS[player["race"]].gas
    ready = np.array([o.ready or np.inf for o in orders if ALIASES.get(o.name, o.name) == gas])
    mined, crew = 0.0, -1
    for start, end in pairwise(np.unique(seconds).tolist()):
        buildings = int((ready < end - tuning.GAS_LAG).sum())
        rates = np.append(0, np.repeat(tuning.GAS_A_MINUTE, buildings).cumsum()) / 60
        # A worker that is sent now brings its first load a little later.
        span = tuning.GAS_SPAN
        wanted = (np.interp(start + tuning.GAS_LAG + span, seconds, amounts[:, 1]) - mined) / span
        best = int(np.abs(rates - wanted).argmin())
        if best != crew:
            yield Step(GAS_WORKERS, round(start, 1), workers=best)
            # One who is called off had been on the way to a load.
            mined -= max(crew - best, 0) * tuning.GAS_LAG * tuning.GAS_A_SECOND
            crew = best
        # A building that is finished within the window yields for only a part of it.
        share = np.clip((end - ready[ready < end - tuning.GAS_LAG]) / (end - start), 0, 1)
        mined += rates[crew] * (end - start) * (share.mean() if buildings else 0)
