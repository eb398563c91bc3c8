"""Semantic memory: one network for each kind of knowledge."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any

from famml_core.memory.network import Network
from famml_core.memory.precedence import Precedence, over
from famml_core.memory.working import WorkingMemory
from famml_core.schema.episode import Episode
from famml_core.schema.parsing import Reading, Words, first_sound, read_terms, split_rule
from famml_core.schema.rules import TAUGHT, Range, Rule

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
        """Let every network learn from an episode. If one refuses a value, none has learned."""
        noticed = [network.noticed(episode) for network in self.values()]
        for network, cues in zip(self.values(), noticed, strict=True):
            network.learn_cues(cues, episode.id)

    def rules(self) -> list[Rule]:
        return [rule for network in self.values() for rule in network.rules()]

    def state(self, rules: Iterable[Rule]) -> None:
        """Give each rule to the network of its kind."""
        for rule in rules:
            self[rule.kind].state(rule)

    def withdraw(self, which: Callable[[Rule], bool]) -> None:
        for network in self.values():
            network.withdraw(which)

    def lay(self, rules: Iterable[Rule]) -> list[Rule]:
        """One rule for each subject, from rules that come with the least trusted first."""
        laid: dict[Hashable, Rule] = {}
        for rule in rules:
            key = self.subject(rule)
            laid[key] = over(rule, laid[key]) if key in laid else rule
        return list(laid.values())

    def newest(self, rules: Iterable[Rule]) -> list[Rule]:
        """Of one engine's rules on each subject, that of the newest version."""
        chosen: dict[Hashable, Rule] = {}
        rank = Precedence().rank
        for rule in rules:
            rival = chosen.setdefault(key := self.subject(rule), rule)
            if rank(rule.engine, rule.version) >= rank(rival.engine, rival.version):
                chosen[key] = rule
        return list(chosen.values())

    def subject(self, rule: Rule) -> Hashable:
        """What a rule is about. One of a kind that has no network here is a subject of its own."""
        network = self._networks.get(rule.kind)
        return (
            (rule.kind, network.subject(rule)) if network is not None else (rule.id, rule.version)
        )

    def parse(self, text: str, words: Words | None = None) -> Rule:
        """Read a rule in the words that rules are printed in. Give it to `state` to teach it.

        A taught rule wins over any other that covers the cue. Raises a `ValueError` that names the
        mistake, with the nearest valid word.
        """
        return first_sound(self.readings(text, words or {}))

    def readings(self, text: str, words: Words) -> Iterator[Reading]:
        """The text as a rule of each kind, the simplest first, with its mistakes as such."""
        given, then = split_rule(text)
        for network in sorted(self.values(), key=lambda each: len(each.schema)):
            conditions, faults = read_terms(given, network.schema.only(*network.given), words)
            outcome, more = read_terms(then, network.schema.only(*network.then), words)
            values = {name: _one_value(term) for name, term in outcome.items()}
            yield Rule(network.kind, conditions, values, support=1, engine=TAUGHT), faults + more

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
        """A network that is newer than the snapshot stays as it is."""
        for kind in self.keys() & snapshot.keys():
            self[kind].restore(snapshot[kind])

    def _chain(self, start: Any, upward: bool) -> list[Any]:
        found = [start]
        for each in found:
            for network in self.values():
                if network.relation == "is-a":
                    here, there = (network.given + network.then)[:: 1 if upward else -1]
                    if network.schema[here].admits(each):
                        found += [o for o in network.options({here: each}, there) if o not in found]
        return found[1:]


def _one_value(term: Any) -> Any:
    return term.low if isinstance(term, Range) and term.low == term.high else term


def _directions(network: Network) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    forward, back = (network.given, network.then), (network.then, network.given)
    return [forward, back] if network.relation == "association" else [forward]


def _is_ready(network: Network, working: WorkingMemory) -> bool:
    return any(
        all(name in working for name in cause) and not all(name in working for name in effect)
        for cause, effect in _directions(network)
    )
