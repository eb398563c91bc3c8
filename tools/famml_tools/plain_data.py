"""Records as JSON and back, so that what another machine sends is never unpickled.

A container is a list that starts with its kind. Only famml's own records can be named.
"""

import json
import sys
from base64 import b64decode, b64encode
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

PACKAGES = "famml_core.", "famml_bots."
CONTAINERS = {each.__name__: each for each in (list, tuple, set, frozenset)}


def to_bytes(value: Any) -> bytes:
    """Raises a `TypeError` for what is no number, text, array, container or record."""
    return json.dumps(_plain(value)).encode()


def from_bytes(data: bytes) -> Any:
    return _built(json.loads(data))


def _plain(value: Any) -> Any:
    kind = type(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if kind in CONTAINERS.values():
        return [kind.__name__, *map(_plain, value)]
    if isinstance(value, dict):
        return ["dict", *map(_plain, value.items())]
    if isinstance(value, bytes):
        return ["bytes", b64encode(value).decode()]
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return ["array", value.dtype.str, _plain(value.shape), _plain(value.tobytes())]
    values = [getattr(value, name) for name in _fields(kind)]
    return ["record", kind.__module__, kind.__name__, *map(_plain, values)]


def _built(plain: Any) -> Any:
    if not isinstance(plain, list):
        return plain
    match plain[0], [*map(_built, plain[1:])]:
        case "dict", items:
            return dict(items)
        case "bytes", [text]:
            return b64decode(text)
        case "array", [dtype, shape, data]:
            return np.frombuffer(data, dtype).reshape(shape).copy()
        case "record", [module, name, *values]:
            kind = getattr(sys.modules[module], name)
            return kind(**dict(zip(_fields(kind), values, strict=True)))
        case container, items:
            return CONTAINERS[container](items)


def _fields(kind: Any) -> list[str]:
    if isinstance(kind, type) and kind.__module__.startswith(PACKAGES):
        if is_dataclass(kind):
            return [each.name for each in fields(kind)]
        if hasattr(kind, "_fields"):
            return [*kind._fields]
    raise TypeError(f"{kind!r} is no record of famml's")
