"""The client against transcripts. Their keys, order and spelling follow the GameBots2004 source."""

import asyncio
import time
from contextlib import asynccontextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from famml_bots.gamebots import (
    AdvanceBot,
    DeathmatchMemory,
    MemBot,
    Refused,
    World,
    add_bot,
    connect,
)
from famml_bots.gamebots.codec import Decoder
from famml_bots.gamebots.knowledge.fire import EnemyFire, FireLog
from famml_bots.gamebots.protocol import client
from famml_bots.gamebots.protocol.session import Session
from replay_store import Store, recall

ME, RIVAL = "DM-Yard.RemoteBot3", "DM-Yard.GBxBot2"
HANDSHAKE = """SHS
NFO {Gametype BotDeathMatch} {WeaponStay True} {GamePaused False} {BotsPaused False} {Level DM-Yard} {FragLimit 0} {TimeLimit 20}
SMUT
MUT {Id DM-Yard.GBHUDMutator} {Name GBHUDMutator}
EMUT
SITC
ITC {InventoryType XWeapons.RocketLauncher} {PickupType XWeapons.RocketLauncherPickup} {ItemCategory Weapon} {Melee False} {PriAmmoType XWeapons.RocketAmmo} {PriInitialAmount 12}
ITC {InventoryType XWeapons.RocketAmmo} {PickupType XWeapons.RocketAmmoPickup} {ItemCategory Ammo} {PriAmmoType XWeapons.RocketAmmo} {Amount 9}
EITC
SNAV
NAV {Id DM-Yard.PlayerStart0} {Location 0.00,0.00,-78.15} {Visible false} {PlayerStart True} {TeamNumber 0}
SNGP
INGP {Id DM-Yard.PathNode1} {Flags 1} {CollisionR 72} {CollisionH 100}
INGP {Id DM-Yard.InventorySpot2} {Flags 129} {CollisionR 72} {CollisionH 100}
ENGP
NAV {Id DM-Yard.PathNode1} {Location 0.00,600.00,-78.15} {Visible false}
SNGP
INGP {Id DM-Yard.InventorySpot2} {Flags 9} {CollisionR 72} {CollisionH 100}
ENGP
NAV {Id DM-Yard.InventorySpot2} {Location 600.00,600.00,-78.15} {Visible false} {InvSpot True}
SNGP
ENGP
ENAV
SMOV
EMOV
SINV
INV {Id DM-Yard.xWeaponBase1} {Location 600.00,600.00,-70.00} {Amount 12} {Dropped False} {Type XWeapons.RocketLauncherPickup} {Visible false} {NavPointId DM-Yard.InventorySpot2}
EINV
SPLR
EPLR
EHS
"""  # noqa: E501
SPAWN = f"""CONFCH {{Id {ME}_CONFCH}} {{BotId {ME}}} {{ManualSpawn False}} {{VisionTime 0.25}}
INITED {{BotId {ME}}} {{HealthStart 100}} {{GroundSpeed 440.00}}
SPW
AIN {{Id DM-Yard.AssaultRifle}} {{Type XWeapons.AssaultRifle}} {{PickupType XWeapons.AssaultRiflePickup}}
IPK {{Id DM-Yard.AssaultRiflePickup7}} {{InventoryId DM-Yard.AssaultRifle}} {{Type XWeapons.AssaultRiflePickup}} {{Amount 100}} {{AmountSec 4}}
AIN {{Id DM-Yard.ShieldGun}} {{Type XWeapons.ShieldGun}} {{PickupType XWeapons.ShieldGunPickup}}
IPK {{Id DM-Yard.ShieldGunPickup8}} {{InventoryId DM-Yard.ShieldGun}} {{Type XWeapons.ShieldGunPickup}} {{Amount 100}}
"""  # noqa: E501
ROCKETS = """AIN {Id DM-Yard.RocketLauncher} {Type XWeapons.RocketLauncher} {PickupType XWeapons.RocketLauncherPickup}
IPK {Id DM-Yard.xWeaponBase1} {InventoryId DM-Yard.RocketLauncher} {Amount 12} {Type XWeapons.RocketLauncherPickup}
IPK {Id DM-Yard.RocketAmmoPickupid4} {InventoryId None} {Amount 9} {Type XWeapons.RocketAmmoPickup}
"""  # noqa: E501


