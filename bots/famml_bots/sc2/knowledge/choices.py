"""A bot's own decisions: what a stored match says of them, and what is learned from that."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import repeat
from typing import Any, NamedTuple

from famml_bots.noticing import Noticing
from famml_bots.sc2.roster import RACE_OF, STARTING
from famml_core import Decisions, Episode, Rule
from famml_core.decisions import Outcome, taught
from famml_core.decisions.matches import NUMBER, TEXT, Choice, Facts, Match
from famml_core.schema.parsing import Reading
from replay_store.sc2replay import LOOPS_A_SECOND

OPENING = "opening"
RESULTS = {"victory": 1.0, "defeat": 0.0}
OTHERWISE = 0.4
"""A tie's credit. A crash is no verdict either, but one that keeps coming must not be repeated."""
SLOW_WIN, SLOW_LOSS, SLOW_SECONDS = 0.85, 0.3, 600
"""The credit that a result tends to as it comes later after a choice, and over what time."""
TRADING, EVEN_TRADE = 0.2, 1000
"""The share of a credit that goes by the trade since the choice, and the resources that each side
is taken to have lost anyway, so that one worker is no verdict."""
ARMY_MINUTES = (3, 5, 7)

_READ = "event", "loop", "action", "rule", "details", "enemy", "enemy_supply"
_TYPES = RACE_OF.keys() - STARTING.keys()
SUPPLIED = {
    **dict.fromkeys(("race", "enemy_race", "map"), TEXT),
    **dict.fromkeys(("time", "enemy_army", "first_attack", "first_fighter"), NUMBER),
    **{f"army_by_{minute}": NUMBER for minute in ARMY_MINUTES},
    **{f"saw_{name}": NUMBER for name in sorted(_TYPES)},
}
"""The facts that a bot need not note, with their kinds."""


class Sighting(NamedTuple):
    second: float
    type: str
    supply: float
    """0 for all but fighters."""


class Trade(NamedTuple):
    """The resources that the bot has destroyed and lost so far, by the game's score."""

    killed: float = 0
    lost: float = 0


class Played(NamedTuple):
    """As `Choices.learn` takes it."""

    race: str
    match: Match
    result: str | None
    seconds: float
    trades: list[Trade]


class Choices(Noticing[Played]):
    """One engine's `Decisions`, apart for each race that the bot has played."""

    kind = taught.KIND

    def __init__(self) -> None:
        self.races: dict[str, Decisions] = {}

    def of(self, race: str) -> Decisions:
        if race not in self.races:
            self.races[race] = Decisions()
        return self.races[race]

    def notice(self, episode: Episode) -> Played | None:
        about = episode.about
        if not (opponent := about.get("about", {}).get("opponent")):
            return None
        us, *others = about["players"]
        match, seen, seconds = Match(opponent, id=episode.id), [], about.get("seconds") or 0
        trades = []
        for kind, loop, action, rule, details, enemy, supply in episode.select(*_READ):
            if kind not in ("seen", "note", "reward", "choice", OPENING):
                continue
            seconds = max(seconds, second := round((loop or 0) / LOOPS_A_SECOND, 1))
            details = json.loads(details) if details else {}
            match kind:
                case "seen":
                    seen.append(Sighting(second, enemy, supply or 0))
                case "note":
                    match.facts |= details
                case "reward":
                    match.reward(action, details["value"])
                case _:
                    match.choices.append(_choice(second, action, rule or "", details))
                    trades.append(Trade(*details.get("trade", ())))
        known = {"map": about.get("map"), "enemy_race": others[0]["race"] if others else None}
        given: Facts = {name: value for name, value in known.items() if value}
        match.facts = given | sighted(seen, seconds) | match.facts
        last = about["about"].get("trade")
        since = [trade_since(each, Trade(*last or each)) for each in trades]
        return Played(us["race"], match, about.get("result"), seconds, since)

    def tally(self, episode: Episode, played: Played) -> None:
        self.learn(*played)

    def learn(
        self,
        race: str,
        match: Match,
        result: str | None,
        seconds: float,
        trades: Iterable[Trade] = repeat(Trade()),
    ) -> None:
        """Learn a match, with each choice credited by the result and by what led from it there."""
        if match.choices:
            credited = [
                replace(each, credit=credit(result, seconds - each.second, trade))
                for each, trade in zip(match.choices, trades, strict=False)
            ]
            won = RESULTS.get(result or "", OTHERWISE)
            self.of(race).learn(replace(match, choices=credited, result=won))

    def against(self, opponent: str) -> list[Outcome]:
        """How each option of each decision has done against an opponent, for the bot."""
        return [outcome for each in self.races.values() for outcome in each.against(opponent)]

    def rules(self) -> Iterator[Rule]:
        for race, decisions in sorted(self.races.items()):
            ours = {"race": race} if len(self.races) > 1 else {}
            yield from (replace(each, given={**ours, **each.given}) for each in decisions.rules())

    def snapshot(self) -> dict[str, Any]:
        return {race: each.snapshot() for race, each in self.races.items() if len(each)}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.races = {}
        for race, saved in snapshot.items():
            self.of(race).restore(saved)


def reading(text: str, known: Iterable[Choices]) -> Reading:
    """A text as a rule about the opening, or about a decision that has been made."""
    kinds = dict(SUPPLIED)
    offered: dict[str, list[str]] = {OPENING: []}
    for decisions in (each for choices in known for each in choices.races.values()):
        kinds |= decisions.kinds
        for name, options in decisions.offered.items():
            offered[name] = [*offered.get(name, ()), *options]
    return taught.reading(text, kinds, offered)


def sighted(seen: Iterable[Sighting], until: float) -> Facts:
    """What the enemy had shown by a second. None of these facts changes later."""
    facts: dict[str, float] = {f"army_by_{n}": 0 for n in ARMY_MINUTES if 60 * n <= until}
    minutes = ARMY_MINUTES[: len(facts)]
    for second, name, supply in (each for each in seen if each[0] <= until):
        if name in _TYPES:
            facts.setdefault(f"saw_{name}", second)
        if supply:
            facts.setdefault("first_fighter", second)
            for minute in minutes:
                facts[f"army_by_{minute}"] += supply * (second <= 60 * minute)
    return {**facts}


def credit(result: str | None, seconds: float, trade: Trade) -> float:
    """What a result says of a choice that was made so many seconds, and this trade, before it."""
    verdict = OTHERWISE
    if result in RESULTS:
        slow = SLOW_WIN if RESULTS[result] else SLOW_LOSS
        verdict = slow + (RESULTS[result] - slow) * math.exp(-max(seconds, 0) / SLOW_SECONDS)
    share = (trade.killed + EVEN_TRADE) / (sum(trade) + 2 * EVEN_TRADE)
    return (1 - TRADING) * verdict + TRADING * share


def trade_since(then: Trade, now: Trade) -> Trade:
    return Trade(max(now.killed - then.killed, 0), max(now.lost - then.lost, 0))


def _choice(second: float, action: str, reason: str, details: Mapping[str, Any]) -> Choice:
    """An opening of format 1 has no details."""
    return Choice(
        details.get("decision", OPENING),
        details.get("option", action),
        details.get("context", {}),
        reason,
        details.get("options", ()),
        second,
    )
