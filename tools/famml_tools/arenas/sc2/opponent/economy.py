"""How the script keeps its workers busy and spends its energy."""

import numpy as np

from ..kernels.records import Verb
from .view import GATHER, SMART, View

MULE, CHRONO_BOOST, INJECT = 171, 3755, 251
SPARE_GAS = 300
FEWEST_MINERS = 8


def employ_workers(view: View) -> None:
    units, miners, bank = view.units, view.miners(), view.world.bank(view.player)
    attended = set(units["target"][view.ours & view.doing(Verb.CONSTRUCT)].tolist())
    jobs = [slot for slot in view.own(~view.ready) if slot not in attended][:1]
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


def cast_for_economy(view: View) -> None:
    """MULEs, chrono boosts and injections."""
    units, world = view.units, view.world

    def casters(ability: int) -> list[int]:
        charged = units["energy"] >= view.rules.abilities[ability].energy
        return view.own(view.able(ability) & charged & ~view.doing(Verb.CAST))

    halls = view.own(units["hall"] & view.ready)
    if orbitals := casters(MULE):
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
        if queens and hall not in awaited and units[hall]["buff_end"] < world.loop + 64:
            queens.remove(queen := view.nearest(queens, view.place(hall)))
            view.order(INJECT, [queen], target=hall)
