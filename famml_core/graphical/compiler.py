"""Compiles conditionals into one factor graph. Rete's tests and joins are factors too."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from famml_core.graphical.axes import Axis, Reals, Symbols, outer
from famml_core.graphical.errors import Undeclared
from famml_core.graphical.functions import breaks, tabulate
from famml_core.graphical.graph import Graph, Link, Node, Summaries
from famml_core.graphical.kernels import EVERY, MAX, NEGATE, SUM
from famml_core.graphical.learning import Learned, Tally
from famml_core.graphical.patterns import Conditional, Pattern, Predicate, Variable
from famml_core.graphical.steps import Names, Table, View

SUMMARIES = {"sum": SUM, "max": MAX}


@dataclass
class Site:
    """A node that patterns share. It covers the part of a predicate that has these constants."""

    constants: Mapping[int, Any]
    node: Node


@dataclass
class Relation:
    """All that the graph holds for one predicate."""

    predicate: Predicate
    evidence: Table
    sent: Table
    """The message from the evidence. If that is set again as it was, nothing more is resent."""
    sites: dict[str, list[Site]] = field(default_factory=dict)
    """By pattern variable. Condacts without one share the name ""."""
    changes: dict[bool, Node] = field(default_factory=dict)
    """What actions add, and under `True` what negated ones remove."""


class Compiler:
    """Compiles as it is made, and leaves `steps`, `relations` and `tallies`."""

    def __init__(self, conditionals: Sequence[Conditional], summary: str) -> None:
        self._graph = Graph()
        self._tests: dict[tuple[Table, tuple[Any, ...]], Table] = {}
        self._axes = _axes(conditionals)
        self.relations: dict[str, Relation] = {}
        self.tallies: dict[Table, Tally] = {}
        for conditional in conditionals:
            for pattern in conditional.patterns:
                self._declare(pattern.predicate)
        # A condition may read a node that a later conditional brings.
        links = [self._links(conditional) for conditional in conditionals]
        for conditional, (both, outward) in zip(conditionals, links, strict=True):
            summaries = _summaries(conditional, conditional.summary or summary)
            match, function = self._match(conditional, summaries), self._function(conditional)
            self._graph.factor(conditional.name, match, function, both, outward, summaries)
        self.steps = self._graph.finish()

    def _declare(self, predicate: Predicate) -> None:
        name = predicate.name
        if name not in self.relations:
            evidence = Table(name, (self._axes[domain] for domain in predicate.domains))
            evidence.content = np.full(evidence.shape, float(not predicate.closed))
            whole = View(evidence, tuple(range(len(evidence.axes))))
            sent = self._graph.join(name, [whole], whole.names, {}).table
            self.relations[name] = Relation(predicate, evidence, sent)
        elif self.relations[name].predicate is not predicate:
            raise ValueError(f"two different predicates are named {name}")

    def _links(self, conditional: Conditional) -> tuple[list[Link], list[Link]]:
        both = [
            Link(self._site(each, union=False), each.variables) for each in conditional.condacts
        ]
        return both, [Link(self._outlet(each), each.variables) for each in conditional.actions]

    def _site(self, pattern: Pattern, union: bool) -> Node:
        """The node that a condact, or an action with a pattern variable, shares."""
        predicate, constants = pattern.predicate, {} if union else pattern.constants
        relation = self.relations[predicate.name]
        sites = relation.sites.setdefault(pattern.shared, [])
        for site in sites:
            if site.node.union != union:
                raise ValueError(f"{pattern}: actions and condacts cannot share one node")
            if site.constants == constants:
                return site.node
            if all(site.constants.get(place, value) == value for place, value in constants.items()):
                raise ValueError(
                    f"{pattern} overlaps another condact: give both the same constants"
                )
        if union and (pattern.negated or not predicate.closed):
            raise ValueError(f"{pattern}: only an action that adds to a closed world can be shared")
        free = [place for place in range(len(pattern.terms)) if place not in constants]
        if any(place in constants for place in predicate.chosen):
            raise ValueError(f"{pattern}: a condact needs a variable where the value goes")
        heard = self._test(relation.sent, constants, pattern)
        node = self._graph.node(
            Table(str(pattern), heard.axes),
            chosen=[free.index(place) for place in predicate.chosen],
            unique=bool(predicate.unique),
            union=union,
            heard=[heard],
        )
        sites.append(Site(constants, node))
        return node

    def _outlet(self, action: Pattern) -> Node:
        """The node to which an action sends, and which passes that on with the constants put in."""
        relation, name = self.relations[action.predicate.name], str(action)
        axes = relation.evidence.axes
        if action.negated not in relation.changes:
            changes = Table(action.predicate.name, axes)
            relation.changes[action.negated] = self._graph.node(changes, union=True)
        places = tuple(range(len(axes)))
        free = tuple(place for place in places if place not in action.constants)
        outlet = self._graph.node(Table(name, (axes[place] for place in free)), union=True)
        message = View(outlet.belief, free)
        if action.constants:
            test = _constant_test(name, axes, action.constants, unique=False)
            message = self._graph.join(name, [message, test], places, {})
        relation.changes[action.negated].heard.append(message.table)
        if action.shared:
            self._site(action, union=True).heard.append(message.table)
        return outlet

    def _test(self, source: Table, constants: Mapping[int, Any], pattern: Pattern) -> Table:
        """The alpha network: the part of a table that has some constants. Tests are shared."""
        key = source, tuple(constants.items())
        if constants and key not in self._tests:
            whole = View(source, tuple(range(len(source.axes))))
            free = tuple(place for place in whole.names if place not in constants)
            unique = bool(pattern.predicate.unique)
            test = _constant_test(str(pattern), source.axes, constants, unique)
            summaries: Summaries = dict.fromkeys(constants, SUM if unique else MAX)
            self._tests[key] = self._graph.join(str(pattern), [whole, test], free, summaries).table
        return self._tests.get(key, source)

    def _read(self, condition: Pattern) -> View:
        """A condition reads working memory, or the node that its pattern variable names."""
        relation, constants = self.relations[condition.predicate.name], condition.constants
        if not condition.shared:
            return View(self._test(relation.sent, constants, condition), condition.variables)
        for site in relation.sites.get(condition.shared, []):
            if site.constants.items() <= constants.items():
                free = [term for i, term in enumerate(condition.terms) if i not in site.constants]
                rest = Pattern(condition.predicate, tuple(free)).constants
                return View(self._test(site.node.belief, rest, condition), condition.variables)
        raise Undeclared(f"{condition}: no condact or action declares this pattern variable")

    def _match(self, conditional: Conditional, summaries: Summaries) -> View | None:
        """The beta network: joins in turn, each keeping only the variables still needed."""
        name, join = conditional.name, self._graph.join
        rest = (*conditional.condacts, *conditional.actions)
        needed = {*conditional.arguments, *(each for p in rest for each in p.variables)}
        bound = needed.union(*(p.variables for p in conditional.conditions if not p.negated))
        bound.update(conditional.every)
        views = []
        for condition in sorted(conditional.conditions, key=lambda pattern: pattern.negated):
            view = self._read(condition)
            if condition.negated:
                view = join(name, [view], _among([view], bound), summaries, finish=NEGATE)
            views.append(view)
        needed.update(conditional.every)
        while len(views) > 1:
            pair, views = views[:2], views[2:]
            onto = _among(pair, {*needed, *(each for view in views for each in view.names)})
            views.insert(0, join(name, pair, onto, summaries, sparse=True))
        if views and (onto := _among(views, needed)) != views[0].names:
            return join(name, views, onto, summaries)
        return views[0] if views else None

    def _function(self, conditional: Conditional) -> View | None:
        name, function, over = conditional.name, conditional.function, conditional.arguments
        if function is None:
            return None
        domains = _domains(conditional)
        table = Table(name, (self._axes[domains[each]] for each in over))
        if not isinstance(function, Learned):
            table.content = tabulate(name, function, table.axes)
        elif over != function.over or any(name == each.name for each in self.tallies.values()):
            raise ValueError(f"{name}: a learned conditional needs its own name, and no `over`")
        else:
            self.tallies[table] = Tally(name, function, table.axes)
            table.content = self.tallies[table].table()
        return View(table, over)


def _among(views: Sequence[View], wanted: set[Any]) -> Names:
    return tuple(dict.fromkeys(each for view in views for each in view.names if each in wanted))


def _constant_test(
    name: str, axes: Sequence[Axis], constants: Mapping[int, Any], unique: bool
) -> View:
    try:
        marks = [axes[place].mark(value, unique) for place, value in constants.items()]
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return View(Table(name, (axes[place] for place in constants), outer(marks)), tuple(constants))


def _domains(conditional: Conditional) -> dict[Variable, Symbols | Reals]:
    domains: dict[Variable, Symbols | Reals] = {}
    for pattern in conditional.patterns:
        for term, domain in zip(pattern.terms, pattern.predicate.domains, strict=True):
            if isinstance(term, Variable) and domains.setdefault(term, domain) != domain:
                raise ValueError(f"{conditional.name}: {term} has another domain in {pattern}")
    return domains


def _axes(conditionals: Sequence[Conditional]) -> dict[Symbols | Reals, Axis]:
    """Each domain's axis. A continuous one is cut at every function's breaks and range's ends."""
    cuts: dict[Symbols | Reals, list[float]] = defaultdict(list)
    for conditional in conditionals:
        domains, over = _domains(conditional), conditional.arguments
        for place, edges in breaks(conditional.function):
            if place < len(over):
                cuts[domains[over[place]]].extend(edges)
        for pattern in conditional.patterns:
            for term, domain in zip(pattern.terms, pattern.predicate.domains, strict=True):
                ends = term if isinstance(term, tuple) else ()
                cuts[domain].extend(end for end in ends if end is not None)
    return {d: d.grid(inside) if isinstance(d, Reals) else d for d, inside in cuts.items()}


def _summaries(conditional: Conditional, summary: str) -> Summaries:
    """A variable is unique if a condition or a condact has it as a unique argument."""
    if summary not in SUMMARIES:
        raise ValueError(f"{conditional.name}: the summary is sum or max, not {summary!r}")
    read = (*conditional.conditions, *conditional.condacts)
    unique = {pattern.terms[place] for pattern in read for place in pattern.predicate.unique}
    if clash := unique.intersection(conditional.every):
        raise ValueError(f"{conditional.name}: {clash.pop()} is unique, so it cannot be in `every`")
    summaries: dict[Hashable, int] = dict.fromkeys(unique, SUMMARIES[summary])
    return summaries | dict.fromkeys(conditional.every, EVERY)
