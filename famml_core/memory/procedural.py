"""Procedural memory: TD-FALCON (Tan, Lu and Xiao 2008)."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from famml_core.arrays import Doubles, Floats, Ints
from famml_core.art import FusionART, check_shares, kernels
from famml_core.art.kernels import INSIDE, NO_MATCH, SLACK, VIGILANCE
from famml_core.compiled import kernel
from famml_core.schema import Event, Schema, Setting
from famml_core.schema.channels import Number, Symbol
from famml_core.schema.episode import Episode
from famml_core.schema.rules import EVIDENCE_KEPT, Rule, remember

POOL_SUPPORT = 30
"""The support at which a rule counts for as much as the pool that it belongs to."""


class ProceduralMemory:
    """Rules `state -> (action, value)`, with values from 0 to 1 learned by temporal difference.

    A node's state box widens as in any fusion ART, up to `vigilance`. Its value is overwritten,
    since a box that only widens could not follow a changing estimate. An action that no node speaks
    of is worth `initial`, so a high `initial` makes an agent try everything once. `rate` and
    `discount` are those of the temporal difference, and `bounded` scales each change by `1 -
    value`.

    With `pooled` channels, few and noisy steps go further. A rule's value is the mean of its steps
    until `rate` is the larger step. An action is then valued by all of its rules that differ only
    in those channels, and by the rule for this very state as far as that has the support. `initial`
    counts for the square root of the pool's steps, so an action that began badly is tried again.
    """

    kind = "procedure"

    def __init__(
        self,
        state: Schema,
        actions: Iterable[Any],
        *,
        vigilance: Setting = 0.9,
        initial: float = 0.5,
        rate: float = 0.5,
        discount: float = 0.9,
        bounded: bool = False,
        pooled: Collection[str] = (),
    ) -> None:
        check_shares(initial=initial, rate=rate, discount=discount)
        state.expect(pooled)
        self.state, self.actions = state, Symbol("action", actions)
        self.initial, self.rate, self.discount, self.bounded = initial, rate, discount, bounded
        self.schema = Schema(*state.channels, self.actions, Number("value", 0, 1))
        self.art = FusionART(
            self.schema.sizes, [*state.each(vigilance), 1, 0], names=list(self.schema)
        )
        self._asked = np.concatenate([self.actions.cue(None), self.schema["value"].cue(None)])
        self._untried = np.full(self.actions.size, initial, np.float64)
        self._inside = self.art.tuning().copy()
        self._inside[VIGILANCE, : len(state)] = INSIDE
        self.pooled, self._pool = tuple(pooled), self.art.tuning().copy()
        self._pool[VIGILANCE, [list(state).index(name) for name in pooled]] = 0
        self._support: list[int] = []
        self._episodes: list[list[str]] = []

    def __len__(self) -> int:
        return len(self.art)

    def values(self, state: Event, otherwise: Doubles | None = None) -> Doubles:
        """Q for each of `actions.values`. One without a rule has `initial`, or its `otherwise`."""
        if otherwise is not None and np.shape(otherwise) != self._untried.shape:
            self.actions.refuse(f"expected {self.actions.size} values, one for each action")
        cue = np.concatenate([self.state.cue(state), self._asked])
        fallback = self._untried if otherwise is None else np.asarray(otherwise, np.float64)
        if self.pooled:
            return self._pooled_values(cue, fallback)
        return kernels.action_values(*self.art.arrays(), self.art.tuning(), cue, fallback)

    def best(self, state: Event) -> Any:
        """Direct access: the action of the best-valued rule that fits, or `None` if none does."""
        values = self.values(state, np.full(self.actions.size, -1.0))
        if self.pooled:  # There, what an action is worth without a rule counts in its value.
            values = np.where(values > -1, self.values(state), -1)
        return self.actions.values[values.argmax()] if values.max() >= 0 else None

    def covers(self, state: Event, action: Any) -> bool:
        """Whether this action has been taken in this very situation: a direct rule."""
        return self.art.winner(self._cue(state, action), self._inside) != NO_MATCH

    def revised(
        self, value: float, reward: float, following: float, steps: float = math.inf
    ) -> float:
        """One step of temporal difference from `value` toward `reward + discount * following`.

        A `pooled` memory moves as far as keeps `value` the mean of so many `steps`.
        """
        rate = max(self.rate, 1 / steps) if self.pooled else self.rate
        change = rate * (check_reward(reward) + self.discount * check_reward(following) - value)
        if self.bounded:
            # At Q = 1 the bounded form could never fall again, so it stops just short.
            return min(max(value + change * (1 - value), 0.0), 1 - SLACK)
        return min(max(value + change, 0.0), 1.0)

    def reinforce(
        self,
        state: Event,
        action: Any,
        reward: float,
        following: float = 0.0,
        *,
        episode: str = "",
        start: float | None = None,
        again: bool = False,
    ) -> float:
        """Move Q toward `reward + discount * following`; gives the new Q.

        `following` is the value of the next state, and 0 at the end of a trial. The rule will name
        `episode` as evidence. A new rule moves from `start`, by default `initial`. A step that is
        learned `again` adds nothing to the rule's support.
        """
        self.state.expect_some(state)
        cue = self._cue(state, action)
        node = self.art.winner(cue, self.art.tuning())
        fresh = node == NO_MATCH
        if fresh:
            value = self.revised(self.initial if start is None else start, reward, following, 1)
            node, cue[-2:] = len(self), (value, 1 - value)
            self.state.spell({name: [state.get(name)] for name in self.state.texts})
            self._support.append(0)
            self._episodes.append([])
        else:
            weights = self.art.weights
            value = self.revised(weights.item(-2, node), reward, following, self._support[node] + 1)
            weights[-2, node], weights[-1, node] = value, 1 - value
        self.art.write(node, cue, fresh)
        self._support[node] += fresh or not again
        remember(self._episodes[node], episode)
        return value

    def insert(
        self, terms: Event, action: Any, value: float, support: int, episodes: Sequence[str] = ()
    ) -> int:
        """State a rule that was found in playback, with its evidence; gives its node."""
        self._support.append(support)
        self._episodes.append([*dict.fromkeys(filter(None, episodes[-EVIDENCE_KEPT:]))])
        box = np.concatenate([self.state.box(terms), self.actions.cue(action), [value, 1 - value]])
        return self.art.put(len(self), box.astype(np.float32))

    def covering(self, state: Event) -> Ints:
        """The nodes of all rules that the state meets, as far as it is known, in their order."""
        cue = self.state.cue(state)[:, None]
        return np.flatnonzero(
            ((self.art.weights[: len(cue)] <= cue + SLACK) | (cue < 0)).all(axis=0)
        )

    def average(self, node: int, reward: float, episode: str = "") -> None:
        """Reinforce one rule so that its value stays the mean of its rewards."""
        self._support[node] += 1
        weights = self.art.weights
        weights[-2, node] += (check_reward(reward) - weights[-2, node]) / self._support[node]
        weights[-1, node] = 1 - weights[-2, node]
        remember(self._episodes[node], episode)

    def practise(self, nodes: Ints, rewards: Doubles, floor: float, episode: str = "") -> None:
        """Reinforce rules in turn, as `reinforce` does at a trial's end, without a search for each.

        A step with no reward passes over a rule whose value is under `floor` already.
        """
        values, rest = self.art.weights[-2:]
        steps = _practised(values, nodes, rewards, self.rate, floor)
        rest[:] = np.where(steps, 1 - values, rest)
        for node in steps.nonzero()[0].tolist():
            self._support[node] += steps.item(node)
            remember(self._episodes[node], episode)

    def worth(self) -> tuple[Doubles, Ints]:
        """Each node's value and support."""
        return self.art.weights[-2].astype(np.float64), np.array(self._support, np.int64)

    def episodes(self, node: int) -> tuple[str, ...]:
        """The latest episodes behind a rule."""
        return tuple(self._episodes[node])

    def absorb(self, episode: Episode) -> None:
        """Learn from a played-back episode, last step first, following the actions it took."""
        steps = [
            (event, event["action"], 0.0 if event.get("reward") is None else event["reward"])
            for event in episode
            if event.get("action") is not None
        ]
        for state, action, reward in steps:  # A bad step must not leave half an episode learned.
            self.state.expect_some(state)
            self.state.cue(state)
            self.actions.place(action)
            check_reward(reward)
        following = 0.0
        for state, action, reward in reversed(steps):
            following = self.reinforce(state, action, reward, following, episode=episode.id)

    def rules(self) -> list[Rule]:
        rules = []
        for node, support in enumerate(self._support):
            boxes = self.art.read(node)
            event, given = self.schema.event(boxes), self.state.terms(boxes[:-2])
            then = {"action": event["action"], "value": round(event["value"], 3)}
            episodes = tuple(self._episodes[node])
            rules.append(Rule(self.kind, given, then, support, episodes=episodes))
        return rules

    def snapshot(self) -> dict[str, Any]:
        """What has been learned, as arrays and JSON values."""
        return self.art.snapshot() | {
            "support": np.array(self._support, np.int64),
            "episodes": [list(episodes) for episodes in self._episodes],
            "names": self.schema.spellings(map(self.art.read, range(len(self)))),
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.art.restore(snapshot)
        self._support = snapshot["support"].tolist()
        self._episodes = [list(each) for each in snapshot.get("episodes", [()] * len(self))]
        self.schema.spell(snapshot.get("names", {}))

    def _pooled_values(self, cue: Floats, fallback: Doubles) -> Doubles:
        """`fallback` counts for more steps as a pool grows, so a bad start is never final."""
        size, weights = self.actions.size, self.art.weights
        actions, (values, support) = weights[-2 - 2 * size : -2 - size].argmax(axis=0), self.worth()

        def mean(nodes: Ints, prior: Doubles, worth: float) -> Doubles:
            among, steps = actions[nodes], support[nodes]
            total = np.bincount(among, steps * values[nodes], size) + worth * prior
            return total / (np.bincount(among, steps, size) + worth)

        own, pool = (self.art.resonating(cue, each)[0] for each in (self.art.tuning(), self._pool))
        return mean(own, mean(pool, fallback, math.sqrt(support[pool].sum() or 1)), POOL_SUPPORT)

    def _cue(self, state: Event, action: Any) -> Floats:
        self.actions.place(action)
        return np.concatenate([self.state.cue(state), self.actions.cue(action), self._asked[-2:]])


@kernel
def _practised(values: Floats, nodes: Ints, rewards: Doubles, rate: float, floor: float) -> Ints:
    """Gives the steps that each node took."""
    steps = np.zeros(len(values), np.int64)
    for step in range(len(nodes)):
        node, value = nodes[step], np.float64(values[nodes[step]])
        if rewards[step] or value >= floor:
            values[node] = min(max(value + rate * (rewards[step] - value), 0.0), 1.0)
            steps[node] += 1
    return steps


def check_reward(reward: Any) -> float:
    """The reward as a float, if it is a finite number."""
    try:
        if math.isfinite(reward):
            return float(reward)
    except TypeError:
        pass
    raise ValueError(f"channel reward: expected a finite number, not {reward!r}")
