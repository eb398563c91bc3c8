"""One player's chance to win, from the start of a game to its end."""

from typing import Any

import numpy as np

from famml_bots.sc2.knowledge.chance import MEASURES, Chance, leads, standing, with_earlier
from famml_bots.sc2.recording.events import ENEMY, US
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.review.course import Course, Happening, is_fighter
from famml_bots.sc2.roster import ROSTERS, WORKERS
from famml_core.arrays import Doubles

EVERY_SECONDS = 5
LONGEST_SECONDS = 24 * 3600
"""Bounds the work on a file that is made up."""
LEAST_CHANCE = 0.01
"""No game is surer than that: a bot can crash, and a player can leave."""
USUAL_BANK = 500
"""An enemy out of sight is taken to have spent all but this."""
VALUE_A_SUPPLY, INCOME_A_WORKER = 70, 45
"""About the value of an army for each supply, and a worker's minerals a minute."""

_ECONOMY = {"SupplyDepot", "Pylon", "Overlord", "Refinery", "Assimilator", "Extractor"} | {
    name for roster in ROSTERS.values() for name in (roster.worker, roster.base)
}


def chances(course: Course, model: Chance) -> dict[int, list[list[float]]]:
    """For each team, pairs of a second and a probability that rests on nothing later."""
    seconds = np.arange(0, min(course.seconds, LONGEST_SECONDS), EVERY_SECONDS)
    seconds = np.append(seconds, course.seconds)
    teams: dict[int, list[Player]] = {}
    for player in course.players:
        if not course.is_replay or len(course.totals(player["id"])["second"]):
            teams.setdefault(player["team"], []).append(player)
    if course.is_replay:
        game = ReplayGame.of_episode(course.episode)
        stand = {n: standing(game, side, with_earlier(seconds)) for n, side in teams.items()}
    else:
        stand = dict(zip((US, ENEMY), _as_seen(course, with_earlier(seconds)), strict=True))

    def odds(ours: int, theirs: int) -> Doubles:
        # The races' edges are those of professionals, and a Random enemy's race shows only later.
        races = [p["race"] for p in teams[ours] + teams[theirs]] if course.is_replay else []
        return model.odds(leads(stand[ours], stand[theirs]), seconds, races)

    against = {n: [odds(other, n) for other in teams if other != n] for n in teams}
    return {
        team: np.column_stack([seconds.round(2), _chance(sum(rivals))]).tolist()
        for team, rivals in against.items()
        if rivals
    }


def _chance(odds_against: Any) -> Doubles:
    return np.asarray(1 / (1 + odds_against)).clip(LEAST_CHANCE, 1 - LEAST_CHANCE).round(3)


def _as_seen(course: Course, seconds: Doubles) -> tuple[Doubles, Doubles]:
    """The bot's standing, and the enemy's as far as the bot could tell.

    The enemy is taken to have made as much as the bot, or what the bot saw if that is more, and to
    have all of it but what the bot saw die.
    """
    totals = course.totals(US)
    rows = np.searchsorted(totals["second"], seconds, "right")
    ours = {name: np.append(0, column)[rows].clip(0) for name, column in totals.items()}
    ours["bank"] = ours["minerals"] + ours["gas"]
    theirs = {"bank": np.minimum(ours["bank"], USUAL_BANK)}

    def value(event: str, player: int, purpose: str) -> Doubles:
        return course.value_by(
            [each for each in course.of(event, player) if _purpose(each) == purpose], seconds
        )

    def workers(event: str, player: int) -> Doubles:
        times = [each.second for each in course.of(event, player, WORKERS)]
        return np.searchsorted(times, seconds, "right").astype(np.float64)

    for purpose in "army", "economy", "technology":
        lost, killed = (value("died", player, purpose) for player in (US, ENEMY))
        made = value("finished", US, purpose)
        if purpose == "army":
            made = ours["army_value"] + lost
        unspent = (ours["bank"] - theirs["bank"]) * (purpose == "army")
        ours[purpose], ours[f"lost_{purpose}"] = (made - lost).clip(0), lost
        theirs[purpose] = np.maximum(made + unspent, value("seen", ENEMY, purpose)) - killed
        theirs[f"lost_{purpose}"] = killed
    trained = np.maximum(ours["workers"] + workers("died", US), workers("seen", ENEMY))
    theirs["workers"] = trained - workers("died", ENEMY)
    for side in ours, theirs:
        side["active"] = side["army"]
        side["supply_used"] = side["supply_cap"] = side["workers"] + side["army"] / VALUE_A_SUPPLY
        side["minerals_income"] = side["workers"] * INCOME_A_WORKER
    ours["gas_income"] = none = np.zeros(len(seconds))
    first, second = ([side.get(name, none) for name in MEASURES] for side in (ours, theirs))
    return np.transpose(first).clip(0), np.transpose(second).clip(0)


def _purpose(happening: Happening) -> str:
    if happening.type in _ECONOMY:
        return "economy"
    return "army" if is_fighter(happening.type) else "technology"
