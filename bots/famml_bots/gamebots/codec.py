"""The GameBots2004 wire, for both ends: lines of `TYPE {Key value} {Key value}`. No I/O."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

Vector = tuple[float, float, float]

LINE_LIMIT = 65_536
"""Bytes in one line. The longest that UT2004 sends, a weapon's class, is about 3,000."""
TURN = 65_536
"""Rotation units in a full turn."""

_FIELDS = re.compile(r"\{([^ }]+) ?([^}]*)").findall
_UNSENDABLE = re.compile(r"[{}\x00-\x1f\x7f]")


class Flag:
    """The bits of a link's `Flags`."""

    WALK, FLY, SWIM, JUMP, DOOR, SPECIAL, LADDER, PROSCRIBED, FORCED, PLAYER_ONLY = (
        1 << bit for bit in range(10)
    )


class ProtocolError(ConnectionError):
    """The other end does not speak GameBots."""


@dataclass(slots=True)
class Message:
    """One line from the server. Read a key with `text`, `number`, `flag` or `vector`.

    A key that is absent or does not parse gives the default, never an error.
    """

    type: str
    fields: dict[str, str]

    def text(self, key: str) -> str:
        return self.fields.get(key, "")

    def flag(self, key: str) -> bool:
        return self.text(key).lower() in ("true", "1")

    def number(self, key: str, default: float = 0.0) -> float:
        try:
            value = float(self.fields[key])
        except (KeyError, ValueError):
            return default
        return value if abs(value) < 1e9 else default

    def vector(self, key: str) -> Vector | None:
        try:
            x, y, z = map(float, self.fields[key].split(","))
        except (KeyError, ValueError):
            return None
        return (x, y, z) if math.hypot(x, y, z) < 1e9 else None


class Decoder:
    """Bytes in, messages out, however the packets were split or merged.

    A line ends at CR and a value at the first `}`, and of two like keys the first counts. With
    `any_case`, as a server reads, types come out in upper case and keys in lower case.

    >>> Decoder().feed(b"HIT {Id Bot1} {Damage 45}\\r\\nBE")
    [Message(type='HIT', fields={'Id': 'Bot1', 'Damage': '45'})]
    """

    def __init__(self, any_case: bool = False) -> None:
        self._any_case, self._rest = any_case, b""

    def feed(self, data: bytes) -> list[Message]:
        """The lines that are now whole. After more than `LINE_LIMIT` bytes of one, it refuses."""
        if len(self._rest) > LINE_LIMIT:
            raise ProtocolError(f"a line has no end within {LINE_LIMIT:,} bytes")
        whole, _, self._rest = (self._rest + data).rpartition(b"\r")
        lines = whole.decode(errors="replace").split("\r")
        return [message for line in lines if (message := _message(line, self._any_case))]


@lru_cache(256)  # Most of a batch is the items in view, which are told the same each time.
def _message(line: str, any_case: bool) -> Message | None:
    kind, _, body = line.lstrip("\n").partition(" ")
    pairs = _FIELDS(body)
    if any_case:
        kind, pairs = kind.upper(), [(key.lower(), value) for key, value in pairs]
    fields = dict(pairs)
    if len(fields) < len(pairs):
        fields = dict(pairs[::-1])
    return Message(kind, fields) if kind else None


def clean(text: str) -> str:
    """The wire has no escapes, so braces and line ends cannot be sent: each becomes `_`."""
    return _UNSENDABLE.sub("_", text)


def encode(kind: str, /, **fields: object) -> str:
    """One line with its CR LF. A tuple is a vector, and a field that is `None` is left out.

    >>> encode("MOVE", FirstLocation=(1, 2.5, 0), FocusTarget=None)
    'MOVE {FirstLocation 1.00,2.50,0.00}\\r\\n'
    """
    parts = [kind]
    for key, value in fields.items():
        if isinstance(value, tuple):
            parts.append("{{{} {:.2f},{:.2f},{:.2f}}}".format(key, *value))
        elif value is not None:
            parts.append(f"{{{key} {clean(str(value))}}}")
    return " ".join(parts) + "\r\n"
