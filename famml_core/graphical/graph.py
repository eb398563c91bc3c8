"""The graph layer: variable nodes, the factors between them, and the messages that they send."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from famml_core.graphical.axes import Grid, Symbols
from famml_core.graphical.kernels import ABSENT, EVERY, KEEP, MAX, NORMALISE, SUM
from famml_core.graphical.steps import Names, Step, Table, View, scope

FAN = 4
"""A node with more links multiplies them in a tree, so its work grows with them and no faster."""

Summaries = Mapping[Hashable, int]
"""How a factor summarises out each variable; by max, unless named."""


@dataclass(eq=False)
class Node:
    """A variable node. It may hold several variables, as a predicate has several arguments."""

    belief: Table
    chosen: Sequence[int] = ()
    """The axes among whose values it chooses, once for each value of the others."""
    unique: bool = False
    union: bool = False
    """It holds whatever any message holds, as the actions of rules do, and not their product."""
    heard: list[Table] = field(default_factory=list)
    """The messages that flow in only."""
    links: list[tuple[Table, Table]] = field(default_factory=list)
    """The messages in and out along each link that runs both ways."""

    def finishing(self, names: Names) -> dict[str, Any]:
        grouped = tuple(names[axis] for axis in self.chosen)
        return {"finish": NORMALISE, "grouped": grouped} if self.unique else {}


class Link(NamedTuple):
    """A node, with a factor's names for its variables."""

    node: Node
    names: Names


