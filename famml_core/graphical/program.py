"""A graph's steps packed into flat arrays: compiled once, settled many times."""

import math
from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate, groupby

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.graphical import kernels
from famml_core.graphical.axes import Axis, outer
from famml_core.graphical.errors import Unsettled, cells
from famml_core.graphical.steps import Step, Table, View, schedule, scope

WIDE = 64
"""Skipping a row that does not match pays only if rows are at least this long."""


class Program:
    """Holds every table's values, and knows which messages a change has made stale."""

    def __init__(self, steps: Sequence[Step], rounds: int, damping: float) -> None:
        if rounds < 1 or not 0 <= damping < 1:
            raise ValueError("rounds must be at least 1, and damping from 0 to below 1")
        self._rounds, self._damping = int(rounds), float(damping)
        components = schedule(steps)
        self._order = [step for component in components for step in component]
        self.places = {step.result.table: place for place, step in enumerate(self._order)}
        self._blocks = _blocks(components)
        self._lay_out()
        self._pack()
        self._stale = np.ones(len(steps), bool)
        self._touched: list[int] = []
        self.empty = np.zeros(len(steps), bool)
        """For each step, whether its message leaves some group without a value."""

    def read(self, table: Table) -> Doubles:
        """A table's values, in place."""
        return self._arrays[table]

    def edit(self, table: Table) -> Doubles:
        """A table's values, to be changed in place. What reads them will be sent again."""
        self._touched += self._readers[table]
        return self._arrays[table]

    def settle(self) -> int:
        """Send messages until none changes; gives how many were sent."""
        self._stale[self._touched] = True
        self._touched.clear()
        sent, restless = kernels.settle(
            self._blocks, *self._packed, self._values, self._scratch,
            self._stale, self.empty, self._rounds, self._damping,
        )  # fmt: skip
        if restless != kernels.SETTLED:
            raise Unsettled(
                f"the graph did not settle in {self._rounds} rounds, on a cycle through "
                f"{self._order[restless].result.table.name}: "
                "break the cycle, or raise `rounds` or `damping`"
            )
        return int(sent)

    def _lay_out(self) -> None:
        self._readers: dict[Table, list[int]] = {table: [] for table in self.places}
        self._weights: dict[Step, Table] = {}
        for place, step in enumerate(self._order):
            for view in step.operands:
                self._readers.setdefault(view.table, []).append(place)
            if step.grouped:
                self._weights[step] = _weights(step)
        tables = [*self._readers, *self._weights.values()]
        starts = list(accumulate((table.size for table in tables), initial=0))
        self._values: Doubles = np.zeros(starts.pop())
        self._starts = dict(zip(tables, starts, strict=True))
        self._arrays = {
            table: self._values[start : start + table.size].reshape(table.shape)
            for table, start in self._starts.items()
        }
        for table in tables:
            if table.content is not None:
                self._arrays[table][...], table.content = table.content, None

    def _pack(self) -> None:
        maps = _Maps()
        steps = np.zeros((len(self._order), kernels.FIELDS), np.int64)
        operands: list[tuple[int, int, int]] = []
        readers: list[int] = []
        for fields, step in zip(steps, self._order, strict=True):
            result, table = step.result, step.result.table
            rows, columns = _cells(step)
            target, spread = result, columns
            if step.summary == kernels.EVERY:
                target, spread = View(table, result.names[1:], table.axes[1:]), result.scope()
            fields[kernels.FIRST], fields[kernels.READERS] = len(operands), len(readers)
            for view in step.operands:
                start = self._starts[view.table] + view.start
                operands.append((start, maps.of(view, rows), maps.of(view, columns)))
            readers += self._readers[table]
            fields[kernels.LAST], fields[kernels.READERS_END] = len(operands), len(readers)
            fields[: kernels.FIRST] = (
                self._starts[table], maps.of(target, rows), maps.of(target, spread),
                table.size, _size(rows), _size(columns),
            )  # fmt: skip
            fields[kernels.JOIN : kernels.GROUPS] = step.join, step.summary, step.finish
            if step.grouped:
                keys = {n: axis for n, axis in result.scope().items() if n not in step.grouped}
                groups = maps.of(View(Table("", keys.values()), tuple(keys)), result.scope())
                weights = self._starts[self._weights[step]]
                fields[kernels.GROUPS : kernels.READERS] = groups, _size(keys), weights
        self._packed = steps, np.array(operands, np.int64), np.array(readers, np.int64), maps.all()
        self._scratch = np.zeros((3, steps[:, [kernels.SIZE, kernels.WIDTH]].max()))


class _Maps:
    """Where each cell of a scope lies in a view. Factors of one shape share their maps."""

    def __init__(self) -> None:
        self._starts: dict[tuple[tuple[int, int], ...], int] = {}
        self._maps: list[Ints] = []
        self._length = 0

    def of(self, view: View, over: Mapping[Hashable, Axis]) -> int:
        strides = dict.fromkeys(over, 0)
        stride = 1
        for name, axis in zip(reversed(view.names), reversed(view.axes), strict=True):
            # A name that comes twice adds up its strides, and so walks the diagonal.
            strides[name] = strides.get(name, 0) + stride
            stride *= axis.size
        key = tuple((axis.size, strides[name]) for name, axis in over.items())
        if key not in self._starts:
            places = np.zeros(1, np.int64)
            for size, stride in key:
                places = np.add.outer(places, stride * np.arange(size)).ravel()
            self._starts[key] = self._length
            self._maps.append(places)
            self._length += len(places)
        return self._starts[key]

    def all(self) -> Ints:
        return np.concatenate(self._maps)


def _size(over: Mapping[Hashable, Axis]) -> int:
    return math.prod(axis.size for axis in over.values())


def _cells(step: Step) -> tuple[dict[Hashable, Axis], dict[Hashable, Axis]]:
    """The variables along a step's rows, and along its columns."""
    whole = scope(step.operands if step.summary == kernels.EVERY else [*step.operands, step.result])
    cells(step.result.table.name, (axis.size for axis in whole.values()))
    rows = step.operands[0].scope() if step.sparse else {}
    columns = {name: axis for name, axis in whole.items() if name not in rows}
    return (rows, columns) if _size(columns) >= WIDE else ({}, whole)


def _weights(step: Step) -> Table:
    """What each cell counts for in the sum of its group."""
    axes = step.result.scope()
    widths = (a.widths if name in step.grouped else np.ones(a.size) for name, a in axes.items())
    return Table("", axes.values(), outer(widths))


def _blocks(components: Sequence[Sequence[Step]]) -> Ints:
    """Each cycle, and each run of steps between cycles, as `kernels.settle` takes them."""
    blocks, first = [], 0
    for cycles, run in groupby(components, lambda component: len(component) > 1):
        for steps in run if cycles else [[step for (step,) in run]]:
            initial = int(not any(step.rises for step in steps)) if cycles else -1
            blocks.append((first, first + len(steps), initial))
            first += len(steps)
    return np.array(blocks, np.int64)
