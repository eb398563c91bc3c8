"""An experiment's charts as one picture."""

from itertools import cycle
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from famml_tools.experiments.results import Result
from famml_tools.outputs import PICTURE_TITLE
from replay_store.files import replacing

COLOURS = ("#0072b2", "#56b4e9", "#777777", "#e69f00", "#009e73", "#d55e00", "#cc79a7")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
DASHES = ("-", "--")
"""Neighbouring methods often coincide, and a dashed line lets the one below show."""


def draw(result: Result, path: Path) -> None:
    """Write the charts side by side. The file's suffix gives the format."""
    figure = Figure(figsize=(5.5 * len(result.charts), 4.5), dpi=120, layout="constrained")
    figure.suptitle(result.caption)
    styles = dict(zip(result.methods, zip(cycle(COLOURS), cycle(DASHES)), strict=False))
    legend = {}
    for place, chart in enumerate(result.charts, start=1):
        axes = figure.add_subplot(1, len(result.charts), place)
        for name, points in chart.lines.items():
            colour, dashes = styles[name]
            marker = "o" if len(points) == 1 else ""
            x = range(1, len(points) + 1)
            (legend[name],) = axes.plot(x, points, color=colour, linestyle=dashes, marker=marker)
        axes.set(title=chart.title, xlabel=chart.x, ylabel=chart.y)
        if chart.log_x:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter(ScalarFormatter())
        axes.update_datalim([(1, 0)])  # A scale that leaves out zero exaggerates differences.
        axes.autoscale_view()
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        legend.values(), legend, loc="outside lower center", ncols=len(legend), frameon=False
    )
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), metadata={"Title": PICTURE_TITLE})
