import json
import subprocess
import sys
import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from famml_core import (
    Agent,
    Episode,
    EpisodicMemory,
    Flags,
    Name,
    Network,
    Number,
    ProceduralMemory,
    Schema,
    Symbol,
    Timelines,
    consolidate,
)
from famml_core.consolidation import eventwise

LETTERS = "abcdefghijklmnopqrstuvwxyz"


def mixed():
    return Schema(
        Number("x", -10, 3000),
        Number("gas", 0, 100, whole=True, clip=True),
        Symbol("action", ["run", "fight", "hide"]),
        Flags("has", ["amp", "armour"]),
        Name("place"),
    )


EVENTS = st.fixed_dictionaries(
    {
        "x": st.none() | st.floats(-10, 3000),
        "gas": st.none() | st.integers(0, 500),
        "action": st.sampled_from([None, "run", "fight", "hide"]),
        "has": st.none() | st.frozensets(st.sampled_from(["amp", "armour"])),
        "place": st.none() | st.text(max_size=3),
    }
)


def spelled(word):
    return [{"letter": letter} for letter in word]


def knowing(*words, **options):
    memory = EpisodicMemory(Schema(Symbol("letter", LETTERS)), **options)
    consolidate((Episode.of(word, spelled(word)) for word in words), memory)
    return memory


def words_in(memory):
    return ["".join(episode.events["letter"]) for episode in memory.values()]


@settings(max_examples=50)
@given(st.lists(st.lists(EVENTS, min_size=1, max_size=6), max_size=6), st.integers(1, 30))
def test_playback_is_exact_through_forgetting_and_a_snapshot(played, capacity):
    memory, restored = EpisodicMemory(mixed(), capacity=capacity), EpisodicMemory(mixed())
    origin = {"engine": "sc2", "version": "5.0", "about": {"result": "victory"}}
    episodes = [Episode.of(str(number), events, **origin) for number, events in enumerate(played)]
    consolidate(episodes, memory)
    saved = memory.snapshot().items()
    restored.restore({k: v if hasattr(v, "shape") else json.loads(json.dumps(v)) for k, v in saved})
    assert all(episode == episodes[int(episode.id)] for episode in memory.values())
    assert dict(restored) == dict(memory)
    assert memory.size <= capacity or len(memory) == 1
    assert not played or played[-1] in [list(episode) for episode in memory.values()]


def test_playback_feeds_consolidation():
    def follows(previous, event):
        return previous and {"before": previous["letter"], "letter": event["letter"]}

    schema = Schema(Symbol("before", LETTERS), Symbol("letter", LETTERS))
    network = Network("follows", schema, then="letter", notice=eventwise(follows))
    assert consolidate(knowing("banana", "cab").values(), network) == 2
    counts = {rule.given["before"] + rule.then["letter"]: rule.support for rule in network.rules()}
    assert counts == {"ba": 1, "an": 2, "na": 2, "ca": 1, "ab": 1}


@pytest.mark.parametrize(
    ("cue", "word"),
    [
        ("sil", "silent"),
        ("lsn", "listen"),
        ("ent", "silent"),
        ("nlst", "enlist"),
        ("lixten", "listen"),
    ],
)
def test_order_tells_apart_episodes_with_the_same_events(cue, word):
    assert knowing("listen", "silent", "enlist").recall(spelled(cue)).episode.id == word


@given(
    st.lists(st.text("abc", min_size=1, max_size=7), min_size=1, max_size=6),
    st.text("abcd", min_size=1, max_size=9),
)
def test_the_match_is_the_longest_common_subsequence_and_no_longer_episode_wins_with_less(
    words, cue
):
    def common(word):
        parts = (set(combinations(word, n)) & set(combinations(cue, n)) for n in range(8))
        return max(n for n, shared in enumerate(parts) if shared)

    found = knowing(*words, vigilance=0).recall(spelled(cue))
    rivals = [word for word in words if len(word) <= len(found.episode)]
    assert common(found.episode.id) == max(map(common, rivals))
    assert found.match == pytest.approx(common(found.episode.id) / len(cue), abs=0.002)


