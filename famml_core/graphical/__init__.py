"""Rules, facts, episodes and constraints on one factor graph (Rosenbloom 2010)."""

from famml_core.graphical.axes import Reals
from famml_core.graphical.belief import Belief
from famml_core.graphical.errors import CELLS, Contradiction, TooLarge, Undeclared, Unsettled
from famml_core.graphical.learning import Learned
from famml_core.graphical.memory import GraphicalMemory
from famml_core.graphical.patterns import (
    Conditional,
    Multiple,
    Pattern,
    Predicate,
    Unique,
    Variable,
    variables,
)
from famml_core.graphical.piecewise import Piecewise

__all__ = [
    "CELLS",
    "Belief",
    "Conditional",
    "Contradiction",
    "GraphicalMemory",
    "Learned",
    "Multiple",
    "Pattern",
    "Piecewise",
    "Predicate",
    "Reals",
    "TooLarge",
    "Undeclared",
    "Unique",
    "Unsettled",
    "Variable",
    "variables",
]
