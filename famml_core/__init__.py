"""The memories of a game bot, free of files, sockets and games."""

from typing import TYPE_CHECKING

from famml_core.exports import exports

if TYPE_CHECKING:
    from famml_core.agent import Agent
    from famml_core.art import Box, FusionART
    from famml_core.consolidation import consolidate, eventwise
    from famml_core.decisions import Decisions
    from famml_core.discovery import Discovery
    from famml_core.memory.episodic import EpisodicMemory, Recall
    from famml_core.memory.goals import Goal, Goals
    from famml_core.memory.network import Network
    from famml_core.memory.precedence import Precedence
    from famml_core.memory.procedural import ProceduralMemory
    from famml_core.memory.semantic import SemanticMemory
    from famml_core.memory.timelines import Timelines
    from famml_core.memory.working import WorkingMemory
    from famml_core.schema import Schema
    from famml_core.schema.channels import Channel, Flags, Name, Number, Symbol
    from famml_core.schema.episode import Episode
    from famml_core.schema.rules import Range, Rule

__all__ = [
    "Agent",
    "Box",
    "Channel",
    "Decisions",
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
    "Precedence",
    "ProceduralMemory",
    "Range",
    "Recall",
    "Rule",
    "Schema",
    "SemanticMemory",
    "Symbol",
    "Timelines",
    "WorkingMemory",
    "consolidate",
    "eventwise",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = exports(
        __name__,
        {
            "agent": "Agent",
            "art": "Box FusionART",
            "consolidation": "consolidate eventwise",
            "decisions": "Decisions",
            "discovery": "Discovery",
            "memory.episodic": "EpisodicMemory Recall",
            "memory.goals": "Goal Goals",
            "memory.network": "Network",
            "memory.precedence": "Precedence",
            "memory.procedural": "ProceduralMemory",
            "memory.semantic": "SemanticMemory",
            "memory.timelines": "Timelines",
            "memory.working": "WorkingMemory",
            "schema": "Schema",
            "schema.channels": "Channel Flags Name Number Symbol",
            "schema.episode": "Episode",
            "schema.rules": "Range Rule",
        },
    )
