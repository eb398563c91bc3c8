"""Semantic memory: one network for each kind of knowledge."""

from collections.abc import Iterator, Mapping
from typing import Any

from famml_core.episode import Episode
from famml_core.network import Network
from famml_core.rules import Rule
from famml_core.working import WorkingMemory

HOPS = 3
"""How many rules in a row one inference may chain."""


class SemanticMemory(Mapping[str, Network]):
    """Is-a, association and causal rules. It reads like a dictionary of networks by kind."""

    def __init__(self, *networks: Network) -> None:
        self._networks = {network.kind: network for network in networks}
        if len(self._networks) < len(networks):
            raise ValueError("each network of a semantic memory needs a kind of its own")

    def __getitem__(self, kind: str) -> Network:
        return self._networks[kind]

    def __iter__(self) -> Iterator[str]:
        return iter(self._networks)

    def __len__(self) -> int:
        return len(self._networks)

    def absorb(self, episode: Episode) -> None:
        for network in self.values():
            network.absorb(episode)

    def rules(self) -> list[Rule]:
        return [rule for network in self.values() for rule in network.rules()]

    def categories(self, concept: str) -> list[str]:
        """All that a concept is a kind of, nearest first, through any chain of is-a rules."""
        found = [concept]
        for each in found:
            for network in self.values():
                if network.relation == "is-a":
                    (category,) = network.then
                    (member,) = (name for name in network.schema if name != category)
                    above = (rule.then[category] for rule in network.matching({member: each}))
                    found.extend(name for name in above if name not in found)
        return found[1:]

    def infer(self, working: WorkingMemory, hops: int = HOPS) -> int:
        """Fill empty slots of working memory from those that are known; gives the queries made.

        A network is asked once all its conditions are known, and its answer may open the next.
        """
        waiting, queries = list(self.values()), 0
        for _ in range(hops):
            ready = [
                network
                for network in waiting
                if all((name in working) != (name in network.then) for name in network.schema)
            ]
            for network in ready:
                working.write(network.complete(working) or {})
                waiting.remove(network)
            queries += len(ready)
        return queries

    def snapshot(self) -> dict[str, Any]:
        return {kind: network.snapshot() for kind, network in self.items()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for kind, network in self.items():
            network.restore(snapshot[kind])
