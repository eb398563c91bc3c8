"""A tournament on disk. It can be killed at any moment, and go on from what is here."""

import csv
import hashlib
import io
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from famml_tools.errors import Failure
from famml_tools.tournament.mistakes import Mistake, player_key
from famml_tools.tournament.plan import Plan
from famml_tools.tournament.results import Record, Results
from replay_store import Store
from replay_store.files import replacing

MAY_CHANGE = {"matches", "step_seconds", "match_seconds"}
"""Between one run and the next."""

_PLAIN = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]*")


def file_name(name: str) -> str:
    """Safe on any system, and different for names that differ, if only in letter case."""
    if _PLAIN.fullmatch(name):
        return name
    words = re.findall(r"[a-z0-9]+", name.lower())
    return "-".join([*words, hashlib.sha256(name.encode()).hexdigest()[:8]])


def write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._plan, self._ledger = path / "plan.json", path / "matches.jsonl"

    @classmethod
    def of(cls, store: Store, name: str) -> "Folder":
        return cls(store.home / "tournaments" / file_name(name))

    @classmethod
    def all(cls, store: Store) -> list["Folder"]:
        """The latest first."""
        ledgers = store.home.glob("tournaments/*/matches.jsonl")
        return [cls(each.parent) for each in sorted(ledgers, key=os.path.getmtime, reverse=True)]

    def home(self, player: str) -> Path:
        return self.path / "players" / file_name(player)

    def unlearned(self) -> Store:
        """The episodes of players who were frozen or blank."""
        return Store(self.path / "unlearned")

    @property
    def begun(self) -> bool:
        return self._plan.exists()

    @contextmanager
    def held(self) -> Iterator[None]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path.with_suffix(".lock")).acquire(blocking=False)
        except Timeout:
            raise Failure(f"another process is playing the tournament in {self.path}") from None
        with lock:
            yield

    def clear(self) -> None:
        self._plan.unlink(missing_ok=True)  # First: what is left without it is never resumed.
        if self.path.exists():
            shutil.rmtree(self.path)

    def save_plan(self, plan: Plan) -> None:
        write(self._plan, plan.model_dump_json(indent=1).encode())

    def plan(self) -> Plan:
        try:
            return Plan.model_validate_json(self._plan.read_bytes())
        except ValueError as error:
            raise Failure(f"{self._plan} is damaged: start over with --fresh") from error

    def expect(self, plan: Plan) -> None:
        """Refuse to mix the matches of two different tournaments."""
        old, new = _flat(self.plan()), _flat(plan)
        for key in new | old:
            if key not in MAY_CHANGE and old.get(key) != new.get(key):
                problem = f"it was {json.dumps(old.get(key))} when this tournament began"
                raise Mistake(key, f"{problem}: start over with --fresh, or give it a new `name`")

    def records(self) -> list[Record]:
        """A last line that was cut off is left out."""
        lines = self._ledger.read_bytes().split(b"\n")[:-1] if self._ledger.exists() else []
        try:
            return [Record(**json.loads(line)) for line in lines]
        except (ValueError, TypeError) as error:
            raise Failure(f"{self._ledger} is damaged: start over with --fresh") from error

    def mend(self) -> None:
        """Drop a line that was cut off, so that the next one starts clean."""
        with self._ledger.open("a+b") as ledger:
            ledger.seek(0)
            ledger.truncate(ledger.read().rfind(b"\n") + 1)

    def append(self, record: Record) -> None:
        with self._ledger.open("ab") as ledger:
            ledger.write(json.dumps(vars(record), separators=(",", ":")).encode() + b"\n")
            ledger.flush()
            os.fsync(ledger.fileno())

    def keep(self, file: Path, name: str) -> str | None:
        """Copy a file here, unless it is absent or empty."""
        if not (file.exists() and (content := file.read_bytes())):
            return None
        write(self.path / name, content)
        return name

    def results(self) -> Results:
        return Results(self.plan(), self.records())

    def write_tables(self, results: Results) -> None:
        standings = [vars(each) | {"engine": results.engine} for each in results.standings]
        write(self.path / "standings.csv", _csv(standings))
        write(self.path / "matches.csv", _csv([_row(each) for each in results.records]))


def _flat(plan: Plan) -> dict[str, Any]:
    keys = plan.model_dump()
    for place, player in enumerate(keys.pop("players")):
        keys |= {player_key(place, key): value for key, value in player.items()}
    return keys


def _row(record: Record) -> dict[str, Any]:
    row: dict[str, Any] = {"number": record.number}
    for place, side in enumerate(("first", "second")):
        row |= {side: record.players[place], f"{side}_race": record.races[place]}
    row["winner"] = None if record.winner is None else record.players[record.winner]
    rest = ("status", "reason", "engine", "map", "seed", "game_seconds", "wall_seconds", "log")
    return row | {key: getattr(record, key) for key in rest}


def _csv(rows: Sequence[dict[str, Any]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading '."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+@-]", cell) else cell
            for cell in row
        ]
        for row in [*rows[:1], *(row.values() for row in rows)]
    )
    return text.getvalue().encode(errors="replace")
