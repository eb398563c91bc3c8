"""Procedural memory: TD-FALCON (Tan, Lu and Xiao 2008)."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from famml_core import kernels
from famml_core.art import FusionART
from famml_core.channels import Number, Symbol
from famml_core.episode import Episode
from famml_core.kernels import INSIDE, NO_MATCH, SLACK, VIGILANCE, Doubles, Floats, Ints
from famml_core.rules import Rule
from famml_core.schema import Event, Schema, Setting


class ProceduralMemory:
    """Rules `state -> (action, value)`, with values from 0 to 1 learned by temporal difference.

    A node's state box widens as in any fusion ART, up to `vigilance`. Its value is overwritten,
    since a box that only widens could not follow a changing estimate. An action that no node
    speaks of is worth `initial`, so a high `initial` makes an agent try everything once.
    """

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
    ) -> None:
        for name, value in {"initial": initial, "rate": rate, "discount": discount}.items():
            if not 0 <= value <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {value}")
        self.state, self.actions = state, Symbol("action", actions)
        self.initial, self.rate, self.discount, self.bounded = initial, rate, discount, bounded
        self.schema = Schema(*state.channels, self.actions, Number("value", 0, 1))
        self.art = FusionART(
            self.schema.sizes, [*state.each(vigilance), 1, 0], names=list(self.schema)
        )
        self._asked = np.concatenate([self.actions.cue(None), self.schema["value"].cue(None)])
        self._support: list[int] = []

    def __len__(self) -> int:
        return len(self.art)

    def values(self, state: Event) -> Doubles:
        """Q for each action, in the order of `actions.values`."""
        nodes = self._nodes(state)
        if not len(self):
            return np.full(len(nodes), self.initial)
        return np.where(nodes == NO_MATCH, self.initial, self.art.weights[-2][nodes].astype(float))

    def best(self, state: Event) -> Any:
        """Direct access: the action of the best-valued rule that fits, or `None` if none does."""
        nodes = self._nodes(state)
        known = np.flatnonzero(nodes != NO_MATCH)
        if not len(known):
            return None
        return self.actions.values[known[self.art.weights[-2][nodes[known]].argmax()]]

    def covers(self, state: Event, action: Any) -> bool:
        """Whether this action has been taken in this very situation: a direct rule."""
        tuning = self.art.tuning().copy()
        tuning[VIGILANCE, : len(self.state)] = INSIDE
        return bool(self.art.match_cues(self._cue(state, action)[None], tuning)[0] != NO_MATCH)

    def reinforce(self, state: Event, action: Any, reward: float, following: float = 0.0) -> float:
        """Move Q toward `reward + discount * following`; gives the new Q.

        `following` is the value of the next state, and 0 at the end of a trial.
        """
        if not np.isfinite(reward + following):
            raise ValueError(f"channel reward: expected a finite number, not {reward + following}")
        cue = self._cue(state, action)
        node = int(self.art.match_cues(cue[None], self.art.tuning())[0])
        fresh = node == NO_MATCH
        value = self.initial if fresh else float(self.art.weights[-2, node])
        change = self.rate * (reward + self.discount * following - value)
        # At Q = 1 the bounded form could never fall again, so it stops just short.
        value += change * (1 - value) if self.bounded else change
        value = min(max(value, 0), 1 - SLACK if self.bounded else 1)
        if fresh:
            cue[-2:] = value, 1 - value
            self._support.append(0)
        node = self.art.write(len(self) if fresh else node, cue, fresh)
        self.art.weights[-2:, node] = value, 1 - value
        self._support[node] += 1
        return value

    def absorb(self, episode: Episode) -> None:
        """Learn from a played-back episode, last step first, following the actions it took."""
        steps = [event for event in episode if event.get("action") is not None]
        for step in steps:
            self._cue(step, step["action"])
        following = 0.0
        for step in reversed(steps):
            following = self.reinforce(step, step["action"], step.get("reward") or 0, following)

    def rules(self) -> list[Rule]:
        rules = []
        for node, support in enumerate(self._support):
            boxes = self.art.read(node)
            event = self.schema.event(boxes)
            then = {"action": event["action"], "value": round(event["value"], 3)}
            rules.append(Rule("procedure", self.state.terms(boxes[:-2]), then, support))
        return rules

    def snapshot(self) -> dict[str, Any]:
        return self.art.snapshot() | {"support": np.array(self._support, np.int64)}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.art.restore(snapshot)
        self._support = snapshot["support"].tolist()

    def _cue(self, state: Event, action: Any) -> Floats:
        return np.concatenate([self.state.cue(state), self.actions.cue(action), self._asked[-2:]])

    def _nodes(self, state: Event) -> Ints:
        cue = np.concatenate([self.state.cue(state), self._asked])
        return kernels.winners_by_symbol(
            *self.art.arrays(), self.art.tuning(), cue, len(self.state)
        )
