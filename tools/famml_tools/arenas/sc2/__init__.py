"""A practice StarCraft II: a seeded simulation behind the real websocket protocol.

async with serve() as url:
    ...  # connect to `url`, then create and join a game as on the real one
"""

from .rules import RACES
from .server import serve
from .terrain import MAPS

__all__ = ["MAPS", "RACES", "serve"]