def batch(time):
    return (
        f"BEG {{Time {time:.2f}}}\nPLS {{Id {ME}}} {{Score 2}} {{Deaths 1}}\n"
        f"SLF {{Id SELF_{ME}}} {{BotId {ME}}} {{Vehicle False}} {{Location 0.00,0.00,-78.15}} "
        "{Rotation 0,16384,0} {Velocity 0.00,0.00,0.00} {Name famml} {Team 255} {Health 87} "
        "{Weapon DM-Yard.AssaultRifle} {Shooting False} {Armor 0} {Combo None} {PrimaryAmmo 93}\n"
        f"PLR {{Id {RIVAL}}} {{Spectator False}} {{Rotation 0,0,0}} "
        "{Location 0.00,700.00,-78.15} "
        "{Velocity 0.00,0.00,0.00} {Name {clan}Rex} {Team 255} {Weapon XWeapons.Minigun} "
        "{Firing 0}\nNAV {Id DM-Yard.InventorySpot2} {Visible True} {ItemSpawned True}\n"
        f"HRN {{Source None}} {{Distance 40.00}}\nEND {{Time {time:.2f}}}\n"
        "UPD {Loc 0.00,0.00,-78.15} {Rot 0,16384,0} {Vel 0.00,0.00,0.00}\n"
    )


def hit(damage, kind="DamTypeAssaultBullet", victim=RIVAL):
    return (
        f"HIT {{Id {victim}}} {{Damage {damage}}} {{DamageType XWeapons.{kind}}} {{WeaponName }}\n"
    )


KILL = f"KIL {{Id {RIVAL}}} {{KilledPawn DM-Yard.GBxPawn}} {{Killer {ME}}}\n"
JOIN = ["HELLO_BOT\n", b"READY", HANDSHAKE, b"INIT", SPAWN]


def wire(text):
    return text.replace("\n", "\r\n").encode()


def joined(*texts):
    session = Session(World(), "famml")
    session.receive(wire("HELLO_BOT\n" + HANDSHAKE + SPAWN + "".join(texts)))
    return session


@asynccontextmanager
async def scripted(*scripts):
    """One script a connection: text is sent, bytes are awaited, a number sleeps. Then it ends."""
    heard, waiting = [], list(scripts)

    async def talk(reader, writer):
        try:
            for step in waiting.pop(0) if waiting else []:
                if isinstance(step, str):
                    writer.write(wire(step))
                elif isinstance(step, bytes):
                    heard.append(await reader.readuntil(step) + await reader.readuntil(b"\r\n"))
                else:
                    await asyncio.sleep(step)
        except (asyncio.IncompleteReadError, asyncio.CancelledError, OSError):
            pass
        writer.close()

    server = await asyncio.start_server(talk, "127.0.0.1", 0)
    yield server.sockets[0].getsockname()[1], heard
    server.close()


def play(*scripts, bot=None, **options):
    """What the server heard, and the time and event types of each look that the bot took."""

    async def main():
        looks = []
        async with scripted(*scripts) as (port, heard), connect(port=port, **options) as bots:
            if bot:
                return await bot.play(bots), b"".join(heard)
            async for world in bots:
                looks.append((world.time, [event.type for event in world.events]))
                time.sleep(0.05)  # A slow bot.
            return looks, b"".join(heard)

    return asyncio.run(asyncio.wait_for(main(), 60))


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.001)


def test_a_real_handshake_gives_the_engine_the_items_and_a_walkable_graph():
    level = joined().world.level
    assert (level.name, level.engine) == ("DM-Yard", "ut2004")
    assert [(item.category, item.weapon) for item in level.items] == [("Weapon", "RocketLauncher")]
    way = level.path((0, 0, 0), (600, 600, 0))
    assert [point[:2] for point in way[:3]] == [
        (0, 0),
        (0, 600),
        (600, 600),
    ]  # Not the barred link.
    assert level.path((600, 600, 0), (0, 0, 0)) == []


