"""A game in a page or two: what each player got first, and the fights."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from famml_bots.sc2.recording.events import ENEMY, US
from famml_bots.sc2.review.choices import choices
from famml_bots.sc2.review.course import Course
from famml_bots.sc2.review.fights import by_type, fights
from famml_bots.sc2.review.findings.side import HALLS
from famml_bots.sc2.review.words import units
from famml_core import Episode

MOST_FIGHTS = 20
"""Those with the most deaths are told."""
MOST_CHOICES = 4
"""The first so many of each decision are told."""


class Line(NamedTuple):
    second: float
    player: str
    event: str
    what: str
    because: str = ""


def timeline(episode: Episode) -> list[Line]:
    """The first of each type that was made or seen, each town hall, choices and fights."""
    course = Course(episode)
    names = {each["id"]: each["name"] or f"player {each['id']}" for each in course.players}
    lines = [*_firsts(course, names)]
    for fight in sorted(fights(course.deaths), key=len)[-MOST_FIGHTS:]:
        for id, name in names.items():
            if lost := by_type(each for each in fight if each.player == id):
                lines.append(Line(fight[0].second, name, "lost", units(lost)))
    if not course.is_replay:
        bot = names.get(US, "")
        made = Counter[str]()
        for second, decision, option, reason in choices(episode):
            made[decision] += 1
            if made[decision] <= MOST_CHOICES:
                lines.append(Line(second, bot, decision, option, reason))
    return sorted(lines, key=lambda line: line.second)


def _firsts(course: Course, names: dict[int, str]) -> Iterator[Line]:
    if course.is_replay:
        # A replay shows when a building is placed, but only when a unit or an upgrade is done.
        told = [("started", each) for each in course.of("seen") if each.progress is not None]
        told += (("finished", each) for each in course.of("finished"))
        reasons = {}
    else:
        told = [("ordered", each) for each in course.of("ordered")]
        told += (("seen", each) for each in course.of("seen", ENEMY))
        reasons = _reasons(course.episode)
    met = set()
    for event, each in told:
        is_again = (each.player, each.type) in met
        is_base = each.type in HALLS and event != "finished"
        is_given = course.is_replay and not each.second
        if each.player in names and not is_given and (is_base or not is_again):
            because = reasons.get(each.type, "") if event == "ordered" else ""
            yield Line(each.second, names[each.player], event, each.type, because)
        met.add((each.player, each.type))


def _reasons(match: Episode) -> dict[str, str]:
    """The rules behind the first order of each type that was paid for."""
    rows = zip(*(match.events[name] for name in ("outcome", "action", "rule")), strict=True)
    return {action: rule or "" for outcome, action, rule in [*rows][::-1] if outcome == "paid"}
