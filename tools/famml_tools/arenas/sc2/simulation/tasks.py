"""A unit's list of orders: taking one up, finishing it, dropping the lot."""

from s2clientprotocol import error_pb2 as results

from ..kernels.combat import weapon_against
from ..kernels.records import NOBODY, Signal, Verb
from . import spells
from .placement import SiteChecker
from .rules import Ability
from .world import Order, World

# How close to its point a unit must come.
NEAR_ENOUGH, ARMS_LENGTH = 0.1, 0.6
TUMOR_REACH = 10
RALLY_UNITS, RALLY_WORKERS = 3673, 3690


def assign(world: World, slot: int, order: Order, queue: bool = False) -> None:
    unit = world.units[slot]
    if queue and int(unit["verb"]) not in (Verb.STOP, Verb.HOLD):
        world.waiting.setdefault(slot, []).append(order)
        unit["queued"] = True
    else:
        drop_all(world, slot)
        _begin(world, slot, order)


def drop_all(world: World, slot: int) -> None:
    _drop_waiting(world, slot)
    _release(world, slot)


def finish(world: World, slot: int) -> None:
    """End the order in hand and take up the next."""
    _release(world, slot)
    if waiting := world.waiting.get(slot):
        order = waiting.pop(0)
        if not waiting:
            del world.waiting[slot]
        _begin(world, slot, order)
    world.units[slot]["queued"] = slot in world.waiting


def fail(world: World, slot: int, result: int) -> None:
    unit = world.units[slot]
    world.owner(slot).errors.append((int(unit["tag"]), int(unit["ability"]), result))
    finish(world, slot)


def arrive(world: World, slot: int) -> None:
    unit = world.units[slot]
    match int(unit["verb"]):
        case Verb.BUILD:
            _start_building(world, slot)
        case Verb.BOARD if unit["target"] != NOBODY and fits(world, slot, int(unit["target"])):
            carrier = unit["target"]
            drop_all(world, slot)
            unit["inside"] = carrier
        case Verb.CAST if unit["target"] != NOBODY:
            ability = world.rules.abilities[int(unit["ability"])]
            if unit["energy"] >= ability.energy:
                spells.cast(world, slot, Order(ability, None, int(unit["target"])))
            finish(world, slot)
        case Verb.UNLOAD:
            unload(world, slot)
            finish(world, slot)
        case Verb.PATROL:
            ability = world.rules.abilities[int(unit["ability"])]
            turn = Order(ability, world.position(slot))
            if slot in world.waiting and world.waiting[slot][-1].ability is ability:
                world.waiting[slot].append(turn)
            finish(world, slot)
        case _:
            finish(world, slot)


def fits(world: World, slot: int, carrier: int) -> bool:
    unit, hold = world.units[slot], world.units[carrier]
    taken = world.units["cargo_size"][world.slots_where("inside", carrier)].sum()
    welcome = not hold["bunker"] or bool(world.kind(slot).traits & {"infantry", "worker"})
    welcome &= bool(unit["progress"] >= 1)
    ready = hold["progress"] >= 1 and hold["owner"] == unit["owner"] and slot not in world.jobs
    return bool(welcome and ready and 0 < unit["cargo_size"] <= hold["capacity"] - taken)


def unload(world: World, carrier: int) -> None:
    for slot in world.slots_where("inside", carrier):
        world.units[slot]["inside"] = world.units[slot]["focus"] = NOBODY


