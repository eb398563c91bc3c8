"""Which order served which goal, in the matches of the bot that wrote homes of format 1.

They are kept so that such a home opens whole. Today's bot neither adds to them nor reads them.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from famml_bots.noticing import Noticing
from famml_bots.sc2.recording.events import MEASURES
from famml_core import Episode, ProceduralMemory, Rule, Schema, Symbol
from famml_core.arrays import Doubles, Ints

UNTRIED = 0.1
"""The value of an order never given. One that does nothing for a goal falls below it at once."""
ENOUGH = {"supply": 8, "army": 3}
"""The rise in a goal's measure that earns the full reward, where that is not 1."""

# A snapshot refers to an order by its place here.
_ORDERS = {
    "Terran": """SCV SupplyDepot Refinery CommandCenter OrbitalCommand Barracks BarracksReactor
        BarracksTechLab Factory FactoryTechLab Starport EngineeringBay Armory
        MissileTurret Marine Marauder SiegeTank Medivac VikingFighter Stimpack
        ShieldWall TerranInfantryWeaponsLevel1 TerranInfantryWeaponsLevel2
        TerranInfantryWeaponsLevel3 TerranInfantryArmorsLevel1
        TerranInfantryArmorsLevel2 TerranInfantryArmorsLevel3""",
    "Protoss": """Probe Pylon Assimilator Nexus Gateway CyberneticsCore RoboticsFacility Forge
        TwilightCouncil RoboticsBay Zealot Stalker Immortal Colossus Observer Charge
        ProtossGroundWeaponsLevel1 ProtossGroundWeaponsLevel2 ProtossGroundWeaponsLevel3
        ProtossGroundArmorsLevel1 ProtossGroundArmorsLevel2 ProtossGroundArmorsLevel3""",
    "Zerg": """Drone Overlord Extractor Hatchery Lair SpawningPool RoachWarren EvolutionChamber
        HydraliskDen SporeCrawler Queen Zergling Roach Hydralisk Overseer
        GlialReconstitution EvolveGroovedSpines ZergMissileWeaponsLevel1
        ZergMissileWeaponsLevel2 ZergGroundArmorsLevel1 ZergGroundArmorsLevel2""",
}

Orders = tuple[Ints, Doubles]
"""Each order's place in `_ORDERS`, and its reward for each goal."""


class Habits(Noticing[Orders]):
    """One engine's, for each race."""

    kind = ProceduralMemory.kind

    def __init__(self) -> None:
        self.races: dict[str, ProceduralMemory] = {}

    def notice(self, episode: Episode) -> Orders | None:
        if not (measured := ~np.isnan(episode.numbers("gained_army"))).any():
            return None
        known = _ORDERS[episode.about["players"][0]["race"]].split()
        places = {name: place for place, name in enumerate(known)}
        actions = np.array([places.get(each, -1) for each in episode.column("action")])
        rows = (actions >= 0) & measured
        return actions[rows], _rewards(episode)[rows]

    def tally(self, episode: Episode, orders: Orders) -> None:
        memory, (actions, rewards) = self._of(episode.about["players"][0]["race"]), orders
        nodes = _nodes(memory)[actions]
        for action in dict.fromkeys(actions[(nodes < 0).any(axis=1)].tolist()):
            for goal, node in zip(MEASURES, _nodes(memory)[action], strict=True):
                if node < 0:
                    memory.insert({"goal": goal}, memory.actions.values[action], UNTRIED, 0)
            nodes = _nodes(memory)[actions]
        memory.practise(nodes.ravel(), rewards.ravel(), UNTRIED, episode.id)

    def rules(self) -> Iterator[Rule]:
        for _, memory in sorted(self.races.items()):
            yield from (rule for rule in memory.rules() if rule.then["value"] > UNTRIED)

    def snapshot(self) -> dict[str, Any]:
        return {race: memory.snapshot() for race, memory in self.races.items()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for race, saved in snapshot.items():
            self._of(race).restore(saved)

    def _of(self, race: str) -> ProceduralMemory:
        """An order shows its effect at once, so later rewards are not counted."""
        if race not in self.races:
            state, orders = Schema(Symbol("goal", MEASURES)), _ORDERS[race].split()
            self.races[race] = ProceduralMemory(
                state, orders, initial=UNTRIED, rate=0.3, discount=0
            )
        return self.races[race]


def _nodes(memory: ProceduralMemory) -> Ints:
    """[order, goal]: its rule, or -1."""
    weights, goals, orders = memory.art.weights, len(MEASURES), memory.actions.size
    nodes = np.full((orders, goals), -1)
    order, goal = weights[2 * goals :][:orders].argmax(axis=0), weights[:goals].argmax(axis=0)
    nodes[order, goal] = np.arange(len(memory))
    return nodes


def _rewards(episode: Episode) -> Doubles:
    """[event, goal]: the share of what is enough that it gained, less a little for what it took."""
    names = ["took_minerals", "took_gas", *(f"gained_{each}" for _, each in MEASURES.values())]
    amounts = np.array([*map(episode.numbers, names)]).T
    gained = (amounts[:, 2:] / [ENOUGH.get(goal, 1) for goal in MEASURES]).clip(0, 1)
    rewards: Doubles = gained * np.maximum(1 - (amounts[:, :1] + amounts[:, 1:2]) / 1000, 0.3)
    return rewards
