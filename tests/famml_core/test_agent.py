import numpy as np
import pytest

from famml_core import (
    Agent,
    Episode,
    Flags,
    Goal,
    Goals,
    Name,
    Network,
    Number,
    ProceduralMemory,
    Range,
    Schema,
    SemanticMemory,
    Symbol,
)

PLACE = Number("place", 0, 6, whole=True)
MOVES = {"left": -1, "right": 1}


def walls():
    network = Network("moves", Schema(PLACE, Symbol("action", MOVES)), then="action")
    network.insert({"place": Range(1, None), "action": "left"})
    network.insert({"place": Range(None, 5), "action": "right"})
    return network


def walk(agent, place, end, limit=200):
    for steps in range(1, limit):
        place += MOVES[agent.act({"place": place})]
        agent.observe({"place": place}, float(place == end), done=place == end)
        if place == end:
            return steps
    agent.finish()
    return limit


def test_the_update_follows_the_temporal_difference_formulas():
    plain, bounded = (ProceduralMemory(Schema(PLACE), MOVES, bounded=b) for b in (False, True))
    error = 0.2 + 0.9 * 0.6 - 0.5
    assert plain.reinforce({"place": 1}, "left", 0.2, 0.6) == pytest.approx(0.5 + 0.5 * error)
    assert bounded.reinforce({"place": 1}, "left", 0.2, 0.6) == pytest.approx(0.5 + 0.25 * error)
    assert plain.values({"place": 1}) == pytest.approx([0.62, 0.5])
    assert (plain.best({"place": 1}), plain.best({"place": 5})) == ("left", None)


def test_playback_carries_the_last_reward_back_to_the_first_step():
    memory = ProceduralMemory(Schema(PLACE), MOVES, rate=1)
    memory.absorb(
        Episode("won", {"place": [0, 1, 2], "action": ["right"] * 3, "reward": [0, 0, 1]})
    )
    assert memory.values({"place": 0}) == pytest.approx([0.5, 0.81])
    assert memory.rules()[0].text == "IF place = 2 THEN right AND value = 1"


@pytest.mark.parametrize("mode", ["sp", "ps"])
def test_an_agent_learns_the_shortest_way_and_then_stops_asking(mode):
    memory = ProceduralMemory(Schema(PLACE), MOVES, discount=0.95)
    agent = Agent(memory, feasible=walls().holds, mode=mode, seed=0)
    for _ in range(10):
        walk(agent, 0, 6)
    asked = agent.queries
    assert walk(agent, 0, 6) == 6
    assert agent.queries == asked > 0


def test_ps_stops_at_the_first_feasible_action_where_sp_asks_about_all():
    asked = {}
    for mode in ("pr", "sp", "ps"):
        agent = Agent(ProceduralMemory(Schema(PLACE), MOVES), feasible=walls().holds, mode=mode)
        agent.act({"place": 3})
        asked[mode] = agent.queries
    assert asked == {"pr": 0, "sp": 2, "ps": 1}


def test_with_nothing_feasible_there_is_no_action():
    agent = Agent(ProceduralMemory(Schema(PLACE), MOVES), feasible=walls().holds, explore=0.5)
    assert {agent.act({"place": 0}, ["left"]) for _ in range(20)} == {None}


def test_changing_the_goal_changes_the_next_choice():
    def at(place):
        return Goal(
            f"reach {place}", lambda _, s: s["place"] == place, lambda s: s["place"] == place
        )

    goals = Goals(at(6), at(0))
    memory = ProceduralMemory(Schema(PLACE, goals.channel), MOVES)
    agent = Agent(memory, feasible=walls().holds, goals=goals, explore=0.5, seed=0)
    for _ in range(30):
        walk(agent, 2, 6)
    agent.explore = 0
    assert agent.act({"place": 3}) == "right"
    goals.pursue("reach 0")
    assert agent.act({"place": 3}) == "left"


def test_a_bad_reward_is_refused_and_nothing_is_learned():
    agent = Agent(ProceduralMemory(Schema(PLACE), MOVES))
    agent.act({"place": 3})
    with pytest.raises(ValueError, match="channel reward"):
        agent.observe({"place": 4}, float("nan"))
    assert len(agent.procedural) == 0


def zoo():
    kinds = Network("kinds", Schema(Name("enemy"), Name("kind")), then="kind", relation="is-a")
    pairs = {"Mutalisk": "Flyer", "Phoenix": "Flyer", "Roach": "Walker", "Carrier": "Ship"}
    kinds.learn({"enemy": [*pairs, "Ship"], "kind": [*pairs.values(), "Flyer"]})
    return SemanticMemory(kinds)


def counters(*state):
    return ProceduralMemory(Schema(*map(Name, state)), ["Tank", "Marine", "Viking"])


def duel(agent, enemy, answer):
    action = agent.act({"enemy": enemy})
    agent.observe({}, float(action == answer), done=True)
    return action


@pytest.mark.parametrize("mode", ["sp", "ps"])
@pytest.mark.parametrize("stranger", ["Phoenix", "Carrier"])
def test_a_lesson_reaches_a_stranger_through_is_a_rules_and_becomes_a_direct_rule(mode, stranger):
    agent = Agent(counters("enemy", "kind"), semantic=zoo(), mode=mode, seed=0)
    for _ in range(4):
        duel(agent, "Mutalisk", "Viking")
        duel(agent, "Roach", "Tank")
    before = agent.queries
    assert duel(agent, stranger, "Viking") == "Viking"
    after = agent.queries
    assert duel(agent, stranger, "Viking") == "Viking"
    assert before < after == agent.queries
    (direct,) = (rule for rule in agent.procedural.rules() if rule.given == {"enemy": stranger})
    assert (direct.support, direct.episodes) == (2, ("trial-9", "trial-10"))