def test_a_flawed_fit_goes_to_the_short_episode_and_a_flawless_one_wins_at_any_length():
    # Both cues have one letter that "planets" lacks. The second also has one that neither has.
    memory = knowing("planets", LETTERS.replace("z", "") * 8)
    assert memory.recall(spelled("planetx")).id == 1
    assert memory.recall(spelled("planetxz")).id == 0


def test_a_cue_that_fits_nothing_recalls_nothing():
    assert knowing("listen").recall(spelled("lumpy")) is None
    assert knowing("listen").recall([]) is None
    assert knowing("listen").recall([{"letter": None}]) is None
    assert knowing().recall(spelled("a")) is None
    assert knowing().predict(spelled("a")) is None


def test_channels_may_be_missing_and_numbers_a_little_off():
    memory = EpisodicMemory(mixed())
    for x, place in [(100, "ramp"), (900, "ramp"), (900, "mine")]:
        events = [{"x": x, "action": "run"}, {"place": place, "has": {"amp"}, "gas": 7}]
        memory.absorb(Episode.of(f"{x} {place}", events))
    assert memory.recall([{"x": 870}, {"place": "ramp"}]).episode.id == "900 ramp"
    assert memory.recall(Episode("", {"x": np.array([130.0])})).episode.id == "100 ramp"


def recalls_among_1000(wrong):
    """Cues of 12 events from episodes of 60, all made of the same 64: (cue, source, recalled)."""
    random = np.random.default_rng(0)
    memory = EpisodicMemory(Schema(*(Symbol(name, range(4)) for name in "abc")))
    played = random.integers(0, 4, (1000, 3, 60))
    for number, values in enumerate(played):
        memory.absorb(Episode(str(number), dict(zip("abc", values, strict=True))))
    for source in played[::10]:
        cue = source[:, np.sort(random.choice(60, 12, replace=False))]
        cue = (cue + random.integers(1, 4, cue.shape) * (random.random(cue.shape) < wrong)) % 4
        found = memory.recall(Episode("", dict(zip("abc", cue, strict=True))))
        yield cue, source, played[found.id]


def test_a_fifth_of_its_events_finds_one_of_1000_episodes_that_share_all_their_events():
    assert sum((source == found).all() for _, source, found in recalls_among_1000(wrong=0)) >= 95


def test_a_noisy_cue_misleads_only_if_it_has_become_as_like_another_episode():
    def agreeing(cue, episode):
        best = np.zeros((13, 61))
        for i, j in np.ndindex(12, 60):
            paired = best[i, j] + (cue[:, i] == episode[:, j]).sum()
            best[i + 1, j + 1] = max(paired, best[i, j + 1], best[i + 1, j])
        return best[-1, -1]

    for cue, source, found in recalls_among_1000(wrong=0.1):
        assert (source == found).all() or agreeing(cue, found) >= agreeing(cue, source)


def test_an_agent_records_its_trials():
    senses = Schema(Symbol("letter", LETTERS))
    memory = EpisodicMemory(Schema(*senses.channels, Symbol("action", ["go"])))
    agent = Agent(ProceduralMemory(senses, ["go"]), episodic=memory)
    for before, after in ("ab", "bc"):
        agent.act({"letter": before})
        agent.observe({"letter": after}, done=after == "c")
    assert memory.predict(spelled("a")) == {"letter": "b", "action": "go"}


def test_repeats_are_counted_and_not_stored_again():
    memory = knowing("rush", "turtle", "rush", "rush")
    assert (words_in(memory), memory.size) == (["rush", "turtle"], 10)
    assert [memory.repeats(id) for id in memory] == [3, 1]
    assert memory.recall(spelled("u")).repeats == 3


def test_the_same_events_on_another_engine_are_no_repeat():
    memory = knowing("rush")
    memory.absorb(Episode.of("real", spelled("rush"), engine="sc2"))
    assert [episode.engine for episode in memory.values()] == ["", "sc2"]


def test_prediction_is_what_most_often_came_next():
    memory = knowing("cart", "care", "cares", "card", "cobalt")
    assert memory.predict(spelled("car")) == {"letter": "e"}
    assert memory.predict(spelled("ba")) == {"letter": "l"}
    assert memory.predict(spelled("card")) is None
    consolidate([memory[0]] * 2, memory)
    assert memory.predict(spelled("car")) == {"letter": "t"}


