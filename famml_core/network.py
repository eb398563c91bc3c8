"""One kind of knowledge: a fusion ART whose nodes are rules."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from famml_core.art import FusionART
from famml_core.channels import Name
from famml_core.episode import Episode
from famml_core.kernels import NO_MATCH, SLACK, UNKNOWN, Doubles, Floats
from famml_core.rules import Rule, remember
from famml_core.schema import Event, Events, Schema, Setting

RELATIONS = ("causal", "association", "is-a")

Notice = Callable[[Episode], Events | None]
"""Finds the instances of a kind of knowledge in an episode, as columns."""


class Network:
    """Rules from the channels of `schema` that are not in `then` to those that are.

    Rules are inserted, or learned from instances. Lower `vigilance` merges like instances into one
    rule with ranges. Any channels can be the cue, so a rule is found from either side.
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
    ) -> None:
        if relation not in RELATIONS:
            raise ValueError(f"relation must be one of {', '.join(RELATIONS)}, not {relation!r}")
        self.kind, self.schema, self.relation, self.notice = kind, schema, relation, notice
        self.then = (then,) if isinstance(then, str) else tuple(then)
        schema.expect(self.then)
        self.art = FusionART(
            schema.sizes, schema.each(vigilance), rate=schema.each(rate), names=list(schema)
        )
        self._inside = self.art.tuning(inside=True)
        self._support: list[int] = []
        self._episodes: list[list[str]] = []
        self._stated: dict[int, float] = {}  # the confidence of each inserted rule

    def __len__(self) -> int:
        return len(self.art)

    def learn(self, instances: Events, episode: str = "") -> None:
        """Learn from columns of instances. One with an unknown value is passed over."""
        cues = self.schema.code(instances)
        counts = np.bincount(self.art.learn_cues(cues[(cues != UNKNOWN).all(axis=1)]))
        self._grow()
        for node in np.flatnonzero(counts).tolist():
            self._support[node] += int(counts[node])
            remember(self._episodes[node], episode)

    def absorb(self, episode: Episode) -> None:
        """Learn what `notice` finds in an episode; by default, each event with every channel."""
        instances = self.notice(episode) if self.notice else episode.events
        if instances and (self.notice or all(name in instances for name in self.schema)):
            self.learn(instances, episode.id)

    def insert(self, terms: Event, *, confidence: float = 1.0, replacing: int | None = None) -> int:
        """State a rule, with the terms of both sides as a `Rule` holds them; gives its node."""
        node = self.art.write(len(self) if replacing is None else replacing, self.schema.box(terms))
        self._grow()
        self._stated[node] = confidence
        return node

    def holds(self, cue: Event) -> bool:
        """Whether any rule covers the cue."""
        return self._winner(self.schema.cue(cue), self._inside) != NO_MATCH

    def matching(self, cue: Event) -> list[Rule]:
        """Every rule that covers the cue, the most specific first."""
        return [self.rule(node) for node in self.art.ranked(self.schema.cue(cue), self._inside)]

    def retrieve(self, cue: Event) -> Rule | None:
        """The rule that fits a cue best, or `None`."""
        node = self._best(cue)
        return None if node == NO_MATCH else self.rule(node)

    def complete(self, cue: Event) -> dict[str, Any] | None:
        """The best rule's values for the channels that the cue lacks; a range gives its centre."""
        node = self._best(cue)
        if node == NO_MATCH:
            return None
        boxes = self.art.read(node)
        event, said = self.schema.event(boxes), self.schema.terms(boxes)
        return {name: event[name] for name in said if cue.get(name) is None}

    def rules(self) -> list[Rule]:
        return [self.rule(node) for node in range(len(self))]

    def rule(self, node: int) -> Rule:
        terms = self.schema.terms(self.art.read(node))
        return Rule(
            self.kind,
            given={name: term for name, term in terms.items() if name not in self.then},
            then={name: term for name, term in terms.items() if name in self.then},
            support=self._support[node],
            confidence=self._stated[node] if node in self._stated else self._confidence(node),
            episodes=tuple(self._episodes[node]),
            relation=self.relation,
        )

    def snapshot(self) -> dict[str, Any]:
        """What has been learned, as arrays and JSON values."""
        spelled = [name for name, channel in self.schema.items() if isinstance(channel, Name)]
        events = [self.schema.event(self.art.read(node)) for node in range(len(self)) if spelled]
        return self.art.snapshot() | {
            "support": np.array(self._support, np.int64),
            "episodes": [list(episodes) for episodes in self._episodes],
            "stated": list(self._stated.items()),
            "names": {name: list(dict.fromkeys(e[name] for e in events)) for name in spelled},
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.art.restore(snapshot)
        self._support = snapshot["support"].tolist()
        self._episodes = [list(episodes) for episodes in snapshot["episodes"]]
        self._stated = dict(snapshot["stated"])
        for name, texts in snapshot["names"].items():
            self.schema[name].code(texts)

    def _grow(self) -> None:
        for _ in range(len(self._support), len(self)):
            self._support.append(0)
            self._episodes.append([])

    def _winner(self, cue: Floats, tuning: Doubles) -> int:
        return int(self.art.match_cues(cue[None], tuning)[0])

    def _best(self, cue: Event) -> int:
        """The most specific rule that covers the cue, else the nearest that passes vigilance.

        Of rules that fit equally, such as two effects of one cause, the best supported wins.
        """
        coded = self.schema.cue(cue)
        for tuning in (self._inside, self.art.tuning()):
            nodes, activation = self.art.resonating(coded, tuning)
            if len(nodes):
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
