"""ViZDoom behind the GameBots2004 protocol: a real engine, the same bots. Needs `vizdoom`."""

from famml_tools.arenas.doom.bridge import Doom

__all__ = ["Doom"]
