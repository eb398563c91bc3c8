"""Which order served which goal, in the matches of the bot that wrote homes of format 1.

They are kept so that such a home opens whole. Today's bot neither adds to them nor reads them.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from famml_bots.sc2.recording.events import MEASURES
from famml_core import Episode, ProceduralMemory, Rule, Schema, Symbol
from famml_core.schema import Event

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


class Habits:
    """One engine's, for each race."""

    kind = ProceduralMemory.kind

    def __init__(self) -> None:
        self.races: dict[str, ProceduralMemory] = {}

    def absorb(self, episode: Episode) -> None:
        if not (orders := [event for event in episode if event.get("gained_army") is not None]):
            return
        memory = self._of(episode.about["players"][0]["race"])
        useless = {goal: memory.values({"goal": goal}) < UNTRIED for goal in MEASURES}
        for order in (each for each in orders if each["action"] in memory.actions.values):
            action, place = order["action"], memory.actions.place(order["action"])
            for goal in MEASURES:
                # Most orders do nothing for most goals.
                if (reward := _reward(goal, order)) or not useless[goal][place]:
                    value = memory.reinforce({"goal": goal}, action, reward, episode=episode.id)
                    useless[goal][place] = value < UNTRIED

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


def _reward(goal: str, order: Event) -> float:
    """The share of what is enough that an order gained, less a little for what it took."""
    gained = min(max(order[f"gained_{MEASURES[goal][1]}"] / ENOUGH.get(goal, 1), 0), 1)
    return float(gained * max(1 - (order["took_minerals"] + order["took_gas"]) / 1000, 0.3))