def smart(world: World, slot: int, order: Order) -> Order | None:
    """What a right click means to this unit."""
    unit, verbs = world.units[slot], [Verb.RALLY, Verb.MOVE]
    if order.target != NOBODY:
        target = world.known(world.owner(slot))[order.target]
        ours = target["owner"] == unit["owner"]
        if target["owner"] in world.players and not ours:
            armed = weapon_against(world.weapons, unit, target)["damage"] > 0
            verbs.insert(1, Verb.ATTACK if armed else Verb.MOVE)
        elif ours and needs_builder(world, order.target, slot):
            return Order(
                world.rules.orders[world.kind(order.target).name][0], order.point, order.target
            )
        elif unit["hall"] and (target["mineral"] or target["refinery"]):
            return Order(worker_rally(world, slot), order.point, order.target)
        elif target["mineral"] or (ours and target["refinery"] and unit["worker"]):
            verbs.insert(1, Verb.GATHER)
        elif ours and target["hall"] and unit["load"] and target["progress"] >= 1:
            verbs.insert(1, Verb.RETURN)
        elif ours and fits(world, slot, order.target):
            return order
        elif ours and is_repairable(world, order.target, slot):
            verbs.insert(1, Verb.REPAIR)
    abilities = (world.rules.ability_to(verb, int(unit["kind"])) for verb in verbs)
    ability = next(filter(None, abilities), None)
    return Order(ability, order.point, order.target) if ability else None


def worker_rally(world: World, hall: int) -> Ability:
    return next(a for a in world.rules.usable[world.kind(hall).id] if a.remap == RALLY_WORKERS)


def needs_builder(world: World, site: int, slot: int) -> bool:
    if world.units[site]["progress"] >= 1:
        return False
    ability = world.rules.orders[world.kind(site).name][0]
    others = [other for other in world.slots_where("target", site) if other != slot]
    attended = (world.units["verb"][others] == Verb.CONSTRUCT).any()
    return ability in world.rules.usable[world.kind(slot).id] and not attended


def is_repairable(world: World, target: int, slot: int) -> bool:
    unit = world.units[target]
    damaged = unit["progress"] >= 1 and unit["health"] < unit["health_max"]
    return bool(damaged and target != slot and "Mechanical" in world.kind(target).row["attributes"])


def erase(world: World, slot: int, mourned: bool = True) -> None:
    """Take a unit away. Orders on it last for as long as their player believes that it stands."""
    drop_all(world, slot)
    seen = int(world.units[slot]["seen"])
    world.rallies.pop(slot, None)
    world.erase(slot, mourned)
    for column in ("focus", "user", "addon"):
        world.units[column][world.units[column] == slot] = NOBODY
    for player in world.players:
        if (slot, player) not in world.ghosts:
            _forget(world, slot, player, bool(seen & player))


def clear_ghosts(world: World) -> None:
    for slot, player in list(world.ghosts):
        if not world.players[player].memory[slot]["alive"]:
            _forget(world, slot, player, witnessed=False)
            world.ghosts.remove((slot, player))


def _forget(world: World, gone: int, player: int, witnessed: bool) -> None:
    """Clear a player's references to a dead unit, before its slot is used again."""
    ours = world.units["owner"] == player
    for slot, orders in list(world.waiting.items()):
        if ours[slot]:
            kept = [_without(order, gone) for order in orders]
            world.waiting[slot] = [order for order in kept if order]
            if not world.waiting[slot]:
                _drop_waiting(world, slot)
    for slot, rallies in world.rallies.items():
        for key, rally in rallies.items():
            if rally.target == gone and ours[slot]:
                rallies[key] = Order(rally.ability, rally.point)
    for slot in filter(ours.__getitem__, world.slots_where("target", gone)):
        unit, verb = world.units[slot], int(world.units[slot]["verb"])
        was_mineral = verb == Verb.GATHER and world.units[gone]["mineral"]
        if was_mineral or (verb <= Verb.MOVE and not witnessed) or verb == Verb.RETURN:
            unit["target"], unit["timer"] = NOBODY, 0
        else:
            finish(world, slot)
    world.units["source"][ours & (world.units["source"] == gone)] = NOBODY


def _without(order: Order, gone: int) -> Order | None:
    if order.target != gone:
        return order
    return Order(order.ability, order.point) if order.ability.verb == Verb.GATHER else None


