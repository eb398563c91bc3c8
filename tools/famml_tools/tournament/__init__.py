"""Tournaments: who plays whom, on which machine, and what the results say."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from famml_tools.tournament.results import Results
    from famml_tools.tournament.runner import run_tournament

__all__ = ["Results", "run_tournament"]

# Loaded on first use: the processes that only play need neither.
_MODULES = {"Results": "results", "run_tournament": "runner"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
