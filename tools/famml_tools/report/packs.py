"""Pages, compressed a few at a time, so that a browser unpacks only those that it shows."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

from famml_bots.game import Section

PAGES_A_PACK = 25
"""Pages share most of their words, so together they are smaller."""


def pack(pages: Mapping[str, Iterable[Section]]) -> str:
    """Each page's sections by its key, as `unpack` of the script reads them."""
    plain = [(key, [*map(_plain, sections)]) for key, sections in pages.items()]
    text = json.dumps(plain, separators=(",", ":"), allow_nan=False, default=float)
    return base64.b64encode(zlib.compress(text.encode())).decode()


def _plain(section: Section) -> dict[str, Any]:
    """A table by its columns and a curve by its changes, which compress better."""
    plain = {key: value for key, value in vars(section).items() if value}
    if section.table:
        headings, rows = section.table
        plain["table"] = headings, [[*map(_text, column)] for column in zip(*rows, strict=True)]
    if section.lines:
        plain["lines"] = [
            (name, [after - before for before, after in pairwise([0, *values])])
            for name, values in section.lines.items()
        ]
    if section.spots:
        plain["spots"] = [*section.spots.items()]
    return plain


def _text(cell: Any) -> str:
    return "" if cell is None else str(round(cell, 3) if isinstance(cell, float) else cell)
