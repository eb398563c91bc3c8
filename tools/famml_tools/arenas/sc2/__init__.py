"""A practice StarCraft II: a seeded simulation behind the real websocket protocol.

Enter `serve()`, connect to the URL it yields, then create and join a game as on the real one.
`versus.play_match` plays two burnysc2 bots without a server.
"""

from .maps.terrain import MAPS
from .opponent import PLANS
from .server import serve
from .simulation.rules import PATCHES, RACES

__all__ = ["MAPS", "PATCHES", "PLANS", "RACES", "serve"]
