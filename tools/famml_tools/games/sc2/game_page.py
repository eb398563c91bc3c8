"""A game's page of the report: its review, a map of its fights, and its build orders."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa

from famml_bots.game import Section
from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.review import build_order_rows
from famml_bots.sc2.review.build_order import build_orders
from famml_bots.sc2.review.course import Course
from famml_bots.sc2.review.findings.side import HALLS
from famml_bots.sc2.review.reviewer import Review, Reviewer
from famml_bots.sc2.review.words import clock, units
from famml_tools.games.sc2.timelines import timeline
from replay_store import Header
from replay_store.store import as_episode

CURVE_POINTS = 60
CURVES = {
    "workers": ("Workers", "workers", 0),
    "army": ("Army", "minerals and gas", -1),
    "supply_used": ("Supply", "supply used", 0),
    "income": ("Income", "minerals and gas a minute", -1),
    "bank": ("Bank", "minerals and gas unspent", -1),
}
"""Each one's title, its unit, and the decimal place to which it is drawn."""


def page(memory: Sc2Memory, header: Header, events: pa.Table) -> Iterator[Section]:
    (known, reviewer), episode = _reading(memory), as_episode((header, events))
    if header.engine == "replay":
        episode = ReplayGame.of_episode(episode)
    reviews = reviewer.review(episode)
    course = Course(episode)
    names = _names(course)
    if drawn := {names[each["player"]]: each for each in reviews if each["curves"]["second"]}:
        yield _findings(drawn)
        yield from _chance(drawn, course.seconds)
        # In a duel, the second player's fights are the first's again.
        for review in reviews[:1] if len(course.players) == 2 else reviews:
            yield from _fights(review, course, names)
        yield from _curves(drawn, course.seconds)
    else:
        yield from _sentences("Why there is no review", reviews, "notes")
    for build in build_orders(episode, known.known_orders(episode)):
        rows = [*build_order_rows.rows(build["steps"])]
        note = "Without workers." if rows else "Nothing but workers was ordered."
        yield Section(
            f"Build order of {names[build['player']]}", note, (build_order_rows.HEADINGS, rows)
        )
    yield from _sentences("What the bot could not see", reviews, "unseen")
    if drawn:
        yield from _sentences("Notes", reviews, "notes")
    for review in reviews:
        if choices := review["choices"]:
            rows = [[clock(c["second"]), c["decision"], c["option"], c["reason"]] for c in choices]
            yield Section("Choices", table=(["time", "decision", "option", "because"], rows))
    if header.kind == "play":
        yield Section("Timeline", "The first of each type, and why.", timeline(header, events))


@lru_cache(1)
def _reading(memory: Sc2Memory) -> tuple[Sc2Memory, Reviewer]:
    """Both keep what they work out for a version, so one pair serves all the pages."""
    known = memory.with_starter()
    return known, Reviewer(known)


def _names(course: Course) -> dict[int, str]:
    """By id, and no two alike."""
    names = [each["name"] for each in course.players]
    return {
        each["id"]: name if name and names.count(name) == 1 else f"{name or 'player'} {each['id']}"
        for each, name in zip(course.players, names, strict=True)
    }


def _sentences(title: str, reviews: Sequence[Review], key: str) -> Iterator[Section]:
    if lines := dict.fromkeys(line for each in reviews for line in each[key]):
        yield Section(title, table=([], [[line] for line in lines]))


def _findings(reviews: Mapping[str, Review]) -> Section:
    losers_first = sorted(reviews.items(), key=lambda each: each[1]["result"] != "defeat")
    skipped = int(len(reviews) == 1)
    rows = [
        [name, clock(each["second"]), each["text"]][skipped:]
        for name, review in losers_first
        for each in review["findings"]
    ]
    note = "The costliest first." if rows else "Nothing cost much."
    return Section("Findings", note, (["player", "time", "finding"][skipped:], rows))


def _chance(reviews: Mapping[str, Review], end: float) -> Iterator[Section]:
    lines = {
        name: _sampled([at for at, _ in chance], [100 * p for _, p in chance], end, 0)
        for name, each in reviews.items()
        if (chance := each["chance"])
    }
    if lines:
        yield Section("Chance to win", lines=lines, axes=_axes(end, "%"))


def _curves(reviews: Mapping[str, Review], end: float) -> Iterator[Section]:
    for key, (title, unit, place) in CURVES.items():
        lines = {
            name: _sampled(each["curves"]["second"], each["curves"][key], end, place)
            for name, each in reviews.items()
        }
        yield Section(title, lines=lines, axes=_axes(end, unit))


def _axes(end: float, unit: str) -> tuple[float, str, str]:
    return round(end / 60 / CURVE_POINTS, 4), "minutes", unit


def _sampled(
    seconds: Sequence[float], values: Sequence[float], end: float, place: int
) -> list[int]:
    """At even steps through the game, for as long as the player was in it."""
    steps = np.linspace(0, end, CURVE_POINTS + 1)
    steps = steps[: np.searchsorted(steps, seconds[-1]) + 1]
    return list(np.interp(steps, seconds, values).round(place).astype(int).tolist())


def _fights(review: Review, course: Course, names: Mapping[int, str]) -> Iterator[Section]:
    name, fights = names[review["player"]], review["fights"]
    if not fights:
        yield Section(f"Fights of {name}", "There were none.")
        return
    allies = course.allies(next(each for each in course.players if each["id"] == review["player"]))
    enemies = ", ".join(names[id] for id in names if id not in allies) or "the enemy"
    ours, theirs = list[tuple[float, float, float, str]](), list[tuple[float, float, float, str]]()
    halls = (*course.of("finished", types=HALLS), *course.of("seen", types=HALLS))
    for x, y, player in sorted({(each.x, each.y, each.player) for each in halls if each.is_placed}):
        (ours if player in allies else theirs).append((x, y, 0, ""))
    for fight in fights:
        lost, killed = fight["lost_value"] + fight["allies_lost_value"], fight["killed_value"]
        spot = fight["x"], fight["y"], max(lost + killed, 1), clock(fight["start"])
        (ours if killed > lost else theirs).append(spot)
    yield Section(
        "Map of the fights",
        "A circle is a fight, as large as its losses, in the colour of the side that lost less. "
        "A square is a town hall.",
        spots={name: ours, enemies: theirs},
    )
    rows = [
        [clock(each["start"]), _losses(each, "lost"), _losses(each, "killed")] for each in fights
    ]
    note = "With their worth in minerals and gas."
    yield Section(f"Fights of {name}", note, (["time", "lost", "killed"], rows))


def _losses(fight: Review, key: str) -> str:
    return units(fight[key], 2) + f" ({fight[f'{key}_value']:,})" * bool(fight[key])
