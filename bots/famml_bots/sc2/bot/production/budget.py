"""Money over time, so that a later order never delays an earlier one."""

from bisect import insort
from collections.abc import Sequence
from math import inf


class Budget:
    """Amounts are minerals and gas, and `income` is for a second."""

    def __init__(self, bank: Sequence[float], income: Sequence[float]) -> None:
        self._bank, self._income = bank, income
        self._held: list[tuple[float, Sequence[float]]] = [(0, (0, 0))]

    def hold(self, price: Sequence[float], seconds: float) -> None:
        """Have a price ready in so many seconds."""
        insort(self._held, (seconds, price), key=lambda each: each[0])

    def seconds_until(self, price: Sequence[float]) -> float:
        """How soon a price can be paid, leaving enough for all that is held."""
        wait = 0.0
        for resource, (bank, income) in enumerate(zip(self._bank, self._income, strict=True)):
            short = price[resource] - bank
            for seconds, held in self._held if price[resource] else ():
                short += held[resource]
                if short > income * seconds:
                    wait = max(wait, short / income if income else inf)
        return wait
