"""A real Mosquitto and a real Dask cluster on loopback, and tournaments of simulated players."""

import getpass
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest

from famml_tools.tournament.folder import Folder
from famml_tools.tournament.plan import read_plan
from famml_tools.tournament.results import Record
from famml_tools.tournament.schedule import fixtures

HOSTILE_NAMES = ["<script>alert(1)</script>", "=1+1", "a/#", "../x"]


def program(name):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def eventually(holds, seconds=120):
    end = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return found


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Broker:
    """It keeps nothing on disk, so a restart empties it."""

    def __init__(self, folder):
        self.folder, self.port, self.process = folder, free_port(), None
        self.url = f"mqtt://127.0.0.1:{self.port}"

    def start(self, settings="allow_anonymous true"):
        config = self.folder / "mosquitto.conf"
        lines = f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1\n{settings}\n"
        config.write_text(lines, "utf-8")
        command = [program("mosquitto"), "-c", config]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        eventually(lambda: listens(self.port), 10)
        return self

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()


@pytest.fixture
def stopped_broker(tmp_path):
    broker = Broker(tmp_path)
    yield broker
    broker.stop()


@pytest.fixture
def broker(stopped_broker):
    return stopped_broker.start()


class Cluster:
    """Each worker starts in an empty folder, where no bot's module is to be found."""

    def __init__(self, folder):
        port = free_port()
        self.folder, self.address, self.workers = folder, f"tcp://127.0.0.1:{port}", []
        options = ["--port", str(port), "--dashboard-address", "127.0.0.1:0"]
        self.scheduler = self._start("scheduler", *options)
        eventually(lambda: listens(port))

    def add_worker(self):
        options = ["--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"]
        self.workers.append(self._start("worker", self.address, *options))
        return self.workers[-1]

    def stop(self):
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()

    def _start(self, role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--no-dashboard"]
        command += ["--host", "127.0.0.1", *options]
        return psutil.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    cluster.add_worker()
    yield cluster
    cluster.stop()


def simulate(store, name, strengths, matches, seed=0):
    """Store a tournament whose results are drawn from these Elo strengths, by player's name."""
    players = [{"name": each, "bot": "famml"} for each in strengths]
    keys = {"name": name, "game": "sc2", "engine": "practice", "maps": ["PracticePlateau"]}
    plan, _ = read_plan(keys | {"matches": matches, "players": players})
    folder, draw, lines = Folder.of(store, name), random.Random(seed), []
    folder.save_plan(plan)
    for fixture in fixtures(plan):
        one, other = map(strengths.get, fixture.players)
        record = Record(
            **vars(fixture),
            winner=int(draw.random() > 1 / (1 + 10 ** ((other - one) / 400))),
            engine="practice",
            game_seconds=720,
            learned=fixture.players,
            timeline=[sorted(draw.sample(range(12, 200), 25)) for _ in range(2)],
            episodes=[f"20270101-000000-{fixture.number:08}{side}" for side in range(2)],
        )
        lines.append(json.dumps(vars(record)) + "\n")
    (folder.path / "matches.jsonl").write_text("".join(lines), "utf-8")
    return folder
