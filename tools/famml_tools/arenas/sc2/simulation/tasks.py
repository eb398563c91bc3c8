"""A unit's list of orders: taking one up, finishing it, dropping the lot."""

from ..kernels.combat import weapon_against
from ..kernels.records import NOBODY, Signal, Verb
from .cargo import fits
from .rules import Ability, Kind
from .world import Order, World

# How close to its point a unit must come.
NEAR_ENOUGH, ARMS_LENGTH = 0.1, 0.6
RALLY_UNITS, RALLY_WORKERS = 3673, 3690


def assign(world: World, slot: int, order: Order, queue: bool = False) -> None:
    """A unit in the midst of a firm spell takes the order up afterwards."""
    unit, cast = world.units[slot], world.casts.get(slot)
    verb, focus = int(unit["verb"]), int(unit["focus"])
    if not queue:
        drop_waiting(world, slot)
    world.waiting.setdefault(slot, []).append(order)
    unit["queued"] = True
    committed = verb == Verb.CHANNEL and cast is not None and cast.spell.firm
    if not (committed or (queue and verb not in (Verb.STOP, Verb.HOLD))):
        finish(world, slot)
        # An order that is given again does not spoil the blow that has begun.
        if unit["armed"] and order.ability.verb == Verb.ATTACK and verb <= Verb.ATTACK:
            unit["focus"] = focus
        else:
            unit["aimed"] = 0


def drop_all(world: World, slot: int) -> None:
    drop_waiting(world, slot)
    release(world, slot)


def interrupt(world: World, slot: int) -> None:
    """A spell takes a unit's orders away. One that is morphing or warping in goes on with that."""
    drop_waiting(world, slot)
    if int(world.units[slot]["verb"]) != Verb.MORPH and world.units[slot]["progress"] >= 1:
        release(world, slot)


def finish(world: World, slot: int) -> None:
    """End the order in hand and take up the next."""
    release(world, slot)
    unit, waiting = world.units[slot], world.waiting.get(slot)
    if waiting and waiting[0].retried:
        unit["verb"], unit["signal"] = Verb.RETRY, max(int(unit["signal"]), Signal.ARRIVED)
    elif waiting:
        order = waiting.pop(0)
        if not waiting:
            del world.waiting[slot]
        _begin(world, slot, order)
    unit["queued"] = slot in world.waiting


def in_hand(world: World, slot: int) -> Order:
    unit = world.units[slot]
    ability, point = world.rules.abilities[int(unit["ability"])], (unit["to_x"], unit["to_y"])
    return Order(ability, (float(point[0]), float(point[1])), int(unit["target"]))


def postpone(world: World, slot: int) -> None:
    """Put a move or an attack in hand back at the head of the list."""
    if Verb.ATTACK <= int(world.units[slot]["verb"]) <= Verb.MOVE:
        world.waiting.setdefault(slot, []).insert(0, in_hand(world, slot))


def future_kind(world: World, slot: int) -> Kind:
    """What the unit will be when it has done all that it was told."""
    abilities = [job.ability for job in world.jobs.get(slot, ())]
    if int(world.units[slot]["verb"]) == Verb.LAND:
        abilities.append(in_hand(world, slot).ability)
    abilities += [order.ability for order in world.waiting.get(slot, ())]
    changes = [ability for ability in abilities if ability.verb in (Verb.MORPH, Verb.LAND)]
    return changes[-1].makes if changes else world.kind(slot)


def fail(world: World, slot: int, result: int) -> None:
    unit = world.units[slot]
    world.owner(slot).errors.append((int(unit["tag"]), int(unit["ability"]), result))
    finish(world, slot)


def smart(world: World, slot: int, order: Order) -> Order | None:
    """What a right click means to this unit."""
    unit, verbs = world.units[slot], [Verb.RALLY, Verb.MOVE]
    if order.target != NOBODY:
        target = world.known(world.owner(slot))[order.target]
        ours = target["owner"] == unit["owner"]
        if not ours and not target["invulnerable"]:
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
        elif ours and (target["bunker"] or not target["burns"]) and fits(world, slot, order.target):
            return order
        elif ours and not unit["structure"] and fits(world, order.target, slot):
            verbs.insert(1, Verb.LOAD)
        elif ours and unit["battery"]:
            verbs.insert(1, Verb.HEAL)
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
    ability = next(iter(world.rules.orders.get(world.kind(site).name, ())), None)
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
                drop_waiting(world, slot)
            if int(world.units[slot]["verb"]) == Verb.RETRY:
                finish(world, slot)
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
    unit["fresh"] = True
    if order.point:
        unit["to_x"], unit["to_y"] = order.point
    if order.target != NOBODY:
        unit["near"] = unit["radius"] + world.units[order.target]["radius"] + ARMS_LENGTH
    match ability.verb:
        case Verb.BUILD if is_resumption(world, order):
            unit["verb"] = Verb.CONSTRUCT
            if not needs_builder(world, order.target, slot):
                finish(world, slot)
        case Verb.BUILD if ability.reach:
            unit["near"] = ability.reach
        case Verb.CAST | Verb.LOAD:
            unit["near"] += ability.reach + unit["reach_bonus"]
        case Verb.SMART if lift := world.rules.ability_to(Verb.LOAD, world.kind(order.target).id):
            unit["near"] += lift.reach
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


def is_paid_site(world: World, order: Order) -> bool:
    """Whether a waiting order is for a new structure, whose price has left the bank."""
    builds = order.ability.verb == Verb.BUILD and not order.retried
    return builds and not is_resumption(world, order)


def release(world: World, slot: int) -> None:
    unit = world.units[slot]
    verb = int(unit["verb"])  # A NumPy number is slow to compare with an enum.
    if verb == Verb.BUILD:
        world.refund(world.owner(slot), world.rules.abilities[int(unit["ability"])].price)
    elif verb == Verb.CHANNEL:
        world.end_cast(slot)
    elif verb == Verb.UNLOAD:
        world.unloading.pop(slot, None)
    elif verb == Verb.GATHER:
        unit["inside"] = NOBODY
        if unit["source"] != NOBODY and world.units[unit["source"]]["user"] == slot:
            world.units[unit["source"]]["user"] = NOBODY
    unit["verb"], unit["target"], unit["focus"] = Verb.STOP, NOBODY, NOBODY
    unit["timer"] = unit["walked"] = 0
    if int(unit["signal"]) < Signal.BUILT:
        unit["signal"] = Signal.NONE


def drop_waiting(world: World, slot: int) -> None:
    for order in world.waiting.pop(slot, ()):
        if is_paid_site(world, order):
            world.refund(world.owner(slot), order.ability.price)
    world.units[slot]["queued"] = False
