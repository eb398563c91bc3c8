"""Episodic memory: EM-ART (Wang, Subagdja, Tan and Starzyk 2012)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.art import check_shares
from famml_core.memory.alignment import TIE, Alignment, align
from famml_core.memory.event_nodes import EventNodes
from famml_core.memory.packing import PackedTable, packed
from famml_core.memory.timelines import Timelines
from famml_core.schema import Event, Schema
from famml_core.schema.episode import Episode
from famml_core.schema.layout import Layout, Packed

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


class Prepared(NamedTuple):
    origin: Episode
    """Without its events."""
    events: Packed


@dataclass
class _Trace:
    id: int
    origin: Episode  # without its events
    block: "Doubles | PackedTable"
    span: slice
    """Its columns in the block, which a restored memory's episodes share."""
    repeats: int = 1
    nodes: Ints | None = None
    """Of its events, once a cue has been laid along it."""

    def __len__(self) -> int:
        return int(self.span.stop - self.span.start)

    @property
    def table(self) -> Doubles:
        return np.array([self.block[row][self.span] for row in range(len(self.block))])

    @cached_property
    def key(self) -> tuple[str, str, bytes]:
        return self.origin.engine, self.origin.version, blake2b(self.table.tobytes()).digest()


class EpisodicMemory(Mapping[int, Episode]):
    """Remembers episodes exactly, and finds one from any part of it.

    It reads like a dictionary from ids to episodes, oldest first, so `values()` is playback. An id
    is never used again once its episode is forgotten.

    A recall needs `vigilance`, a share of the cue, to agree. A number agrees less the further off
    it is, and not at all from `1 - event_vigilance` of its range. An episode loses `decay` of its
    strength each time one arrives. The weakest also go while more than `capacity` events are held.
    Without `merge`, an episode with the same events as another is kept beside it, not as a repeat.
    """

    def __init__(
        self,
        schema: Schema,
        *,
        vigilance: float = 0.6,
        event_vigilance: float = 0.9,
        capacity: int = 1_000_000,
        decay: float = 1e-4,
        merge: bool = True,
    ) -> None:
        check_shares(vigilance=vigilance, event_vigilance=event_vigilance, decay=decay)
        if not capacity >= 1:
            raise ValueError(f"capacity must be 1 event or more, not {capacity}")
        self.schema, self.vigilance, self.capacity, self.decay = schema, vigilance, capacity, decay
        self.merge, self._layout = merge, Layout(schema, lambda row: self._row(row, self))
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
        return replace(trace.origin, events=self._layout.unpack(trace.table))

    def __contains__(self, id: object) -> bool:
        return id in self._traces

    def __iter__(self) -> Iterator[int]:
        return iter(self._traces)

    def __reversed__(self) -> Iterator[int]:
        return reversed(self._traces)

    def __len__(self) -> int:
        return len(self._traces)

    @property
    def forgotten(self) -> int:
        """How many episodes have been forgotten so far."""
        return self._made - len(self)

    def origin(self, id: int) -> Episode:
        """An episode without its events, which is far quicker than playback."""
        return self._traces[id].origin

    def gather(self, ids: Iterable[int], *channels: str) -> tuple[Ints, Doubles]:
        """The events of many episodes at once: each one's place in `ids`, and a row a channel.

        A number is in its own units, and an unknown value is NaN.
        """
        ids = list(ids)
        self.schema.expect(channels)
        places = np.repeat(np.arange(len(ids)), [len(self._traces[id]) for id in ids])
        return places, np.array([self._row(self._layout.rows[c].start, ids) for c in channels])

    def distinct(self, channel: str, codes: Doubles) -> tuple[list[Any], Ints, Ints]:
        """The values in a row that `gather` gave, each code's place in them, and their counts."""
        found, places, counts = np.unique(codes, return_inverse=True, return_counts=True)
        return [self._layout.value(channel, code) for code in found.tolist()], places, counts

    def names(self, channel: str) -> list[str]:
        """The texts that a `Name` channel has in any episode."""
        self.schema.expect([channel])
        return self._layout.names(channel)

    def timelines(self, what: str, when: str, ids: Iterable[int] | None = None) -> Timelines:
        """Some episodes, by default all, laid side by side for a weighted recall."""
        ids = list(self if ids is None else ids)
        places, (codes, times) = self.gather(ids, what, when)
        known = ~np.isnan(codes + times)
        values, kinds, _ = self.distinct(what, codes[known])
        return Timelines([*map(self.origin, ids)], values, places[known], kinds, times[known])

    def repeats(self, id: int) -> int:
        """How often an episode has happened."""
        return self._traces[id].repeats

    def absorb(self, episode: Episode) -> None:
        """Remember an episode. One with the events, engine and version of another is a repeat."""
        self.keep(self.prepared(episode))

    def prepared(self, episode: Episode) -> Prepared:
        """An episode checked and packed for `keep`, by any memory of this schema in any process."""
        origin = replace(episode, events={}, about=deepcopy(dict(episode.about)))
        return Prepared(origin, self._layout.packed(episode.events))

    def keep(self, episode: Prepared) -> None:
        """The rest of `absorb`."""
        origin, table = episode.origin, self._layout.admit(episode.events)
        if not table.size:
            return
        trace = _Trace(self._made, origin, table, slice(0, table.shape[1]))
        self._strengths *= 1 - self.decay
        if self.merge and trace.key in self._by_content:
            trace = self._by_content[trace.key]
            trace.repeats += 1
            self.rehearse(trace.id)
        else:
            self._add([trace], [FIRST_STRENGTH])
            self._made += 1
        while len(self) > 1 and (self.size > self.capacity or self._strengths.min() < WEAKEST):
            others = np.where(self._ids == trace.id, np.inf, self._strengths)
            self.forget(int(self._ids[others.argmin()]))

    def recall(self, cue: Cue) -> Recall | None:
        """The episode that fits best, or `None`. Nothing is learned.

        Of episodes that fit equally, the most repeated wins, then the shortest, then the latest.
        """
        # A long episode has more ways to fit by luck, so its flaws count for more.
        costs = np.log([len(trace) + 2 for trace in self._traces.values()])
        if not (found := self._align(cue, costs)):
            return None
        traces, alignment = found
        best, score = max(
            zip(traces, alignment.scores, strict=True),
            key=lambda pair: (pair[0].repeats, -len(pair[0]), pair[0].id),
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
        if self.merge:
            del self._by_content[trace.key]
        if trace.nodes is not None:
            self._events.release(trace.nodes)
        self.size -= len(trace)
        stays = self._ids != id
        self._ids, self._strengths = self._ids[stays], self._strengths[stays]

    def snapshot(self) -> dict[str, Any]:
        """What is remembered, as arrays and JSON values."""
        traces = self._traces.values()
        rows = (self._row(row, self) for row in range(len(self._layout.features)))
        origins = (trace.origin for trace in traces)
        return self._layout.describe() | {
            **packed(rows),
            "lengths": np.array([len(trace) for trace in traces], np.int64),
            "repeats": np.array([trace.repeats for trace in traces], np.int64),
            "ids": self._ids.copy(),
            "strengths": self._strengths.copy(),
            "origins": [[o.id, o.engine, o.version, dict(o.about)] for o in origins],
            "made": self._made,
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._layout.adopt(snapshot)
        self._clear()
        self._made = snapshot["made"]
        ends, traces = [0, *snapshot["lengths"].cumsum().tolist()], []
        # Format 1 saved each distinct event once.
        old = "sequences" in snapshot
        block = snapshot["events"][:, snapshot["sequences"]] if old else PackedTable(snapshot)
        for place, (name, *origin) in enumerate(snapshot["origins"]):
            id, repeats = int(snapshot["ids"][place]), int(snapshot["repeats"][place])
            span = slice(ends[place], ends[place + 1])
            traces.append(_Trace(id, Episode(name, {}, *origin), block, span, repeats))
        self._add(traces, snapshot["strengths"])

    def _add(self, traces: list[_Trace], strengths: Sequence[float]) -> None:
        self._traces |= {trace.id: trace for trace in traces}
        self._by_content |= {trace.key: trace for trace in traces if self.merge}
        self._ids = np.append(self._ids, np.array([trace.id for trace in traces], np.int64))
        self._strengths = np.append(self._strengths, strengths)
        self.size += sum(map(len, traces))

    def _row(self, row: int, ids: Iterable[int]) -> Doubles:
        traces = map(self._traces.__getitem__, ids)
        return np.concatenate([np.empty(0), *(trace.block[row][trace.span] for trace in traces)])

    def _nodes(self, trace: _Trace) -> Ints:
        if trace.nodes is None:
            trace.nodes = self._events.hold(trace.table)
        return trace.nodes

    def _align(self, cue: Cue, costs: Doubles) -> tuple[list[_Trace], Alignment] | None:
        """The episodes that fit best, and how they fit."""
        if isinstance(cue, Mapping):
            raise ValueError("a cue is a list of events or an Episode; put one event in a list")
        events = (cue if isinstance(cue, Episode) else Episode.of("", cue)).events
        cues = self._events.cues(self._layout.pack(events))
        traces = list(self._traces.values())
        if not traces or not self._events.weight(cues).any():
            return None
        alignment = align(self._events, [*map(self._nodes, traces)], cues, self.vigilance, costs)
        best = [traces[place] for place in alignment.episodes]
        return (best, alignment) if best else None
