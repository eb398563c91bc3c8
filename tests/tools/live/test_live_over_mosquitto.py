import json
import socket
import subprocess
import threading
from dataclasses import replace

import pyarrow as pa
import pytest

from famml_tools.cli import run
from famml_tools.errors import Usage
from famml_tools.live import Live
from famml_tools.live.address import Address
from famml_tools.live.sharing import Sharing
from famml_tools.live.watching import watch
from replay_store import Store
from replay_store.episodes import read_episode, write_episode
from tests.tournament_fixtures import eventually, program

PLAY = ["play", "ut", "--matches", "1", "--trials", "3", "--json"]


def quiet(line):
    pass


def test_a_restarted_broker_loses_nothing_and_repeats_nothing(broker):
    watcher = watch(broker.url, quiet, seconds=30)
    with Live(broker.url, "night", quiet) as live:
        live.result("1", {"text": "before"})
        assert next(watcher)["text"] == "before"
        broker.stop()
        live.result("2", {"text": "while it was down"})
        broker.start()
        assert next(watcher)["text"] == "while it was down"
        live.result("3", {"text": "after"})
        assert next(watcher)["text"] == "after"
    watcher.close()
    assert {each["topic"][-1] for each in watch(broker.url, quiet, seconds=1)} == {"1", "2", "3"}


def test_a_broker_that_never_answers_holds_up_no_call():
    told = []
    with socket.create_server(("127.0.0.1", 0)) as silent:
        live = Live(f"127.0.0.1:{silent.getsockname()[1]}", "night", told.append)
        for step in range(10_050):
            live.state("bot", step=step)
            live.result(str(step), {"text": "won"})
        assert not live.link.connected.is_set()
        live.link.close(patience=0)
    assert "did not get 10,050 of the messages" in told[-1]


def test_watch_shows_a_match_as_it_is_played(broker, tmp_path, capsys):
    seen, watcher = [], watch(broker.url, quiet, seconds=60)

    def follow():
        for message in watcher:
            seen.append(message)
            if message["topic"].startswith("rules/"):
                return watcher.close()

    (follower := threading.Thread(target=follow)).start()
    arguments = [*PLAY, "--trials", "25", "--seed", "1", "--home", str(tmp_path / "home")]
    assert run([*arguments, "--mqtt", broker.url]) == 0
    follower.join()
    (match,) = json.loads(capsys.readouterr().out)["matches"]
    assert any(each["topic"].startswith("state/") and "kills" in each for each in seen)

    with Live(broker.url, "anyone") as live:
        for number, payload in enumerate([b"\xff", b"[]", b'{"standings": 3}', b"[" * 100_000]):
            live.link.post(f"standings/{number}", payload)
    assert run(["watch", "--mqtt", broker.url, "--seconds", "1"]) == 0
    shown = capsys.readouterr().out
    assert f"MemBot (practice): {match['result']}" in shown
    assert "IF weapon = " in shown


def test_tls_and_a_password_work_and_the_password_is_never_shown(stopped_broker, tmp_path, capfd):
    key, certificate, users = (tmp_path / name for name in ("key", "certificate", "users"))
    names = ["-subj", "/CN=broker", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", key, "-out", certificate]
    request = ["req", "-x509", "-nodes", "-newkey", "rsa:2048", *names, *files]
    subprocess.run([program("openssl"), *request], check=True)
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", users, "ada", "s3cret/@"], check=True)
    stopped_broker.start(f"certfile {certificate}\nkeyfile {key}\npassword_file {users}")
    where, trust = f"127.0.0.1:{stopped_broker.port}/team", f"?ca={certificate}"
    url = f"mqtts://ada:s3cret%2F%40@{where}{trust}"

    with Live(url, "night") as live:
        live.result("1", {"text": "won"})
    assert run(["watch", "--mqtt", url, "--seconds", "1"]) == 0
    assert run(["watch", "--mqtt", f"mqtts://ada:s3cret-not@{where}{trust}"]) == 1
    assert run(["watch", "--mqtt", url.removesuffix(trust), "--seconds", "1"]) == 1
    out, errors = capfd.readouterr()
    assert out == "result    night: won\n"
    assert "refused the user name or the password" in errors
    assert "certificate verify failed" in errors
    assert "s3cret" not in errors + repr(Address.parse(url))


@pytest.mark.parametrize(
    "url", ["mqtt://a:s3cret/x@host", "mqtt://a:12/s3cret@host", "http://a:s3cret@host", "mqtt://"]
)
def test_a_malformed_url_is_refused_without_being_repeated(url):
    with pytest.raises(Usage) as refusal:
        Address.parse(url)
    assert "s3cret" not in str(refusal.value)


def test_bots_that_share_learn_from_one_another(broker, tmp_path, capsys):
    for seed, name in enumerate(["here", "there", "here"]):
        options = ["--seed", str(seed), "--home", str(tmp_path / name)]
        assert run([*PLAY, *options, "--mqtt", broker.url, "--share"]) == 0
    first, second, third = (
        json.loads(line)["matches"][0]["id"] for line in capsys.readouterr().out.splitlines()
    )
    assert list(Store(tmp_path / "there").paths()) == [first, second]
    assert run(["consolidate", "--json", "--home", str(tmp_path / "here")]) == 0
    told = json.loads(capsys.readouterr().out)
    assert (told["episodes"], told["total_episodes"]) == (0, 3)
    assert list(Store(tmp_path / "here").paths()) == [first, second, third]


def test_duplicates_and_malformed_episodes_change_nothing(broker, tmp_path):
    assert run([*PLAY, "--seed", "1", "--home", str(tmp_path / "sender")]) == 0
    (path,) = Store(tmp_path / "sender").paths().values()
    header, events = read_episode(path)

    def altered(id, column=None, value=None, **fields):
        table = events
        if column:
            values = pa.array([value] * len(events))
            table = table.set_column(table.column_names.index(column), column, values)
        write_episode(tmp_path / "altered", replace(header, **{"id": id} | fields), table)
        return id, (tmp_path / "altered").read_bytes()

    malformed = [
        ("junk", b"junk"),
        ("cut", path.read_bytes()[:-100]),
        ("misnamed", path.read_bytes()),
        altered(".."),
        altered("game", game="sc2"),
        altered("unfinished", status="interrupted"),
        altered("players", players=[3]),
        altered("version", version=3),
        altered("nan", "firing", float("nan")),
        altered("words", "damage", "much"),
        altered("unknown", "action", "dance"),
    ]
    store, refused, taken = Store(tmp_path / "home"), [], []
    with Live(broker.url, "home") as ours, Live(broker.url, "sender") as theirs:
        sharing = Sharing(ours, store, "ut", refused.append)
        theirs.link.post(f"episodes/ut/{header.id}", path.read_bytes())
        eventually(sharing.collect)
        kept = store.paths()[header.id].read_bytes()
        for id, payload in [altered(header.id, result="tie"), *malformed]:
            theirs.link.post(f"episodes/ut/{id}", payload)
        eventually(
            lambda: taken.extend(sharing.collect()) or len(refused + taken) == len(malformed)
        )
    assert taken == []
    assert [each.read_bytes() for each in store.paths().values()] == [kept]