def _begin(world: World, slot: int, order: Order) -> None:
    unit, ability = world.units[slot], order.ability
    unit["verb"] = Verb.BOARD if ability.verb == Verb.SMART else ability.verb
    unit["ability"], unit["target"], unit["near"] = ability.id, order.target, NEAR_ENOUGH
    if order.point:
        unit["to_x"], unit["to_y"] = order.point
    if order.target != NOBODY:
        unit["near"] = unit["radius"] + world.units[order.target]["radius"] + ARMS_LENGTH
    match ability.verb:
        case Verb.BUILD if is_resumption(world, order):
            unit["verb"] = Verb.CONSTRUCT
            if not needs_builder(world, order.target, slot):
                finish(world, slot)
        case Verb.BUILD if unit["tumor"]:
            unit["near"] = TUMOR_REACH
        case Verb.CAST:
            unit["near"] += float(ability.row["range"] or 0)
        case Verb.BUILD:
            unit["near"] = ability.makes.number("radius") + unit["radius"] + 0.3
        case Verb.GATHER:
            unit["source"] = order.target
        case Verb.RETURN:
            unit["target"] = NOBODY
        case Verb.PATROL if slot not in world.waiting:
            assign(world, slot, Order(ability, world.position(slot)), queue=True)
        case Verb.STOP:
            finish(world, slot)


def is_resumption(world: World, order: Order) -> bool:
    """Whether a build order points at a structure that was begun, and so is paid for."""
    return order.target != NOBODY and not world.units[order.target]["geyser"]


def _release(world: World, slot: int) -> None:
    unit = world.units[slot]
    verb = int(unit["verb"])  # A NumPy number is slow to compare with an enum.
    if verb == Verb.BUILD:
        world.refund(world.owner(slot), world.rules.abilities[int(unit["ability"])].price)
    if verb == Verb.GATHER:
        unit["inside"] = NOBODY
        if unit["source"] != NOBODY and world.units[unit["source"]]["user"] == slot:
            world.units[unit["source"]]["user"] = NOBODY
    unit["verb"], unit["target"], unit["focus"] = Verb.STOP, NOBODY, NOBODY
    unit["timer"] = unit["walked"] = 0
    if int(unit["signal"]) < Signal.BUILT:
        unit["signal"] = Signal.NONE


def _drop_waiting(world: World, slot: int) -> None:
    for order in world.waiting.pop(slot, ()):
        if order.ability.verb == Verb.BUILD and not is_resumption(world, order):
            world.refund(world.owner(slot), order.ability.price)
    world.units[slot]["queued"] = False


def _start_building(world: World, slot: int) -> None:
    unit, player = world.units[slot], world.owner(slot)
    ability = world.rules.abilities[int(unit["ability"])]
    site = float(unit["to_x"]), float(unit["to_y"])
    verdict = SiteChecker(world, player, truly=True).judge(ability.makes, site)
    if not player.meets(ability):
        verdict = results.BuildTechRequirementsNotMet
    if unit["energy"] < ability.energy or unit["recharge"]:
        verdict = results.NotEnoughEnergy
    if verdict != results.Success:
        fail(world, slot, verdict)
        return
    spells.pay_energy(world, slot, ability)
    attended = world.rules.ability_to(Verb.HALT, int(unit["kind"])) is not None
    if attended:
        structure = world.spawn(ability.makes, player.id, site, finished=False)
    else:
        structure = world.grow(ability.makes, player.id, site)
    if (geyser := unit["target"]) != NOBODY:
        world.units[structure]["source"] = geyser
        world.units[structure]["contents"] = world.units[geyser]["contents"]
    unit["verb"], unit["target"] = Verb.CONSTRUCT, structure
    if ability.makes.row["base"]:  # A drone becomes what it builds.
        erase(world, slot, mourned=False)
    elif not attended:
        finish(world, slot)
