"""A practice server for deathmatch that speaks GameBots2004. It is a simulation, not UT2004."""

from famml_tools.arenas.ut.host import Host
from famml_tools.arenas.ut.match import Limits, Match
from famml_tools.arenas.ut.physics import Practice
from famml_tools.arenas.ut.server import serve
from famml_tools.arenas.ut.tables import REBALANCED, WEAPONS

__all__ = ["REBALANCED", "WEAPONS", "Host", "Limits", "Match", "Practice", "serve"]
