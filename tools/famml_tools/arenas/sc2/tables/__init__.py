"""The game's facts as tables, with its own ids and names. They follow patch 5.0.14."""

import csv
import tomllib
from importlib.resources import files
from typing import Any


def read_csv(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(_text(f"{name}.csv").splitlines()))


def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads(_text(f"{name}.toml"))


def _text(file: str) -> str:
    return files(__name__).joinpath(file).read_text(encoding="utf-8")
