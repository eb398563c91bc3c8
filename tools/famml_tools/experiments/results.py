"""What an experiment found: figures for each method, and curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scipy import stats

Figures = Mapping[str, float | None]
"""One method's figures by their JSON names. `None` could not be measured."""


@dataclass(frozen=True)
class Chart:
    """One line a method. Its points are trial, game or match 1, 2, 3 and so on."""

    title: str
    x: str
    y: str
    lines: Mapping[str, Sequence[float]]
    log_x: bool = False


@dataclass(frozen=True)
class Result:
    title: str
    settings: Mapping[str, Any]
    """What it takes to repeat the experiment: the engine, the runs, the seed."""
    methods: Mapping[str, Figures]
    columns: Mapping[str, str]
    """The figures that the table shows, and their headings. JSON has them all."""
    paper: Mapping[str, Figures] = field(default_factory=dict)
    charts: Sequence[Chart] = ()
    notes: Sequence[str] = ()

    @property
    def caption(self) -> str:
        return f"{self.title} ({', '.join(f'{k} {v}' for k, v in self.settings.items())})"

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Headings and rows. Where the paper gives a figure, it stands beside ours."""
        columns: list[tuple[str, str, Mapping[str, Figures]]] = []
        for figure, heading in self.columns.items():
            columns.append((heading, figure, self.methods))
            if any(figure in figures for figures in self.paper.values()):
                columns.append(("paper", figure, self.paper))
        rows = [
            [name, *(_cell(source.get(name, {}).get(figure)) for _, figure, source in columns)]
            for name in self.methods
        ]
        return ["method", *(heading for heading, _, _ in columns)], rows

    def to_json(self) -> dict[str, Any]:
        return {**self.settings, "methods": self.methods, "paper": self.paper, "notes": self.notes}


def _cell(figure: float | None) -> str:
    return "-" if figure is None else f"{round(figure, 2):g}"


def with_interval(name: str, runs: Any, digits: int = 2) -> dict[str, Any]:
    """The mean and its 95% interval by Student's t, which one run cannot give."""
    mean = float(runs.mean())
    ends: list[float | None] = [None, None]
    if len(runs) > 1:
        margin = float(stats.t.ppf(0.975, len(runs) - 1) * stats.sem(runs))
        ends = [round(mean + sign * margin, digits) for sign in (-1, 1)]
    return {name: round(mean, digits), f"{name}_low": ends[0], f"{name}_high": ends[1]}


def spelled(figure: Figures, form: str) -> str:
    """What `with_interval` gave, in words."""
    mean, low, high = figure.values()
    return f"{mean:{form}}" + ("" if low is None else f" (95%: {low:{form}} to {high:{form}})")
