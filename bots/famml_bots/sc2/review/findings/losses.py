"""Findings about what was lost: to a rush, to attackers that nobody could see, in a fight."""

from collections.abc import Iterable, Iterator
from typing import Any

from famml_bots.sc2.review.course import BUILDINGS, Happening
from famml_bots.sc2.review.fights import Fight, attackers, by_type, distance
from famml_bots.sc2.review.findings.side import Side
from famml_bots.sc2.review.words import listed, several, units
from famml_bots.sc2.roster import WORKERS

RUSH_SECONDS = 330
"""An attack on the player's home that draws blood before this is a rush."""
RUSHERS = 4
"""Fewer are harassment, unless they are buildings."""
LEAST_RUSH = 0.2
"""An early attack that costs less is told as a fight."""
WAVE_SECONDS = 60
"""A rush goes on while the player's home is never left alone for so long."""
FEWEST_UNSEEN, UNSEEN_SHARE = 3, 0.2
"""Losses to no attacker in sight count from so many in a fight, and such a share of its losses."""
DETECTION_RADIUS = 11
HIGH_BANK = 400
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
    second, value = unseen[0].second, _weighed(side, unseen)
    if known := [several(name) for name in attackers(unseen)]:
        to = f"cloaked or burrowed {listed(known)}, with no detection there"
    else:
        to = "attackers that never showed, probably cloaked or burrowed, with no detection there"
    if side.course.is_replay and side.course.of("finished", side.id, ["OrbitalCommand"]):
        to += " but scans"
    text = f"lost {units(by_type(unseen))} to {to}"
    yield side.finding("detection", second, text, value, _share(side, value, unseen))


def rushed(side: Side, unseen: list[Happening]) -> list[Happening]:
    """Both sides' deaths in an early attack on the player's home, if there was one."""
    waves: list[list[Happening]] = []
    hidden = set(unseen)
    for death in side.course.deaths:
        is_going = bool(waves) and death.second - waves[-1][-1].second <= WAVE_SECONDS
        if not is_going and death.second > RUSH_SECONDS:
            break
        is_ours = side.id in (death.player, death.killer_player)
        if is_ours and death not in hidden and side.is_home(death):
            waves += [] if is_going else [[]]
            waves[-1].append(death)
    for wave in waves:
        early = attackers(e for e in wave if e.player == side.id and e.second <= RUSH_SECONDS)
        first = attackers(_opening(side, wave))
        if early and (sum(first.values()) >= RUSHERS or BUILDINGS & first.keys()):
            return _up_to_recovery(side, wave)
    return []


def rush(side: Side, deaths: list[Happening]) -> Iterator[dict[str, Any]]:
    lost = [each for each in deaths if each.player == side.id]
    killed = [each for each in deaths if each.player in side.enemies]
    value = _weighed(side, lost) - side.course.value(killed)
    if lost and _share(side, value, lost) >= LEAST_RUSH:
        second, foes = lost[0].second, attackers(_opening(side, deaths))
        army = side.at(side.totals["army_value"], second)
        text = f"rushed by {units(foes, 2)} with a defending army worth {army:,.0f}"
        text += f": lost {units(by_type(lost))}{_bank(side, second)}"
        yield side.finding("rush", second, text, value, _share(side, value, lost))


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
            text += f", and killed {units(by_type(killed), 2)}{_bank(side, second)}"
            cost = _share(side, own, lost) * (SYMPTOM if is_late else 1)
            kind = "workers_lost" if 2 * workers > len(lost) else "fight"
            yield side.finding(kind, second, text, value, cost)


def _net_loss(side: Side, deaths: list[Happening]) -> float:
    """In the fight that ends a game, the buildings and the rout that follow say nothing more."""
    lost = [each for each in deaths if each.player == side.id]
    value, decided = _weighed(side, lost), side.seconds[side.undecided - 1]
    if lost[-1].second > decided:
        rout = max(decided, lost[0].second) + ROUT_SECONDS
        deaths = [each for each in deaths if each.second <= rout]
        lost = [each for each in lost if each.second <= rout]
        value = side.course.value([each for each in lost if each.type not in BUILDINGS])
    killed = side.course.value([each for each in deaths if each.player in side.enemies])
    # Each ally has a share in the kills, as in the losses.
    share = side.course.value(lost) / max(side.course.value(deaths) - killed, 1)
    return value - killed * share


def _opening(side: Side, wave: list[Happening]) -> list[Happening]:
    """The player's losses in the first minute of an attack."""
    lost = [each for each in wave if each.player == side.id]
    return [each for each in lost if each.second <= lost[0].second + WAVE_SECONDS]


def _up_to_recovery(side: Side, wave: list[Happening]) -> list[Happening]:
    """A player who has come to twice as much in play has outlived the rush."""
    before = side.at(side.most_in_play, wave[0].second)
    return [each for each in wave if side.at(side.most_in_play, each.second) < 2 * before]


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


def _weighed(side: Side, lost: list[Happening]) -> float:
    """A worker counts twice, for what it would have mined."""
    return side.course.value([*lost, *(each for each in lost if each.type in WORKERS)])


def _share(side: Side, value: float, lost: list[Happening]) -> float:
    """Nobody loses more than everything."""
    return min(value / side.at(side.most_in_play, lost[len(lost) // 2].second), 1)


def _bank(side: Side, second: float) -> str:
    minerals = side.at(side.totals["minerals"], second)
    return f", with {minerals:,.0f} minerals unspent" if minerals >= HIGH_BANK else ""
