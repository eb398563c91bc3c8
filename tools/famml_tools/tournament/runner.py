"""Plays a tournament: hands out its matches, keeps what comes back, and goes on after a stop."""

import json
import re
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from famml_tools.errors import Failure, Mistake, Usage, player_key
from famml_tools.live import Live
from famml_tools.matches.loading import package_of
from famml_tools.matches.workers import Workers, cluster, local, outcome
from famml_tools.matches.zips import pack, unpack
from famml_tools.tournament.entrants import Entrants
from famml_tools.tournament.folder import Folder
from famml_tools.tournament.plan import Plan, read_plan
from famml_tools.tournament.results import Comparison, Record, Results
from famml_tools.tournament.schedule import Fixture, fixtures
from famml_tools.tournament.versions import Versions
from replay_store import Store

ATTEMPTS = 3
"""At a match whose engine fails. This many void matches in a row stop the tournament."""

_EXCEPTION = re.compile(r"[\w.]*(Error|Exception)\b")
_MISSING_IMPORT = re.compile(r"\b(ModuleNotFound|Import)Error\b")


def run_tournament(
    source: str | Path | Mapping[str, Any],
    *,
    home: Store | str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    seed: int | None = None,
    mqtt: str | None = None,
    tell: Callable[[str], object] = lambda line: None,
) -> Results:
    """Play what is left of the tournament in a TOML file, or in a dictionary of the same keys.

    `workers` is how many matches run at once: by default 1 here, or all that a cluster can take.
    """
    store = Store.of(home)
    with _naming(source), ExitStack() as stack:
        plan, base = read_plan(source)
        plan.seed = plan.seed if seed is None else seed
        if workers is not None and workers < 1:
            raise Usage(f"a tournament needs one worker or more, not {workers}")
        live = stack.enter_context(Live(mqtt, plan.name, warn=tell))
        store.prepare()
        folder = Folder.of(store, plan.name)
        stack.enter_context(folder.held())
        folder.own.expect_room()
        place = (
            cluster(scheduler, live.state)
            if scheduler
            else local(workers or 1, plan.game, live.state)
        )
        pool = stack.enter_context(place)
        file = None if isinstance(source, Mapping) else Path(source).resolve()
        run = _Run(plan, folder, Entrants(plan, base, file, folder, pool), pool, live, tell)
        limit = run.settle() or workers
        run.open(fresh)
        try:
            run.play(limit)
        finally:
            results = Results(plan, run.records.values())
            try:
                folder.write_tables(results)
            except PermissionError:  # As on Windows, while a spreadsheet has one open.
                tell(f"The CSV files in {folder.path} are locked: close them and run this again.")
        live.standings(results.to_json())
        return results


