"""What the opponent has that we have not seen: one query on a graphical memory."""

from famml_bots.sc2.fog.addons import Swaps
from famml_bots.sc2.fog.query import RACE_OF, Fog, Inference

__all__ = ["RACE_OF", "Fog", "Inference", "Swaps"]
