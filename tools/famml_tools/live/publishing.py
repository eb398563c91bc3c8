"""What a bot or a tournament tells the world, and under which topics."""

import json
import warnings
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

from famml_tools.live.address import Address

if TYPE_CHECKING:
    from famml_core import Rule
    from famml_tools.live.link import Link


def topic(*levels: str) -> str:
    """Each name is one level, whatever it holds: `a/#` becomes `a%2F%23`."""
    return "/".join(quote(level, safe="", errors="replace") for level in levels)


class Live:
    """Publishes for one `source`. No call waits for the broker; without a `url`, none does a thing.

    Leaving the `with` block waits a few seconds at most for what has not been sent.
    """

    def __init__(
        self, url: str | None, source: str, warn: Callable[[str], object] = warnings.warn
    ) -> None:
        self.source = source
        self.link: Link | None = None
        self._rules: dict[str, set[str]] = {}
        if url is not None:
            from famml_tools.live import link

            self.link = link.Link(Address.parse(url), warn)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self.link:
            self.link.close()

    def state(self, bot: str, **values: Any) -> None:
        """How a bot is doing now. Call it at every step if you like: only the latest is sent."""
        if self.link:
            self.link.flash(topic("state", self.source, bot), self._message(values, bot=bot))

    def result(self, id: str, facts: Mapping[str, Any]) -> None:
        """A finished match. `facts` has a `text` for people to read."""
        self._post(topic("results", self.source, id), facts)

    def standings(self, facts: Mapping[str, Any]) -> None:
        self._post(topic("standings", self.source), facts)

    def rules(self, rules: Iterable["Rule"], bot: str, *, known: bool = False) -> None:
        """Publish those that are new. With `known`, only note that these are not."""
        seen = self._rules.setdefault(bot, set())
        for rule in rules if self.link else ():
            if (id := rule.id) not in seen and not known:
                self._post(topic("rules", self.source, bot, id), rule.to_json() | {"bot": bot})
            seen.add(id)

    def _post(self, topic: str, facts: Mapping[str, Any]) -> None:
        if self.link:
            self.link.post(topic, self._message(facts))

    def _message(self, facts: Mapping[str, Any], **more: Any) -> bytes:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        return json.dumps({**facts, **more, "source": self.source, "time": now}).encode()
