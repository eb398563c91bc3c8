"""The macro experiment's game: four minutes of Terran economy on the practice server.

It speaks the game's protocol without a socket, and knows only what the responses show.
"""

import math
from collections import defaultdict
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from s2clientprotocol import error_pb2 as results
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from sc2.ids.ability_id import AbilityId

from famml_bots.sc2.recording.receipts import code_name, turned_down
from famml_tools.arenas.sc2 import MAPS
from famml_tools.arenas.sc2.protocol.session import Session
from famml_tools.arenas.sc2.simulation.rules import Rules
from famml_tools.errors import Failure

WAIT = "Wait"
UNITS = {
    "SCV": "CommandCenter",
    "Marine": "Barracks",
    "Reaper": "Barracks",
    "Hellion": "Factory",
    "Medivac": "Starport",
}
"""Who takes each order. What an order costs and needs is for the agent to learn."""
BUILDINGS = ("SupplyDepot", "Refinery", "Barracks", "EngineeringBay", "Factory", "Starport")
ACTIONS = (WAIT, *UNITS, *BUILDINGS)

GAME_LOOPS = 5440
TURN_LOOPS = 136
"""Half the time of an SCV. That makes 40 turns, about as many orders as the income can pay for."""
GATHER = AbilityId.HARVEST_GATHER.value
GATHERING = AbilityId.HARVEST_GATHER_SCV.value

Point = tuple[float, float]


class Tally(NamedTuple):
    resources: float
    """Minerals and gas gathered."""
    units: float
    buildings: float


