"""What can go wrong in a graphical memory. All are `ValueError`s, as elsewhere in the core."""

import math
from collections.abc import Iterable

CELLS = 5_000_000
"""The most cells in a table: a predicate, a function, or the product that one factor forms."""


class Contradiction(ValueError):
    """The evidence and the conditionals leave some variable no value."""


class Unsettled(ValueError):
    """Messages on a cycle were still changing after the last round."""


class Undeclared(ValueError):
    """A predicate or a pattern variable that the memory does not have."""


class TooLarge(ValueError):
    """A table of more than `CELLS` cells."""


def cells(name: str, shape: Iterable[int]) -> int:
    """The size of a table, checked before anything is allocated."""
    size = math.prod(shape)
    if size > CELLS:
        raise TooLarge(
            f"{name} needs a table of {size:,} cells and the limit is {CELLS:,}: "
            "use fewer variables, values or regions"
        )
    return size
