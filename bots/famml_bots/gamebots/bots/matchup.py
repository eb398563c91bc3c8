"""How a fight stands by the weapon rules: the distance to fight from, and whether to get away."""

from collections.abc import Sequence

import numpy as np

from famml_bots.gamebots.bots.enemy_recall import EnemyRecall
from famml_bots.gamebots.bots.weapon_chooser import LOYALTY, WeaponChooser
from famml_bots.gamebots.knowledge.events import BAND, HEALTH, MIDDLES
from famml_bots.gamebots.knowledge.weapons import Attack
from famml_bots.gamebots.protocol.world import Me, SeenPlayer

FEEBLE = 5
"""Points a second that are added to both sides, so that two useless weapons come out even."""
CHANGES = 0.5
"""The chance that the enemy changes to one of its favourites."""
WORTH_A_STEP = 0.03
"""The gain in advantage for which the bot moves a band nearer or further."""
OUTGUNNED = 0.25
"""With less than this share of a fresh enemy's strength, a bot may think of escape."""


class Matchup:
    """The enemy is expected to use the weapon in its hand, or its favourites at that distance."""

    def __init__(
        self,
        me: Me,
        attacks: Sequence[Attack],
        enemy: SeenPlayer,
        distance: float,
        weapons: WeaponChooser,
        recall: EnemyRecall,
    ) -> None:
        ours = [weapons.rates(a) / (1 if a.weapon == me.weapon else LOYALTY) for a in attacks]
        theirs = held = weapons.rates(Attack(enemy.weapon))
        for name, share in recall.favourites(enemy.name).items():
            theirs = theirs + CHANGES * share * (weapons.rates(Attack(name)) - held)
        best = np.max([np.zeros(len(MIDDLES)), *ours], axis=0)
        advantages = np.log((best + FEEBLE) / (theirs + FEEBLE))
        choices = [distance, max(distance - BAND, 0), distance + BAND]
        here, nearer, further = np.interp(choices, MIDDLES, advantages).tolist()
        self.distance = choices[int(np.argmax([here + WORTH_A_STEP, nearer, further]))]
        """The one to fight from."""
        self.is_outgunned = bool(np.exp(here) * (me.health + me.armor) / HEALTH < OUTGUNNED)
