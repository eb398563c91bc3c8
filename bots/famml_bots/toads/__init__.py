"""Toads and Frogs, the puzzle of Wang, Tan and Teow (2016), and six ways to play it."""

from famml_bots.toads.solver import METHODS, Solver

__all__ = ["METHODS", "Solver"]
