"""Counts, by name, of the orders that a practice server refused and the real game would take."""

from collections import Counter
from collections.abc import Iterable, Mapping


def summed(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """The most frequent first."""
    return dict(sum(map(Counter, counts), Counter[str]()).most_common())


def in_words(counts: Mapping[str, int]) -> str:
    total, each = sum(counts.values()), (f"{name} {n}x" for name, n in summed([counts]).items())
    orders = "order" if total == 1 else "orders"
    return f"{total:,} {orders} that the practice server does not model ({', '.join(each)})"