def test_a_batch_and_its_events_give_a_typed_view():
    world = joined(ROCKETS, batch(3)).world
    assert (world.me.health, world.me.weapon, round(world.me.yaw, 2)) == (87, "AssaultRifle", 1.57)
    assert (world.enemy.id, world.enemy.weapon, world.scores) == (RIVAL, "Minigun", {ME: 2})
    assert {name: world.weapons[name].ammo for name in world.loaded} == {
        "AssaultRifle": 93,
        "RocketLauncher": 21,
    }


def test_a_rocket_that_lands_after_a_switch_is_credited_to_the_launcher():
    session, log = joined(ROCKETS, batch(1)), FireLog()
    log.fired("RocketLauncher", 900, 0.75)
    log.read(session.world)
    log.fired("AssaultRifle", 700, 1)
    session.world.events = []
    blast = hit(60, "DamTypeRocket") + hit(15, "DamTypeRocket", ME)
    session.receive(wire(blast + hit(7) + KILL + batch(1.25)))
    keys = "weapon", "distance", "firing", "damage", "harm", "kills"
    assert [[row[key] for key in keys] for row in log.read(session.world)] == [
        ["RocketLauncher", 900, 0, 60, 15, 0],
        ["AssaultRifle", 700, 0.25, 40, 0, 1],
    ]


def test_an_enemys_first_shot_counts_though_it_was_not_yet_seen_to_fire():
    session, watch = joined(ROCKETS, batch(1).replace("Minigun", "RocketLauncher")), EnemyFire()
    assert watch.read(session.world) == watch.read(session.world) == []
    session.receive(wire("DAM {Damage 60} {DamageType XWeapons.DamTypeRocket}\n" + batch(1.25)))
    assert [list(row.values()) for row in watch.read(session.world)] == [
        ["RocketLauncher", "primary", 700, 0.25, 60, 0, 0, True]
    ]


class Fighter(AdvanceBot):
    def choose_behaviour(self, state, possible):
        return "fight"


@pytest.mark.parametrize(("yaw", "fires"), [(16384, True), (0, False)])
def test_a_bot_turns_to_an_enemy_at_its_side_before_it_fires(yaw, fires):
    view = batch(1).replace("0,16384,0", f"0,{yaw},0")
    _, heard = play([*JOIN, view, b"PING", "FIN\n"], bot=Fighter(seed=1))
    assert (b"SHOOT" in heard, b"TURNTO" in heard) == (fires, not fires)


def test_a_slow_bot_acts_on_the_newest_batch_and_loses_no_event():
    backlog = "".join(hit(7) + batch(t) for t in (2, 3, 4)) + "BEG {Time 5.00}\n"
    looks, _ = play([*JOIN, batch(1), b"PING", backlog, b"PING", "FIN\n"])
    assert [time for time, _ in looks] == [1, 4]
    assert looks[1][1].count("HIT") == 3


def test_the_bot_waits_through_death_and_a_pause_by_pinging():
    quiet = ["DIE {Killer None}\nPAUSED\n", *[b"PING", "PONG {Time 1.00}\n"] * 3]
    script = [*JOIN, batch(1), b"PING", *quiet, "RESUMED\nSPW\n" + batch(2), b"PING", "FIN\n"]
    looks, _ = play(script, patience=0.6, retries=0)
    assert looks[1] == (2, ["DIE", "PAUSED", "RESUMED", "SPW", "HRN"])


def test_a_locked_server_gets_the_password():
    ask = ["HELLO_BOT\n", b"READY", "PASSWORD {BlockedByIP 10.0.0.1:3001}\n", b"PASSWORD"]
    _, heard = play([*ask, "PASSWDOK\n" + HANDSHAKE, b"INIT", SPAWN + "FIN\n"], password="a b")
    assert heard.startswith(b"READY\r\nPASSWORD {Password a b}\r\nPING\r\nINIT {Name famml}")
    with pytest.raises(Refused, match="password is wrong"):
        play([*ask, "PASSWDWRONG\n"], password="x")
    with pytest.raises(Refused, match="wants a password"):
        play(ask)


