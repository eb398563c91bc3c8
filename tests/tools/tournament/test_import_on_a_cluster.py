import json

from famml_tools.cli import run
from replay_store import Store
from tests.tournament_fixtures import free_port


def test_a_cluster_imports_what_this_machine_would(tmp_path, make_replay, cluster, capsys):
    files = [make_replay(map="A"), make_replay(map="B"), make_replay(map="A"), b"junk"]
    for number, data in enumerate(files):
        (tmp_path / f"{number}.SC2Replay").write_bytes(data)
    told, kept = [], []
    for name, where in ("here", ["--workers", "1"]), ("there", ["--scheduler", cluster.address]):
        assert run(["import", str(tmp_path), "--json", "--home", str(tmp_path / name), *where]) == 1
        told.append(json.loads(capsys.readouterr().out))
        store = Store(tmp_path / name)
        kept.append(
            [(header.map, events) for header, events in store.tables(store.paths().values())]
        )
    assert (told[1]["imported"], told[1]["duplicates"], len(told[1]["refused"])) == (2, 1, 1)
    assert (told[0], kept[0]) == (told[1], kept[1])


def test_a_scheduler_that_is_not_there_is_one_line(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("famml_tools.cluster.PATIENCE", 0.2)
    address = f"tcp://127.0.0.1:{free_port()}"
    assert run(["import", str(tmp_path), "--scheduler", address, "--home", str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"no Dask scheduler at {address}" in line
