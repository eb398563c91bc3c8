"""An episode's events as rows that a person reads."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from famml_bots.sc2.review.timeline import timeline as told
from famml_tools.cli.output import clock
from replay_store import Header
from replay_store.store import as_episode


def timeline(header: Header, events: pa.Table) -> tuple[list[str], Iterator[list[Any]]]:
    """The headings and the rows."""
    headings = ["time", "player", "event", "what", *["because"] * (header.kind == "play")]
    lines = told(as_episode((header, events)))
    return headings, ([clock(line.second), *line[1 : len(headings)]] for line in lines)
