"""Episodic memory: EM-ART (Wang, Subagdja, Tan and Starzyk 2012)."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from famml_core.alignment import TIE, Alignment, align
from famml_core.art import check_shares
from famml_core.episode import Episode
from famml_core.event_nodes import EventNodes
from famml_core.kernels import Doubles, Ints
from famml_core.layout import Layout
from famml_core.schema import Event, Schema

FIRST_STRENGTH = 0.5
REINFORCEMENT = 0.5
WEAKEST = 0.1

Cue = Episode | Iterable[Event]
"""Some of an episode's events, in their order. Any channel of any event may be missing."""


@dataclass(frozen=True)
class Recall:
    """The episode that a cue brought back. `match` is the share of the cue that agrees with it."""

    id: int
    episode: Episode
    match: float
    repeats: int


@dataclass
class _Trace:
    id: int
    origin: Episode  # without its events
    nodes: Ints
    repeats: int = 1

    @property
    def key(self) -> tuple[str, str, bytes]:
        return self.origin.engine, self.origin.version, self.nodes.tobytes()


class EpisodicMemory(Mapping[int, Episode]):
    """Remembers episodes exactly, and finds one from any part of it.

    It reads like a dictionary from ids to episodes, oldest first, so `values()` is playback. An id
    is never used again once its episode is forgotten.

    A recall needs `vigilance`, a share of the cue, to agree. A number agrees less the further off
    it is, and not at all from `1 - event_vigilance` of its range. An episode loses `decay` of its
    strength each time one arrives. The weakest also go while more than `capacity` events are held.
    """

    def __init__(
        self,
        schema: Schema,
        *,
        vigilance: float = 0.6,
        event_vigilance: float = 0.9,
        capacity: int = 1_000_000,
        decay: float = 1e-4,
    ) -> None:
        check_shares(vigilance=vigilance, event_vigilance=event_vigilance, decay=decay)
        if not capacity >= 1:
            raise ValueError(f"capacity must be 1 event or more, not {capacity}")
        self.schema, self.vigilance, self.capacity, self.decay = schema, vigilance, capacity, decay
        self._layout = Layout(schema, lambda: self._events.values)
        self._event_vigilance = event_vigilance
        self._clear()

    def _clear(self) -> None:
        self.size = 0
        """How many events the remembered episodes have in all."""
        self._made = 0
        self._events: EventNodes = EventNodes(self._layout, self._event_vigilance)
        self._traces: dict[int, _Trace] = {}
        self._by_content: dict[tuple[str, str, bytes], _Trace] = {}
        # Arrays in the order of `_traces`, so that decay is one multiplication.
        self._ids: Ints = np.empty(0, np.int64)
        self._strengths: Doubles = np.empty(0)

    def __getitem__(self, id: int) -> Episode:
        trace = self._traces[id]
        events = self._layout.unpack(self._events.values[:, trace.nodes])
        return replace(trace.origin, events=events)

    def __contains__(self, id: object) -> bool:
        return id in self._traces

    def __iter__(self) -> Iterator[int]:
        return iter(self._traces)

    def __len__(self) -> int:
        return len(self._traces)

    @property
    def forgotten(self) -> int:
        """How many episodes have been forgotten so far."""
        return self._made - len(self)

    def repeats(self, id: int) -> int:
        """How often an episode has happened."""
        return self._traces[id].repeats

    def absorb(self, episode: Episode) -> None:
        """Remember an episode. One with the events, engine and version of another is a repeat."""
        table = self._layout.pack(episode.events)
        if not table.size:
            return
        origin = replace(episode, events={}, about=deepcopy(dict(episode.about)))
        trace = _Trace(self._made, origin, self._events.hold(table))
        self._strengths *= 1 - self.decay
        if known := self._by_content.get(trace.key):
            self._events.release(trace.nodes)
            trace = known
            trace.repeats += 1
            self.rehearse(trace.id)
        else:
            self._add(trace, FIRST_STRENGTH)
            self._made += 1
        while len(self) > 1 and (self.size > self.capacity or self._strengths.min() < WEAKEST):
            others = np.where(self._ids == trace.id, np.inf, self._strengths)
            self.forget(int(self._ids[others.argmin()]))

    def recall(self, cue: Cue) -> Recall | None:
        """The episode that fits best, or `None`. Nothing is learned.

        Of episodes that fit equally, the most repeated wins, then the shortest, then the latest.
        """
        # A long episode has more ways to fit by luck, so its flaws count for more.
        costs = np.log([len(trace.nodes) + 2 for trace in self._traces.values()])
        if not (found := self._align(cue, costs)):
            return None
        traces, alignment = found
        best, score = max(
            zip(traces, alignment.scores, strict=True),
            key=lambda pair: (pair[0].repeats, -len(pair[0].nodes), pair[0].id),
        )
        return Recall(best.id, self[best.id], min(1.0, float(score / alignment.most)), best.repeats)

    def predict(self, cue: Cue) -> dict[str, Any] | None:
        """The event that most often followed the cue; `None` if nothing fits, or nothing did."""
        if not (found := self._align(cue, np.ones(len(self)))):
            return None
        traces, alignment = found
        ends = alignment.endings >= alignment.endings.max() - TIE
        ends[alignment.lengths.cumsum() - 1] = False
        if not ends.any():
            return None
        repeats = np.repeat([trace.repeats for trace in traces], alignment.lengths)[ends]
        following = alignment.nodes[np.flatnonzero(ends) + 1]
        votes = np.bincount(following, repeats)[following]
        latest = following[votes == votes.max()][-1:]
        return next(iter(Episode("", self._layout.unpack(self._events.values[:, latest]))))

    def rehearse(self, id: int) -> None:
        """Strengthen an episode as a repeat would, so that it is kept for longer."""
        place = self._ids.searchsorted(self._traces[id].id)
        self._strengths[place] += REINFORCEMENT * (1 - self._strengths[place])

    def forget(self, id: int) -> None:
        """Drop an episode, and the events that no other has."""
        trace = self._traces.pop(id)
        del self._by_content[trace.key]
        self._events.release(trace.nodes)
        self.size -= len(trace.nodes)
        stays = self._ids != id
        self._ids, self._strengths = self._ids[stays], self._strengths[stays]

    def snapshot(self) -> dict[str, Any]:
        """What is remembered, as arrays and JSON values."""
        traces = self._traces.values()
        played = np.concatenate([np.empty(0, np.int64), *(trace.nodes for trace in traces)])
        used, sequences = np.unique(played, return_inverse=True)
        events = self._events.values.take(used, axis=1)
        origins = (trace.origin for trace in traces)
        return self._layout.describe(events) | {
            "events": events,
            "sequences": sequences,
            "lengths": np.array([len(trace.nodes) for trace in traces], np.int64),
            "repeats": np.array([trace.repeats for trace in traces], np.int64),
            "ids": self._ids.copy(),
            "strengths": self._strengths.copy(),
            "origins": [[o.id, o.engine, o.version, deepcopy(o.about)] for o in origins],
            "made": self._made,
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._layout.adopt(snapshot)
        self._clear()
        self._made = snapshot["made"]
        sequences = np.split(snapshot["sequences"], snapshot["lengths"].cumsum())
        for place, (name, *origin) in enumerate(snapshot["origins"]):
            nodes = self._events.hold(snapshot["events"][:, sequences[place]])
            id, repeats = int(snapshot["ids"][place]), int(snapshot["repeats"][place])
            trace = _Trace(id, Episode(name, {}, *origin), nodes, repeats)
            self._add(trace, snapshot["strengths"][place])

    def _add(self, trace: _Trace, strength: float) -> None:
        self._traces[trace.id] = self._by_content[trace.key] = trace
        self._ids = np.append(self._ids, trace.id)
        self._strengths = np.append(self._strengths, strength)
        self.size += len(trace.nodes)

    def _align(self, cue: Cue, costs: Doubles) -> tuple[list[_Trace], Alignment] | None:
        """The episodes that fit best, and how they fit."""
        if isinstance(cue, Mapping):
            raise ValueError("a cue is a list of events or an Episode; put one event in a list")
        events = (cue if isinstance(cue, Episode) else Episode.of("", cue)).events
        cues = self._events.cues(self._layout.pack(events))
        traces = list(self._traces.values())
        if not traces or not self._events.weight(cues).any():
            return None
        alignment = align(self._events, [t.nodes for t in traces], cues, self.vigilance, costs)
        best = [traces[place] for place in alignment.episodes]
        return (best, alignment) if best else None
