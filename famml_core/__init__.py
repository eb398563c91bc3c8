"""The memories of a game bot, free of files, sockets and games."""

from famml_core.agent import Agent
from famml_core.art import Box, FusionART
from famml_core.channels import Channel, Flags, Name, Number, Symbol
from famml_core.consolidation import consolidate, eventwise
from famml_core.discovery import Discovery
from famml_core.episode import Episode
from famml_core.episodic import EpisodicMemory, Recall
from famml_core.goals import Goal, Goals
from famml_core.network import Network
from famml_core.procedural import ProceduralMemory
from famml_core.requirements import Requirements
from famml_core.rules import Range, Rule
from famml_core.schema import Schema
from famml_core.semantic import SemanticMemory
from famml_core.working import WorkingMemory

__all__ = [
    "Agent",
    "Box",
    "Channel",
    "Discovery",
    "Episode",
    "EpisodicMemory",
    "Flags",
    "FusionART",
    "Goal",
    "Goals",
    "Name",
    "Network",
    "Number",
    "ProceduralMemory",
    "Range",
    "Recall",
    "Requirements",
    "Rule",
    "Schema",
    "SemanticMemory",
    "Symbol",
    "WorkingMemory",
    "consolidate",
    "eventwise",
]
