import pytest

from famml_core import (
    Agent,
    Episode,
    Goal,
    Goals,
    Network,
    Number,
    ProceduralMemory,
    Range,
    Schema,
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
