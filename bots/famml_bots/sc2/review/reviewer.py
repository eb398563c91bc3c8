"""The review of a game, as plain data."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, reduce
from typing import Any

from famml_bots.sc2.event_table import is_whole
from famml_bots.sc2.knowledge.chance import FEWEST_GAMES, Chance
from famml_bots.sc2.knowledge.prices import price_of
from famml_bots.sc2.memory import Sc2Memory
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.review.blind_spots import blind_spots
from famml_bots.sc2.review.chances import chances
from famml_bots.sc2.review.choices import choices
from famml_bots.sc2.review.course import Course
from famml_bots.sc2.review.fights import fights, fights_of
from famml_bots.sc2.review.findings import findings
from famml_bots.sc2.review.findings.side import Side
from famml_bots.sc2.review.words import clock
from famml_core import Episode

SHORT_SECONDS = 60
"""A game that is over so soon was left, not played."""
LEFT_SECONDS = 30
"""A player whose totals stop so long before the end has left."""

Review = dict[str, Any]


class Reviewer:
    """`Reviewer(memory.with_starter()).review(episode)`. Keep one for many games: it holds the
    fitted chance to win, and each version's prices. `famml review --help` lists the keys.
    """

    def __init__(self, memory: Sc2Memory) -> None:
        self._memory = memory
        self._prices = cache(self._prices_in)

    def review(self, episode: Episode) -> list[Review]:
        """One for each player of a replay. A played match has one, for its bot."""
        if episode.engine == "replay":
            episode = ReplayGame.of_episode(episode)
        course = Course(episode, self._prices(episode.engine, episode.version))
        players = course.players if course.is_replay else course.players[:1]
        can_tell = is_whole(episode) and self._chance.games >= FEWEST_GAMES
        chance, every = chances(course, self._chance) if can_tell else {}, fights(course.deaths)
        reviews = []
        for player in players:
            side = Side(course, player)
            review = _about(side) | {
                "curves": _curves(side),
                "chance": chance.get(player["team"], []) if len(side.seconds) else [],
                "fights": [*fights_of(course, player, every)],
                "killers": _killers(side),
                "findings": findings(side, every),
                "choices": [] if course.is_replay else [c._asdict() for c in choices(episode)],
                "unseen": [] if course.is_replay else [*blind_spots(course)],
            }
            reviews.append(review | {"notes": [*self._notes(side, bool(review["chance"]))]})
        return reviews

    @cached_property
    def _chance(self) -> Chance:
        layers = (each.of("replay", Chance) for each in self._memory.layers)
        return reduce(lambda lower, upper: upper.over(lower), layers, Chance())

    def _prices_in(self, engine: str, version: str) -> Mapping[str, Mapping[str, float]]:
        rules = self._memory.counting(engine, version, kinds=["resource"])
        return {rule.then["action"]: price_of(rule) for rule in rules}

    def _notes(self, side: Side, has_chance: bool) -> Iterator[str]:
        """What the review lacks, and what it rests on."""
        course = side.course
        if not len(course.table):
            yield "The match broke off before anything was recorded."
            return
        if not is_whole(course.episode):
            yield (
                "An earlier famml recorded this match, with no deaths and no totals, so it has no "
                "curves, chance, fights or findings. Play a new match to get them."
            )
            return
        if course.episode.about.get("status") == "interrupted":
            yield f"The match broke off at {clock(course.seconds)}, with no result."
        elif course.seconds < SHORT_SECONDS:
            yield f"The game ended at {clock(course.seconds)}, too soon to show anything."
        if not len(side.seconds):
            yield "The game holds no totals for this player, so there are no curves or findings."
        elif course.is_replay and side.seconds[-1] < course.seconds - LEFT_SECONDS:
            yield f"This player was out of the game at {clock(side.seconds[-1])}."
        if course.is_replay and course.deaths and not any(each.killer for each in course.deaths):
            yield (
                "This replay does not say which units did the killing, so it cannot show a rush "
                "or a lack of detection."
            )
        if self._chance.games < FEWEST_GAMES:
            yield f"A chance to win needs {FEWEST_GAMES} one-on-one replays: import some."
        elif not has_chance:
            yield "A chance to win needs the totals of this player and of an enemy."
        elif not course.is_replay:
            yield (
                "The chance to win goes by what the bot could see. It takes the enemy to have made "
                "as much as the bot, unless the bot saw more."
            )
        elif not ReplayGame.of_episode(course.episode).duel:
            yield "The chance to win was learned from standard one-on-one games, unlike this one."
        if unpriced := sorted({e.type for e in course.deaths if not course.worth(e.type)}):
            yield f"Values leave out what has no known price: {', '.join(unpriced)}."


def _about(side: Side) -> Review:
    course, player = side.course, side.player
    enemies: list[Player] = [each for each in course.players if each["id"] in side.enemies]
    return {
        "id": course.episode.id,
        "player": side.id,
        **{key: player.get(key) for key in ("name", "race", "result")},
        "versus": [{key: each.get(key) for key in ("name", "race")} for each in enemies],
        "map": course.episode.about.get("map"),
        "engine": course.episode.engine,
        "seconds": round(course.seconds, 1),
    }


def _killers(side: Side) -> dict[str, int]:
    """The value that each enemy type destroyed, the deadliest first."""
    destroyed = Counter[str]()
    for death in side.losses:
        if death.killer and death.killer_player in side.enemies:
            destroyed[death.killer] += round(side.course.worth(death.type))
    return dict(destroyed.most_common())


def _curves(side: Side) -> dict[str, list[float]]:
    totals = side.totals
    curves = {
        "second": side.seconds,
        "workers": totals["workers"],
        "income": side.income,
        "bank": side.bank,
        "army": totals["army_value"],
        "supply_used": totals["supply_used"],
        "supply_cap": totals["supply_cap"],
    }
    return {name: column.round(1).tolist() for name, column in curves.items()}
