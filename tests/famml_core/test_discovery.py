import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from famml_core import Discovery, Episode, Flags, Name, Number, Range, Schema, Symbol, consolidate
from famml_core.discovery.conditions import Bound, OneOf
from famml_core.discovery.mining import merged

WEAPONS = ["shock", "rocket", "flak", "link"]
ITEMS = ["armour", "amp", "shield"]


def fight(outcome=None):
    return Schema(
        Number("distance", 0, 3000),
        Number("health", 0, 100, whole=True),
        Number("height", -1, 1),
        Symbol("weapon", WEAPONS),
        Flags("has", ITEMS),
        Name("map"),
        outcome or Symbol("kill", [False, True]),
    )


def senses(random, count):
    return {
        "distance": random.uniform(0, 3000, count),
        "health": random.integers(0, 101, count),
        "height": random.uniform(-1, 1, count),
        "weapon": random.choice(WEAPONS, count),
        "has": [
            {item for item, on in zip(ITEMS, row, strict=True) if on}
            for row in random.random((count, 3)) < 0.5
        ],
        "map": random.choice(["Rankin", "Deck", "Albatross"], count),
    }


def fights(seed, planted, episodes=60, events=50, inside=0.9, outside=0.15):
    random = np.random.default_rng(seed)
    for number in range(episodes):
        seen = senses(random, events)
        seen["kill"] = random.random(events) < np.where(planted(seen), inside, outside)
        yield Episode(f"{seed}-{number}", seen)


def discover(episodes, schema=None, outcomes="kill"):
    discovery = Discovery(schema or fight(), outcomes)
    consolidate(episodes, discovery)
    return discovery


def mid_range_shock(seen):
    return (seen["weapon"] == "shock") & (seen["distance"] >= 600) & (seen["distance"] <= 1800)


def drift(random, count):
    """From 0 to 1, slowly, so that neighbouring events are nearly the same."""
    return np.abs((random.random() * 2 + random.normal(0, 0.03, count).cumsum()) % 2 - 1)


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_rule_comes_back_whole_and_alone(seed):
    (rule,) = discover(fights(seed, mid_range_shock)).rules()
    assert (rule.kind, rule.then) == ("discovered", {"kill": True})
    assert rule.given == {"distance": pytest.approx((600, 1800), abs=90), "weapon": "shock"}
    assert rule.confidence == pytest.approx(0.9, abs=0.1)
    assert rule.support == pytest.approx(3000 * 0.25 * 0.4 * 0.9, rel=0.2)


@pytest.mark.parametrize("seed", range(5))
def test_three_conditions_may_be_a_number_a_flag_and_a_name(seed):
    def planted(seen):
        amp = np.array(["amp" in has for has in seen["has"]])
        return (seen["health"] >= 40) & ~amp & (seen["map"] == "Deck")

    (rule,) = discover(fights(seed, planted, inside=1, outside=0)).rules()
    assert rule.text == "IF health >= 40 AND NOT amp AND map = Deck THEN kill"


@pytest.mark.parametrize("seed", range(5))
def test_two_planted_rules_stay_two(seed):
    def planted(seen):
        return mid_range_shock(seen) | ((seen["health"] >= 70) & (seen["height"] >= 0.2))

    rules = discover(fights(seed, planted, episodes=100)).rules()
    found = sorted(list(rule.given) for rule in rules)
    assert found == [["distance", "weapon"], ["health", "height"]]


def test_symbols_with_the_same_effect_share_a_rule():
    def planted(seen):
        return np.isin(seen["weapon"], ["rocket", "flak"]) & (seen["health"] <= 30)

    (rule,) = discover(fights(0, planted, inside=1, outside=0)).rules()
    assert rule.text == "IF health <= 30 AND weapon = rocket or flak THEN kill"


