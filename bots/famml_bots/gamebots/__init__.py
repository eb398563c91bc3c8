"""Deathmatch on any GameBots2004 server: a client, and bots that learn on it."""

from typing import TYPE_CHECKING

from famml_core.exports import exports

if TYPE_CHECKING:
    from famml_bots.gamebots.bots.membot import BOTS, MemBot
    from famml_bots.gamebots.bots.paper_bots import AdvanceBot, RLBot, RLBotPlus
    from famml_bots.gamebots.codec import Message
    from famml_bots.gamebots.memory import DeathmatchMemory
    from famml_bots.gamebots.protocol.client import Client, add_bot, connect
    from famml_bots.gamebots.protocol.session import Refused
    from famml_bots.gamebots.protocol.world import SeenPlayer, World

__all__ = [
    "BOTS",
    "AdvanceBot",
    "Client",
    "DeathmatchMemory",
    "MemBot",
    "Message",
    "RLBot",
    "RLBotPlus",
    "Refused",
    "SeenPlayer",
    "World",
    "add_bot",
    "connect",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = exports(
        __name__,
        {
            "bots.membot": "BOTS MemBot",
            "bots.paper_bots": "AdvanceBot RLBot RLBotPlus",
            "codec": "Message",
            "memory": "DeathmatchMemory",
            "protocol.client": "Client add_bot connect",
            "protocol.session": "Refused",
            "protocol.world": "SeenPlayer World",
        },
    )
