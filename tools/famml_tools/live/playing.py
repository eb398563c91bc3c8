"""What `famml play --mqtt` does around each match, in any game."""

import asyncio
import socket
import uuid
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from famml_tools.games import memory_of
from famml_tools.live.publishing import Live
from replay_store import Store, recall, update

if TYPE_CHECKING:
    from famml_tools.live.sharing import Sharing

STATE_SECONDS = 0.25


@dataclass
class Broadcast:
    live: Live
    sharing: "Sharing | None"
    store: Store
    game: str
    bot: str
    tell: Callable[[str], object]

    def state(self, **values: Any) -> None:
        self.live.state(self.bot, **values)

    @asynccontextmanager
    async def showing(self, state: Callable[[], Mapping[str, Any]]) -> AsyncIterator[None]:
        """Publish the bot's state now and then, while it plays."""

        async def show() -> None:
            while self.live.link:
                self.state(**state())
                await asyncio.sleep(STATE_SECONDS)

        task = asyncio.create_task(show())
        try:
            yield
        finally:
            task.cancel()

    def after(self, match: Mapping[str, Any]) -> None:
        """Takes a match as `--json` gives it. Only a bot that remembers has an episode's `id`."""
        id = match.get("id") or uuid.uuid4().hex
        self.live.result(id, {**match, "bot": self.bot, "text": match["result"]})
        self.publish_rules()
        if self.sharing and "id" in match:
            self.sharing.offer(id)
        self.collect()

    def publish_rules(self, known: bool = False) -> None:
        if self.live.link:
            rules = recall(self.store, memory_of(self.game)).memory.rules()
            self.live.rules(rules, self.bot, known=known)

    def collect(self) -> None:
        if self.sharing and (taken := self.sharing.collect()):
            update(self.store, memory_of(self.game))
            self.publish_rules(known=True)  # Whoever played them has published those.
            self.tell(f"Learned from {len(taken):,} of the episodes that other bots have shared.")


@contextmanager
def broadcasting(
    url: str | None, share: bool, store: Store, game: str, bot: str, tell: Callable[[str], object]
) -> Iterator[Broadcast]:
    with Live(url, socket.gethostname(), tell) as live:
        sharing = None
        if share:
            from famml_tools.live.sharing import Sharing

            sharing = Sharing(live, store, game, tell)
        broadcast = Broadcast(live, sharing, store, game, bot, tell)
        broadcast.publish_rules(known=True)
        broadcast.collect()
        yield broadcast
