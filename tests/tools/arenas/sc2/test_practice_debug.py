"""Debug commands, the news in an observation, the score, and the count of unmodelled orders."""

import asyncio
from itertools import combinations

import pytest
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from sc2.bot_ai import BotAI
from sc2.data import Race
from sc2.ids.ability_id import AbilityId as Ability
from sc2.ids.unit_typeid import UnitTypeId as Type
from sc2.player import Bot

from famml_tools.arenas.sc2.protocol.session import Session
from famml_tools.arenas.sc2.versus import play_match


class Client:
    """Player 1, against a computer. On the empty map, that gives no orders."""

    def __init__(self, rules, map_name="Empty128", difficulty="VeryEasy", **setup):
        self.game = Session(rules)
        computer = {"type": api.Computer, "race": "Zerg", "difficulty": difficulty}
        setup |= {"player_setup": [{"type": api.Participant}, computer], "random_seed": 1}
        self.ask(create_game={"local_map": {"map_path": map_name}, **setup})
        self.ask(join_game={"race": "Terran", "options": {"raw": True, "score": True}})

    def ask(self, **request):
        response = self.game.respond(api.Request(**request))
        assert not response.error
        return response

    def debug(self, **command):
        self.ask(debug={"debug": [command]})

    def cheat(self, *names):
        for name in names:
            self.debug(game_state=name)

    def create(self, kind, x=60, y=60, owner=1, count=1):
        """Gives the new tags."""
        units = self.game.match.world.units
        before = set(units["tag"].tolist())
        pos = {"x": x, "y": y}
        self.debug(
            create_unit={"unit_type": kind.value, "owner": owner, "pos": pos, "quantity": count}
        )
        return sorted(set(self.game.match.world.units["tag"].tolist()) - before)

    def order(self, ability, tags, point=None, **more):
        command = {"ability_id": ability.value, "unit_tags": tags, **more}
        if point:
            command["target_world_space_pos"] = {"x": point[0], "y": point[1]}
        return self.act(action_raw={"unit_command": command})

    def act(self, **action):
        return self.ask(action={"actions": [action]}).action.result[0]

    def after(self, loops=0, **options):
        if loops:
            self.ask(step={"count": loops})
        return self.ask(observation=options).observation

    def units(self, kind, loops=0, **options):
        units = self.after(loops, **options).observation.raw_data.units
        return [unit for unit in units if unit.unit_type == kind.value]

    def score(self, loops=0):
        return self.after(loops).observation.score.score_details


@pytest.fixture
def client(sc2_rules):
    return Client(sc2_rules)


def test_the_empty_map_has_no_units_and_no_loser(client):
    seen = client.after(500)
    assert not seen.observation.raw_data.units
    assert not seen.player_result


def test_created_units_get_room_of_their_own_and_can_be_changed_and_killed(client):
    client.create(Type.BARRACKS, 60.5, 60.5, count=3)
    sites = [(unit.pos.x, unit.pos.y) for unit in client.units(Type.BARRACKS)]
    assert (len(sites), sites[0]) == (3, (60.5, 60.5))
    assert all(max(abs(a[0] - b[0]), abs(a[1] - b[1])) >= 3 for a, b in combinations(sites, 2))
    first, *others = client.create(Type.ZERGLING, count=400)
    assert client.after().observation.player_common.food_used == 200
    client.debug(unit_value={"unit_tag": first, "unit_value": "Life", "value": 7})
    assert client.units(Type.ZERGLING)[0].health == 7
    client.debug(kill_unit={"tag": others})
    assert sorted(client.after(1).observation.raw_data.event.dead_units) == others


def test_a_created_refinery_stands_on_the_geyser_and_resources_can_be_killed(client):
    [geyser] = client.create(Type.VESPENEGEYSER, 60.5, 60.5, owner=0)
    client.create(Type.REFINERY, 61, 61)
    [refinery] = client.units(Type.REFINERY, 1)
    assert (refinery.pos.x, refinery.vespene_contents) == (60.5, 2250)
    client.debug(kill_unit={"tag": [geyser, refinery.tag]})
    assert not client.after(1).observation.raw_data.units


