"""The finding that a rush did damage. Harassment, and the attacks that follow, are fights."""

from collections.abc import Iterator
from typing import Any

from famml_bots.sc2.knowledge.history import RECOGNISED, side_of
from famml_bots.sc2.replays.game import ReplayGame
from famml_bots.sc2.review.course import BUILDINGS, Happening
from famml_bots.sc2.review.fights import attackers, by_type
from famml_bots.sc2.review.findings.side import Side
from famml_bots.sc2.review.words import units

EARLY_SECONDS, RUSHERS = 270, 4
"""An attack on the player's home that draws blood before this, with so many, is a rush."""
RAIDERS = frozenset(
    ("Reaper", "Hellion", "WidowMine", "Banshee", "Liberator", "Adept", "Oracle", "Phoenix")
)
"""These harass in ordinary games, and do not count towards so many."""
COMMITTED, COMMITTED_SECONDS, RAID_SECONDS = frozenset(("rush", "all-in")), 330, 210
"""From an enemy with such a tactic, any attack before the first time is a rush, and one by raiders
alone before the second."""
LEAST_RUSH = 0.2
"""An early attack that costs less is told as a fight."""
LULL_SECONDS, LONGEST_SECONDS = 30, 120
"""A wave is over when nothing has died at home for so long, or so long after it drew blood."""
OPENING_SECONDS = 60
"""The attackers are those that killed within so long of first blood."""


def rushed(side: Side, unseen: list[Happening]) -> list[Happening]:
    """Both sides' deaths in the first wave of a rush that did damage, if there was one."""
    for wave in _waves(side, set(unseen)):
        lost = _lost(side, wave)
        if side.share(_net_loss(side, wave), lost) >= LEAST_RUSH and _is_rush(side, lost):
            return wave
    return []


def rush(side: Side, wave: list[Happening]) -> Iterator[dict[str, Any]]:
    if lost := _lost(side, wave):
        second, value = lost[0].second, _net_loss(side, wave)
        army = side.at(side.totals["army_value"], second)
        text = f"rushed by {units(_rushers(lost), 2)} with a defending army worth {army:,.0f}"
        text += f": lost {units(by_type(lost))}{side.bank_told(second)}"
        yield side.finding("rush", second, text, value, side.share(value, lost))


def _waves(side: Side, unseen: set[Happening]) -> Iterator[list[Happening]]:
    """The early runs of deaths at the player's home, each from a loss of the player's."""
    wave: list[Happening] = []
    for death in side.course.deaths:
        if wave and death.second > min(
            wave[-1].second + LULL_SECONDS, wave[0].second + LONGEST_SECONDS
        ):
            yield wave
            wave = []
        if not wave and death.second > COMMITTED_SECONDS:
            return
        is_ours = death.player == side.id or (wave and death.killer_player == side.id)
        if is_ours and death not in unseen and side.is_home(death):
            wave.append(death)
    if wave:
        yield wave


def _is_rush(side: Side, lost: list[Happening]) -> bool:
    foes, second = _rushers(lost), lost[0].second
    army = sum(count for name, count in foes.items() if name not in RAIDERS)
    if second <= EARLY_SECONDS and (army >= RUSHERS or BUILDINGS & foes.keys()):
        return True
    in_time = second <= (COMMITTED_SECONDS if army else RAID_SECONDS)
    return bool(foes) and in_time and not COMMITTED.isdisjoint(_enemy_tactics(side))


def _enemy_tactics(side: Side) -> list[str]:
    """Those that a replay shows, or that the bot recognised."""
    if isinstance(game := side.course.episode, ReplayGame):
        enemies = (each for each in game.sides if each[0]["id"] in side.enemies)
        return [name for each in enemies for name in side_of(game, *each).about["tactics"]]
    chances = game.about.get("about", {}).get("tactics", {})
    return [name for name, chance in chances.items() if chance > RECOGNISED]


def _rushers(lost: list[Happening]) -> dict[str, int]:
    return attackers(each for each in lost if each.second <= lost[0].second + OPENING_SECONDS)


def _lost(side: Side, wave: list[Happening]) -> list[Happening]:
    return [each for each in wave if each.player == side.id]


def _net_loss(side: Side, wave: list[Happening]) -> float:
    killed = [each for each in wave if each.player in side.enemies]
    return side.weighed(_lost(side, wave)) - side.course.value(killed)
