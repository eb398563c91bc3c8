"""Tournaments: who plays whom, on which machine, and what the results say."""

from famml_tools.tournament.results import Results
from famml_tools.tournament.runner import run_tournament

__all__ = ["Results", "run_tournament"]
