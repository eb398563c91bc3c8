"""What each player takes to a match, and what it keeps from it: code, memory and episodes."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from famml_bots.game import BUILTIN, games
from famml_tools.errors import Mistake, player_key
from famml_tools.live import Live
from famml_tools.matches.loading import package_of, split
from famml_tools.matches.source import walk
from famml_tools.matches.workers import Workers
from famml_tools.matches.zips import data_of, opened, pack
from famml_tools.tournament.folder import Folder
from famml_tools.tournament.own_files import home_files
from famml_tools.tournament.plan import Entrant, Plan
from famml_tools.tournament.results import Record
from famml_tools.tournament.schedule import Fixture
from replay_store import Store, copy_home, update
from replay_store.episodes import read_episode
from replay_store.files import expanded

NOT_CODE = (".html", ".lock", ".log", ".md", ".sc2replay")
"""A ladder bot is the same bot when such a file, or one whose name starts with a dot, changes."""


class Entrants:
    """A match gets a copy of each memory, so it needs no shared disk and can alter none."""

    def __init__(
        self, plan: Plan, base: Path, file: Path | None, folder: Folder, workers: Workers
    ) -> None:
        self.plan, self.base, self.folder, self.remote = plan, base, folder, workers.remote
        self._file, self._game = file, games()[plan.game]
        self.stores = {player.name: Store(folder.home(player.name)) for player in plan.players}
        self._nothing = pack({})
        self._modules = workers.share(pack(self._beside()) if self.remote else self._nothing)
        self._bots = {
            p.name: workers.share(pack(self.code(p))) for p in plan.players if p.kind == "ladder"
        }

    def code(self, player: Entrant) -> dict[str, Path]:
        """By their names in a ladder bot's folder, or else beside the tournament's file."""
        if player.kind == "ladder":
            root = self.base / player.bot
            files = dict(walk(root, root, lambda path: path != root / "data", whole=True))
        else:
            top = split(player.bot)[0] or package_of(player.bot)
            files = self._files_of([self.base / top, self.base / f"{top}.py"] if top else [])
        return {name: path for name, path in files.items() if not self._is_result(path)}

    def files(self) -> Iterator[str]:
        """The bots' code by its paths from `base`, as far as it is known before they import any."""
        for player in self.plan.players:
            for name, path in self.code(player).items():
                if player.kind == "ladder" and _is_code(name) and path != self._file:
                    yield Path(player.bot, name).as_posix()
                elif player.kind == "python" and name.endswith(".py"):
                    yield name

    def enter(self) -> None:
        """Start over: give each player its own copy of the home that it starts from."""
        game, own, players = self.plan.game, self.folder.own, enumerate(self.plan.players)
        sources = {each.name: self._source(place, each) for place, each in players if each.home}
        homes = [self.folder.unlearned().home, *(each.home for each in self.stores.values())]
        own.expect_room(homes)
        own.delete()
        own.claim(*(path for home in homes for path in home_files(home, game)))
        for player in self.plan.players:
            store = self.stores[player.name]
            if source := sources.get(player.name):
                files = [*source.paths(game).values(), *source.home.glob(f"archive/{game}/*")]
                own.claim(*(store.home / path.relative_to(source.home) for path in files))
                copy_home(source, store, game)
            if player.kind == "ladder" and player.memory != "blank":
                self._keep_data(player.name, pack(data_of(self.base / player.bot)))

    def settling(self) -> list[object]:
        """The zips of a task for a worker: to settle the engine and the maps."""
        players = self.plan.players
        return self._task("settling", Fixture(0, 0, [], [""] * len(players), "", 0), players, {})

    def rehearsal(self, player: Entrant, fixture: Fixture) -> list[object]:
        """To play the first step of one of its matches, with the game's own AI as the opponent."""
        seat = fixture.players.index(player.name)
        opponent = Entrant(name=fixture.players[1 - seat], bot=BUILTIN)
        files: dict[str, bytes | Path] = {}
        if player.home:
            files = self._snapshot(0, Store(self.base / expanded(player.home)))
        if player.kind == "ladder" and player.memory != "blank":
            files = {f"0/bot/{n}": path for n, path in data_of(self.base / player.bot).items()}
        fixture = replace(fixture, players=[player.name], races=fixture.races[:: -1 if seat else 1])
        return self._task("rehearsal", fixture, [player, opponent], files)

    def match(self, fixture: Fixture) -> list[object]:
        """To play a match."""
        files: dict[str, bytes | Path] = {}
        players = [self.plan.player(name).model_copy() for name in fixture.players]
        for seat, player in enumerate(players):
            files |= self._snapshot(seat, store := self.stores[player.name])
            if (data := store.home / "data.zip").exists():
                files |= {f"{seat}/bot/{n}": b for n, b in opened(data.read_bytes()).items()}
            if player not in self.learners(fixture):
                player.memory = player.memory.replace("learning", "frozen")
        return self._task("tournament", fixture, players, files)

    def learners(self, fixture: Fixture) -> list[Entrant]:
        if self.plan.test and fixture.number > self.plan.training:
            return []
        players = map(self.plan.player, fixture.players)
        return [each for each in players if each.memory == "learning" and each.kind != BUILTIN]

    def keep(self, record: Record, left: Path) -> Record:
        """Store what a match left, and note that in its record. Doing it twice does no harm."""
        ids: list[str | None] = [None, None]
        learned = []
        for seat, name in enumerate(record.players):
            store, learning = self.stores[name], self.plan.player(name) in self.learners(record)
            data, episode = left / f"{seat}/data.zip", left / f"{seat}/episode.parquet"
            if learning and data.exists():
                self._keep_data(name, data.read_bytes())
            if episode.exists():
                # What is not to be learned from is kept apart, where no consolidation finds it.
                store = store if learning else self.folder.unlearned()
                header, events = read_episode(episode)
                self.folder.own.claim(
                    store.home / "episodes" / header.game / "play" / f"{header.id}.parquet"
                )
                ids[seat] = store.add(header, events).id
            if learning and (data.exists() or episode.exists()):
                learned.append(name)
        return replace(record, episodes=ids, learned=learned)

    def learn(self, names: Iterable[str], live: Live, known: bool = False) -> None:
        """Consolidate these players' new episodes, and publish the rules unless they are known."""
        for name in names:
            memory = update(self.stores[name], self._game.memory).memory
            live.rules(memory.rules() if live.link else (), name, known=known)

    def _task(
        self, purpose: str, fixture: Fixture, players: list[Entrant], files: dict[str, bytes | Path]
    ) -> list[object]:
        """Holds the fields of a `RefereedMatch`. On a cluster, it has no paths of this machine."""
        plan, seats = self.plan, []
        for player, race in zip(players, fixture.races, strict=True):
            settings = player.model_dump(include={*self._game.player_settings[player.kind]})
            own = player.model_dump(include={"name", "bot", "memory", "options"})
            seats.append(own | {"kind": player.kind, "settings": settings | {"race": race}})
        task = {
            **{"game": plan.game, "players": seats, "engine": plan.engine, "purpose": purpose},
            **{"number": fixture.number, "seed": fixture.seed},
            "settings": plan.model_dump(exclude={"players"}) | {"map": fixture.map},
            "base": None if self.remote else str(self.base),
            "path": [] if self.remote else [str(Path(each).resolve()) for each in sys.path],
        }
        bots = (self._bots.get(name, self._nothing) for name in fixture.players)
        return [pack(files | {"task.json": json.dumps(task).encode()}), self._modules, *bots]

    def _snapshot(self, seat: int, store: Store) -> dict[str, bytes | Path]:
        """All of a home that goes to a match."""
        path = store.snapshot_path(self.plan.game)
        name = f"{seat}/home/{path.relative_to(store.home).as_posix()}"
        return {name: path} if path.exists() else {}

    def _keep_data(self, name: str, data: bytes) -> None:
        self.folder.write(self.folder.home(name).relative_to(self.folder.path) / "data.zip", data)

    def _source(self, place: int, player: Entrant) -> Store:
        game, key = self.plan.game, player_key(place, "home")
        source = Store(self.base / expanded(player.home or ""))
        if self._is_result(source.home / "famml.json"):
            raise Mistake(key, "starting over would delete it: give this tournament a new `name`")
        memories = source.snapshot_path(game), source.inherited_path(game)
        if not (any(map(Path.exists, memories)) or source.paths(game)):
            raise Mistake(key, f"{source.home} holds no memory of {game}")
        return source

    def _is_result(self, path: Path) -> bool:
        """A bot, or its home, may lie in the tournament's folder."""
        path, folder = path.resolve(), self.folder.path.resolve()
        inside = path.is_relative_to(folder)
        return inside and self.folder.path / path.relative_to(folder) in self.folder.own

    def _files_of(self, tops: list[Path]) -> dict[str, Path]:
        return {name: path for top in tops for name, path in walk(top, self.base, whole=True)}

    def _beside(self) -> dict[str, Path]:
        """For a cluster: the bots' modules, and others beside the file that they may import."""
        files: dict[str, Path] = {}
        for player in self.plan.players:
            files |= self.code(player) if player.kind == "python" else {}
        if files:
            packages = [each.parent for each in self.base.glob("*/__init__.py")]
            files |= self._files_of([*self.base.glob("*.py"), *packages])
        return files


def _is_code(name: str) -> bool:
    return not (name.lower().endswith(NOT_CODE) or "/." in f"/{name}")