def test_given_money_is_neither_collected_nor_spent(client):
    client.cheat("all_resources", "minerals", "minerals", "gas")
    seen = client.after(64).observation
    assert (seen.player_common.minerals, seen.player_common.vespene) == (15050, 10000)
    details = seen.score.score_details
    assert details.collected_minerals == details.spent_minerals == 0
    assert details.collection_rate_minerals == 0


def test_each_cheat_lifts_its_own_obstacle_until_it_is_used_again(client):
    scv, barracks = client.create(Type.SCV), client.create(Type.BARRACKS, 80, 80)
    refusals = {"tech_tree": results.NotSupported, "free": results.NotEnoughMinerals}
    for cheat, refusal in refusals.items():
        assert client.order(Ability.TERRANBUILD_STARPORT, scv, (63.5, 60.5)) == refusal
        client.cheat(cheat)
    assert client.order(Ability.TERRANBUILD_STARPORT, scv, (63.5, 60.5)) == results.Success
    assert client.order(Ability.BARRACKSTRAIN_MARINE, barracks) == results.NotEnoughFood
    client.cheat("food", "fast_build")
    assert client.order(Ability.BARRACKSTRAIN_MARINE, barracks) == results.Success
    assert len(client.units(Type.MARINE, 2)) == 1
    assert [(u.build_progress, u.health) for u in client.units(Type.STARPORT, 40)] == [(1, 1300)]
    assert client.after().observation.player_common.minerals == 50
    client.cheat("tech_tree")
    assert client.order(Ability.TERRANBUILD_ARMORY, scv, (50.5, 50.5)) == results.NotSupported


def test_upgrade_gives_a_level_at_a_time_and_cooldown_lets_a_stalker_blink_twice(client):
    stalker = client.create(Type.STALKER)
    for level in (1, 2, 3, 3):
        client.cheat("upgrade")
        assert client.units(Type.STALKER)[0].attack_upgrade_level == level
    assert client.order(Ability.EFFECT_BLINK_STALKER, stalker, (65, 60)) == results.Success
    client.after(8)
    assert client.order(Ability.EFFECT_BLINK_STALKER, stalker, (70, 60)) != results.Success
    client.cheat("cooldown")
    client.after(1)
    assert client.order(Ability.EFFECT_BLINK_STALKER, stalker, (70, 60)) == results.Success


def test_a_god_is_not_hurt(client):
    client.cheat("god")
    client.create(Type.SCV)
    client.create(Type.ULTRALISK, 62, 60, owner=2, count=3)
    assert [unit.health for unit in client.units(Type.SCV, 100)] == [45]
    client.cheat("god")
    assert not client.units(Type.SCV, 100)


def test_the_fog_lifts_for_a_look_for_a_while_or_for_the_game(client, sc2_rules):
    client.create(Type.ROACH, owner=2)
    assert client.units(Type.ROACH, disable_fog=True)
    assert not client.units(Type.ROACH)
    client.cheat("show_map")
    assert client.units(Type.ROACH, 20)[0].display_type == raw.Visible
    assert Client(sc2_rules, "PracticePlateau", disable_fog=True).units(Type.DRONE)


def test_the_enemy_obeys_under_control_enemy(client):
    roach = client.create(Type.ROACH, owner=2)
    client.cheat("show_map")
    assert client.order(Ability.MOVE, roach, (70, 60)) == results.YouCantControlThatUnit
    client.cheat("control_enemy")
    assert client.order(Ability.MOVE, roach, (70, 60)) == results.Success
    assert client.units(Type.ROACH, 150)[0].pos.x == pytest.approx(70, abs=0.5)


@pytest.mark.parametrize(("asked", "result"), [(None, api.Defeat), ("DeclareVictory", api.Victory)])
def test_a_game_can_be_ended(client, asked, result):
    client.debug(end_game={"end_result": asked})
    assert client.after(1).player_result[0].result == result


def test_actions_and_alerts_are_told_once(client):
    client.cheat("food")
    hall = client.create(Type.COMMANDCENTER)
    client.after(3)
    client.order(Ability.COMMANDCENTERTRAIN_SCV, hall)
    client.order(Ability.COMMANDCENTERTRAIN_SCV, hall)  # It has no money for this one.
    client.create(Type.ZERGLING, 64, 64, owner=2)
    seen = client.after(280)
    [action] = seen.actions
    assert (action.game_loop, action.action_raw.unit_command.unit_tags) == (3, hall)
    assert {api.TrainWorkerComplete, api.BuildingUnderAttack} <= set(seen.observation.alerts)
    assert not client.after().actions
    assert not client.after().observation.alerts