@contextmanager
def _naming(source: str | Path | Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise mistake if isinstance(source, Mapping) else Usage(f"{source}: {mistake}") from None


@dataclass
class _Run:
    plan: Plan
    folder: Folder
    entrants: Entrants
    workers: Workers
    live: Live
    tell: Callable[[str], object]

    def __post_init__(self) -> None:
        self.records: dict[int, Record] = {}
        self._inbox = self.folder.path / "inbox"
        self._versions = Versions(self.entrants)

    def settle(self) -> int | None:
        """A worker knows best what is installed there. Gives any limit on the matches at once."""
        found, _ = outcome(self.workers.submit(*self.entrants.settling()))
        if found["status"] == "mistake":
            raise Mistake(found["key"], found["problem"])
        if found["status"] != "checked":
            raise Failure(f"the game cannot be loaded: {found['reason']}")
        if self.plan.engine == "auto" and found["engine"] == "practice":
            self.tell("This is the practice server: a simulation, not the real game.")
        for key in found.keys() & {"engine", "maps"}:
            setattr(self.plan, key, found[key])
        return found.get("at_once")

    def rehearse(self) -> Iterator[str]:
        """Start each user's bot once, so that one that cannot is never rated. Gives its files."""
        for place, player in enumerate(self.plan.players):
            if package_of(player.bot) or player.options or player.kind == "ladder":
                fixture = next(each for each in fixtures(self.plan) if player.name in each.players)
                task = self.entrants.rehearsal(player, fixture)
                verdict, files = outcome(self.workers.submit(*task))
                if verdict["status"] == "mistake":
                    raise Mistake(player_key(place, verdict["key"]), verdict["problem"])
                if error := _failure(verdict, files.get("log.txt", b"").decode(errors="replace")):
                    problem = f"'{player.name}' cannot start: {error}"
                    raise Mistake(player_key(place, "bot"), problem)
                yield from verdict.get("modules", ())

    def open(self, fresh: bool) -> None:
        """Nothing is deleted until every bot has shown that it can start."""
        folder, resumed = self.folder, self.folder.begun and not fresh
        if resumed:
            folder.expect(self.plan)
        imported = list(self.rehearse())
        if not resumed:
            self.entrants.enter()
        arrived = sorted(each for each in self._inbox.glob("*.zip") if each in folder.own)
        code = [*self.entrants.files(), *imported]
        if arrived or any(each.status != "void" for each in folder.records()):
            self._versions.resume(code)
        else:
            self._versions.expect(code)
        self._versions.imported(imported)
        folder.save_plan(self.plan)
        folder.mend()
        # A void match is played again, but no training once the test has begun.
        records, training = folder.records(), self.plan.training
        settled = training if any(each.number > training for each in records) else 0
        self.records = {r.number: r for r in records if r.status != "void" or r.number <= settled}
        for packed in arrived:
            self._take_in(packed)
        self.entrants.learn(self.entrants.stores, self.live, known=True)
        if self.records:
            self.tell(f"{len(self.records):,} of {self.plan.total:,} matches were played before.")

    def play(self, limit: int | None) -> None:
        plan = self.plan
        comparison = Comparison(plan) if plan.test else None
        waiting = deque(each for each in fixtures(plan) if each.number not in self.records)
        running: dict[Future[bytes], Fixture] = {}
        attempts: Counter[int] = Counter()
        voids = 0

        def hand_out() -> None:
            slots = max(min(self.workers.slots(), limit or plan.total), 1)
            while len(running) < slots and (fixture := self._next(waiting, [*running.values()])):
                running[self.workers.submit(*self.entrants.match(fixture))] = fixture

        while waiting or running:
            if comparison:
                comparison.catch_up(self.records)
                if comparison.decided:
                    break
            hand_out()
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                fixture = running.pop(future)
                verdict, files = outcome(future)
                self._versions.imported(verdict.pop("modules", ()))
                record = Record(**vars(fixture) | verdict)
                attempts[record.number] += 1
                if record.status == "void" and attempts[record.number] < ATTEMPTS:
                    self.tell(f"Match {record.number} will be played again: {record.reason}")
                    waiting.appendleft(fixture)
                    continue
                if record.status != "void" and not self.entrants.learners(fixture):
                    hand_out()  # No match depends on this one, so none waits while it is stored.
                self._finish(record, files)
                voids = voids + 1 if record.status == "void" else 0
                if voids == ATTEMPTS:
                    raise Failure(f"{voids} matches in a row were void: {record.reason}")

    def _next(self, waiting: deque[Fixture], running: list[Fixture]) -> Fixture | None:
        """A test waits for its training. A ladder bot's files cannot be merged, so while it learns
        it plays one match at a time."""
        learning = (player for each in running for player in self.entrants.learners(each))
        busy = {player.name for player in learning if player.kind == "ladder"}
        training = any(each.number <= self.plan.training for each in running)
        for fixture in waiting:
            if training and fixture.number > self.plan.training:
                break
            if busy.isdisjoint(fixture.players):
                waiting.remove(fixture)
                return fixture
        return None

    def _finish(self, record: Record, files: dict[str, bytes]) -> None:
        """Once its zip is in the inbox, a match is safe: a later run would take it in."""
        packed = pack(files | {"record.json": json.dumps(vars(record)).encode()})
        record = self._take_in(self.folder.write(f"inbox/{record.number}.zip", packed))
        log = f" See {self.folder.path / record.log}" if record.reason and record.log else ""
        where = f"Match {record.number} of {self.plan.total} ({record.engine or self.plan.engine})"
        self.tell(f"{where}: {record.text}.{log}")
        self.live.result(f"match-{record.number}", vars(record) | {"text": record.text})
        self.entrants.learn(record.learned, self.live)

    def _take_in(self, packed: Path) -> Record:
        with tempfile.TemporaryDirectory() as scratch:
            unpack(packed.read_bytes(), left := Path(scratch))
            record = Record(**json.loads((left / "record.json").read_bytes()))
            if record.status != "void":
                record = self.entrants.keep(record, left)
            for replay in left.glob("match.*"):
                self.folder.keep(replay, f"replays/{record.number}{replay.suffix}")
            log = self.folder.keep(left / "log.txt", f"logs/{record.number}.txt")
            record = replace(record, log=log)
        if record.number not in self.records:
            self.folder.append(record)
            self.records[record.number] = record
        packed.unlink()
        return record


def _failure(verdict: dict[str, Any], log: str) -> str:
    """Of a rehearsal. Matches deal with the engine's faults, and a step's unless of an import."""
    if verdict["status"] in ("checked", "void"):
        return ""
    error = f"it {verdict.get('reason') or 'left the game'}"
    if not error.startswith(("it crashed with", "it hung")):  # Only the log has the cause.
        lines = [line.strip() for line in log.splitlines() if line.strip()]
        causes = [*filter(_EXCEPTION.match, lines)] or lines
        error += "".join(f": {line:.300}" for line in causes[-1:])
    return error if not verdict.get("started") or _MISSING_IMPORT.search(error) else ""
