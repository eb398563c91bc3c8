"""StarCraft II: a bot on burnysc2, and the memory that it and imported replays feed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from famml_bots.sc2.bot.famml_bot import FammlBot
    from famml_bots.sc2.bot.production.build_order import BuildOrder
    from famml_bots.sc2.memory import Sc2Memory
    from famml_bots.sc2.recording.remembering import Remembering

__all__ = ["BuildOrder", "FammlBot", "Remembering", "Sc2Memory"]

# Loaded on first use: consolidating replays should not wait for burnysc2.
_MODULES = {
    "BuildOrder": "bot.production.build_order",
    "FammlBot": "bot.famml_bot",
    "Remembering": "recording.remembering",
    "Sc2Memory": "memory",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
