"""The matches that were played, and what they add up to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from famml_tools.tournament.plan import Plan
from famml_tools.tournament.ratings import rate
from famml_tools.tournament.schedule import Fixture
from famml_tools.tournament.sequential import SequentialTest
from famml_tools.unmodelled import in_words, summed


@dataclass(frozen=True)
class Record(Fixture):
    status: str = "played"
    """Or "forfeit", or "void": the engine failed each time, and it counts for nobody."""
    winner: int | None = None
    """A place in `players`; `None` is a tie."""
    reason: str = ""
    engine: str = ""
    game_seconds: float = 0.0
    wall_seconds: float = 0.0
    timeline: list[list[float]] = field(default_factory=list)
    """For each side: its supply every 30 seconds, or its lead after each death."""
    episodes: list[str | None] = field(default_factory=list)
    learned: list[str] = field(default_factory=list)
    """The players whose memory it changed."""
    log: str | None = None
    """A path within the tournament's folder."""
    unmodelled: list[dict[str, int]] = field(default_factory=list)
    """For each side: the orders that the practice server does not model, counted by name."""

    def score(self, name: str) -> float:
        return 0.5 if self.winner is None else float(self.players[self.winner] == name)

    @property
    def text(self) -> str:
        one, other = self.players[::-1] if self.winner else self.players
        if self.status == "void":
            return f"{one} against {other} is void: {self.reason}"
        if self.status == "forfeit":
            return f"{one} beat {other}, who {self.reason}"
        return f"{one} {'tied with' if self.winner is None else 'beat'} {other}"


@dataclass(frozen=True)
class Standing:
    name: str
    wins: int
    losses: int
    ties: int
    forfeits: int
    rating: float
    low: float
    high: float
    learning: bool
    """Whether it learned on the way, so that its rating is an average over what it was."""
    unmodelled: dict[str, int]
    """Its orders that the practice server does not model, counted by name."""


class Comparison:
    """Feeds the test in the order of the schedule, whichever match ends first."""

    def __init__(self, plan: Plan) -> None:
        assert plan.test is not None
        self.test = SequentialTest(plan.test.elo, plan.test.alpha, plan.test.beta)
        self.names = [player.name for player in plan.players]
        self.last = plan.training
        """The number of the last match that it has taken in."""

    def catch_up(self, records: dict[int, Record]) -> None:
        while not self.decided and self.last + 1 in records and self.last + 2 in records:
            couple = records[self.last + 1], records[self.last + 2]
            self.last += 2
            if all(each.status != "void" for each in couple):
                self.test.add(sum(each.score(self.names[0]) for each in couple))

    @property
    def decided(self) -> bool:
        return self.test.verdict != "undecided"

    def to_json(self) -> dict[str, Any]:
        test, (one, other) = self.test, self.names
        matches = 2 * sum(test.counts)
        text = {
            "stronger": f"{one} is stronger than {other}",
            "not stronger": f"{one} is not {test.elo:g} Elo stronger than {other}",
            "undecided": f"Whether {one} is stronger than {other} is undecided",
        }[test.verdict]
        text += f" after {matches} matches (alpha {test.alpha:g}, beta {test.beta:g})"
        if more := int(float(f"{2 * test.couples_left:.2g}")):
            text += f"; it needs about {more:,} more"
        return {
            "verdict": test.verdict,
            "matches": matches,
            "elo": test.elo,
            "alpha": test.alpha,
            "beta": test.beta,
            "evidence": round(test.evidence, 3),
            "more_matches": more,
            "text": text,
        }


class Results:
    """`matches` are those that count: not void, nor a test's training, nor after its verdict."""

    def __init__(self, plan: Plan, records: Iterable[Record]) -> None:
        self.plan = plan
        total = plan.total
        by_number = {each.number: each for each in records if each.number <= total}
        self.records = [by_number[number] for number in sorted(by_number)]
        self.test: dict[str, Any] | None = None
        last = max(by_number, default=0)
        if plan.test:
            comparison = Comparison(plan)
            comparison.catch_up(by_number)
            self.test, last = comparison.to_json(), comparison.last if comparison.decided else last
        wanted = [each for each in self.records if plan.training < each.number <= last]
        self.matches = [each for each in wanted if each.status != "void"]
        self.void = [each for each in wanted if each.status == "void"]

    @property
    def engine(self) -> str:
        """As the bots saw it: a practice server can stand in for an installed game."""
        return ", ".join(sorted({each.engine for each in self.matches} - {""})) or self.plan.engine

    @cached_property
    def standings(self) -> list[Standing]:
        """The best first."""
        names, matches = [player.name for player in self.plan.players], self.matches
        sides = [[names.index(each.players[side]) for each in matches] for side in (0, 1)]
        scores = [each.score(each.players[0]) for each in matches]
        ratings, margins = rate(len(names), sides[0], sides[1], scores, [m.couple for m in matches])
        tally = Counter((name, each.score(name)) for each in matches for name in each.players)
        forfeits = Counter(m.players[not m.winner] for m in matches if m.status == "forfeit")
        learners = self.learners if self.test is None else ()
        standings = [
            Standing(
                name,
                wins=tally[name, 1],
                losses=tally[name, 0],
                ties=tally[name, 0.5],
                forfeits=forfeits[name],
                rating=round(rating, 1),
                low=round(rating - margin, 1),
                high=round(rating + margin, 1),
                learning=name in learners,
                unmodelled=summed(
                    counts
                    for each in matches
                    for player, counts in zip(each.players, each.unmodelled, strict=False)
                    if player == name
                ),
            )
            for name, rating, margin in zip(names, ratings.tolist(), margins.tolist(), strict=True)
        ]
        return sorted(standings, key=lambda each: -each.rating)

    @cached_property
    def learners(self) -> dict[str, list[float]]:
        """Each learner's score in the matches that it learned from, in order."""
        learners = {name for each in self.records for name in each.learned}
        played = [each for each in self.records if each.status != "void"]
        taught = [each for each in played if not self.test or each.number <= self.plan.training]
        return {
            name: [each.score(name) for each in taught if name in each.players]
            for name in sorted(learners)
        }

    @property
    def caveats(self) -> list[str]:
        """Why a rating may not hold in the real game."""
        return [
            f"The rating of {each.name} may mislead: it gave {in_words(each.unmodelled)}."
            for each in self.standings
            if each.unmodelled
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.plan.name,
            "game": self.plan.game,
            "engine": self.engine,
            "matches": len(self.matches),
            "void": len(self.void),
            "standings": [vars(each) for each in self.standings],
            "unmodelled": summed(each.unmodelled for each in self.standings),
            "learners": self.learners,
            "test": self.test,
        }
