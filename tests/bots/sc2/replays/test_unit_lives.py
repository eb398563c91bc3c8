import pytest

from famml_bots.sc2.replays.lives import NEVER, lives
from replay_store.sc2replay import read_replay
from tests.replay_fixtures import born, changed, died, finished, started, stats


@pytest.fixture
def live(make_replay):
    return lambda *events: lives(read_replay(make_replay(events=events)).events)


def story(life):
    names = [*life.names, None]
    columns = life.type, life.source, life.started, life.finished, life.morphed, life.died
    return [
        (names[type_], names[source], *loops)
        for type_, source, *loops in zip(*columns, strict=True)
    ]


def test_a_morph_ends_one_form_and_starts_the_next(live):
    life = live(
        born(10, 1, "Roach", 1),
        changed(20, 1, "RavagerCocoon"),
        changed(30, 1, "Ravager"),
        died(40, 1, killer_player=2),
    )
    assert story(life) == [
        ("Roach", None, 10, 10, 30, NEVER),
        ("Ravager", "Roach", 20, 30, NEVER, 40),
    ]


@pytest.mark.parametrize(
    "names",
    [
        ("SiegeTank", "SiegeTankSieged", "SiegeTank"),
        ("BarracksReactor", "Reactor", "FactoryReactor"),
        ("HellionTank", "Hellion", "HellionTank"),
        ("Overlord", "OverlordCocoon", "Overlord"),
    ],
)
def test_a_mode_or_a_cancelled_morph_is_the_same_life(live, names):
    life = live(born(1, 1, names[0], 1), changed(2, 1, names[1]), changed(3, 1, names[2]))
    assert story(life) == [(names[0], None, 1, 1, NEVER, NEVER)]


def test_a_zerg_building_comes_from_a_drone_and_a_tumor_does_not(live):
    life = live(
        born(0, 1, "Drone", 1),
        started(10, 2, "SpawningPool", 1),
        finished(20, 2),
        started(30, 3, "CreepTumor", 1),
        started(30, 4, "Pylon", 2),
    )
    assert story(life)[1:] == [
        ("SpawningPool", "Drone", 10, 20, NEVER, NEVER),
        ("CreepTumor", None, 30, NEVER, NEVER, NEVER),
        ("Pylon", None, 30, NEVER, NEVER, NEVER),
    ]


def test_a_hatchling_started_when_its_egg_was_laid(live):
    life = live(
        born(0, 1, "Larva", 1),
        changed(50, 1, "Egg"),
        born(320, 2, "Drone", 1, creator=1),
        changed(320, 1, "Larva"),
    )
    assert story(life)[1:] == [("Drone", None, 50, 320, NEVER, NEVER)]


def test_the_killer_is_the_form_that_it_had_at_the_time(live):
    life = live(
        born(0, 1, "Roach", 1),
        born(0, 2, "Marine", 2),
        born(0, 3, "Marine", 2),
        died(10, 2, killer_player=1, killer=1),
        changed(20, 1, "Ravager"),
        died(30, 3, killer_player=1, killer=1),
    )
    assert life.killer.tolist() == [-1, -1, 0, 1]
    assert life.killer_player.tolist() == [-1, -1, 1, 1]


def test_a_hallucination_is_marked_by_the_ability_that_made_it(live):
    life = live(
        born(0, 1, "Phoenix", 1, ability="StargateTrain"),
        born(0, 2, "Phoenix", 1, ability="HallucinationPhoenix"),
    )
    assert life.hallucinated.tolist() == [False, True]


def test_in_an_early_release_a_short_life_beside_a_sentry_is_in_doubt(live):
    life = live(
        born(0, 1, "Sentry", 1),
        *(born(100, unit, "Phoenix", 1) for unit in (2, 3, 4)),
        died(1060, 2, killer_player=1),
        died(500, 3, killer_player=2),
        stats(5000, 1),
    )
    assert life.hallucinated.tolist() == [False, True, False, False]
    assert life.doubtful.tolist() == [False, False, True, False]


def test_a_unit_whose_birth_was_not_recorded_is_left_out(live):
    assert story(live(changed(5, 1, "Lair"), died(9, 1))) == []
