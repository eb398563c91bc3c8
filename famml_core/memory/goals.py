"""The intentional module: what the agent wants."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from famml_core.schema import Event
from famml_core.schema.channels import Symbol


def _as_given(before: Event, after: Event) -> float:
    return float(after["reward"])


def _never(state: Event) -> bool:
    return False


@dataclass(frozen=True)
class Goal:
    """A reward for each step, from working memory before and after it, and a test for being done.

    Both see what was sensed, never what was inferred. `before` includes the action, and `after`
    the game's `reward`, which is the default. Nothing that follows a `reached` state counts.
    """

    name: str
    reward: Callable[[Event, Event], float] = _as_given
    reached: Callable[[Event], bool] = _never


class Goals:
    """The goals that an agent can have, and the one that it pursues now (at first, the first).

    With more than one, add `channel` to the state of procedural memory. Every step then teaches
    all of them, so a change of goal changes the next choice, with no new training.
    """

    def __init__(self, *goals: Goal) -> None:
        self._goals = goals or (Goal("reward"),)
        self.channel = Symbol("goal", [goal.name for goal in self._goals])
        self.current = self._goals[0]

    def pursue(self, name: str) -> None:
        """Make the goal of this name the current one."""
        self.current = self._goals[self.channel.place(name)]

    def __iter__(self) -> Iterator[Goal]:
        return iter(self._goals)

    def __len__(self) -> int:
        return len(self._goals)
