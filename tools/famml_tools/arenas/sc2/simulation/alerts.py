"""What the game announces to a player."""

from s2clientprotocol import sc2api_pb2 as api

from ..kernels.records import NEUTRAL, Verb
from .rules import Ability
from .world import World

# Some types have an alert of their own, when they are made.
MADE = {
    "Archon": api.MergeComplete,
    "Mothership": api.MothershipComplete,
    "Nuke": api.NukeComplete,
}


def delivered(world: World, slot: int, ability: Ability) -> None:
    """A job is done. An add-on is announced as a structure is."""
    if ability.upgrade:
        alert = api.UpgradeComplete if "Level" in ability.upgrade.name else api.ResearchComplete
    elif ability.verb == Verb.ADDON or ability.product is None:
        return
    elif ability.makes.name in MADE:
        alert = MADE[ability.makes.name]
    elif ability.verb == Verb.MORPH:
        alert = api.MorphComplete if any(ability.price) else api.TransformationComplete
    else:
        worker = "worker" in ability.makes.traits
        alert = api.TrainWorkerComplete if worker else api.TrainUnitComplete
    world.owner(slot).alerts.add(alert)


def built(world: World, slot: int) -> None:
    kind = world.kind(slot)
    if "structure" not in kind.traits:
        alert = MADE.get(kind.name, api.WarpInComplete)
    else:
        attached = kind.name.endswith(("TechLab", "Reactor"))
        alert = api.AddOnComplete if attached else api.BuildingComplete
    world.owner(slot).alerts.add(alert)
    if kind.name == "NydusCanal":
        warn_enemy(world, slot, "NydusWormDetected")


def warn_enemy(world: World, slot: int, alert: str) -> None:
    world.players[3 - world.owner(slot).id].alerts.add(api.Alert.Value(alert))


def ended(world: World, slot: int) -> None:
    unit = world.units[slot]
    if unit["mineral"]:
        for miner in world.slots_where("source", slot):
            world.owner(miner).alerts.add(api.MineralsExhausted)
    elif unit["owner"] != NEUTRAL and unit["harvest"] and unit["health"] > 0:
        world.owner(slot).alerts.add(api.MULEExpired)