def test_prediction_uses_context_when_an_event_comes_twice():
    memory = knowing("abxcbyd")
    assert [memory.predict(spelled(cue))["letter"] for cue in ("ab", "cb")] == ["x", "y"]


def test_a_full_memory_forgets_the_weakest_and_ids_do_not_move():
    memory = knowing("aaa", "bbb", "ccc", "aaa", capacity=9)
    memory.rehearse(1)
    memory.absorb(Episode.of("ddd", spelled("ddd")))
    assert dict(zip(memory, words_in(memory), strict=True)) == {0: "aaa", 1: "bbb", 3: "ddd"}
    assert memory.forgotten == 1
    assert memory.recall(spelled("cc")) is None


def test_an_episode_that_never_comes_again_fades():
    # 0.5 * 0.9 ** 15 is just above the threshold of 0.1, and one step more is below it.
    assert words_in(knowing("old", *["new"] * 15, decay=0.1)) == ["old", "new"]
    assert words_in(knowing("old", *["new"] * 16, decay=0.1)) == ["new"]


def test_a_restored_memory_goes_on_as_the_first_would():
    first, second = knowing("aaa", "bbb", "aaa", "ccc", "ddd", capacity=9), knowing("z", capacity=9)
    second.restore(first.snapshot())
    consolidate((Episode.of(word, spelled(word)) for word in ("ddd", "eee")), first, second)
    assert dict(second) == dict(first)
    assert {id: second.repeats(id) for id in second} == {0: 2, 3: 2, 4: 1}


def test_memory_in_use_levels_off():
    random, used = np.random.default_rng(0), []
    memory = EpisodicMemory(mixed(), capacity=2000)
    memory.absorb(Episode("warm", {"x": [1]}))
    tracemalloc.start()
    for _ in range(4):
        consolidate((Episode("", {"x": random.random(50)}) for _ in range(150)), memory)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[-1] < 1.2 * used[1]


@pytest.mark.parametrize(
    ("name", "column"),
    [("x", [0, np.nan]), ("x", [0, 3001]), ("action", ["run"]), ("action", ["run", "fly"])],
)
def test_a_bad_column_is_refused_by_name_and_changes_nothing(name, column):
    memory = EpisodicMemory(mixed())
    memory.absorb(Episode("good", {"x": [1, 2]}))
    before = memory.snapshot()
    for call in (memory.absorb, memory.recall, memory.predict):
        with pytest.raises(ValueError, match=f"channel {name}"):
            call(Episode("bad", {"gas": [1, 2], name: column}))
    np.testing.assert_equal(memory.snapshot(), before)


def test_recall_works_without_numba():
    script = """
import sys
sys.modules["numba"] = None
from famml_core import Episode, EpisodicMemory, Name, Schema
memory = EpisodicMemory(Schema(Name("letter")))
for word in ("listen", "silent"):
    memory.absorb(Episode(word, {"letter": list(word)}))
assert memory.recall([{"letter": "s"}, {"letter": "l"}]).episode.id == "silent"
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_text_of_names_is_kept_only_while_a_memory_holds_them():
    schema = Schema(Name("word"))
    memory, habits = EpisodicMemory(schema, capacity=1000), ProceduralMemory(schema, ["wave"])
    habits.reinforce({"word": "hello"}, "wave", 1)
    for number in range(60):
        words = [f"{number}-{place}" for place in range(500)]
        memory.absorb(Episode(str(number), {"word": words}))
        habits.best({"word": words[0]})
    assert [event["word"] for event in memory.recall([{"word": words[7]}]).episode] == words
    assert habits.rules()[0].given == {"word": "hello"}
    assert len(schema["word"]._spelled) == 1 and len(memory._layout._texts) < 10_000


def test_a_time_near_the_end_of_a_span_counts_in_part_unless_the_episodes_agree():
    def expected(*times):
        episodes = [Episode(str(each), {}) for each in times]
        places = np.arange(len(times))
        past = Timelines(episodes, ["Spire"], places, 0 * places, np.array(times, float))
        return past.expected(np.full(len(times), 1 / len(times)), 0, 100, blur=1)[0]

    assert (expected(99, 99), expected(101, 101), expected(20, 40)) == (1, 0, 1)
    # The spread is 10, so 95 is a quarter of the way through 90 to 110.
    assert expected(75, 95) == pytest.approx((1 + 0.75) / 2)
