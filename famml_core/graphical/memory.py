"""The memory layer: working memory is evidence, long-term memory is conditionals."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Literal

import numpy as np

from famml_core.arrays import Doubles
from famml_core.graphical.axes import Axis, Symbols, outer
from famml_core.graphical.belief import Belief
from famml_core.graphical.compiler import Compiler, Relation
from famml_core.graphical.errors import Contradiction, Undeclared
from famml_core.graphical.functions import tabulate
from famml_core.graphical.patterns import Conditional, Pattern, Predicate, Variable
from famml_core.graphical.program import Program
from famml_core.schema.episode import Episode

Asked = Pattern | Predicate | str


class GraphicalMemory:
    """Compiles its conditionals once. `memory[predicate] = ...` gives evidence; `memory[...]` asks.

    On a cycle, messages are damped by `damping` and sent for at most `rounds`.
    """

    def __init__(
        self,
        conditionals: Iterable[Conditional],
        summary: Literal["sum", "max"] = "sum",
        *,
        rounds: int = 500,
        damping: float = 0.3,
    ) -> None:
        self.conditionals = tuple(conditionals)
        if not self.conditionals:
            raise ValueError("a graphical memory needs at least one conditional")
        compiled = Compiler(self.conditionals, summary)
        self._program = Program(compiled.steps, rounds, damping)
        self._relations, self._tallies = compiled.relations, compiled.tallies
        self._acted_on = [each for each in self._relations.values() if each.changes]
        self._beliefs = [
            (relation, site.node.belief)
            for relation in self._relations.values()
            for sites in relation.sites.values()
            for site in sites
        ]
        self._checked = np.array([self._program.places[b] for _, b in self._beliefs], np.int64)
        self._settled = self._learning = False

    def __setitem__(self, predicate: Predicate | str, evidence: Any) -> None:
        """Replace all evidence on a predicate: by a value, a function of weights, or `None`."""
        relation = self._relation(predicate)
        axes, predicate = relation.evidence.axes, relation.predicate
        if evidence is None:
            self._edit(relation).fill(not predicate.closed)
        elif isinstance(evidence, Mapping | list | np.ndarray) or callable(evidence):
            self._edit(relation)[...] = tabulate(predicate.name, evidence, axes)
        elif len(axes) == 1 and isinstance(axes[0], Symbols) and _is_among(evidence, axes[0]):
            table = self._edit(relation)
            table.fill(0)
            table[axes[0].places[evidence]] = 1
        else:
            self._edit(relation)[...] = self._marks(predicate(evidence))[0]

    def add(self, *facts: Pattern) -> None:
        """Put patterns of constants in working memory. A unique value replaces the one before."""
        for fact in facts:
            relation = self._relation(fact.predicate)
            if fact.negated:
                self._remove(relation, self._marks(fact)[1])
            else:
                self._write(relation, self._marks(fact)[0])

    def remove(self, *facts: Pattern) -> None:
        """Take facts out again; a variable stands for any value. An open world forgets them."""
        for fact in facts:
            relation, (_, marks) = self._relation(fact.predicate), self._marks(fact)
            self._remove(relation, marks)
            if not fact.predicate.closed:
                table, chosen = self._edit(relation), tuple(fact.predicate.chosen)
                table += ~table.any(chosen, keepdims=True)

    def clear(self) -> None:
        """Empty working memory."""
        for name in self._relations:
            self[name] = None

    def settle(self, act: bool = True) -> int:
        """One decision: pass messages until none changes, then act. Gives the messages sent."""
        if self._learning:
            for table, tally in self._tallies.items():
                self._program.edit(table)[...] = tally.table()
        self._settled = self._learning = False
        sent = self._program.settle()
        if self._program.empty[self._checked].any():
            raise Contradiction(self._contradiction())
        for relation in self._acted_on if act else ():
            self._act(relation)
        self._settled = True
        return sent

    def __getitem__(self, asked: Asked) -> Belief:
        """The belief in a pattern, or in a whole predicate. New evidence is settled first."""
        pattern = asked if isinstance(asked, Pattern) else None
        relation = self._relation(asked.predicate if isinstance(asked, Pattern) else asked)
        table, axes = (
            self._whole(relation, pattern.shared if pattern else ""),
            relation.evidence.axes,
        )
        if pattern is None:
            return Belief(axes, table)
        for place, value in reversed(pattern.constants.items()):
            table = np.tensordot(table, axes[place].mark(value) * axes[place].widths, (place, 0))
        return Belief([a for i, a in enumerate(axes) if i not in pattern.constants], table)

    def best(self, *asked: Asked) -> list[Any]:
        """The best value of each in turn. A tie is broken once, and those that follow keep to it.

        Summarised by max, on a graph without cycles, this is the likeliest joint assignment.
        """
        values = []
        kept: dict[Predicate, Doubles] = {}
        try:
            for each in asked:
                belief = self[each]
                values.append(belief.best())
                if belief.is_tied():
                    relation = self._relation(each.predicate if isinstance(each, Pattern) else each)
                    kept.setdefault(
                        relation.predicate, self._program.read(relation.evidence).copy()
                    )
                    free = iter(values[-1:] if len(belief.axes) == 1 else values[-1])
                    terms = each.terms if isinstance(each, Pattern) else [_ANY] * len(belief.axes)
                    filled = (next(free) if isinstance(t, Variable) else t for t in terms)
                    self._write(relation, self._marks(relation.predicate(*filled))[0], replace=True)
        finally:
            for predicate, evidence in kept.items():
                self[predicate] = evidence
        return values

    def absorb(self, episode: Episode) -> None:
        """Count an episode into the learned functions. If one refuses, none has learned."""
        counted = [(tally, tally.count(episode.events)) for tally in self._tallies.values()]
        for tally, counts in counted:
            tally.add(*counts)
        self._learning, self._settled = True, False

    def snapshot(self) -> dict[str, Any]:
        """What has been learned, as arrays and JSON values."""
        return {tally.name: tally.snapshot() for tally in self._tallies.values()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        saved = [(tally, tally.check(snapshot.get(tally.name))) for tally in self._tallies.values()]
        for tally, counts in saved:
            tally.counts = counts
        self._learning, self._settled = True, False

    def _relation(self, predicate: Predicate | str) -> Relation:
        name = predicate.name if isinstance(predicate, Predicate) else predicate
        relation = self._relations.get(name)
        if relation is None:
            (nearest,) = get_close_matches(str(name), self._relations, 1, 0)
            raise Undeclared(
                f"no conditional declares the predicate {name}; did you mean {nearest}?"
            )
        if predicate is not relation.predicate and isinstance(predicate, Predicate):
            raise Undeclared(f"the conditionals declare another predicate named {name}")
        return relation

    def _edit(self, relation: Relation) -> Doubles:
        self._settled = False
        return self._program.edit(relation.evidence)

    def _marks(self, fact: Pattern) -> tuple[Doubles, Doubles]:
        """A pattern as evidence, and as the cells that it covers."""
        axes, unique = self._relation(fact.predicate).evidence.axes, fact.predicate.unique
        try:
            marks = outer(
                np.ones(axis.size) if isinstance(term, Variable) else axis.mark(term, i in unique)
                for i, (axis, term) in enumerate(zip(axes, fact.terms, strict=True))
            )
        except ValueError as error:
            raise ValueError(f"{fact.predicate}: {error}") from None
        return marks, np.sign(marks)

    def _write(self, relation: Relation, weights: Doubles, replace: bool = False) -> None:
        table, predicate = self._edit(relation), relation.predicate
        if chosen := tuple(predicate.chosen):
            outdated = replace or bool(predicate.unique) or table.all(chosen, keepdims=True)
            table *= ~(weights.any(chosen, keepdims=True) & outdated)
        np.maximum(table, weights, out=table)

    def _remove(self, relation: Relation, weights: Doubles) -> None:
        table = self._edit(relation)
        table *= np.maximum(1 - weights, 0)

    def _act(self, relation: Relation) -> None:
        """Removals come first. Of the values offered to a unique argument, the best wins."""
        if True in relation.changes:
            self._remove(relation, self._program.read(relation.changes[True].belief))
        if False in relation.changes:
            offered = self._program.read(relation.changes[False].belief)
            unique = relation.predicate.unique
            self._write(relation, _winners(offered, unique, relation.evidence.axes))

    def _whole(self, relation: Relation, shared: str) -> Doubles:
        """Working memory, overlaid by the nodes of one pattern variable."""
        named = relation.sites
        if not shared and shared not in named:
            if relation.predicate.closed or not named:
                return self._program.read(relation.evidence).copy()
            shared = next(iter(named)) if len(named) == 1 else ""
        if shared not in named:
            have = ", ".join(filter(None, named)) or "none"
            raise Undeclared(f"ask {relation.predicate} by one of its pattern variables: {have}")
        if not self._settled:
            self.settle(act=False)
        if not named[shared][0].constants:
            return self._program.read(named[shared][0].node.belief).copy()
        table, axes = self._program.read(relation.evidence).copy(), relation.evidence.axes
        for site in named[shared]:
            at = site.constants
            part = tuple(a.place(at[i]) if i in at else slice(None) for i, a in enumerate(axes))
            table[part] = self._program.read(site.node.belief)
        return table

    def _contradiction(self) -> str:
        flags = self._program.empty[self._checked]
        empty = [each for each, flag in zip(self._beliefs, flags, strict=True) if flag]
        given = [r.predicate.name for r, _ in empty if (self._program.read(r.evidence) != 1).any()]
        if not given:
            return f"the conditionals leave {empty[0][1].name} no value, given their conditions"
        names = list(dict.fromkeys(given))
        listed = ", ".join(names[:8]) + ", ..." * (len(names) > 8)
        return f"the evidence on {listed} is contradictory: the conditionals allow no such case"


_ANY = Variable("any")


def _is_among(value: Any, axis: Symbols) -> bool:
    return not isinstance(value, set) and value in axis.places


def _winners(offered: Doubles, unique: list[int], axes: tuple[Axis, ...]) -> Doubles:
    """Only the best value of the unique arguments, as certain, wherever any is offered."""
    if not unique:
        return offered
    last = range(-len(unique), 0)
    moved = np.moveaxis(offered, unique, last)
    rows = moved.reshape(*moved.shape[: -len(unique)], -1)
    won = (np.arange(rows.shape[-1]) == rows.argmax(-1, keepdims=True)) & (rows > 0)
    density: Doubles = won.reshape(moved.shape) / outer(axes[place].widths for place in unique)
    return np.moveaxis(density, last, unique)
