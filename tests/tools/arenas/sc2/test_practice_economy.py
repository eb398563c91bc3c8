"""Mining, paying, building and training. Expected figures are the real game's."""

import pytest
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import raw_pb2 as raw
from sc2.ids.ability_id import AbilityId as A

from famml_tools.arenas.sc2.simulation.rules import Rules

MINUTE = 1344


def mined_in_a_minute(box):
    box.run(MINUTE // 2)
    before = box.bank()
    box.run(2 * MINUTE)
    return [(now - then) / 2 for now, then in zip(box.bank(), before, strict=True)]


def visible(box, name):
    return [unit for unit in box.all(name) if unit.display_type == raw.Visible]


@pytest.mark.parametrize(
    ("workers", "low", "high"), [(12, 650, 740), (16, 860, 960), (24, 1100, 1230), (32, 1100, 1230)]
)
def test_a_base_yields_what_a_real_one_does_and_saturates(box, workers, low, high):
    patch = visible(box, "MineralField")[0].tag
    for _ in range(workers - 12):
        box.order(A.SMART, box.put("SCV", 15, 15), patch)
    assert low <= mined_in_a_minute(box)[0] <= high


@pytest.mark.parametrize(("workers", "rate"), [(1, 58), (3, 163), (5, 163)])
def test_a_refinery_yields_what_a_real_one_does_and_hides_the_worker_inside(box, workers, rate):
    box.grant(75)
    builder, *others = [unit.tag for unit in box.all("SCV")[:workers]]
    geyser = visible(box, "VespeneGeyser")[0].tag
    assert box.order(A.HARVEST_GATHER, builder, geyser) == results.MustBuildRefineryFirst
    assert box.order(A.TERRANBUILD_REFINERY, builder, geyser) == results.Success
    box.run(600)
    box.order(A.HARVEST_GATHER, others, box.one("Refinery").tag)
    assert mined_in_a_minute(box)[1] == pytest.approx(rate, rel=0.08)
    assert box.one("Refinery").assigned_harvesters == workers
    listed = {box.run(10) or len(box.all("SCV")) for _ in range(10)}
    assert min(listed) == 11
    assert box.see().observation.player_common.food_workers == 12


def test_a_mule_brings_about_225_minerals_and_expires(box):
    box.put("Barracks", 30.5, 20.5)
    box.grant(150)
    hall = box.one("CommandCenter").tag
    assert box.order(A.UPGRADETOORBITAL_ORBITALCOMMAND, hall) == results.Success
    box.run(560)
    patch = visible(box, "MineralField")[0].tag
    assert box.order(A.CALLDOWNMULE_CALLDOWNMULE, hall, patch) == results.Success
    assert box.order(A.CALLDOWNMULE_CALLDOWNMULE, hall, patch) == results.NotEnoughEnergy
    box.run(1500)
    assert box.bank()[0] in (200, 225)
    assert not box.all("MULE")


def test_workers_move_on_from_a_patch_that_runs_out(box):
    patch = visible(box, "MineralField")[0].tag
    box.world.units["contents"][box.world.units["tag"] == patch] = 7
    box.run(400)
    view = box.see().observation
    assert list(view.raw_data.event.dead_units) == [patch]
    assert view.player_common.idle_worker_count == 0
    assert box.one("CommandCenter").ideal_harvesters == 14


def test_a_structure_is_paid_for_when_ordered_and_refunded_if_the_worker_is_called_off(box):
    box.grant(130)
    worker = box.one("SCV").tag
    assert box.order(A.TERRANBUILD_SUPPLYDEPOT, worker, (30.2, 19.8)) == results.Success
    assert box.bank() == (30, 0)
    assert box.see().observation.score.score_details.spent_minerals == 100
    [outline] = [unit for unit in box.units() if unit.display_type == raw.Placeholder]
    assert (outline.pos.x, outline.pos.y, outline.unit_type) == (30, 20, 19)
    box.order(A.STOP, worker)
    assert box.bank() == (130, 0)
    assert box.see().observation.score.score_details.spent_minerals == 0


def test_construction_halts_resumes_and_gives_supply_only_when_done(box):
    box.grant(100)
    first, second = [unit.tag for unit in box.all("SCV")[:2]]
    box.order(A.TERRANBUILD_SUPPLYDEPOT, first, (26, 18))
    box.run(300)
    box.order(A.HALT, first)
    progress = box.one("SupplyDepot").build_progress
    box.run(300)
    assert 0 < progress == box.one("SupplyDepot").build_progress < 1
    assert box.supply() == (12, 15)
    box.order(A.SMART, second, box.one("SupplyDepot").tag)
    box.run(400)
    assert (box.supply(), box.bank(), box.one("SupplyDepot").health) == ((12, 23), (0, 0), 400)


def test_cancelling_a_structure_returns_three_quarters(box):
    box.grant(100)
    box.order(A.TERRANBUILD_SUPPLYDEPOT, box.one("SCV").tag, (26, 18))
    box.run(200)
    assert box.order(A.CANCEL, box.one("SupplyDepot").tag) == results.Success
    assert (box.bank(), box.all("SupplyDepot")) == ((75, 0), [])


def test_the_second_worker_sent_to_one_site_fails_late_and_is_refunded(box):
    box.grant(200)
    for worker in box.all("SCV")[:2]:
        assert box.order(A.TERRANBUILD_SUPPLYDEPOT, worker.tag, (30, 20)) == results.Success
    box.run(200)
    [error] = box.see().action_errors
    assert (error.ability_id, error.result) == (319, results.CantBuildLocationInvalid)
    assert box.bank() == (100, 0)


def test_queued_units_are_paid_for_at_once_and_take_supply_as_they_start(box):
    box.grant(300)
    hall = box.one("CommandCenter").tag
    verdicts = [box.order(A.COMMANDCENTERTRAIN_SCV, hall) for _ in range(6)]
    assert verdicts == [results.Success] * 5 + [results.QueueIsFull]
    assert (box.bank(), box.supply()) == ((50, 0), (13, 15))
    box.run(271)
    assert len(box.all("SCV")) == 12
    box.run(1)
    assert len(box.all("SCV")) == 13
    box.run(1000)
    assert [order.progress for order in box.find(hall).orders] == [0, 0]
    before = box.bank()[0]
    box.order(A.CANCEL_LAST, hall)
    box.order(A.CANCEL_LAST, hall)
    assert box.bank()[0] == before + 100
    assert box.order(A.COMMANDCENTERTRAIN_SCV, hall) == results.NotEnoughFood


def test_refusals_carry_the_games_codes_and_cost_nothing(box):
    barracks = box.put("Barracks", 30.5, 20.5)
    box.grant(149)
    worker, hall = box.one("SCV").tag, box.one("CommandCenter").tag
    for ability, unit, target, code in [
        (A.TERRANBUILD_BARRACKS, worker, (30.5, 12.5), results.NotSupported),  # no depot
        (A.BARRACKSTRAIN_MARINE, hall, None, results.NotSupported),
        (A.BARRACKSTRAIN_MARAUDER, barracks, None, results.NotSupported),  # no tech lab
        (A.LIFT, worker, None, results.NotSupported),
        (A.TERRANBUILD_FACTORY, worker, (30.5, 12.5), results.NotEnoughMinerals),
        (A.BARRACKSTRAIN_REAPER, barracks, None, results.NotEnoughVespene),
        (A.TERRANBUILD_SUPPLYDEPOT, worker, (30, 20), results.CantBuildLocationInvalid),
        (A.TERRANBUILD_SUPPLYDEPOT, worker, (37, 37), results.CantBuildLocationInvalid),  # ramp
        (A.STOP, 12345, None, results.Error),
    ]:
        assert box.order(ability, unit, target) == code, ability
    assert box.bank() == (149, 0)


def test_a_reactor_trains_two_at_once_and_a_tech_lab_unlocks_marauders(box):
    doubled, teched = box.put("Barracks", 30.5, 20.5), box.put("Barracks", 30.5, 14.5)
    box.put("SupplyDepot", 26, 26)
    box.grant(300, 100)
    assert (
        box.order(A.BUILD_REACTOR, doubled) == box.order(A.BUILD_TECHLAB, teched) == results.Success
    )
    assert box.order(A.BARRACKSTRAIN_MARINE, doubled) == results.NotSupported
    box.run(800)
    assert box.find(doubled).add_on_tag == box.one("BarracksReactor").tag
    box.order(A.BARRACKSTRAIN_MARINE, doubled)
    box.order(A.BARRACKSTRAIN_MARINE, doubled)
    box.order(A.BARRACKSTRAIN_MARAUDER, teched)
    box.run(400)
    assert len(box.all("Marine")) == 2
    box.run(80)
    assert (len(box.all("Marauder")), box.bank()) == (1, (0, 0))


def test_an_add_on_needs_its_ground_free(box):
    barracks = box.put("Barracks", 30.5, 20.5)
    box.put("SupplyDepot", 33, 21)
    box.grant(50, 25)
    assert box.order(A.BUILD_TECHLAB, barracks) == results.CantFindPlacementLocation


def test_the_ability_query_heeds_tech_and_money(box):
    def offered(free):
        asked = [{"unit_tag": barracks}]
        answer = box.query(abilities=asked, ignore_resource_requirements=free)
        return {ability.ability_id for ability in answer.abilities[0].abilities} & {560, 561, 563}

    barracks = box.put("Barracks", 30.5, 20.5)
    assert (offered(False), offered(True)) == ({560}, {560, 561})


def test_repair_costs_a_quarter_of_the_price(box):
    tank = box.put("SiegeTank", 26, 18, health=1)
    box.grant(100, 100)
    box.order(A.EFFECT_REPAIR, box.one("SCV").tag, tank)
    box.run(900)
    assert box.find(tank).health == 175
    assert box.bank() == pytest.approx((100 - 150 / 4, 100 - 125 / 4), abs=1)


def test_a_changed_price_is_what_the_order_takes(new_sandbox):
    box = new_sandbox(Rules({"SCV": (35, 0)}))
    box.order(A.COMMANDCENTERTRAIN_SCV, box.one("CommandCenter").tag)
    assert box.bank() == (15, 0)


@pytest.mark.parametrize("prices", [{"Dragoon": (1, 1)}, {"Marine": (-1, 0)}, {"MULE": (1, 1)}])
def test_a_price_that_cannot_apply_is_refused_by_name(prices):
    with pytest.raises(ValueError, match=next(iter(prices))):
        Rules(prices)
