"""Semantic memory: one network for each kind of knowledge."""

from collections.abc import Collection, Iterator, Mapping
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
        """Algorithm 1. If one network refuses a value, none has learned."""
        noticed = [network.noticed(episode) for network in self.values()]
        for network, cues in zip(self.values(), noticed, strict=True):
            network.learn_cues(cues, episode.id)

    def rules(self) -> list[Rule]:
        return [rule for network in self.values() for rule in network.rules()]

    def categories(self, concept: Any) -> list[Any]:
        """All that a concept is a kind of, nearest first, through any chain of is-a rules."""
        return self._chain(concept, upward=True)

    def members(self, category: Any) -> list[Any]:
        """All that is a kind of a category, nearest first."""
        return self._chain(category, upward=False)

    def infer(self, working: WorkingMemory, hops: int = HOPS) -> int:
        """Fill empty slots of working memory from those that are known; gives the queries made.

        A network is asked once all its conditions are known, and its answer may open the next.
        An association works from either side.
        """
        waiting, queries = list(self.values()), 0
        for _ in range(hops):
            ready = [network for network in waiting if _is_ready(network, working)]
            for network in ready:
                working.write(network.complete(working) or {})
                waiting.remove(network)
            queries += len(ready)
        return queries

    def premises(self, names: Collection[str]) -> set[str]:
        """The other channels from which `infer` could reach any of these, in any number of hops."""
        found = list(names)
        for name in found:
            for network in self.values():
                for cause, effect in _directions(network):
                    if name in effect:
                        found += [each for each in cause if each not in found]
        return set(found[len(names) :])

    def broader(self, working: WorkingMemory, names: Collection[str]) -> list[dict[str, Any]]:
        """Other values for those of `names` that hold a category: the rest of its is-a chain."""
        return [
            {name: category}
            for network in self.values()
            if network.relation == "is-a" and network.given[0] in working
            for name in network.then
            if name in names
            for category in self.categories(working[network.given[0]])[:HOPS]
            if category != working.get(name) and working.schema[name].admits(category)
        ]

    def snapshot(self) -> dict[str, Any]:
        return {kind: network.snapshot() for kind, network in self.items()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for kind, network in self.items():
            network.restore(snapshot[kind])

    def _chain(self, start: Any, upward: bool) -> list[Any]:
        found = [start]
        for each in found:
            for network in self.values():
                if network.relation == "is-a":
                    here, there = (network.given + network.then)[:: 1 if upward else -1]
                    if network.schema[here].admits(each):
                        found += [o for o in network.options({here: each}, there) if o not in found]
        return found[1:]


def _directions(network: Network) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    forward, back = (network.given, network.then), (network.then, network.given)
    return [forward, back] if network.relation == "association" else [forward]


def _is_ready(network: Network, working: WorkingMemory) -> bool:
    return any(
        all(name in working for name in cause) and not all(name in working for name in effect)
        for cause, effect in _directions(network)
    )
