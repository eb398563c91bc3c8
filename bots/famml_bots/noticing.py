"""Learning in two steps, so that the costly one can run on other cores and machines."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from famml_core import Episode

Evidence = TypeVar("Evidence")


@dataclass(frozen=True)
class Studied(Episode):
    """An episode that has, in place of its events, what each kind of knowledge noticed in them."""

    evidence: dict[str, Any] = field(default_factory=dict)


class Noticing(Generic[Evidence]):
    """A kind of knowledge whose `notice` uses nothing that was learned, and changes nothing."""

    kind: str

    def notice(self, episode: Episode) -> Evidence | None:
        """The evidence in an episode, if there is any."""
        return None

    def tally(self, episode: Episode, evidence: Evidence, /) -> None:
        """Learn from that. The episode may have no events any more."""

    def absorb(self, episode: Episode) -> None:
        if (evidence := self.evidence_in(episode)) is not None:
            self.tally(episode, evidence)

    def evidence_in(self, episode: Episode) -> Evidence | None:
        return episode.evidence[self.kind] if isinstance(episode, Studied) else self.notice(episode)


def studied(episode: Episode, kinds: Sequence[Any]) -> Episode:
    """What these kinds need of an episode: all of it, unless every one is `Noticing`."""
    if not all(isinstance(each, Noticing) for each in kinds):
        return episode
    evidence = {each.kind: each.notice(episode) for each in kinds}
    return Studied(episode.id, {}, episode.engine, episode.version, episode.about, evidence)
