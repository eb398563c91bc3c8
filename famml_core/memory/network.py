"""One kind of knowledge: a fusion ART whose nodes are rules."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from famml_core.arrays import Floats
from famml_core.art import FusionART, check_shares
from famml_core.art.kernels import NO_MATCH, SLACK, UNKNOWN
from famml_core.schema import Event, Events, Schema, Setting
from famml_core.schema.episode import Episode
from famml_core.schema.rules import TAUGHT, Rule, remember

RELATIONS = ("causal", "association", "is-a")

Notice = Callable[[Episode], Events | None]
"""Finds the instances of a kind of knowledge in an episode, as columns."""


class Network:
    """One kind of rule, from the channels of `schema` that are not in `then` to those that are.

    Rules are inserted, or learned from instances. Any channels can be the cue, so a rule is found
    from either side, and a channel that the cue lacks does not count against a rule.

    - `vigilance`: a learned rule spans at most `1 - vigilance` of a number's range. For this and
      `rate`, one value sets every `Number` channel, and a dictionary sets channels by name.
    - `relation`: "causal", "association" or "is-a".
    - `notice`: a function from an episode to the columns of the instances to learn. See
      `eventwise`.
    - `subject`: says what a rule is about. Of stated rules on one subject, only one counts.

    A rule's `confidence` is the share of the instances meeting its conditions that had its outcome.
    That is exact for symbols, and an estimate where ranges overlap in part.
    """

    def __init__(
        self,
        kind: str,
        schema: Schema,
        then: str | Sequence[str],
        *,
        relation: str = "causal",
        vigilance: Setting = 1.0,
        rate: Setting = 1.0,
        notice: Notice | None = None,
        subject: Callable[[Rule], Hashable] = attrgetter("text"),
    ) -> None:
        if relation not in RELATIONS:
            raise ValueError(f"relation must be one of {', '.join(RELATIONS)}, not {relation!r}")
        self.kind, self.schema, self.relation, self.notice = kind, schema, relation, notice
        self.subject = subject
        self.then = (then,) if isinstance(then, str) else tuple(then)
        schema.expect(self.then)
        self.given = tuple(name for name in schema if name not in self.then)
        if not self.given or not self.then:
            raise ValueError(f"{kind}: `then` must name some of the channels, but not all")
        if relation == "is-a" and len(schema) != 2:
            raise ValueError(
                f"{kind}: an is-a network has two channels, a concept and its category"
            )
        self.art = FusionART(
            schema.sizes, schema.each(vigilance), rate=schema.each(rate), names=list(schema)
        )
        self._inside = self.art.tuning(inside=True)
        self._support: list[int] = []
        self._episodes: list[list[str]] = []
        self._inserted: dict[int, float] = {}  # the confidence of each
        self._stated: dict[int, Rule] = {}
        self._nodes: dict[Hashable, int] = {}  # of the stated rules, by subject and source
        self._read: dict[int, tuple[dict[str, Any], dict[str, Any]]] = {}

    def __len__(self) -> int:
        return len(self.art)

    def learn(self, instances: Events, episode: str = "") -> None:
        """Learn from columns of instances. One with an unknown value is passed over."""
        self.learn_cues(self.schema.code(instances), episode)

    def absorb(self, episode: Episode) -> None:
        """Learn what `notice` finds in an episode; by default, each event with every channel."""
        self.learn_cues(self.noticed(episode), episode.id)

    def noticed(self, episode: Episode) -> Floats:
        """An episode's instances, checked and coded for `learn_cues`."""
        instances = self.notice(episode) if self.notice else episode.events
        if instances and (self.notice or all(name in instances for name in self.schema)):
            return self.schema.code(instances)
        return np.empty((0, len(self.art.weights)), np.float32)

    def learn_cues(self, cues: Floats, episode: str) -> None:
        counts = np.bincount(self.art.learn_cues(cues[(cues != UNKNOWN).all(axis=1)]))
        for node in np.flatnonzero(counts).tolist():
            self._changed(node)
            self._support[node] += int(counts[node])
            remember(self._episodes[node], episode)

    def insert(self, terms: Event, *, confidence: float = 1.0, replacing: int | None = None) -> int:
        """State a rule, with the terms of both sides as a `Rule` holds them; gives its node."""
        check_shares(confidence=confidence)
        node = self.art.put(len(self) if replacing is None else replacing, self.schema.box(terms))
        self._changed(node)
        self._inserted[node] = confidence
        return node

    def state(self, rule: Rule) -> None:
        """Hold a rule with its evidence, in place of any that its source had on its subject."""
        key = self._key(rule)
        node = self.insert({**rule.given, **rule.then}, replacing=self._nodes.get(key))
        self._nodes[key], self._stated[node], self._support[node] = node, rule, rule.support

    def withdraw(self, which: Callable[[Rule], bool]) -> None:
        """Drop the stated rules that pass a test."""
        kept = [n for n in range(len(self)) if n not in self._stated or not which(self._stated[n])]
        if len(kept) < len(self):
            self.art.keep(np.array(kept, np.int64))
            self._support = [self._support[node] for node in kept]
            self._episodes = [self._episodes[node] for node in kept]
            self._inserted = _renumbered(self._inserted, kept)
            self._hold(_renumbered(self._stated, kept))

    def holds(self, cue: Event) -> bool:
        """Whether any rule covers the cue."""
        return self.art.winner(self._code(cue), self._inside) != NO_MATCH

    def matching(self, cue: Event) -> list[Rule]:
        """Every rule that covers the cue: those that were taught, then the most specific first."""
        nodes = self.art.ranked(self._code(cue), self._inside).tolist()
        return [self.rule(node) for node in sorted(nodes, key=self._is_taught, reverse=True)]

    def options(self, cue: Event, name: str) -> list[Any]:
        """The values that the rules covering a cue give to one channel, most specific first."""
        self.schema.expect([name])
        channel = self.schema[name]
        found: list[Any] = []
        for node in self.art.ranked(self._code(cue), self._inside):
            terms, values = self._readout(node)
            if name in terms:
                several = type(terms[name]) is tuple and not channel.admits(terms[name])
                found += terms[name] if several else [values[name]]
        return list(dict.fromkeys(found))

    def retrieve(self, cue: Event) -> Rule | None:
        """The most specific covering rule, else the nearest within vigilance, else `None`."""
        node = self._best(cue)
        return None if node == NO_MATCH else self.rule(node)

    def complete(self, cue: Event) -> dict[str, Any] | None:
        """The best rule's values for the channels that the cue lacks; a range gives its centre."""
        node = self._best(cue)
        if node == NO_MATCH:
            return None
        terms, values = self._readout(node)
        return {name: values[name] for name in terms if cue.get(name) is None}

    def rules(self) -> list[Rule]:
        return [self.rule(node) for node in range(len(self))]

    def rule(self, node: int) -> Rule:
        if node in self._stated:
            return self._stated[node]
        terms = self.schema.terms(self.art.read(node))
        return Rule(
            self.kind,
            given={name: term for name, term in terms.items() if name not in self.then},
            then={name: term for name, term in terms.items() if name in self.then},
            support=self._support[node],
            confidence=self._inserted[node] if node in self._inserted else self._confidence(node),
            episodes=tuple(self._episodes[node]),
            relation=self.relation,
        )

    def snapshot(self) -> dict[str, Any]:
        """What has been learned, as arrays and JSON values."""
        unstated = (node for node in range(len(self)) if node not in self._stated)
        return self.art.snapshot() | {
            "support": np.array(self._support, np.int64),
            "episodes": [list(episodes) for episodes in self._episodes],
            "stated": list(self._inserted.items()),
            "rules": [(node, rule.saved()) for node, rule in self._stated.items()],
            "names": self.schema.spellings(map(self.art.read, unstated)),
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.art.restore(snapshot)
        self._support = snapshot["support"].tolist()
        self._episodes = [list(episodes) for episodes in snapshot["episodes"]]
        self._inserted = dict(snapshot["stated"])
        self._hold({node: Rule.restored(rule) for node, rule in snapshot.get("rules", ())})
        self.schema.spell(snapshot["names"])

    def _hold(self, stated: dict[int, Rule]) -> None:
        self._stated, self._nodes = stated, {self._key(rule): n for n, rule in stated.items()}
        self._read.clear()
        for name in self.schema.texts:
            self.schema.spell({name: [{**r.given, **r.then}.get(name) for r in stated.values()]})

    def _key(self, rule: Rule) -> Hashable:
        return self.subject(rule), rule.engine, rule.version

    def _is_taught(self, node: int) -> bool:
        return node in self._stated and self._stated[node].engine == TAUGHT

    def _changed(self, node: int) -> None:
        self._read.pop(node, None)
        self._stated.pop(node, None)
        if node == len(self._support):
            self._support.append(0)
            self._episodes.append([])

    def _readout(self, node: int) -> tuple[dict[str, Any], dict[str, Any]]:
        """A node's terms and central values, kept because decoding costs far more than a search."""
        if node not in self._read:
            boxes = self.art.read(node)
            self._read[node] = self.schema.terms(boxes), self.schema.event(boxes)
        return self._read[node]

    def _code(self, cue: Event) -> Floats:
        self.schema.expect_some(cue)
        return self.schema.cue(cue)

    def _best(self, cue: Event) -> int:
        """The most specific rule that covers the cue, else the nearest that passes vigilance.

        A taught rule comes first. Of rules that fit equally, such as two effects of one cause,
        the best supported wins.
        """
        coded = self._code(cue)
        for tuning in (self._inside, self.art.tuning()):
            nodes, activation = self.art.resonating(coded, tuning)
            if len(nodes) == 1:
                return int(nodes[0])
            if len(nodes):
                taught = [*map(self._is_taught, nodes.tolist())]
                activation = activation * taught if any(taught) else activation
                best = nodes[activation == activation.max()].tolist()
                return int(max(best, key=self._support.__getitem__))
        return NO_MATCH

    def _confidence(self, node: int) -> float:
        """Of the instances that met a rule's conditions, the share that had its outcome.

        Instances are not kept, so each node's are taken as spread evenly over its box. That is
        exact for symbols, and an estimate where ranges overlap in part.
        """
        met, right = np.array(self._support, np.float64), np.ones(len(self))
        first = 0
        for name, size in zip(self.schema, self.schema.sizes, strict=True):
            low, rest = self.art.weights[first : first + 2 * size].reshape(2, size, -1)
            first += 2 * size
            width = 1 - rest - low + SLACK
            common = 1 - np.maximum(rest, rest[:, [node]]) - np.maximum(low, low[:, [node]]) + SLACK
            share = np.clip(common / width, 0, 1).prod(axis=0)
            if name in self.then:
                right *= share
            else:
                met *= share
        return float(met @ right / met.sum())


def _renumbered(by_node: Mapping[int, Any], kept: Sequence[int]) -> dict[int, Any]:
    return {new: by_node[old] for new, old in enumerate(kept) if old in by_node}
