"""Findings about what was lost: to attackers that nobody could see, or in a fight."""

from collections.abc import Iterable, Iterator
from typing import Any

from famml_bots.sc2.review.course import BUILDINGS, Happening
from famml_bots.sc2.review.fights import Fight, attackers, by_type, distance
from famml_bots.sc2.review.findings.side import Side
from famml_bots.sc2.review.words import listed, several, units
from famml_bots.sc2.roster import WORKERS

FEWEST_UNSEEN, UNSEEN_SHARE = 3, 0.2
"""Losses to no attacker in sight count from so many in a fight, and such a share of its losses."""
DETECTION_RADIUS = 11
ROUT_SECONDS = 60
"""The last fight counts for so long after the collapse begins."""
SYMPTOM = 0.25
"""The least share of a fight's cost that stays its own, however much money lay idle."""

DETECTORS = ("Observer", "Overseer", "Raven")
TOWERS = ("MissileTurret", "PhotonCannon", "SporeCrawler")
CLOAKED = {"DarkTemplar": None, "LurkerMP": None, "Banshee": "BansheeCloak"} | {
    "Ghost": "PersonalCloaking"
}
"""Those that kill unseen, each with the upgrade that it needs for that."""
CLOAK_SIGNS = (*CLOAKED, "DarkShrine", "LurkerDenMP", "WidowMine")
FAR_REACHING = ("SiegeTank", "Tempest", "BroodLord", "Liberator", "Disruptor", "Carrier")
"""These kill from beyond their victims' sight, with no cloak."""


def undetected(side: Side, fights: Iterable[Fight]) -> list[Happening]:
    """The losses to cloaked or burrowed attackers."""
    if side.course.is_replay:
        return [death for death in side.losses if _lacked_detection(side, death)]
    found = {death for death in side.losses if death.undetected}
    for fight in fights:
        lost = [each for each in fight if each.player == side.id]
        unseen = [each for each in lost if _is_unexplained(side, each)]
        if len(unseen) >= max(FEWEST_UNSEEN, UNSEEN_SHARE * len(lost)):
            found.update(unseen)
    return [death for death in side.losses if death in found]


def detection(side: Side, unseen: list[Happening]) -> Iterator[dict[str, Any]]:
    if not unseen:
        return
    second, value = unseen[0].second, side.weighed(unseen)
    if known := [several(name) for name in attackers(unseen)]:
        to = f"cloaked or burrowed {listed(known)}, with no detection there"
    else:
        to = "attackers that never showed, probably cloaked or burrowed, with no detection there"
    if side.course.is_replay and side.course.of("finished", side.id, ["OrbitalCommand"]):
        to += " but scans"
    text = f"lost {units(by_type(unseen))} to {to}"
    yield side.finding("detection", second, text, value, side.share(value, unseen))


def lost_fights(
    side: Side,
    fights: Iterable[Fight],
    explained: Iterable[Happening],
    setbacks: list[dict[str, Any]],
) -> Iterator[dict[str, Any]]:
    """A loss counts little as far as the bank, or earlier `setbacks`, would have made up for it."""
    told = set(explained)
    for fight in fights:
        deaths = [each for each in fight if each not in told]
        lost = [each for each in deaths if each.player == side.id]
        if not lost or 2 * len(deaths) < len(fight):
            continue
        killed = [each for each in deaths if each.player in side.enemies]
        second, is_late = lost[0].second, lost[0].second > side.seconds[side.undecided - 1]
        if (value := _net_loss(side, deaths)) > 0:
            behind = sum(each["value"] for each in setbacks if each["second"] < second)
            own = max(value - max(side.at(side.spare, second), behind), SYMPTOM * value)
            workers = sum(each.type in WORKERS for each in lost)
            text = f"lost {units(by_type(lost))}"
            text += f" to {units(foes, 2)}" if (foes := attackers(lost)) else ""
            text += f", and killed {units(by_type(killed), 2)}{side.bank_told(second)}"
            cost = side.share(own, lost) * (SYMPTOM if is_late else 1)
            kind = "workers_lost" if 2 * workers > len(lost) else "fight"
            yield side.finding(kind, second, text, value, cost)


def _net_loss(side: Side, deaths: list[Happening]) -> float:
    """In the fight that ends a game, the buildings and the rout that follow say nothing more."""
    lost = [each for each in deaths if each.player == side.id]
    value, decided = side.weighed(lost), side.seconds[side.undecided - 1]
    if lost[-1].second > decided:
        rout = max(decided, lost[0].second) + ROUT_SECONDS
        deaths = [each for each in deaths if each.second <= rout]
        lost = [each for each in lost if each.second <= rout]
        value = side.course.value([each for each in lost if each.type not in BUILDINGS])
    killed = side.course.value([each for each in deaths if each.player in side.enemies])
    # Each ally has a share in the kills, as in the losses.
    share = side.course.value(lost) / max(side.course.value(deaths) - killed, 1)
    return value - killed * share


def _lacked_detection(side: Side, death: Happening) -> bool:
    """A replay does not say what was visible, but it says who killed, and who had what."""
    course, second, killer = side.course, death.second, death.killer or ""
    if killer not in CLOAKED or death.killer_player not in side.enemies:
        return False
    if (upgrade := CLOAKED[killer]) and not side.enemy_had(upgrade, by=second):
        return False
    made = course.of("finished", side.id, (*DETECTORS, *TOWERS))
    gone = {each.unit for each in side.losses if each.second < second}
    eyes = (each for each in made if each.second <= second and each.unit not in gone)
    if any(each.type in DETECTORS or distance(each, death) <= DETECTION_RADIUS for each in eyes):
        return False
    # A player who has killed such a unit has found some way to see it.
    slain = (each for each in course.deaths if each.killer_player == side.id)
    return not any(each.type == killer and each.second <= second for each in slain)


def _is_unexplained(side: Side, death: Happening) -> bool:
    """Whether nothing in sight could have done it, nor anything known to fire from afar."""
    if death.attackers != 0:
        return False
    if side.enemy_had(*CLOAK_SIGNS, by=death.second):
        return True
    return side.is_home(death) and not side.enemy_had(*FAR_REACHING, by=side.course.seconds)