class BuildUp:
    """One game. Each turn takes one order, or `WAIT`, and a refused order uses up its turn."""

    def __init__(self, seed: int) -> None:
        self._session = Session(_rules())
        rival = {"type": api.Computer, "race": "Terran", "difficulty": api.VeryEasy}
        self._ask(
            create_game={
                "local_map": {"map_path": f"{MAPS[0]}.SC2Map"},
                "player_setup": [{"type": api.Participant}, rival],
                "random_seed": seed,
            }
        )
        self._ask(join_game={"race": "Terran", "options": {"raw": True, "score": True}})
        data = self._ask(data={"unit_type_id": True}).units
        self._names = {each.unit_id: each.name for each in data}
        self._abilities = {each.name: each.ability_id for each in data}
        self._look()
        hall = _place(self._own["CommandCenter"][0])
        near = [u for u in self._view.raw_data.units if math.dist(_place(u), hall) < 10]
        self._patches = [unit.tag for unit in near if unit.mineral_contents]
        self._geysers = [unit.tag for unit in near if unit.vespene_contents]
        self._sites = self._find_sites(hall, [_place(u) for u in near if u.alliance == raw.Neutral])

    @property
    def over(self) -> bool:
        return bool(self._view.game_loop >= GAME_LOOPS)

    def senses(self) -> dict[str, Any]:
        common = self._view.player_common
        return {
            "minerals": common.minerals,
            "gas": common.vespene,
            "supply": max(common.food_cap - common.food_used, 0),
            "has": frozenset(name for name in BUILDINGS if self._ready(name)),
        }

    def available(self) -> list[str]:
        """The orders that have a free maker and a site, whether or not they can be paid for."""
        units = [name for name, maker in UNITS.items() if self._idle(maker)]
        sited = [name for name in BUILDINGS if self._places(name)] if self._miners else []
        return [WAIT, *units, *sited]

    def tally(self) -> Tally:
        """The units that are finished, and the buildings that are at least begun."""
        score, common = self._view.score.score_details, self._view.player_common
        return Tally(
            score.collected_minerals + score.collected_vespene,
            common.food_workers + common.army_count,
            sum(len(self._own[name]) for name in ("CommandCenter", *BUILDINGS)),
        )

    def play(self, action: str) -> dict[str, Any]:
        """Give an order and play the turn; gives what came of it, as `OrderRules` takes it."""
        before = self._spent()
        code = results.Success if action == WAIT else self._order(action)
        self._keep_workers_busy()
        self._ask(step={"count": TURN_LOOPS})
        mishaps = self._look()
        if action == WAIT:
            return {}
        if code != results.Success:
            return turned_down(code_name(code))
        if mishaps:  # A builder that fails is refunded, which hides this order's price.
            return {"outcome": "paid"}
        took = {f"took_{name}": now - before[name] for name, now in self._spent().items()}
        return {"outcome": "paid", **took}

    def _ask(self, **request: Any) -> Any:
        response = self._session.respond(api.Request(**request))
        if response.error:
            raise Failure(f"the practice server refused a request: {response.error[0]}")
        return getattr(response, *request)

    def _look(self) -> bool:
        """Take a new observation; gives whether an accepted order has failed since the last."""
        seen = self._ask(observation={})
        self._view = seen.observation
        self._own: dict[str, list[Any]] = defaultdict(list)
        for unit in self._view.raw_data.units:
            if unit.alliance == raw.Self:
                self._own[self._names[unit.unit_type]].append(unit)
        refineries = {unit.tag for unit in self._own["Refinery"]}
        self._miners = [
            unit
            for unit in self._own["SCV"]
            if len(unit.orders) == 1
            and unit.orders[0].ability_id == GATHERING
            and unit.orders[0].target_unit_tag not in refineries
        ]
        return bool(seen.action_errors)

    def _spent(self) -> dict[str, float]:
        score = self._view.score.score_details
        used = self._view.player_common.food_used
        return {"minerals": score.spent_minerals, "gas": score.spent_vespene, "supply": used}

    def _find_sites(self, hall: Point, resources: list[Point]) -> list[Point]:
        """Sites on a lattice that leaves lanes, clear of the mineral line; the nearest last."""
        steps = range(-24, 25, 4)
        points = [(hall[0] + x, hall[1] + y) for x, y in product(steps, steps)]
        points = [p for p in points if min(math.dist(p, each) for each in resources) > 6]
        largest = self._abilities["Barracks"]
        asked = [{"ability_id": largest, "target_pos": {"x": x, "y": y}} for x, y in points]
        query = {"placements": asked, "ignore_resource_requirements": True}
        answers = zip(points, self._ask(query=query).placements, strict=True)
        free = [point for point, answer in answers if answer.result == results.Success]
        return sorted(free, key=lambda point: -math.dist(point, hall))

    def _ready(self, name: str) -> list[Any]:
        return [unit for unit in self._own[name] if unit.build_progress == 1]

    def _idle(self, name: str) -> list[Any]:
        return [unit for unit in self._ready(name) if not unit.orders]

    def _places(self, building: str) -> list[Any]:
        return self._geysers if building == "Refinery" else self._sites

    def _order(self, action: str) -> int:
        if action in UNITS:
            return self._command(self._abilities[action], self._idle(UNITS[action])[0])
        places = self._places(action)
        code = self._command(self._abilities[action], self._miners.pop(), places[-1])
        if code == results.Success or turned_down(code_name(code))["outcome"] == "failed":
            places.pop()
        return code

    def _keep_workers_busy(self) -> None:
        for worker in self._idle("SCV"):
            self._command(GATHER, worker, self._patches[worker.tag % len(self._patches)])
        for refinery in self._ready("Refinery"):
            if refinery.assigned_harvesters < refinery.ideal_harvesters and self._miners:
                self._command(GATHER, self._miners.pop(), refinery.tag)

    def _command(self, ability: int, unit: Any, target: Point | int | None = None) -> int:
        command: dict[str, Any] = {"ability_id": ability, "unit_tags": [unit.tag]}
        if isinstance(target, int):
            command["target_unit_tag"] = target
        elif target:
            command["target_world_space_pos"] = {"x": target[0], "y": target[1]}
        actions = [{"action_raw": {"unit_command": command}}]
        return int(self._ask(action={"actions": actions}).result[0])


@cache
def _rules() -> Rules:
    return Rules()


def _place(unit: Any) -> Point:
    return unit.pos.x, unit.pos.y
