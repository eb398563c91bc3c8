"""The game's facts as tables, with its own ids and names.

They hold the ladder's balance, and patches.toml says where another patch differs.
"""

import csv
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

LADDER_PATCH = "5.0.14"


def read_csv(name: str, patch: str = LADDER_PATCH) -> list[dict[str, str]]:
    """A patch's changes name their rows by `name`, or an ability's by `id`."""
    changes = patches()[patch].get(name, {})
    rows = csv.DictReader(_text(f"{name}.csv").splitlines())
    return [row | _cells(changes, row) for row in rows] if changes else list(rows)


def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads(_text(f"{name}.toml"))


@cache
def patches() -> dict[str, Any]:
    return read_toml("patches")


def _cells(changes: dict[str, Any], row: dict[str, str]) -> dict[str, str]:
    changed = changes.get(row["name"]) or changes.get(row["id"], {})
    return {column: str(value) for column, value in changed.items()}


def _text(file: str) -> str:
    return files(__name__).joinpath(file).read_text(encoding="utf-8")
