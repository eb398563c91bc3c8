"""Toads and Frogs, the puzzle of Wang, Tan and Teow (2016), and six ways to play it."""

from famml_bots.toads.players import METHODS, Player

__all__ = ["METHODS", "Player"]