def test_neighbouring_boxes_merge_and_distant_ones_do_not():
    def box(low, high):
        return frozenset([Bound(0, 1, low), Bound(0, -1, high), OneOf(1, frozenset([0.0]))])

    table = np.array([np.arange(1000.0) // 10, np.arange(1000) % 2])
    hits = (table[1] == 0) & np.isin(table[0], [*range(10, 30), *range(70, 80)])
    boxes = merged([box(10, 19), box(70, 79), box(20, 29)], table, hits.astype(float))
    assert boxes == [box(10, 29), box(70, 79)]


@pytest.mark.parametrize("seed", range(5))
def test_a_number_outcome_is_given_as_a_range(seed):
    random, episodes = np.random.default_rng(seed), []
    for number in range(40):
        seen = senses(random, 50)
        seen["damage"] = random.uniform(0, 40, 50) + 50 * mid_range_shock(seen)
        episodes.append(Episode(str(number), seen))
    (rule,) = discover(episodes, fight(Number("damage", 0, 100)), "damage").rules()
    assert rule.given == {"distance": pytest.approx((600, 1800), abs=60), "weapon": "shock"}
    assert 39 <= rule.then["damage"].low <= 51
    assert rule.then["damage"].high is None


@pytest.mark.parametrize("seed", range(5))
def test_unknown_values_neither_hide_a_rule_nor_add_one(seed):
    random, episodes = np.random.default_rng(seed), list(fights(seed, mid_range_shock, 120))
    for episode in episodes:
        for name in ("distance", "weapon", "health", "kill"):
            episode.events[name] = np.ma.array(episode.events[name], mask=random.random(50) < 0.2)
    (rule,) = discover(episodes).rules()
    assert rule.given == {"distance": pytest.approx((600, 1800), abs=90), "weapon": "shock"}


@pytest.mark.parametrize("seed", range(5))
def test_three_long_matches_are_enough_for_an_outcome_that_varies_within_them(seed):
    (rule,) = discover(fights(seed, mid_range_shock, episodes=3, events=500)).rules()
    assert rule.given == {"distance": pytest.approx((600, 1800), abs=200), "weapon": "shock"}


@pytest.mark.parametrize("seed", range(3))
def test_who_wins_is_found_among_sixty_counts(seed):
    random, units = np.random.default_rng(seed), [f"unit{number}" for number in range(60)]
    counts = (Number(unit, 0, 200, whole=True) for unit in units)
    episodes = []
    for number in range(600):
        seen = dict(zip(units, random.poisson(4, (60, 2)), strict=True))
        strong = (seen["unit7"] >= 5) & (seen["unit30"] <= 4)
        seen["won"] = random.random(2) < np.where(strong, 0.85, 0.4)
        episodes.append(Episode(str(number), seen))
    (rule,) = discover(episodes, Schema(*counts, Symbol("won", [False, True])), "won").rules()
    assert rule.text == "IF unit7 >= 5 AND unit30 <= 4 THEN won"


@pytest.mark.parametrize("episodes", [3, 40])
@pytest.mark.parametrize("outcome", ["shuffled", "one an episode", "drifting"])
def test_outcomes_that_nothing_predicts_give_no_rule(outcome, episodes):
    schema = Schema(*(Number(name, 0, 1) for name in "abc"), Symbol("kill", [False, True]))
    events, alarms = 1500 // episodes, 0
    for seed in range(25):
        random, played = np.random.default_rng(seed), []
        for number in range(episodes):
            seen = {name: drift(random, events) for name in "abc"}
            seen["kill"] = {
                "shuffled": random.permutation(drift(random, events) > 0.6),
                "one an episode": np.full(events, random.random() < 0.5),
                "drifting": drift(random, events) > 0.6,
            }[outcome]
            played.append(Episode(f"{seed}-{number}", seen))
        alarms += bool(discover(played, schema).rules())
    # At a risk of 1%, two alarms in 25 runs would come less than 3 times in 100.
    assert alarms <= 1


def test_a_link_that_differs_from_episode_to_episode_is_no_rule():
    schema, alarms = Schema(Number("x", 0, 1), Symbol("kill", [False, True])), 0
    for seed in range(25):
        random, played = np.random.default_rng(seed), []
        for number in range(30):
            x = random.random(100)
            kill = (x > 0.5) ^ (random.random() < 0.5)
            played.append(Episode(f"{seed}-{number}", {"x": x, "kill": kill}))
        alarms += bool(discover(played, schema).rules())
    assert alarms <= 1


def test_a_rule_names_only_episodes_in_which_it_held():
    episodes = list(fights(0, mid_range_shock, episodes=300, events=1, inside=1, outside=0))
    (rule,) = discover(episodes).rules()
    assert len(rule.episodes) == rule.support
    assert set(rule.episodes) <= {each.id for each in episodes if each.events["kill"][0]}


def test_the_snapshot_levels_off_and_does_not_depend_on_order_or_restarts():
    episodes = list(fights(0, mid_range_shock, episodes=30, events=2000))
    whole, early = discover(episodes), discover(episodes[:14:-1]).snapshot()
    resumed = Discovery(fight(), "kill")
    resumed.restore(json.loads(json.dumps({**early, "events": 0})) | {"events": early["events"]})
    consolidate(episodes[:15], resumed)
    assert early["events"].nbytes == whole.snapshot()["events"].nbytes < 4e6
    assert np.array_equal(resumed.snapshot()["events"], whole.snapshot()["events"])
    assert resumed.rules() == whole.rules() != []


def test_a_restored_discovery_still_spells_names():
    restored = Discovery(fight(), "kill")
    restored.restore(discover(fights(0, lambda seen: seen["map"] == "Deck")).snapshot())
    assert [rule.text for rule in restored.rules()] == ["IF map = Deck THEN kill"]
    with pytest.raises(ValueError, match="not of these channels"):
        Discovery(fight(Number("kill", 0, 1)), "kill").restore(restored.snapshot())


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("distance", [1.0, float("nan")]),
        ("distance", np.array([1.0, np.nan])),
        ("distance", [1, 3001]),
        ("distance", [1, "2"]),
        ("distance", [(1, 2), (3, 4)]),
        ("distance", np.zeros((2, 2))),
        ("distance", 5),
        ("kill", [True]),
        ("weapon", ["shock", "spoon"]),
        ("has", ["amp", "amp"]),
        ("map", [1, 2]),
    ],
)
def test_a_bad_column_is_refused_by_name_and_changes_nothing(name, column):
    discovery = discover(fights(0, mid_range_shock, episodes=2))
    before = discovery.snapshot()
    with pytest.raises(ValueError, match=f"channel {name}"):
        discovery.absorb(Episode("bad", {"health": [1, 2], "kill": [True, False], name: column}))
    np.testing.assert_equal(discovery.snapshot(), before)


@pytest.mark.parametrize("outcomes", [[], ["score"], ["map"], ["has"]])
def test_outcomes_must_be_symbol_or_number_channels(outcomes):
    with pytest.raises(ValueError, match="channel"):
        Discovery(fight(), outcomes)


@settings(max_examples=40)
@given(
    st.lists(
        st.lists(st.tuples(st.none() | st.integers(0, 9), st.none() | st.integers(0, 3))),
        max_size=12,
    ),
    st.integers(1, 8),
)
@pytest.mark.filterwarnings("error")
def test_any_episodes_give_well_formed_rules(played, copies):
    schema = Schema(Number("x", 0, 9), Symbol("odd", [0, 1, 2, 3]), Number("y", 0, 3))
    episodes = [
        Episode.of(f"{copy}-{number}", ({"x": x, "odd": y, "y": y} for x, y in events))
        for number, events in enumerate(played)
        for copy in range(copies)
    ]
    for rule in discover(episodes, schema, ["odd", "y"]).rules():
        assert list(rule.given) == ["x"]
        assert rule.given["x"] != Range()
        assert rule.support >= len(rule.episodes) > 0
        assert 0 < rule.confidence <= 1
