"""StarCraft II: a bot on burnysc2, and the memory that it and imported replays feed."""

from typing import TYPE_CHECKING

from famml_core.exports import exports

if TYPE_CHECKING:
    from famml_bots.sc2.bot.famml_bot import FammlBot
    from famml_bots.sc2.bot.production.build_order import BuildOrder
    from famml_bots.sc2.memory import Sc2Memory
    from famml_bots.sc2.recording.remembering import Remembering

__all__ = ["BuildOrder", "FammlBot", "Remembering", "Sc2Memory"]

if not TYPE_CHECKING:
    __getattr__, __dir__ = exports(
        __name__,
        {
            "bot.famml_bot": "FammlBot",
            "bot.production.build_order": "BuildOrder",
            "memory": "Sc2Memory",
            "recording.remembering": "Remembering",
        },
    )
