"""What the bot wants, most urgent first. Which order serves which goal is for memory to learn."""

from collections.abc import Callable
from dataclasses import dataclass

from famml_core import Goal, Goals
from famml_core.schema import Event

MAX_SUPPLY = 200
MAX_WORKERS = 70
WORKERS_A_BASE = 22


@dataclass(frozen=True)
class Want:
    measure: str
    """The sense that an order must raise to serve this goal."""
    enough: float
    """The rise that earns the full reward."""
    patience: float
    """For how many seconds of income the bot will save up."""
    is_open: Callable[[Event], bool]

    def reward(self, before: Event, after: Event) -> float:
        """The share of `enough` that an order gained, less a little for what it took."""
        gained = min(max(after[f"gained_{self.measure}"] / self.enough, 0), 1)
        spent = after["took_minerals"] + after["took_gas"]
        return float(gained * max(1 - spent / 1000, 0.3))


def _short_of_room(now: Event) -> bool:
    used = now["workers"] + now["army"]
    return bool(now["room"] < min(used + 1 + 2 * (now["bases"] + now["lines"]), MAX_SUPPLY))


def _short_of_workers(now: Event) -> bool:
    return bool(now["workers"] < min(WORKERS_A_BASE * now["bases"], MAX_WORKERS))


def _short_of_gas(now: Event) -> bool:
    return bool(now["wells"] < (now["workers"] - 3) // 13 and now["gas"] < 300)


def _short_of_bases(now: Event) -> bool:
    return bool(now["workers"] > now["jobs"] - 3 and now["army"] >= 8 * now["bases"] - 6)


def _short_of_lines(now: Event) -> bool:
    wanted = (now["workers"] - 10) // 4 + now["minerals"] // 500
    return bool(now["lines"] < min(wanted, 16))


def _short_of_tech(now: Event) -> bool:
    return bool(now["tech"] < (now["workers"] - 14) // 4)


WANTS = {
    "supply": Want("room", 8, 30, _short_of_room),
    "tech": Want("tech", 1, 5, _short_of_tech),
    "workers": Want("workers", 1, 5, _short_of_workers),
    "gas": Want("wells", 1, 10, _short_of_gas),
    "expand": Want("bases", 1, 30, _short_of_bases),
    "army": Want("army", 3, 0, lambda now: True),
    "production": Want("lines", 1, 0, _short_of_lines),
}


def goals() -> Goals:
    return Goals(*(Goal(name, want.reward) for name, want in WANTS.items()))
