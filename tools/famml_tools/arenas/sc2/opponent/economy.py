"""How the script keeps its workers busy and spends its energy."""

import math
from itertools import product

import numpy as np
from s2clientprotocol.error_pb2 import Success

from ..kernels.records import Verb
from ..maps.terrain import Point
from ..simulation.commands import is_available
from ..simulation.placement import SiteChecker, snap
from .view import GATHER, SMART, View

MULE, CHRONO_BOOST, INJECT = 171, 3755, 251
QUEENS_TUMOR, TUMORS_TUMOR = 1694, 1733
MOST_TUMORS, QUEENS_WALK = 10, 50
INJECT_LEAD = 64  # A queen sets out this many loops before the last injection hatches.
SPARE_GAS = 300
FEWEST_MINERS = 8


def employ_workers(view: View) -> None:
    units, miners, bank = view.units, view.miners(), view.world.bank(view.player)
    attended = set(units["target"][view.ours & view.doing(Verb.CONSTRUCT)].tolist())
    jobs = [slot for slot in view.own(~view.ready & units["structure"]) if slot not in attended][:1]
    if bank.vespene < SPARE_GAS + bank.minerals / 2:
        for slot in view.own(units["refinery"] & (units["assigned"] < units["ideal"])):
            jobs += [slot] * int(units[slot]["ideal"] - units[slot]["assigned"])
    for slot in jobs[: max(len(miners) - FEWEST_MINERS, 0)]:
        miners.remove(worker := view.nearest(miners, view.place(slot)))
        view.order(SMART, [worker], target=slot)

    halls = view.own(units["hall"] & (units["ideal"] > 0))
    patches = np.flatnonzero(units["alive"] & units["mineral"]).tolist()
    if not halls or not patches:
        return
    vacancies = units["ideal"] - units["assigned"]
    emptiest, fullest = max(halls, key=vacancies.__getitem__), min(halls, key=vacancies.__getitem__)
    idle = view.doing(Verb.STOP)
    spare = [slot for slot in miners if idle[slot]]
    miners.sort(key=view.distances(view.place(fullest)).__getitem__)
    spare += miners[: max(min(vacancies[emptiest], -vacancies[fullest]), 0)]
    if bank.vespene > 2 * SPARE_GAS + bank.minerals:
        spare += view.own(view.harvesters("refinery") & (units["inside"] < 0))[:1]
    view.order(GATHER, spare, target=view.nearest(patches, view.place(emptiest)))


def cast_for_economy(view: View, keeps_a_scan: bool) -> None:
    """MULEs, chrono boosts and injections."""
    units, world = view.units, view.world

    def casters(ability: int) -> list[int]:
        casts = 2 if ability == MULE and keeps_a_scan else 1
        charged = units["energy"] >= casts * view.rules.abilities[ability].energy
        return view.own(view.able(ability) & charged & ~view.doing(Verb.CAST))

    halls = view.own(units["hall"] & view.ready)
    if halls and (orbitals := casters(MULE)):
        patches = np.flatnonzero(units["alive"] & units["mineral"] & (units["seen"] > 0)).tolist()
        if patches:
            richest = view.place(max(halls, key=units["ideal"].__getitem__))
            view.order(MULE, orbitals, target=view.nearest(patches, richest))
    if nexuses := casters(CHRONO_BOOST):
        busy = [
            s for s in view.own(units["structure"] & (units["boosted"] == 0)) if s in world.jobs
        ]
        if busy and view.player.finished["Pylon"]:
            view.order(CHRONO_BOOST, nexuses, target=busy[0])
    queens = casters(INJECT)
    awaited = units["target"][view.own(view.doing(Verb.CAST))].tolist()
    for hall in halls:
        if queens and hall not in awaited and units[hall]["buff_end"] < world.loop + INJECT_LEAD:
            queen = view.nearest(queens, view.place(hall))
            if math.dist(view.place(queen), view.place(hall)) < QUEENS_WALK:
                queens.remove(queen)
                view.order(INJECT, [queen], target=hall)


def spread_creep(view: View, towards: Point) -> None:
    """One tumour more, from a tumour or else from a queen with energy to spare."""
    units, abilities = view.units, view.rules.abilities
    if view.player.race != "Zerg" or len(view.own(units["tumor"])) >= MOST_TUMORS:
        return
    spare = units["energy"] >= abilities[INJECT].energy + abilities[QUEENS_TUMOR].energy
    for ability, able in (abilities[TUMORS_TUMOR], True), (abilities[QUEENS_TUMOR], spare):
        idle = view.own(view.able(ability.id) & view.doing(Verb.STOP) & able)
        if not (planters := [slot for slot in idle if is_available(view.world, slot, ability)]):
            continue
        planter = view.nearest(planters, towards)
        (x, y), checker = view.place(planter), SiteChecker(view.world, view.player)
        heading = math.atan2(towards[1] - y, towards[0] - x)
        for step, turn in product((9, 6), (0, 0.5, -0.5, 1, -1)):
            spot = x + step * math.cos(heading + turn), y + step * math.sin(heading + turn)
            site = snap(ability.makes, spot)
            in_a_base = any(math.dist(site, base) < 5 for base in view.world.terrain.bases)
            if not in_a_base and checker.judge(ability.makes, site) == Success:
                view.order(ability.id, [planter], site)
                return
