"""Deathmatch on any GameBots2004 server: a client, and bots that learn on it."""

from famml_bots.gamebots.bots import BOTS, AdvanceBot, MemBot, RLBot, RLBotPlus
from famml_bots.gamebots.client import Client, add_bot, connect
from famml_bots.gamebots.codec import Message
from famml_bots.gamebots.memory import DeathmatchMemory
from famml_bots.gamebots.session import Refused
from famml_bots.gamebots.world import Player, World

__all__ = [
    "BOTS",
    "AdvanceBot",
    "Client",
    "DeathmatchMemory",
    "MemBot",
    "Message",
    "Player",
    "RLBot",
    "RLBotPlus",
    "Refused",
    "World",
    "add_bot",
    "connect",
]
