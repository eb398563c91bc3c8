"""Algorithm 1: episodes play back, and the long-term memories learn from them."""

from collections.abc import Callable, Iterable
from itertools import chain, pairwise
from typing import Protocol

from famml_core.memory.network import Notice
from famml_core.schema import Event, Events
from famml_core.schema.episode import Episode


class Learner(Protocol):
    """Any memory that learns from playback."""

    def absorb(self, episode: Episode) -> None: ...


def consolidate(episodes: Iterable[Episode], *memories: Learner) -> int:
    """Play each episode back to each memory, in order; gives the number of episodes.

    Pass only new episodes: one that is played twice counts twice.
    """
    count = 0
    for episode in episodes:
        for memory in memories:
            memory.absorb(episode)
        count += 1
    return count


def eventwise(test: Callable[[Event | None, Event], Event | None]) -> Notice:
    """Make a network's `notice` from the paper's test: (previous event, event) -> instance or None.

    It is the easiest to write. A `notice` that works on whole columns is faster.
    """

    def notice(episode: Episode) -> Events:
        found = (
            test(previous, event or {}) for previous, event in pairwise(chain([None], episode))
        )
        return Episode.of(episode.id, filter(None, found)).events

    return notice
