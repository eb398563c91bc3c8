"""The practice server against conversations that follow the GameBots2004 source."""

import asyncio
import math
import re

from hypothesis import given
from hypothesis import strategies as st

from famml_tools.arenas.ut import Host, Limits, Practice, serve
from famml_tools.arenas.ut.firing_range import measure_weapons
from famml_tools.arenas.ut.floor import Floor

HALL = "#########\n#SR.....#\n#...#...#\n#########"
"""A start at (300, 300), a rocket launcher beside it, and a pillar."""


def hall(limits=None, **options):
    return Host(lambda: Practice(limits or Limits(), 1, floor=Floor("DM-Hall", HALL)), **options)


def said(seat):
    text = "".join(seat.outbox)
    seat.outbox.clear()
    return text


def ask(host, seat, *lines, batches=0):
    host.receive(seat, "".join(f"{line}\r\n" for line in lines).encode())
    for _ in range(batches):
        host.step()
    return said(seat)


def types(text):
    return " ".join(line.split(" ")[0] for line in text.splitlines())


def player(host, x=None, y=None):
    seat = host.connect()
    ask(host, seat, "READY", "INIT {Name Bo}", batches=1)
    if x:
        seat.pawn.x, seat.pawn.y = x, y
    return seat


def test_joining_goes_as_on_the_real_server():
    host = hall()
    seat = host.connect()
    assert said(seat) == "HELLO_BOT\r\n"
    assert re.fullmatch(
        "SHS NFO SMUT EMUT SITC (ITC )+EITC SNAV (NAV SNGP (INGP )+ENGP )+ENAV SMOV EMOV "
        "SINV INV EINV SPLR EPLR EHS",
        types(ask(host, seat, "ready")),
    )
    assert types(ask(host, seat, "init {name Bo}", "WARP {X 1}")) == "CONFCH INITED"
    text = ask(host, seat, batches=1)
    assert types(text) == "SPW AIN IPK CWP BEG SLF INV END UPD"
    assert "{Location 300.00,300.00,0.00} {Rotation 0,0,0}" in text
    assert "{Name Bo} {Team 255} {Health 100}" in text
    assert ask(host, seat, "PING") == "PONG {Time 0.25}\r\n"


def test_a_locked_server_hears_only_the_password():
    host = hall(password="open sesame")
    right, wrong = host.connect(), host.connect()
    assert types(ask(host, right, "INIT {Name Bo}", "READY")) == "HELLO_BOT PASSWORD"
    assert ask(host, right, "PASSWORD {Password open sesame}").startswith("PASSWDOK\r\nSHS")
    assert types(ask(host, wrong, "PASSWORD {Password x}", "READY")) == "HELLO_BOT PASSWDWRONG"
    assert wrong.closed


def test_the_ninth_bot_finds_the_server_full():
    host = hall()
    seats = [host.connect() for _ in range(9)]
    assert (said(seats[8]), seats[8].closed) == ("HELLO_BOT {ServerFull True}\r\n", True)
    assert not seats[7].closed


def test_a_bot_runs_at_ground_speed_and_a_wall_stops_it():
    host = hall()
    seat = player(host)
    assert "{Location 740.00,300.00" in ask(
        host, seat, "MOVE {FirstLocation 9000,300,0}", batches=4
    )
    ask(host, seat, batches=20)
    assert 1550 < seat.pawn.x <= 1600 - 25


def test_a_weapon_is_changed_by_its_inventory_id_and_not_by_its_class():
    host = hall()
    seat = player(host)
    text = ask(host, seat, "MOVE {FirstLocation 500,300,0}", batches=3)
    (id,) = re.findall(r"AIN \{Id (\S+)\} \{Type XWeapons.RocketLauncher\}", text)
    assert "CWP" not in ask(host, seat, "CHANGEWEAPON {Id XWeapons.RocketLauncher}", batches=4)
    text = ask(host, seat, f"CHANGEWEAPON {{Id {id}}}", batches=4)
    assert text.startswith("WUP") and f"CWP {{Id {id}}} {{PrimaryAmmo 12}}" in text
    blast = ask(host, seat, "SHOOT {Location 560,300,0}", batches=1)
    assert f"HIT {{Id {seat.pawn.id}}}" in blast and "DamTypeRocket" in blast


def test_a_wall_hides_a_player_and_stops_shots():
    host = hall()
    us, them = player(host, 500, 500), player(host, 1300, 500)
    said(us)
    text = ask(host, us, f"SHOOT {{Target {them.pawn.id}}} {{Location 1300,500,0}}", batches=8)
    assert "{Shooting True}" in text and "PLR" not in text and them.pawn.health == 100


