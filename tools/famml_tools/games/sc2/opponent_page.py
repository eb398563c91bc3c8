"""What an opponent does, as the tables of `famml opponents NAME` and of their page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from famml_bots.game import Opponent, Section
from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.review.words import clock

Row = Mapping[str, Any]

AS_SEEN = "Of a match played, this has only what the bot saw, at the time that it saw it."


def opponents(memory: Sc2Memory) -> Iterator[Opponent]:
    for found in memory.opponents():
        notes = [Section("Notes", AS_SEEN)] if found["engines"].keys() != {"replay"} else []
        yield Opponent(found["name"], found["episodes"], [*sections(found), *notes])


def sections(found: Row, openings: int | None = None) -> Iterator[Section]:
    """Of one of `Sc2Memory.opponents`. With `openings`, only so many of those are listed."""

    def part(key: str, title: str, headings: str, line: Callable[[Row], Sequence[Any]]) -> Section:
        rows, notes = found[key][: openings if key == "openings" else None], []
        if more := len(found[key]) - len(rows):
            notes.append(f"and {more} more, which --json gives")
        if lacking := found["lacking"].get(key):
            notes.append(f"For {title.lower()}, famml lacks {lacking}.")
        table = headings.split(", "), [*map(line, rows)]
        return Section(title, "\n".join(notes), table if rows else None)

    yield part(
        "matchups", "Matchups", "matchup, games, won-lost", lambda r: (r["matchup"], *_record(r))
    )
    yield part("maps", "Maps", "map, games, won-lost", lambda r: (r["map"], *_record(r)))
    yield part(
        "openings",
        "Openings",
        "opening, in, games, won-lost",
        lambda r: (r["name"], _kind(r), *_record(r)),
    )
    yield part(
        "tactics", "Tactics", "tactic, games, won-lost", lambda r: (r["name"], _part(r), score(r))
    )
    yield part(
        "timings",
        "Timings",
        "timing, in, usual, earliest, games",
        lambda r: (r["name"], _kind(r), clock(r["second"]), clock(r["earliest"]), _part(r)),
    )
    yield part(
        "armies",
        "Armies",
        "unit, in, usually, games",
        lambda r: (r["name"], _kind(r), r["count"], _part(r)),
    )
    yield part(
        "beaten_by",
        "What beats them",
        "beaten by, kind, lost",
        lambda r: (r["name"], r["kind"], f"{r['losses']} of {r['games']}"),
    )
    yield part(
        "choices",
        "Choices",
        "our choice, in, games, we won-lost",
        lambda r: (f"{r['decision']} = {r['option']}", r["engine"], *_record(r)),
    )


def score(row: Row) -> str:
    return f"{row['wins']}-{row['losses']}"


def _kind(row: Row) -> str:
    start = row.get("workers") not in (None, 12) and f", {row['workers']} workers"
    return f"{row['matchup']} {row['engine']}{start or ''}"


def _record(row: Row) -> tuple[int, str]:
    return row["games"], score(row)


def _part(row: Row) -> str:
    return f"{row['games']} of {row['of']}"
