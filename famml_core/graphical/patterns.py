"""What long-term memory is written in: predicates, their patterns, and conditionals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from famml_core.graphical.axes import Reals, Symbols

Domain = Sequence[Any] | Reals


@dataclass(frozen=True)
class Variable:
    """Stands for an argument's values. Within a conditional, equal names mean equal values."""

    name: str

    def __repr__(self) -> str:
        return self.name


def variables(names: str) -> tuple[Variable, ...]:
    """One variable for each word."""
    return tuple(map(Variable, names.split()))


@dataclass(frozen=True)
class Unique:
    """An argument with one best value: its messages sum to 1."""

    domain: Domain


@dataclass(frozen=True)
class Multiple:
    """An argument with every value that fits: not normalised, and summarised by max."""

    domain: Domain


class Predicate:
    """A relation, with a domain for each argument. Calling it makes a pattern.

    In an open world, absent means unknown and arguments are unique unless marked. In a closed
    world, absent means false and they are multiple unless marked.
    """

    def __init__(
        self, name: str, *arguments: Domain | Unique | Multiple, closed: bool = False
    ) -> None:
        self.name, self.closed = name, closed
        default = Multiple if closed else Unique
        marked = [a if isinstance(a, Unique | Multiple) else default(a) for a in arguments]
        self.domains = [
            each.domain if isinstance(each.domain, Reals) else Symbols(each.domain)
            for each in marked
        ]
        self.unique = [place for place, each in enumerate(marked) if isinstance(each, Unique)]
        if not closed and not arguments:
            raise ValueError(f"{name} is open, so it needs an argument whose value can be unknown")
        self.chosen = self.unique or ([] if closed else [len(arguments) - 1])
        """The arguments that hold a value. The others say what it is the value of."""

    def __call__(self, *terms: Any) -> "Pattern":
        if len(terms) != len(self.domains):
            raise ValueError(f"{self.name} takes {len(self.domains)} arguments, not {len(terms)}")
        return Pattern(self, terms)

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Pattern:
    """A predicate with constants and variables. `~p` negates it; `p["name"]` shares its node."""

    predicate: Predicate
    terms: tuple[Any, ...]
    negated: bool = False
    shared: str = ""

    def __invert__(self) -> "Pattern":
        return replace(self, negated=not self.negated)

    def __getitem__(self, shared: str) -> "Pattern":
        if not isinstance(shared, str):
            raise TypeError(f"{self}: a pattern variable is a name, not {shared!r}")
        return replace(self, shared=shared)

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(term for term in self.terms if isinstance(term, Variable))

    @property
    def constants(self) -> dict[int, Any]:
        return {i: term for i, term in enumerate(self.terms) if not isinstance(term, Variable)}

    def __repr__(self) -> str:
        terms, shared = ", ".join(map(str, self.terms)), f"[{self.shared}]" * bool(self.shared)
        return f"{'~' * self.negated}{self.predicate}({terms}){shared}"


@dataclass(frozen=True, eq=False)
class Conditional:
    """Patterns and, optionally, a function over their variables.

    Messages flow out of working memory for a condition, into it for an action, and both ways for
    a condact.
    """

    name: str
    condacts: Sequence[Pattern] = ()
    function: Any = None
    conditions: Sequence[Pattern] = ()
    actions: Sequence[Pattern] = ()
    over: Sequence[Variable] = ()
    """The function's variables; by default those of the condacts, as they first appear."""
    summary: Literal["sum", "max"] | None = None
    """For its unique variables; by default the memory's."""
    every: Sequence[Variable] = ()
    """Multiple variables that make a copy of the conditional for each value; all copies hold."""

    def __post_init__(self) -> None:
        for group in (self.conditions, self.condacts, self.actions):
            if not isinstance(group, Sequence) or not all(isinstance(p, Pattern) for p in group):
                raise ValueError(f"{self.name}: expected a list of patterns, not {group!r}")
        if not self.condacts and not self.actions:
            raise ValueError(f"{self.name} has neither a condact nor an action")
        for pattern in self.condacts:
            if pattern.negated or len(set(pattern.variables)) < len(pattern.variables):
                raise ValueError(f"{self.name}: a condact cannot be negated or repeat a variable")
            if pattern.predicate.closed:
                raise ValueError(f"{self.name}: the condact {pattern} needs an open world")
        named = {each for pattern in self.patterns for each in pattern.variables}
        if stray := [each for each in (*self.arguments, *self.every) if each not in named]:
            raise ValueError(f"{self.name}: {stray[0]} is in none of its patterns")
        read = [p for p in (*self.conditions, *self.condacts) if not p.negated]
        bound = {*self.arguments, *(each for pattern in read for each in pattern.variables)}
        if loose := [each for p in self.actions for each in p.variables if each not in bound]:
            raise ValueError(f"{self.name}: nothing gives the action's {loose[0]} a value")

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        return (*self.conditions, *self.condacts, *self.actions)

    @property
    def arguments(self) -> tuple[Variable, ...]:
        """The variables of the function, if there is one."""
        if self.function is None:
            return ()
        over = self.over or getattr(self.function, "over", ())
        return tuple(over or dict.fromkeys(v for p in self.condacts for v in p.variables))
