"""Messages as steps over tables, and the order in which to take them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from famml_core.arrays import Doubles
from famml_core.graphical.axes import Axis
from famml_core.graphical.errors import cells
from famml_core.graphical.kernels import KEEP, MULTIPLY, SUM

Names = tuple[Hashable, ...]


class Table:
    """A function, a piece of evidence or a message. Those that no step writes have `content`."""

    def __init__(self, name: str, axes: Iterable[Axis], content: Doubles | None = None) -> None:
        self.name, self.axes, self.content = name, tuple(axes), content
        self.shape = tuple(axis.size for axis in self.axes)
        self.size = cells(name, self.shape)


class View(NamedTuple):
    """A table as one factor sees it, with a variable's name for each axis."""

    table: Table
    names: Names
    part: tuple[Axis, ...] | None = None
    """If it is only a part of the table, that part's axes."""
    start: int = 0

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.table.axes if self.part is None else self.part

    def scope(self) -> dict[Hashable, Axis]:
        return dict(zip(self.names, self.axes, strict=True))


def scope(views: Iterable[View]) -> dict[Hashable, Axis]:
    return {name: axis for view in views for name, axis in view.scope().items()}


@dataclass(eq=False)
class Step:
    """Joins its operands, and summarises out the variables that `result` does not name."""

    result: View
    operands: Sequence[View]
    summary: int = SUM
    finish: int = KEEP
    join: int = MULTIPLY
    grouped: Names = ()
    """The variables among whose values a group of cells chooses."""
    sparse: bool = False
    """The first operand is a match, and mostly 0."""
    rises: bool = False
    """It gathers what rules derive, so a cycle through it starts from 0 and not from 1."""


def schedule(steps: Sequence[Step]) -> list[list[Step]]:
    """The cycles and the single steps, each after all that it reads (Kosaraju's algorithm)."""
    writers = {step.result.table: step for step in steps}
    inputs = {
        step: [writers[view.table] for view in step.operands if view.table in writers]
        for step in steps
    }
    outputs = defaultdict(list)
    for step, read in inputs.items():
        for each in read:
            outputs[each].append(step)
    seen: set[Step] = set()
    order = [each for step in steps for each in _finishing(step, inputs, seen)]
    rank = {step: place for place, step in enumerate(order)}
    seen = set()
    components = [list(_finishing(step, outputs, seen)) for step in reversed(order)]
    return [sorted(each, key=rank.__getitem__) for each in reversed(components) if each]


def _finishing(root: Step, edges: Mapping[Step, list[Step]], seen: set[Step]) -> Iterator[Step]:
    """Unseen steps as a depth-first search leaves them. A long chain would overflow recursion."""
    path = [] if root in seen else [(root, iter(edges[root]))]
    seen.add(root)
    while path:
        step = next((each for each in path[-1][1] if each not in seen), None)
        if step is None:
            yield path.pop()[0]
        else:
            seen.add(step)
            path.append((step, iter(edges[step])))
