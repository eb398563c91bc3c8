"""What each player takes to a match, and what it keeps from it: code, memory and episodes."""

import hashlib
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from famml_core import Rule
from famml_tools.games import memory_of
from famml_tools.tournament.folder import Folder, write
from famml_tools.tournament.mistakes import Mistake, player_key
from famml_tools.tournament.parcels import code_in, data_of, opened, pack
from famml_tools.tournament.plan import Plan, Player
from famml_tools.tournament.results import Record
from famml_tools.tournament.schedule import Fixture
from famml_tools.tournament.workers import Workers
from replay_store import Store, update
from replay_store.episodes import read_episode
from replay_store.files import expanded


class Entrants:
    """A match gets a copy of each memory, so it needs no shared disk and can alter none."""

    def __init__(self, plan: Plan, base: Path, folder: Folder, workers: Workers) -> None:
        self.plan, self.base, self.folder, self.remote = plan, base, folder, workers.remote
        self.stores = {player.name: Store(folder.home(player.name)) for player in plan.players}
        own = {player.name: pack(self._code(player)) for player in plan.players}
        self.versions = {name: hashlib.sha256(code).hexdigest() for name, code in own.items()}
        self._nothing = pack({})
        self._modules = workers.share(pack(self._beside()) if self.remote else self._nothing)
        self._bots = {
            p.name: workers.share(own[p.name]) for p in plan.players if p.kind == "ladder"
        }

    def enter(self) -> None:
        """Start over: give each player its own copy of the memory that it starts from."""
        game, players = self.plan.game, enumerate(self.plan.players)
        snapshots = {each.name: self._snapshot(place, each) for place, each in players if each.home}
        self.folder.clear()
        for player in self.plan.players:
            store = self.stores[player.name]
            if player.home:
                with store.writing():
                    write(store.snapshot_path(game), snapshots[player.name])
            if player.kind == "ladder" and player.memory != "blank":
                write(store.home / "data.zip", pack(data_of(self.base / player.bot)))

    def task(self, job: str, fixture: Fixture) -> list[object]:
        """The parcels of a job for a steward."""
        files: dict[str, bytes | Path] = {}
        for seat, name in enumerate(fixture.players if job == "play" else []):
            store = self.stores[name]
            if (snapshot := store.snapshot_path(self.plan.game)).exists():
                files[f"{seat}/home/{snapshot.relative_to(store.home).as_posix()}"] = snapshot
            if (data := store.home / "data.zip").exists():
                files |= {f"{seat}/bot/{n}": b for n, b in opened(data.read_bytes()).items()}
        plan = self.plan.model_dump()
        if job == "play" and self.plan.test and fixture.number > self.plan.training:
            for player in plan["players"]:
                player["memory"] = player["memory"].replace("learning", "frozen")
        task: dict[str, object] = {
            "job": job,
            "plan": plan,
            "fixture": vars(fixture),
            "modules": None,
            "path": [],
        }
        if not self.remote:
            task |= {"modules": str(self.base), "path": [str(Path(p).resolve()) for p in sys.path]}
        parcel = pack(files | {"task.json": json.dumps(task).encode()})
        names = fixture.players if job == "play" else []
        return [parcel, self._modules, *(self._bots.get(name, self._nothing) for name in names)]

    def learners(self, fixture: Fixture) -> list[Player]:
        if self.plan.test and fixture.number > self.plan.training:
            return []
        players = map(self.plan.player, fixture.players)
        return [each for each in players if each.memory == "learning" and each.kind != "builtin"]

    def keep(self, record: Record, left: Path) -> Record:
        """Store what a match left, and note that in its record. Doing it twice does no harm."""
        ids: list[str | None] = [None, None]
        learned = []
        for seat, name in enumerate(record.players):
            store, learning = self.stores[name], self.plan.player(name) in self.learners(record)
            data, episode = left / f"{seat}/data.zip", left / f"{seat}/episode.parquet"
            if learning and data.exists():
                write(store.home / "data.zip", data.read_bytes())
            if episode.exists():
                # What is not to be learned from is kept apart, where no consolidation finds it.
                store = store if learning else self.folder.unlearned()
                ids[seat] = store.add(*read_episode(episode)).id
            if learning and (data.exists() or episode.exists()):
                learned.append(name)
        return replace(record, episodes=ids, learned=learned)

    def learn(self, names: list[str], with_rules: bool) -> Iterator[tuple[str, list[Rule]]]:
        """Consolidate these players' new episodes. Gives each one's rules, if wanted."""
        for name in names:
            if with_rules or self.stores[name].paths(self.plan.game):
                memory = update(self.stores[name], memory_of(self.plan.game)).memory
                yield name, memory.rules() if with_rules else []

    def _snapshot(self, place: int, player: Player) -> bytes:
        game, key = self.plan.game, player_key(place, "home")
        source = Store(self.base / expanded(player.home or ""))
        if source.home.resolve().is_relative_to(self.folder.path.resolve()):
            raise Mistake(key, "starting over would delete it: give this tournament a new `name`")
        update(source, memory_of(game))
        if not source.snapshot_path(game).exists():
            raise Mistake(key, f"{source.home} holds no memory of {game}")
        return source.snapshot_path(game).read_bytes()

    def _code(self, player: Player) -> dict[str, Path]:
        if player.kind == "ladder":
            root = self.base / player.bot
            return code_in(root, [each for each in root.iterdir() if each.name != "data"])
        if ":" not in player.bot:
            return {}
        top = player.bot.partition(":")[0].partition(".")[0]
        return code_in(self.base, [self.base / top, self.base / f"{top}.py"])

    def _beside(self) -> dict[str, Path]:
        """For a cluster: the bots' modules, and others beside the file that they may import."""
        files: dict[str, Path] = {}
        for player in self.plan.players:
            files |= self._code(player) if player.kind == "python" else {}
        if files:
            packages = [each.parent for each in self.base.glob("*/__init__.py")]
            files |= code_in(self.base, [*self.base.glob("*.py"), *packages])
        return files
