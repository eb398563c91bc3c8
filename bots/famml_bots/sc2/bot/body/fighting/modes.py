"""Units that fight in another form: when they siege, burrow or land, and when they move on."""

from dataclasses import dataclass

import numpy as np
from sc2.ids.ability_id import AbilityId as A

from famml_bots.sc2.bot import tuning
from famml_bots.sc2.bot.body.fighting.battle import Battle
from famml_bots.sc2.bot.body.forces import Mask, Trait, each

LIBERATOR_THROW = 5
"""How far from itself a Liberator puts the middle of its circle."""


@dataclass(frozen=True)
class Mode:
    usual: str
    form: str
    enter: A
    leave: A
    within: float
    """It is entered when a target is this near, and kept while one is in its reach."""
    target: Trait = Trait.ANY
    but: Trait = Trait.FLYING
    least: float = -np.inf
    """It is not entered with a target nearer than this."""
    guards: bool = True
    """Whether a unit that stands guard waits in it."""


_WALKERS = Trait.FLYING | Trait.STRUCTURE
MODES = (
    Mode("SiegeTank", "SiegeTankSieged", A.SIEGEMODE_SIEGEMODE, A.UNSIEGE_UNSIEGE, 12.5, least=3),
    Mode("LurkerMP", "LurkerMPBurrowed", A.BURROWDOWN_LURKER, A.BURROWUP_LURKER, 7.5),
    Mode(
        *("WidowMine", "WidowMineBurrowed", A.BURROWDOWN_WIDOWMINE, A.BURROWUP_WIDOWMINE, 5),
        but=Trait.STRUCTURE,
    ),
    Mode(
        *("Liberator", "LiberatorAG", A.MORPH_LIBERATORAGMODE, A.MORPH_LIBERATORAAMODE, 7.5),
        but=_WALKERS,
        guards=False,
    ),
    Mode(
        *(
            "VikingFighter",
            "VikingAssault",
            A.MORPH_VIKINGASSAULTMODE,
            A.MORPH_VIKINGFIGHTERMODE,
            7,
        ),
        guards=False,
    ),
    Mode(
        *("Thor", "ThorAP", A.MORPH_THORHIGHIMPACTMODE, A.MORPH_THOREXPLOSIVEMODE, 14),
        target=Trait.FLYING | Trait.ARMORED,
        but=Trait.STRUCTURE,
        guards=False,
    ),
)
_MORPHS = [ability for mode in MODES for ability in (mode.enter, mode.leave)]


class Modes:
    def __init__(self) -> None:
        self._of_use: dict[int, float] = {}
        """The second until which each unit keeps its form, whatever happens."""

    def step(self, battle: Battle, guarding: Mask) -> None:
        """`guarding` are those whose goal is a post to hold."""
        battle.free &= ~battle.doing(*_MORPHS)
        names = battle.ours.names(battle.free)
        self._of_use = {tag: until for tag, until in self._of_use.items() if until > battle.now}
        for mode in MODES:
            if mode.usual in names or mode.form in names:
                self._switch(mode, battle, guarding)

    def _switch(self, mode: Mode, battle: Battle, guarding: Mask) -> None:
        ours, theirs = battle.ours, battle.theirs
        rows = ours.named((mode.usual, mode.form)) & battle.free
        targets = theirs.having(mode.target, mode.but) & theirs.exposed
        # What can come nearer is met sooner, and is waited for.
        lead = tuning.SIEGE_LEAD * ((theirs.speed > 0) & theirs.armed & ~theirs.works)
        gaps = np.where(targets, battle.gaps[rows], np.inf)
        wanted = (gaps - lead).min(axis=1, initial=np.inf) < mode.within
        crowded = gaps[:, theirs.armed].min(axis=1, initial=np.inf) < mode.least
        posted = (guarding & (battle.to_go() < tuning.POST_RADIUS) & mode.guards)[rows]
        to_air = battle.gaps[rows][:, theirs.flying & theirs.exposed].min(axis=1, initial=np.inf)
        formed = ours.named((mode.form,))
        for row, index in enumerate(each(rows)):
            unit, tag = ours.units[index], ours.tags[index]
            hunts = mode.usual == "VikingFighter" and to_air[row] < tuning.BATTLE_RADIUS
            if not formed[index]:
                enters = (wanted[row] and not crowded[row] and not hunts) or posted[row]
                if enters and not battle.fleeing[index]:
                    aim = None
                    if mode.usual == "Liberator":
                        prey = theirs.place(gaps[row].argmin())
                        aim = unit.position.towards(prey, LIBERATOR_THROW - 0.5, limit=True)
                    battle.order(index, mode.enter, aim, tuning.MORPH_SECONDS)
                    self._of_use[tag] = battle.now + tuning.MORPH_SECONDS + tuning.FORM_SECONDS
            elif hunts:
                battle.order(index, mode.leave, hold=tuning.MORPH_SECONDS)
            elif ours.cooldown[index] > 0 or posted[row] or self._stays(mode, gaps[row]):
                self._of_use[tag] = battle.now + tuning.FORM_SECONDS
            elif tag not in self._of_use:
                battle.order(index, mode.leave, hold=tuning.FORM_SECONDS / 2)

    @staticmethod
    def _stays(mode: Mode, gaps: np.ndarray) -> bool:
        """A Liberator's targets may be near and yet outside its circle: only its shots count."""
        return mode.usual != "Liberator" and bool((gaps < mode.within + 0.5).any())
