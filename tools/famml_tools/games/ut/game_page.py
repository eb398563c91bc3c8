"""A deathmatch's page of the report, and the tables that `famml review` shares with it."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from operator import itemgetter

import pyarrow as pa

from famml_bots.game import EVENTS_SHOWN, Section, Table
from famml_bots.gamebots.review.record import SQUARE
from famml_bots.gamebots.review.story import Frag, Story, tell
from famml_tools.cli.output import clock
from replay_store import Header
from replay_store.store import as_episode

CURVE_POINTS = 120


def page(memory: object, header: Header, events: pa.Table) -> Iterator[Section]:
    story = tell(as_episode((header, events)))
    found = [[clock(each["second"]), each["text"]] for each in story["findings"]]
    yield Section(
        "Findings", " ".join([summary(story), *story["notes"]]), (["time", "what"], found)
    )
    if not story["frags"]:
        return
    step = math.ceil((story["seconds"] + 1) / CURVE_POINTS)
    seconds = range(0, int(story["seconds"]) + step + 1, step)
    lines = {
        name: [score_at(course, at) for at in seconds] for name, course in story["scores"].items()
    }
    yield Section("Score", lines=lines, axes=(step / 60, "minutes", "score"))
    if story["ground"]:
        spots = {
            kind: [(f["x"] / SQUARE - 0.5, 0.5 - f["y"] / SQUARE, 1.0, _label(f)) for f in frags]
            for kind, frags in placed(story).items()
        }
        ground = [(x // SQUARE, -y // SQUARE, height) for x, y, height in story["ground"]]
        note = f"Where each victim fell. A square is {SQUARE} units wide; the darker, the higher."
        yield Section("Map", note, spots=spots, ground=ground)
    yield Section("Weapons", "Distances are medians.", weapon_table(story))
    headings, rows = frag_table(story)
    rest = f"The first {EVENTS_SHOWN}. For all, run famml review {header.id}"
    note = rest * (len(story["frags"]) > EVENTS_SHOWN)
    yield Section("Kills and deaths", note, (headings, [*rows][:EVENTS_SHOWN]))


def summary(story: Story) -> str:
    final = sorted(story["scores"].items(), key=lambda each: -each[1][-1][1])
    scores = ", ".join(f"{name} {course[-1][1]}" for name, course in final)
    return f"Kills: {story['kills']}. Deaths: {story['deaths']}. Score: {scores}."


def score_at(course: list[list[int]], second: float) -> int:
    return course[bisect_right(course, second, key=itemgetter(0)) - 1][1]


def placed(story: Story) -> dict[str, list[Frag]]:
    """The bot's own kills and deaths whose places are known."""
    name, frags = story["name"], [each for each in story["frags"] if each["x"] is not None]
    return {
        "kills": [each for each in frags if each["killer"] == name != each["victim"]],
        "deaths": [each for each in frags if each["victim"] == name],
    }


def weapon_table(story: Story) -> Table:
    keys = "kills", "kill_distance", "deaths", "death_distance"
    rows = [[each["weapon"] or "not known", *map(each.get, keys)] for each in story["weapons"]]
    return ["weapon", "kills", "from", "deaths", "from"], rows


def frag_table(story: Story) -> Table:
    """The score is the bot's, and that of the best of the others."""
    scores, rows = Counter(dict.fromkeys(story["scores"], 0)), []
    for frag in story["frags"]:
        scores[frag["killer"]] += -1 if frag["killer"] == frag["victim"] else 1
        best = max((score for name, score in scores.items() if name != story["name"]), default=0)
        rows.append([clock(frag["second"]), f"{scores[story['name']]} to {best}", frag["text"]])
    return ["time", "score", "what happened"], rows


def _label(frag: Frag) -> str:
    return f"{clock(frag['second'])} {frag['text']}"
