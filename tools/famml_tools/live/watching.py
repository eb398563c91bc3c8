"""The other end: what has been published, each thing once."""

import json
import queue
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from time import monotonic
from typing import Any

from famml_tools.errors import Failure
from famml_tools.live.address import Address
from famml_tools.live.link import Link
from famml_tools.live.publishing import topic

KINDS = ("state", "results", "rules", "standings")


def watch(
    url: str,
    warn: Callable[[str], object],
    source: str | None = None,
    seconds: float | None = None,
) -> Iterator[dict[str, Any]]:
    """Each message with its `topic`, for so many seconds or for ever. Skips malformed ones."""
    inbox: queue.Queue[tuple[str, bytes]] = queue.Queue()
    address, seen, reached = Address.parse(url), dict[str, int](), False
    end = monotonic() + (float("inf") if seconds is None else seconds)
    with closing(Link(address, warn)) as link:
        for kind in KINDS:
            topics = f"{kind}/{topic(source) if source else '+'}/#"
            link.listen(topics, lambda *message: inbox.put(message))
        while monotonic() < end:
            reached |= link.connected.is_set()
            if link.refusal:
                raise Failure(f"cannot watch {address}: {link.refusal}")
            with suppress(queue.Empty, ValueError, RecursionError):
                where, payload = inbox.get(timeout=0.1)
                message = json.loads(payload, parse_constant=lambda word: None)
                if isinstance(message, dict) and seen.get(where) != hash(payload):
                    seen[where] = hash(payload)
                    yield message | {"topic": where}
    if not reached:
        raise Failure(f"there is no broker at {address}")


def describe(message: dict[str, Any]) -> Iterator[str]:
    """Lines for a person."""
    kind = message["topic"].partition("/")[0]
    who = " ".join(str(message[key]) for key in ("source", "bot") if key in message)
    start = f"{kind.removesuffix('s') if kind != 'standings' else kind:9} {who}"
    start += f" ({message['engine']})" if message.get("engine") else ""
    if kind == "standings":
        with suppress(KeyError, TypeError, ValueError):
            for each in message["standings"]:
                yield "{}: {name} {rating:.0f} ({low:.0f} to {high:.0f})".format(start, **each)
    elif kind == "state":
        told = message.keys() - {"topic", "source", "bot", "engine", "time"}
        yield f"{start}: " + ", ".join(f"{key} {message[key]}" for key in message if key in told)
    else:
        yield f"{start}: {message.get('text', '')}"