def test_a_direct_rule_learns_an_exception_to_its_category():
    agent = Agent(counters("enemy", "kind"), semantic=zoo(), seed=0)
    for _ in range(8):
        chosen = duel(agent, "Mutalisk", "Viking"), duel(agent, "Phoenix", "Marine")
    assert chosen == ("Viking", "Marine")


def test_inference_is_never_skipped_when_procedural_memory_cannot_see_its_premise():
    agent = Agent(counters("kind"), semantic=zoo(), seed=0)
    for _ in range(4):
        chosen = duel(agent, "Mutalisk", "Viking"), duel(agent, "Roach", "Tank")
    assert chosen == ("Viking", "Tank")
    rules = agent.procedural.rules()
    duel(agent, "Unheard of", "Tank")
    assert agent.procedural.rules() == rules


def test_an_inferred_fact_is_no_evidence_for_the_rule_that_gave_it():
    agent = Agent(counters("enemy", "kind"), semantic=zoo())
    duel(agent, "Mutalisk", "Viking")
    assert agent.semantic.rules() == zoo().rules()


def test_after_a_refusal_the_agent_asks_in_spite_of_its_direct_rule():
    memory = ProceduralMemory(Schema(PLACE), MOVES, rate=0.1, initial=0.9)
    memory.reinforce({"place": 6}, "right", 1)
    memory.reinforce({"place": 6}, "left", 0)
    agent = Agent(memory, feasible=walls().holds)
    assert agent.act({"place": 6}) == "right"
    agent.observe({"place": 6}, 0.2, refused=True)
    assert memory.best({"place": 6}) == "right"
    assert agent.act({"place": 6}) == "left"


def test_an_episode_keeps_what_was_sensed_though_the_game_changes_its_set():
    agent, has = Agent(ProceduralMemory(Schema(Flags("has", "ab")), MOVES)), {"a"}
    agent.episode = "monday"
    agent.act({"has": has}, np.array(["left", "right"]))
    has.add("b")
    agent.observe({"has": has})
    assert agent.finish().events["has"] == [{"a"}]
    assert agent.procedural.rules()[0].episodes == ("monday",)


def test_one_goals_bad_reward_teaches_no_goal():
    goals = Goals(Goal("fine"), Goal("broken", lambda before, after: float("nan")))
    agent = Agent(ProceduralMemory(Schema(goals.channel), MOVES), goals=goals)
    agent.act({})
    with pytest.raises(ValueError, match="channel reward"):
        agent.observe({})
    assert len(agent.procedural) == 0


@pytest.mark.parametrize(
    "bad",
    [{"reward": [np.nan, 1]}, {"reward": ["x", 1]}, {"place": [9, 1]}, {"action": [3, "left"]}],
)
def test_an_episode_with_one_bad_step_teaches_nothing(bad):
    memory = ProceduralMemory(Schema(PLACE), MOVES)
    with pytest.raises(ValueError, match=f"channel {next(iter(bad))}"):
        memory.absorb(Episode("e", {"place": [0, 1], "action": ["left"] * 2} | bad))
    assert len(memory) == 0


def test_a_procedural_snapshot_keeps_names_and_episodes():
    saved, restored = counters("enemy"), counters("enemy")
    saved.absorb(Episode("monday", {"enemy": ["뮤탈"], "action": ["Viking"], "reward": [1]}))
    restored.restore(saved.snapshot())
    (rule,) = restored.rules()
    assert (rule.given, rule.episodes) == ({"enemy": "뮤탈"}, ("monday",))


def test_a_pooled_memory_borrows_from_like_states_until_a_rule_has_its_own_support():
    state = Schema(Symbol("enemy", [False, True]), Symbol("hurt", [False, True]))
    habits = ProceduralMemory(state, ["hide", "fight"], initial=0.5, rate=0.01, pooled=["hurt"])
    for reward in 1, 0.6, 0.8:
        habits.reinforce({"enemy": True, "hurt": False}, "fight", reward)
    assert habits.rules()[0].then["value"] == 0.8
    hurt = {"enemy": True, "hurt": True}
    untried, borrowed = habits.values(hurt)
    assert untried == 0.5 < borrowed < 0.8
    assert habits.values({"enemy": False, "hurt": True}).tolist() == [0.5, 0.5]
    assert [habits.best({"enemy": seen, "hurt": True}) for seen in (True, False)] == ["fight", None]
    for _ in range(300):
        habits.reinforce({"enemy": True, "hurt": False}, "fight", 0.8)
        habits.reinforce(hurt, "fight", 0.1)
    assert habits.values(hurt)[1] == pytest.approx(0.1, abs=0.04)


def test_a_pooled_memory_comes_back_to_an_action_that_began_badly():
    state, here = Schema(Symbol("hurt", [False, True])), {"hurt": False}
    habits = ProceduralMemory(state, ["hide", "fight"], initial=0.5, rate=0.01, pooled=["hurt"])
    for _ in range(5):
        habits.reinforce(here, "fight", 0)
    for _ in range(300):
        action = habits.best(here) if len(habits) > 1 else "hide"
        habits.reinforce(here, action, {"hide": 0.15, "fight": 0.9}[action])
    assert habits.best(here) == "fight"
