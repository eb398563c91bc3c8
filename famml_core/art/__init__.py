"""Fusion ART: the network under every memory."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from famml_core.arrays import Doubles, Floats, Ints
from famml_core.art import kernels, sketch
from famml_core.art.kernels import INSIDE, RATE, UNKNOWN, VIGILANCE

PerChannel = float | Sequence[float]

THREADED_WORK = 20_000_000
"""Weights that a batch of queries must read before threads pay for their start."""


class Box(NamedTuple):
    """A range for each attribute of a channel. From 0 to 1 means "don't care"."""

    low: ArrayLike
    high: ArrayLike


Input = ArrayLike | Box | None


class FusionART:
    """Clusters rows that come in several channels, and completes the channels that a cue lacks.

    >>> art = FusionART(sizes=[2, 1], vigilance=[0.8, 1.0])
    >>> art.learn([[0.1, 0.2], [0.15, 0.2], [0.9, 0.9]], [[0], [0], [1]]).tolist()
    [0, 0, 1]
    >>> art.match([0.85, 0.9], None)
    1

    Each channel's input is one row or a table of rows, with values from 0 to 1. `None` is a missing
    channel, a masked value is an unknown attribute, and a `Box` gives ranges. One row in gives one
    node out; a table gives an array.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        vigilance: PerChannel,
        choice: PerChannel = 1e-3,
        rate: PerChannel = 1.0,
        contribution: PerChannel = 1.0,
        *,
        tracking: bool = False,
        names: Sequence[str] | None = None,
    ) -> None:
        if len(sizes) == 0 or any(size < 1 or size % 1 for size in sizes):
            raise ValueError(f"sizes must give each channel one value or more, not {list(sizes)}")
        self.sizes = tuple(map(int, sizes))
        self.names = tuple(map(str, names or range(len(sizes))))
        if len(self.names) != len(sizes):
            raise ValueError(f"names has {len(self.names)} entries for {len(sizes)} channels")
        self.tracking = tracking
        self._edges = 2 * np.cumsum([0, *self.sizes], dtype=np.int64)
        self._tuning = np.array(
            [
                self._setting("vigilance", vigilance),
                self._setting("choice", choice, low=np.finfo(np.float32).tiny, high=np.inf),
                self._setting("rate", rate),
                self._setting("contribution", contribution),
            ]
        )
        self._hold(np.empty((self._edges[-1], 0), np.float32))

    def __len__(self) -> int:
        return self._count

    @property
    def weights(self) -> Floats:
        """A view with one column a node. Each channel's rows are its `low`, then `1 - high`."""
        return self._weights[:, : self._count]

    def learn(self, *channels: Input) -> Any:
        """Widen the node that resonates with each row, or commit a new one; gives the nodes."""
        cues, single = self._code(channels)
        nodes = self.learn_cues(cues)
        return int(nodes[0]) if single else nodes

    def insert(self, *channels: Input) -> Any:
        """Commit each row as a node of its own, whatever else resonates; gives the nodes."""
        cues, single = self._code(channels)
        nodes = np.array([self.write(len(self), cue) for cue in cues], np.int64)
        return int(nodes[0]) if single else nodes

    def match(
        self, *channels: Input, vigilance: PerChannel | None = None, inside: bool = False
    ) -> Any:
        """The winning node for each row, or -1. Nothing is learned.

        With `inside`, a node passes when its box holds the row, and the smallest such box wins.
        """
        cues, single = self._code(channels)
        tuning = self.tuning(vigilance, inside)
        return self.winner(cues[0], tuning) if single else self.match_cues(cues, tuning)

    def matches(
        self, *channels: Input, vigilance: PerChannel | None = None, inside: bool = False
    ) -> Ints:
        """Every node that passes for one row, best first."""
        cues, _ = self._code(channels)
        if len(cues) != 1:
            raise ValueError(f"matches takes one row, not {len(cues)}")
        return self.ranked(cues[0], self.tuning(vigilance, inside))

    def read(self, node: int) -> list[Box]:
        """A node's box in each channel."""
        if not 0 <= node < self._count:
            raise IndexError(f"there is no node {node}: the network has {self._count}")
        halves = (self._weights[a:b, node].reshape(2, -1) for a, b in pairwise(self._edges))
        return [Box(low.copy(), np.maximum(low, 1 - rest)) for low, rest in halves]

    def keep(self, nodes: ArrayLike) -> None:
        """Drop all other nodes. Those that stay are numbered anew, in the order given."""
        self._hold(self.weights[:, np.asarray(nodes)])

    def snapshot(self) -> dict[str, Any]:
        """What has been learned, as arrays."""
        return {"weights": self.weights.copy()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """Replace what has been learned by a snapshot of a network with the same sizes."""
        if np.shape(snapshot["weights"])[:-1] != (len(self._weights),):
            raise ValueError(f"the snapshot is not of a network with sizes {list(self.sizes)}")
        self._hold(snapshot["weights"])

    # The calls below take coded cues, as a `Schema` makes them. The memories are built on them.

    def tuning(self, vigilance: PerChannel | None = None, inside: bool = False) -> Doubles:
        """The parameters as the kernels take them, with another test for a query if asked."""
        if vigilance is None and not inside:
            return self._tuning
        tuning = self._tuning.copy()
        tuning[VIGILANCE] = INSIDE if inside else self._setting("vigilance", vigilance)
        return tuning

    def arrays(self) -> tuple[Floats, Floats, int, Ints]:
        """The first four arguments of a kernel."""
        return self._weights, self._sizes, self._count, self._edges

    def learn_cues(self, cues: Floats) -> Ints:
        nodes = np.empty(len(cues), np.int64)
        if self.tracking:
            for row, cue in enumerate(cues):
                node, fresh = kernels.track(*self.arrays(), self._tuning, cue)
                nodes[row] = self.write(node, cue, fresh)
            return nodes
        done = 0
        while done < len(cues):
            self._make_room()
            is_large = sketch.may_pay(len(cues) - done, self.weights.size)
            for learn in (sketch.learn, kernels.learn) if is_large else (kernels.learn,):
                rows, count = learn(*self.arrays(), self._tuning, cues[done:], nodes[done:])
                done, self._count = done + rows, int(count)
        return nodes

    def match_cues(self, cues: Floats, tuning: Doubles) -> Ints:
        if len(cues) == 1 or len(cues) * self.weights.size < THREADED_WORK:
            return kernels.match(*self.arrays(), tuning, cues)
        cores = os.cpu_count() or 1
        with ThreadPoolExecutor(cores) as pool:
            parts = np.array_split(cues, 4 * cores)
            found = pool.map(lambda part: kernels.match(*self.arrays(), tuning, part), parts)
            return np.concatenate(list(found))

    def winner(self, cue: Floats, tuning: Doubles) -> int:
        return kernels.winner(self._weights, self._sizes, self._count, self._edges, tuning, cue)

    def resonating(self, cue: Floats, tuning: Doubles) -> tuple[Ints, Doubles]:
        return kernels.resonating(*self.arrays(), tuning, cue)

    def ranked(self, cue: Floats, tuning: Doubles) -> Ints:
        nodes, activation = self.resonating(cue, tuning)
        return nodes[np.argsort(-activation, kind="stable")]

    def write(self, node: int, cue: Floats, fresh: bool = True) -> int:
        """Overwrite a node with a cue, or widen it if not `fresh`. Node `len(self)` is new."""
        self._reach(node)
        kernels.adapt(self._weights, self._sizes, self._edges, self._tuning[RATE], node, cue, fresh)
        return node

    def put(self, node: int, box: Floats) -> int:
        """Set a node to a box with nothing unknown. It runs no kernel, so it loads no Numba."""
        self._reach(node)
        self._weights[:, node] = box
        self._sizes[:, node] = np.add.reduceat(self._weights[:, node], self._edges[:-1])
        return node

    def _reach(self, node: int) -> None:
        if not 0 <= node <= self._count:
            raise IndexError(f"there is no node {node}: the network has {self._count}")
        self._make_room()
        self._count = max(self._count, int(node) + 1)

    def _make_room(self) -> None:
        if self._count == self._weights.shape[1]:
            self._hold(self.weights)

    def _hold(self, weights: Floats) -> None:
        count = weights.shape[1]
        # An odd number of cache lines a row keeps the rows out of each other's cache sets.
        room = 16 * ((count * 3 // 32 + 4) | 1)
        self._count = count
        self._weights = np.zeros((len(weights), room), np.float32)
        self._weights[:, :count] = weights
        self._sizes: Floats = np.add.reduceat(self._weights, self._edges[:-1], axis=0)

    def _setting(self, name: str, value: Any, low: Any = 0.0, high: float = 1.0) -> Doubles:
        values = np.asarray(value, np.float64)
        if values.shape not in ((), (len(self.sizes),)):
            raise ValueError(
                f"{name} needs one value, or one for each of {len(self.sizes)} channels"
            )
        values = np.broadcast_to(values, len(self.sizes))
        for channel, each in zip(self.names, values.tolist(), strict=True):
            if not low <= each <= high:
                wanted = "above 0" if low else "from 0 to 1"
                raise ValueError(f"channel {channel}: {name} must be {wanted}, not {each}")
        return values

    def _code(self, channels: Sequence[Input]) -> tuple[Floats, bool]:
        """Check and complement-code a call's inputs; also tells whether they were a single row."""
        if len(channels) != len(self.sizes):
            raise ValueError(
                f"the network has {len(self.sizes)} channels but got {len(channels)}; "
                "pass None for a missing one"
            )
        cues, rows, first = None, (), 0
        for name, size, given in zip(self.names, self.sizes, channels, strict=True):
            if given is not None:
                low, high, unknown = _ends(name, given)
                if cues is None:
                    rows = low.shape[:-1][:1]
                    cues = np.empty((rows[0] if rows else 1, len(self._weights)), np.float32)
                    cues.fill(UNKNOWN)
                if not low.shape == high.shape == (*rows, size):
                    raise ValueError(
                        f"channel {name}: expected shape {(*rows, size)}, got {low.shape}"
                    )
                if not kernels.complement(
                    low.reshape(-1, size), high.reshape(-1, size), cues, first
                ):
                    raise ValueError(f"channel {name}: {_fault(low, high)}")
                if unknown is not None:
                    cues[:, first : first + 2 * size][np.tile(unknown.reshape(-1, size), 2)] = (
                        UNKNOWN
                    )
            first += 2 * size
        if cues is None:
            raise ValueError("every channel is missing: give at least one")
        return cues, not rows


def check_shares(**settings: float) -> None:
    for name, value in settings.items():
        if not 0 <= value <= 1:
            raise ValueError(f"{name} must be from 0 to 1, not {value}")


def _ends(name: str, given: Any) -> tuple[Floats, Floats, Any]:
    """The low and high ends of a channel's input, and which attributes are unknown."""
    unknown = None
    if isinstance(given, np.ma.MaskedArray):
        given, unknown = given.filled(0), np.ma.getmaskarray(given)
    try:
        if isinstance(given, Box):
            low, high = (np.asarray(end, np.float32, order="C") for end in given)
        else:
            low = high = np.asarray(given, np.float32, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"channel {name}: expected rows of numbers ({error})") from None
    return low, high, unknown


def _fault(low: Floats, high: Floats) -> str:
    for end in (low, high):
        outside = end[~((end >= 0) & (end <= 1))]
        if outside.size:
            return f"values must be from 0 to 1, not {outside[0]:g}"
    return "a box's low end is above its high end"
