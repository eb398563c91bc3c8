"""Deathmatch on any GameBots2004 server: a client, and bots that learn on it."""

from famml_bots.gamebots.bots.membot import MemBot
from famml_bots.gamebots.bots.paper_bots import AdvanceBot, RLBot, RLBotPlus
from famml_bots.gamebots.codec import Message
from famml_bots.gamebots.memory import DeathmatchMemory
from famml_bots.gamebots.protocol.client import Client, add_bot, connect
from famml_bots.gamebots.protocol.session import Refused
from famml_bots.gamebots.protocol.world import SeenPlayer, World

BOTS = {"advancebot": AdvanceBot, "rlbot": RLBot, "rlbot_plus": RLBotPlus, "membot": MemBot}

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