def test_a_full_server_is_tried_again_and_then_named():
    full = ["HELLO_BOT {ServerFull True}\n"]
    looks, _ = play(full, full, [*JOIN, batch(1), b"PING", "MAPCHANGE {MapName DM-Deck}\nFIN\n"])
    assert len(looks) == 1
    with pytest.raises(ConnectionError, match="the server is full"):
        play(full, full, retries=1)


def test_the_control_port_adds_one_of_the_games_own_bots():
    async def main():
        script = ["HELLO_CONTROL_SERVER\n", b"READY", HANDSHAKE, b"ADDBOT"]
        async with scripted(script) as (port, heard):
            await add_bot(port=port, name="R{e}x", skill=0)
        return heard[-1]

    assert asyncio.run(main()) == b"ADDBOT {Name R_e_x} {Skill 0.01}\r\n"


FIGHT = [*JOIN, batch(1), b"PING", hit(14) + batch(1.25), b"PING", hit(7) + KILL]


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ([], "closed the connection"),
        ([30], "does not answer"),
        (["x" * 70_000, 0.1, "x", 30], "no end"),
    ],
    ids=["dropped", "silent", "endless line"],
)
def test_a_broken_connection_is_named_and_the_fight_is_kept(tmp_path, ending, reason):
    with pytest.raises(ConnectionError, match=reason):
        play([*FIGHT, *ending], bot=MemBot(tmp_path, seed=FIGHTER), retries=0, patience=1.5)
    store = Store(tmp_path)
    (header,) = store.headers()
    assert (header.engine, header.status, header.about["kills"]) == ("ut2004", "interrupted", 1)
    rules = recall(store, DeathmatchMemory).memory.rules(kinds=["weapon"])
    (rule,) = (each for each in rules if each.support)
    assert (rule.engine, rule.given) == (
        "ut2004",
        {"weapon": "AssaultRifle", "mode": "primary", "distance": (600, 899)},
    )


FIGHTER = 0
"""A seed with which a blank bot's first choice is to shoot."""


def test_after_a_drop_the_bot_comes_back_to_the_same_match(tmp_path):
    back = [*JOIN, batch(9), b"PING", KILL + "FIN\n"]
    result, heard = play(FIGHT, [], back, bot=MemBot(tmp_path, seed=FIGHTER))
    assert (result["result"], result["kills"]) == ("victory", 2)
    assert f"SHOOT {{Target {RIVAL}}}".encode() in heard
    assert [header.status for header in Store(tmp_path).headers()] == ["finished"]


REAL = Decoder().feed(wire(SPAWN + ROCKETS + batch(1) + hit(7) + KILL + "DIE {Killer None}\n"))
JUNK = st.sampled_from(["", "None", "-5", "1e8", "nan", "0,0", "1e8,-1e8,0", "{", ME, "Ä\x00"])


@given(st.lists(st.tuples(st.integers(0, 200), JUNK)), st.binary(max_size=40))
def test_no_garbled_value_crashes_a_bot(garbling, noise):
    bots = client.Client("127.0.0.1", 0, "famml", None, 0, 1)
    session = Session(bots.world, "famml")
    session.receive(wire("HELLO_BOT\n" + HANDSHAKE))
    bot = MemBot(memory="blank", seed=FIGHTER)
    bot.begin(bots)
    messages = REAL[:-3] + REAL[-10:] + REAL[2:-3]
    slots = [(place, key) for place, message in enumerate(messages) for key in message.fields]
    junk = {slots[number * 7 % len(slots)]: value for number, value in garbling}
    for place, message in enumerate(messages):
        fields = (f"{{{k} {junk.get((place, k), v)}}}" for k, v in message.fields.items())
        session.receive(f"{message.type} {' '.join(fields)}\r\n".encode() + b"?" + noise + b"\r\n")
        if message.type == "END":
            bot.step()
            bots.world.events = []
    assert bot.outcomes["death"] == 1
