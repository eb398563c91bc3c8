"""How `famml review` shows a deathmatch in a terminal."""

from collections import Counter
from collections.abc import Iterator

from famml_bots.gamebots.review.record import SQUARE
from famml_bots.gamebots.review.story import Story
from famml_tools.cli.output import clock, say, section, table
from famml_tools.games.ut.game_page import frag_table, placed, score_at, summary, weapon_table

COLUMNS = 10
"""The moments at which the scores are shown."""
MAP_SIDE = 38
"""The most squares that a map has along a side. Each is two characters wide."""
GROUNDS = {500: "^ ", 100: ": ", 0: ". "}
"""How ground is drawn, by how far it is above the lowest."""


def show(story: Story) -> None:
    versus = ", ".join(each["name"] for each in story["versus"]) or "nobody"
    ending = f"{story['result'] or 'no result'} after {clock(story['seconds'])}"
    say(f"{story['name']} v {versus} on {story['map']}: {ending} ({story['engine']})")
    say(summary(story))
    section(
        "Findings", [f"{clock(each['second']):>5} {each['text']}" for each in story["findings"]]
    )
    if story["frags"]:
        times = sorted({int(story["seconds"] * (n + 1) / COLUMNS) for n in range(COLUMNS)})
        scores = [
            [name, *(score_at(each, at) for at in times)] for name, each in story["scores"].items()
        ]
        for each in (["score", *map(clock, times)], scores), weapon_table(story), frag_table(story):
            say("")
            table(*each)
    section(
        "Map (k where it killed, d where it died; the ground rises from . by : to ^)",
        [*_map(story)],
    )
    section("Notes", story["notes"])


def _map(story: Story) -> Iterator[str]:
    if not story["ground"]:
        return
    frags = [
        (kind[0], each["x"], each["y"]) for kind, some in placed(story).items() for each in some
    ]
    xs, ys, heights = zip(*story["ground"], strict=True)
    left, top, lowest = min(xs), min(ys), min(heights)
    side = SQUARE * (max(max(xs) - left, max(ys) - top) // (SQUARE * MAP_SIDE) + 1)

    def square(x: int, y: int) -> tuple[int, int]:
        return (x - left) // side, (y - top) // side

    marks = {
        square(x, y): next(mark for rise, mark in GROUNDS.items() if height - lowest >= rise)
        for x, y, height in sorted(story["ground"], key=lambda each: each[2])
    }
    counts = Counter((letter, square(x, y)) for letter, x, y in frags)
    for (letter, place), count in counts.items():
        both = counts["k", place] and counts["d", place]
        marks[place] = "kd" if both else letter + (" " if count == 1 else str(min(count, 9)))
    columns, rows = square(max(xs), max(ys))
    for row in range(rows + 1):
        yield "".join(marks.get((column, row), "  ") for column in range(columns + 1)).rstrip()
