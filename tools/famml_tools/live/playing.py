"""What `famml play --mqtt` does around each match, in any game."""

import socket
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from famml_bots.game import Game
from famml_tools.live.publishing import Live
from replay_store import Store, update


@dataclass
class Broadcast:
    live: Live
    sharing: Any
    store: Store
    game: Game
    bot: str
    tell: Callable[[str], object]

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
            rules = update(self.store, self.game.memory).memory.rules()
            self.live.rules(rules, self.bot, known=known)

    def collect(self) -> None:
        if self.sharing and (taken := self.sharing.collect()):
            self.publish_rules(known=True)  # Whoever played them has published those.
            self.tell(f"Learned from {len(taken):,} of the episodes that other bots have shared.")


@contextmanager
def broadcasting(
    url: str | None, share: bool, store: Store, game: Game, bot: str, tell: Callable[[str], object]
) -> Iterator[Broadcast]:
    with Live(url, socket.gethostname(), tell) as live:
        sharing = None
        if share:
            from famml_tools.live.sharing import Sharing

            sharing = Sharing(live, store, game.name, tell)
        broadcast = Broadcast(live, sharing, store, game, bot, tell)
        broadcast.publish_rules(known=True)
        broadcast.collect()
        yield broadcast
