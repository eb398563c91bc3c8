"""A prediction's probabilities, for JSON and for people."""

from collections.abc import Mapping

from famml_tools.cli.output import table

UNLIKELY = 0.05


def likeliest_first(chances: Mapping[str, float]) -> dict[str, float]:
    return {name: round(p, 4) for name, p in sorted(chances.items(), key=lambda each: -each[1])}


def show_likely(heading: str, chances: Mapping[str, float]) -> None:
    rows = ([f"  {name}", f"{p:.0%}"] for name, p in chances.items() if p >= UNLIKELY)
    table([f"  {heading}", "chance"], rows)