class Graph:
    """Collects nodes and factors, as the steps of their messages."""

    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._nodes: list[Node] = []

    def node(self, belief: Table, **kind: Any) -> Node:
        self._nodes.append(Node(belief, **kind))
        return self._nodes[-1]

    def join(
        self, name: str, views: Sequence[View], onto: Names, summaries: Summaries, **how: Any
    ) -> View:
        """A factor that sends one way: the product of views, summarised onto some variables."""
        axes = scope(views)
        result = View(Table(name, (axes[each] for each in onto)), onto)
        self._summarise(views, result, summaries, **how)
        return result

    def factor(
        self,
        name: str,
        match: View | None,
        function: View | None,
        both: Sequence[Link],
        outward: Sequence[Link],
        summaries: Summaries,
    ) -> None:
        """A factor that hears a match, talks with the nodes `both`, and tells those `outward`."""
        fixed = [view for view in (match, function) if view]
        heard = [View(Table(name, link.node.belief.axes), link.names) for link in both]
        axes = scope([*fixed, *heard])
        copied = {each: axes[each] for each in axes if summaries.get(each) == EVERY}
        # Along `EVERY` variables that a node lacks, each copy of the factor hears the others too.
        spans = [tuple(each for each in copied if each not in link.names) for link in both]
        relayed = [
            View(Table(name, (axes[each] for each in span + view.names)), span + view.names)
            if span
            else view
            for span, view in zip(spans, heard, strict=True)
        ]
        for place, (node, names) in enumerate(both):
            views = [*fixed, *relayed[:place], *relayed[place + 1 :]]
            onto, how = spans[place] + names, node.finishing(names)
            message = View(Table(name, relayed[place].table.axes), onto)
            self._tell(views, message, match, {names[axis] for axis in node.chosen}, summaries, how)
            if spans[place]:
                others, message = self._multiply_copies(message, spans[place], how)
                self._steps.append(Step(relayed[place], [others, heard[place]]))
                message = self.join(name, [message], names, {})
            node.links.append((message.table, heard[place].table))
        for node, names in outward:
            message = View(Table(name, node.belief.axes), names)
            self._summarise([*fixed, *relayed], message, summaries, sparse=bool(match))
            node.heard.append(message.table)

    def finish(self) -> list[Step]:
        """All the steps, now that each node has all its links."""
        for node in self._nodes:
            names: Names = tuple(range(len(node.belief.axes)))
            heard = [View(table, names) for table in node.heard]
            if node.union:
                self._steps.append(Step(View(node.belief, names), heard, join=MAX, rises=True))
                continue
            incoming = [View(table, names) for table, _ in node.links]
            whole, rests = self._fan(node, incoming, heard)
            for (_, out), rest in zip(node.links, rests, strict=True):
                self._steps.append(Step(View(out, names), rest, **node.finishing(names)))
            how: dict[str, Any] = node.finishing(names) | {"grouped": tuple(node.chosen)}
            self._steps.append(Step(View(node.belief, names), [*heard, *whole], **how))
        return self._steps

    def _fan(
        self, node: Node, incoming: list[View], heard: list[View]
    ) -> tuple[list[View], Iterator[list[View]]]:
        """A few views whose product is all that comes in, and for each link those of the rest."""
        names = heard[0].names

        def product(views: list[View]) -> View:
            return self.join(node.belief.name, views, names, {}, **node.finishing(names))

        if len(incoming) <= FAN:
            return incoming, (heard + [v for v in incoming if v is not each] for each in incoming)
        groups = [incoming[first : first + FAN] for first in range(0, len(incoming), FAN)]
        whole, rests = self._fan(node, [product(group) for group in groups], heard)
        outside = zip(groups, map(product, rests), strict=True)
        return whole, (r for group, rest in outside for r in self._fan(node, group, [rest])[1])

    def _tell(
        self,
        views: Sequence[View],
        message: View,
        match: View | None,
        chosen: set[Hashable],
        summaries: Summaries,
        how: Mapping[str, Any],
    ) -> None:
        """A message to a condact. Where the conditions match nothing, it rules nothing out."""
        if match is None:
            self._summarise(views, message, summaries, **how)
            return
        name = message.table.name
        said = View(Table(name, message.table.axes), message.names)
        self._summarise(views, said, summaries, sparse=True)
        keys = tuple(each for each in match.names if each in message.names and each not in chosen)
        idle = self.join(name, [match], keys, {}, finish=ABSENT)
        self._steps.append(Step(message, [said, idle], join=MAX, **how))

    def _summarise(
        self, views: Sequence[View], result: View, summaries: Summaries, **how: Any
    ) -> None:
        """Sums first, then maxima, then products."""
        name, axes = result.table.name, scope(views)
        dropped = {each: summaries.get(each, MAX) for each in axes if each not in result.names}
        if not views:
            views = [View(Table(name, (), np.ones(())), ())]
        first = min(dropped.values(), default=SUM)
        if later := tuple(each for each, summary in dropped.items() if summary != first):
            kept = tuple(each for each in axes if each in result.names or each in later)
            part = self.join(name, views, kept, summaries, sparse=how.pop("sparse", False))
            self._summarise([part], result, summaries, **how)
        elif first == EVERY:
            kept = tuple(each for each in axes if each not in dropped)
            part = self.join(name, views, (*dropped, *kept), {})
            _, product = self._multiply_copies(part, tuple(dropped), {})
            self._steps.append(Step(result, [product], finish=how.get("finish", KEEP)))
        else:
            widths = [
                View(Table(name, [axes[each]], axes[each].widths), (each,))
                for each in dropped
                if first == SUM and isinstance(axes[each], Grid)
            ]
            self._steps.append(Step(result, [*views, *widths], first, **how))

    def _multiply_copies(
        self, copies: View, span: Names, how: Mapping[str, Any]
    ) -> tuple[View, View]:
        """For each copy along `span` the product of the others, and the product of all."""
        name, axes = copies.table.name, copies.table.axes
        count = Table(name, axes[: len(span)]).size
        rest = copies.names[len(span) :]
        products = Table(name, [Symbols(range(count + 1)), *axes[len(span) :]])
        self._steps.append(Step(View(products, (span, *rest)), [copies], EVERY, **how))
        last = View(products, rest, axes[len(span) :], copies.table.size)
        return View(products, copies.names, axes), last
