"""The predicates that the memories of one race share."""

import numpy as np

from famml_bots.sc2.roster import Roster
from famml_core.graphical import Multiple, Predicate, Reals, Unique

SECONDS = Reals(0, 1200, regions=30)
"""When a type is first made. Its far end stands for never."""
MOMENTS = np.r_[15:300:15, 300:600:30, 600:1141:60]
"""The seconds at which past games are compared. The last stands for all that follow."""
AMOUNTS = (0, 1, 2, 3, 5, 9)
"""How many of a type were made: each stands for the numbers up to the next."""

THREATS = {
    "detection": "Banshee Ghost WidowMine DarkTemplar Mothership LurkerMP",
    "anti-air": """Banshee Battlecruiser Liberator VikingFighter Carrier Mothership Oracle Phoenix
        Tempest VoidRay BroodLord Corruptor Mutalisk Viper""",
}
"""Each piece of advice, and the units that call for it: those that fight hidden, or in the air."""


def moment_at(second: float) -> int:
    """The place of the nearest of `MOMENTS`."""
    return int(np.abs(MOMENTS - second).argmin())


class Predicates:
    def __init__(self, roster: Roster) -> None:
        types, truth = Multiple(roster.names), [False, True]
        self.roster = roster
        self.moment = Predicate("Moment", Unique(range(len(MOMENTS))), closed=True)
        self.passed = Predicate("Passed", SECONDS, Unique(truth), closed=True)
        self.owns = Predicate("Owns", types, Multiple(truth))
        self.began = Predicate("Began", types, SECONDS)
        self.amount = Predicate("Amount", types, AMOUNTS)
        self.has = Predicate("Has", types, closed=True)
