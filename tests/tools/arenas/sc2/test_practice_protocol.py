"""The state machine, determinism, the opponent, and what must hold whatever a client sends."""

import random
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.arenas.sc2 import MAPS, RACES, kernels
from famml_tools.arenas.sc2.maps.terrain import draw_map
from famml_tools.arenas.sc2.opponent import Script
from famml_tools.arenas.sc2.protocol.session import Session
from famml_tools.arenas.sc2.simulation.match import Match
from tests.tools.arenas.sc2.books import check_the_books

MINUTE = 1344
ODD_FLOATS = [0.0, -1.0, 1e30, float("nan"), float("inf"), 127.99, 4.0]


def ask(game, **request):
    return game.respond(api.Request(**request))


def test_requests_are_served_only_in_their_state(sc2_rules, new_game):
    game = Session(sc2_rules)
    assert ask(game, ping={}).ping.game_version.startswith("practice")
    for name in ("observation", "step", "action", "game_info", "join_game", "leave_game"):
        response = ask(game, **{name: {}})
        assert (bool(response.error), response.status) == (True, api.launched)
    game = new_game()
    assert ask(game, save_replay={}).error
    assert ask(game, step={"count": 10**6}).status == api.ended
    assert list(ask(game, step={}).error) == ["Game has already ended"]
    assert len(ask(game, observation={}).observation.player_result) == 2
    assert ask(game, restart_game={}).status == api.in_game
    assert ask(game, leave_game={}).status == api.launched


@pytest.mark.parametrize(
    ("name", "computer", "words"),
    [
        ("Nowhere", {"race": "Terran"}, "no map named 'Nowhere'"),
        (MAPS[0], {"race": "NoRace"}, "does not play NoRace"),
    ],
)
def test_a_game_that_is_not_modelled_is_refused_in_plain_words(sc2_rules, name, computer, words):
    setup = {
        "local_map": {"map_path": f"C:\\Maps\\{name}.SC2Map"},
        "player_setup": [{"type": api.Participant}, {"type": api.Computer, **computer}],
    }
    response = ask(Session(sc2_rules), create_game=setup)
    assert response.create_game.HasField("error")
    assert words in response.create_game.error_details
    assert words in response.error[0]


def test_a_random_opponents_race_is_not_told(new_game):
    computer = ask(new_game(race="Random"), game_info={}).game_info.player_info[1]
    assert (computer.race_requested, computer.HasField("race_actual")) == (4, False)


def test_real_time_follows_the_clock_and_skips_what_a_slow_client_missed(new_game):
    now = [100.0]
    game = new_game(realtime=True, clock=lambda: now[0])
    assert game.delay(api.Request(observation={"game_loop": 224})) == pytest.approx(10)
    now[0] += 20
    assert ask(game, observation={"game_loop": 224}).observation.observation.game_loop == 448
    assert ask(game, step={}).error


def test_a_seed_fixes_the_match_however_it_is_stepped_and_watched(new_game):
    def final_state(seed, step):
        game = new_game(seed, api.VeryHard)
        for _ in range(7 * MINUTE // step):
            ask(game, step={"count": step})
            ask(game, observation={})
        units = game.match.world.units
        return [units[column].tolist() for column in units.dtype.names]

    assert final_state(2, 21) == final_state(2, 7 * MINUTE) != final_state(4, 7 * MINUTE)


@pytest.mark.parametrize("race", RACES)
@pytest.mark.parametrize(("strong", "weak"), [("Medium", "VeryEasy"), ("VeryHard", "MediumHard")])
def test_a_harder_opponent_beats_an_easier_one_within_the_rules(sc2_rules, race, strong, weak):
    seats = [(race, Script(weak, "timing")), (race, Script(strong, "timing"))]
    match = Match(sc2_rules, draw_map(MAPS[0]), seats, seed=3)
    while not match.results and match.world.loop < 30 * MINUTE:
        match.run(MINUTE // 2)
        check_the_books(match.world)
    assert match.results == {1: api.Defeat, 2: api.Victory}


def scramble(message, chance, tags, depth=0):
    """Fill some fields of a message with values that are well typed and seldom sensible."""
    message.SetInParent()
    for field in message.DESCRIPTOR.fields:
        if chance.random() < 0.35 or depth > 4:
            continue
        held = getattr(message, field.name)
        many = hasattr(held, "extend")
        if field.message_type:
            scramble(held.add() if many else held, chance, tags, depth + 1)
            continue
        if field.enum_type:
            value = chance.choice(field.enum_type.values).number
        elif field.type == field.TYPE_FLOAT:
            value = chance.choice([*ODD_FLOATS, chance.uniform(0, 128)])
        elif field.type == field.TYPE_UINT64:
            value = chance.choice([0, 2**64 - 1, *chance.sample(tags, 6)])
        else:
            plain = {field.TYPE_STRING: "\0é", field.TYPE_BYTES: b"\xff", field.TYPE_BOOL: True}
            value = plain.get(field.type, chance.choice([0, 1, 16, 23, 195, 318, 319, 320, 3682]))
        held.append(value) if many else setattr(message, field.name, value)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_any_request_gets_its_own_response_or_an_error(new_game, seed):
    game, chance = new_game(seed), random.Random(seed)
    game.match.world.collected[1] += 5000
    units = ask(game, observation={}).observation.observation.raw_data.units
    tags = [unit.tag for unit in units if unit.display_type == raw.Visible]
    every = [field.name for field in api.Request.DESCRIPTOR.oneofs_by_name["request"].fields]
    playing = ["action"] * 4 + ["query", "query", "step", "observation", "debug"]
    for name in chance.choices(playing, k=400) + chance.choices(every, k=100):
        request = api.Request()
        scramble(getattr(request, name), chance, tags)
        for action in request.action.actions:
            action.ClearField("action_chat")
            scramble(action.action_raw.unit_command, chance, tags)
        for command in request.debug.debug:
            command.ClearField("end_game")
            if command.create_unit.quantity > 9:
                command.create_unit.quantity = 9
        response = game.respond(request)
        assert response.error or response.WhichOneof("response") == name


def test_an_action_that_is_not_modelled_is_refused(new_game):
    actions = [{}, {"action_ui": {}}, {"action_raw": {"toggle_autocast": {"ability_id": 316}}}]
    assert (
        list(ask(new_game(), action={"actions": actions}).action.result)
        == [results.NotSupported] * 3
    )


def test_a_kernel_is_compiled_anew_when_another_file_of_its_folder_changes(tmp_path):
    folder = tmp_path / "copied"
    folder.mkdir()
    shutil.copy(kernels.__file__, folder)
    user = "from . import kernel\nfrom .facts import N\n@kernel\ndef n():\n    return N\n"
    (folder / "user.py").write_text(user, encoding="utf-8")
    for value in ("1", "22"):
        (folder / "facts.py").write_text(f"N = {value}", encoding="utf-8")
        script = [sys.executable, "-c", "from copied.user import n; print(n())"]
        assert subprocess.check_output(script, cwd=tmp_path, text=True).strip() == value
