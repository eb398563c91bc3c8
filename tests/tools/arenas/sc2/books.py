from collections import Counter

from famml_tools.arenas.sc2.kernels.records import Verb


def check_the_books(world):
    """The running totals agree with a count from scratch."""
    units = world.units[world.units["alive"]]
    for player in world.players.values():
        own = units[(units["owner"] == player.id) & (units["progress"] >= 1)]
        kinds = [world.rules.kinds[kind] for kind in own["kind"]]
        jobs = [
            job for slot, jobs in world.jobs.items() if world.owner(slot) is player for job in jobs
        ]
        eating = units["food"][units["owner"] == player.id].sum()
        assert player.food_used == eating + sum(job.ability.food for job in jobs if job.started)
        assert player.food_provided == own["provides"].sum()
        assert player.finished == Counter(name for kind in kinds for name in kind.counts_as)
        assert player.under_way.total() == len(jobs)
        assert min(world.bank(player)) >= 0
        assert world.spent[player.id].min() >= 0
    for column in ("target", "focus", "source", "inside", "addon", "user"):
        for unit in units[units[column] >= 0]:
            believed = (unit[column], unit["owner"]) in world.ghosts
            assert believed or world.units[unit[column]]["alive"], column
    notes = (world.jobs, world.waiting, world.rallies, world.buffs, world.casts, world.unloading)
    assert all(world.units[slot]["alive"] for note in notes for slot in note)
    check_that_nothing_is_stuck(world)


def check_that_nothing_is_stuck(world):
    """Whatever a unit waits for is still under way."""
    units = world.units
    awaited = {Verb.MORPH: world.jobs, Verb.CHANNEL: world.casts, Verb.RETRY: world.waiting}
    for verb, notes in awaited.items():
        assert all(s in notes or units[s]["signal"] for s in world.slots_where("verb", verb.value))
    growing = units[units["alive"] & (units["progress"] < 1) & ~units["burns"]]
    assert (growing["verb"] == Verb.CONSTRUCT.value).all()
    riders = units[units["alive"] & (units["inside"] >= 0) & ~units["stored"]]
    holds = units[riders["inside"]]
    assert ((holds["capacity"] > 0) | holds["refinery"]).all()