def test_the_score_at_the_start_is_the_real_games(sc2_rules, shared):
    captured = (shared / "sc2/captures/AcropolisLE/observation.pb").read_bytes()
    real = api.ResponseObservation.FromString(captured).observation.score
    ours = Client(sc2_rules, "PracticePlateau").after().observation.score
    for score in (real, ours):
        score.score_details.current_apm = score.score_details.current_effective_apm = 0
    assert ours == real


def test_the_score_tells_of_a_fight_and_of_idleness(client):
    client.create(Type.SCV, 20, 20, count=2)
    client.create(Type.BARRACKS, 30, 20)
    marines = client.create(Type.MARINE, count=6)
    client.create(Type.PYLON, 63, 63, owner=2)
    score = client.score(448)
    assert (score.killed_minerals.economy, score.killed_value_structures) == (100, 100)
    assert score.total_damage_dealt.life == score.total_damage_dealt.shields == 200
    assert (score.idle_worker_time, score.idle_production_time) == pytest.approx((40, 20))
    client.order(Ability.ATTACK, marines[1:], target_unit_tag=marines[0])
    score = client.score(100)
    assert score.friendly_fire_minerals.army == score.lost_minerals.army == 50
    assert (score.used_minerals.army, score.total_used_minerals.army) == (250, 300)
    assert (score.total_damage_taken.life, score.food_used.army) == (45, 5)
    assert (score.killed_value_units, score.used_minerals.technology) == (0, 150)


@pytest.mark.parametrize(
    ("level", "sees", "bonus"),
    [("VeryHard", False, 0), ("CheatVision", True, 0), ("CheatInsane", True, 1)],
)
def test_only_the_cheating_levels_see_all_and_get_more(sc2_rules, level, sees, bonus):
    client = Client(sc2_rules, "PracticePlateau", level)
    client.after(500)
    world = client.game.match.world
    computer = world.players[2]
    assert (world.known(computer)["owner"] == 1).any() == sees
    assert computer.gifts[0] == pytest.approx(bonus * world.collected[2, 0], abs=20)


def test_only_what_the_real_game_would_take_counts_as_unmodelled(client, caplog):
    marine, barracks = client.create(Type.MARINE), client.create(Type.BARRACKS)
    for _ in range(2):
        assert client.order(Ability.TAUNT_TAUNT, marine) == results.NotSupported
    assert client.order(Ability.EFFECT_STIM, marine) == results.NotSupported  # Not researched.
    assert client.order(Ability.BARRACKSTRAIN_MARAUDER, barracks) == results.NotSupported
    assert client.order(Ability.EFFECT_BLINK_STALKER, marine, (1, 1)) == results.NotSupported
    client.act(action_raw={"unit_command": {"ability_id": 999_999, "unit_tags": marine}})
    client.act(action_ui={})
    client.create(Type.WARHOUND)
    client.debug(create_unit={"unit_type": 999_999, "owner": 1, "quantity": 1})
    counts = {"TAUNT_TAUNT": 2, "action_ui": 1, "debug create WARHOUND": 1}
    assert client.game.lobby.unmodelled == {1: counts}
    client.ask(leave_game={})
    assert len(caplog.messages) == 4
    assert (
        "4 orders that the practice server does not model (TAUNT_TAUNT 2x, " in caplog.messages[-1]
    )


def test_two_bots_hear_each_other_and_each_has_its_own_count():
    class Talker(BotAI):
        async def on_step(self, iteration):
            self.heard = getattr(self, "heard", []) + [each.message for each in self.state.chat]
            if iteration == 0 and self.player_id == 2:
                await self.chat_send("glhf <b>")
                await self.chat_send("secret", team_only=True)
                self.workers.first(Ability.TAUNT_TAUNT, self.start_location)

    one, other = Talker(), Talker()
    outcome = asyncio.run(play_match(Bot(Race.Zerg, one), Bot(Race.Zerg, other), limit=2))
    assert (one.heard, other.heard) == (["glhf <b>"], ["glhf <b>", "secret"])
    assert outcome.unmodelled == ({}, {"TAUNT_TAUNT": 1})
