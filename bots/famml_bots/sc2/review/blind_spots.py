"""What a bot could not see of its own match."""

from collections.abc import Iterator
from itertools import pairwise

from famml_bots.sc2.recording.events import ENEMY, US
from famml_bots.sc2.review.course import BUILDINGS, Course, is_fighter
from famml_bots.sc2.review.findings.side import HALLS
from famml_bots.sc2.review.words import clock, listed, several

BLIND_SECONDS = 120
"""So long with nothing new in sight is worth a mention."""
WARNING_SECONDS = 15
"""A type that kills this soon after it is first seen came as a surprise."""


def blind_spots(course: Course) -> Iterator[str]:
    yield "the enemy's bank, income and orders, and all that it made or lost out of sight"
    seen = course.of("seen", ENEMY)
    first = {each.type: each.second for each in reversed(seen)}
    if not BUILDINGS & first.keys():
        yield "any enemy building"
    elif not HALLS & first.keys():
        yield "any enemy town hall"
    times = [0, *(each.second for each in seen), course.seconds]
    start, end = max(pairwise(times), key=lambda span: span[1] - span[0])
    if end - start >= BLIND_SECONDS:
        yield f"anything new of the enemy from {clock(start)} to {clock(end)}"
    lost = course.of("died", US)
    struck = {each.killer: each.second for each in reversed(lost)}
    if surprises := [
        f"{several(name)} (until {clock(second)})"
        for name, second in sorted(first.items(), key=lambda each: each[1])
        if is_fighter(name) and name in struck and struck[name] - second < WARNING_SECONDS
    ]:
        yield f"{listed(surprises)}, before they attacked"
    if unseen := sum(each.attackers == 0 for each in lost):
        yield f"what killed {unseen} of its {len(lost)} lost units and buildings"
