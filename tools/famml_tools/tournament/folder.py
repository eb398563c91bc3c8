"""A tournament on disk. It can be killed at any moment, and go on from what is here."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from famml_tools.errors import Failure, Mistake, player_key
from famml_tools.outputs import file_name
from famml_tools.tournament.own_files import OwnFiles, in_the_way
from famml_tools.tournament.plan import Plan
from famml_tools.tournament.results import Record, Results
from replay_store import Store
from replay_store.files import replacing

MAY_CHANGE = {"matches", "step_seconds", "match_seconds"}
"""Between one run and the next."""


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._plan, self._records = path / "plan.json", path / "matches.jsonl"

    @classmethod
    def of(cls, store: Store, name: str) -> "Folder":
        return cls(store.home / "tournaments" / file_name(name))

    @classmethod
    def all(cls, store: Store) -> list["Folder"]:
        """The latest first."""
        files = store.home.glob("tournaments/*/matches.jsonl")
        return [cls(each.parent) for each in sorted(files, key=os.path.getmtime, reverse=True)]

    def home(self, player: str) -> Path:
        return self.path / "players" / file_name(player)

    def unlearned(self) -> Store:
        """The episodes of players who were frozen or blank."""
        return Store(self.path / "unlearned")

    @cached_property
    def own(self) -> OwnFiles:
        return OwnFiles(self.path)

    @property
    def begun(self) -> bool:
        return self._plan.exists() and self._plan in self.own

    @contextmanager
    def held(self) -> Iterator[None]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        path = self.path.with_suffix(".lock")
        if path.exists() and path.stat().st_size:  # Taking the lock would empty it.
            raise in_the_way(path)
        try:
            lock = FileLock(path).acquire(blocking=False)
        except Timeout:
            raise Failure(f"another process is playing the tournament in {self.path}") from None
        with lock:
            yield

    def write(self, name: str | Path, content: bytes) -> Path:
        """`name` is a path from this folder."""
        self.own.claim(path := self.path / name)
        with replacing(path) as file:
            file.write(content)
        return path

    def save_plan(self, plan: Plan) -> None:
        self.write(self._plan.name, plan.model_dump_json(indent=1).encode())

    def plan(self) -> Plan:
        try:
            return Plan.model_validate_json(self._plan.read_bytes())
        except ValueError as error:
            raise Failure(f"{self._plan} is damaged: start over with --fresh") from error

    def expect(self, plan: Plan) -> None:
        """Refuse to mix the matches of two different tournaments."""
        old, new = _flat(self.plan()), _flat(plan)
        # A key that a later release has added may stay at its default.
        chosen = _flat(plan, defaults=False)
        compared = [key for key in new if key in old or key in chosen]
        for key in [*compared, *(key for key in old if key.endswith(".name"))]:
            if key not in MAY_CHANGE and old.get(key) != new.get(key):
                problem = f"it was {json.dumps(old.get(key))} when this tournament began"
                raise Mistake(key, f"{problem}: start over with --fresh, or give it a new `name`")

    def records(self) -> list[Record]:
        """A last line that was cut off is left out."""
        lines = self._records.read_bytes().split(b"\n")[:-1] if self._records.exists() else []
        try:
            return [Record(**json.loads(line)) for line in lines]
        except (ValueError, TypeError) as error:
            raise Failure(f"{self._records} is damaged: start over with --fresh") from error

    def mend(self) -> None:
        """Drop a line that was cut off, so that the next one starts clean."""
        self.own.claim(self._records)
        with self._records.open("a+b") as file:
            file.seek(0)
            file.truncate(file.read().rfind(b"\n") + 1)

    def append(self, record: Record) -> None:
        with self._records.open("ab") as file:
            file.write(json.dumps(vars(record), separators=(",", ":")).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def keep(self, file: Path, name: str) -> str | None:
        """Copy a file here, unless it is absent or empty."""
        if not (file.exists() and (content := file.read_bytes())):
            return None
        self.write(name, content)
        return name

    def results(self) -> Results:
        return Results(self.plan(), self.records())

    def write_tables(self, results: Results) -> None:
        standings = [
            {key: value for key, value in vars(each).items() if key != "unmodelled"}
            | {"engine": results.engine, "unmodelled": sum(each.unmodelled.values())}
            for each in results.standings
        ]
        self.write("standings.csv", _csv(standings))
        self.write("matches.csv", _csv([_row(each) for each in results.records]))


def _flat(plan: Plan, defaults: bool = True) -> dict[str, Any]:
    keys = plan.model_dump(exclude_defaults=not defaults)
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
