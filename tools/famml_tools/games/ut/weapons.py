"""Weapon rules, drawn as weapon against distance."""

from collections.abc import Iterable, Iterator

from famml_bots.game import Table
from famml_core.schema.rules import TAUGHT, Rule

WIDTH = 8


def charts(rules: Iterable[Rule]) -> Iterator[tuple[str, Table]]:
    """A grid of bars for each engine and version. It shows only what was fired."""
    grids: dict[str, dict[int, dict[str, float]]] = {}
    for rule in rules:
        if rule.kind == "weapon" and rule.support and rule.engine != TAUGHT:
            grid = grids.setdefault(f"{rule.engine} {rule.version}".strip(), {})
            band = grid.setdefault(rule.given["distance"].low, {})
            alt = " alt" * (rule.given["mode"] == "alternate")
            band[rule.given["weapon"] + alt] = rule.then["effectiveness"]
    for origin, grid in grids.items():
        bands = dict(sorted(grid.items()))
        weapons = sorted({weapon for band in bands.values() for weapon in band})
        caption = (
            f"Effectiveness by distance ({origin}); # is the best, and a blank was never tried"
        )
        rows = [[weapon, *(_bar(weapon, band) for band in bands.values())] for weapon in weapons]
        yield caption, (["from", *(str(start).ljust(WIDTH) for start in bands)], rows)


def _bar(weapon: str, band: dict[str, float]) -> str:
    if weapon not in band:
        return ""
    if band[weapon] == max(band.values()):
        return "#" * max(round(band[weapon] * WIDTH), 1)
    return "=" * round(band[weapon] * WIDTH) or "."