def test_a_kill_is_told_to_both_and_the_dead_get_no_batches():
    host = hall()
    us, them = player(host, 700, 300), player(host, 900, 300)
    ours = ask(host, us, f"SHOOT {{Target {them.pawn.id}}}", batches=16)
    theirs = types(said(them))
    assert ours.count("{Damage 7} {DamageType XWeapons.DamTypeAssaultBullet}") == 14
    assert f"KIL {{Id {them.pawn.id}}} {{Killer {us.pawn.id}}}" in ours
    assert "DIE SPW AIN" in theirs


def test_getpath_leads_round_the_pillar():
    host = hall()
    text = ask(host, player(host, 700, 500), "GETPATH {Id p} {Location 1100,500,0}")
    assert text.startswith("SPTH {MessageId p}") and text.endswith("EPTH\r\n")
    assert "900.00,300.00" in text and "900.00,500.00" not in text


def test_the_control_port_adds_bots_pauses_and_changes_the_map():
    host = hall()
    seat, control = player(host), host.connect(control=True)
    assert ask(host, control, "ADDBOT {Name Rex} {Skill 2}") == "HELLO_CONTROL_SERVER\r\n"
    ask(host, control, "PAUSE {PauseAll True}")
    assert not host.running
    ask(host, control, "PAUSE {PauseAll False}", "CHANGEMAP {MapName DM-Hall}")
    assert types(said(seat)) == "JOIN PAUSED NFO RESUMED NFO MAPCHANGE FIN"


def test_the_time_limit_ends_the_match():
    host = hall(Limits(minutes=0.01))
    assert ask(host, player(host), batches=2).endswith("FIN\r\n")


WORDS = "MOVE SHOOT TURNTO GETPATH CHANGEWEAPON INIT READY STOP ???"
KEYS = "FirstLocation SecondLocation FocusLocation Location Rotation Target Id"
VALUES = ["", "0,0,0", "300,300,0", "-1e8,1e8,0", "nan,0,0", "x", "}{", "DM-Hall.GBxBot1"]
FIELDS = st.lists(st.tuples(st.sampled_from(KEYS.split()), st.sampled_from(VALUES)), max_size=3)


@given(st.lists(st.tuples(st.sampled_from(WORDS.split()), FIELDS), max_size=8))
def test_no_command_takes_a_bot_out_of_the_map(commands):
    host = hall(opponents=(3,))
    seat = player(host)
    for word, fields in commands:
        ask(host, seat, " ".join([word, *(f"{{{k} {v}}}" for k, v in fields)]), batches=2)
    assert 200 < seat.pawn.x < 1600 and 200 < seat.pawn.y < 600


@given(st.floats(201, 799), st.floats(201, 599), st.floats(0, math.tau))
def test_a_ray_stops_where_small_steps_first_meet_a_wall(x, y, angle):
    floor, dx, dy = Floor("", HALL), math.cos(angle), math.sin(angle)
    steps = (
        n for n in range(2000) if ((x + n * dx) // 200, (y + n * dy) // 200) not in floor.marks
    )
    assert floor.ray((x, y, 0), (dx, dy, 0), 2000) <= next(steps) + 1e-6
    short = floor.ray((x, y, 0), (dx, dy, 0), 2000) + 1e-3
    assert ((x + short * dx) // 200, (y + short * dy) // 200) not in floor.marks


def test_physics_makes_flak_the_weapon_up_close_and_lightning_far_off():
    near, far = measure_weapons([150, 2500], rounds=25)
    assert (max(near, key=near.get), far["BioRifle"]) == ("FlakCannon", 0)
    assert far["SniperRifle"] > 5 * far["FlakCannon"]


def test_lock_step_waits_for_a_ping_and_a_bot_that_never_pings_still_plays():
    async def main():
        async with serve(hall()) as (port, _):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(b"PING\r\nINIT {Name Bo}\r\n")
            await reader.readuntil(b"END {Time 0.25}")
            await asyncio.sleep(0.4)
            writer.write(b"PING\r\n")
            waited = await reader.readuntil(b"END {Time 0.50}")
            writer.write(b"QUIT\r\n")
            await reader.read()
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(b"INIT {Name Bo}\r\n")
            return waited, await reader.readuntil(b"END {Time 0.50}")

    waited, unasked = asyncio.run(asyncio.wait_for(main(), 20))
    assert b"PONG {Time 0.25}" in waited and unasked.count(b"SLF") == 2
