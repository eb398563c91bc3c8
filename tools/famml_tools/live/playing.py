"""What `famml play --mqtt` does around each match, in any game."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any

from famml_bots.game import Game
from famml_tools.live.publishing import Live
from replay_store import Store, update


class Broadcast:
    def __init__(
        self,
        live: Live,
        share: bool,
        store: Store,
        game: Game,
        bot: str,
        tell: Callable[[str], Any],
    ) -> None:
        self._live, self._store, self._game, self._bot, self._tell = live, store, game, bot, tell
        self._sharing = None
        if share:
            from famml_tools.live.sharing import Sharing

            self._sharing = Sharing(live, store, game.name, tell)
        self._learn(known=True)

    def after(self, match: Mapping[str, Any]) -> None:
        """Takes a match as `--json` gives it. Only a bot that remembers has an episode's `id`."""
        id = match.get("id") or uuid.uuid4().hex
        self._live.result(id, {**match, "bot": self._bot, "text": match["result"]})
        if self._sharing and "id" in match:
            self._sharing.offer(id)
        self._learn(known=False)

    def _learn(self, known: bool) -> None:
        """Publish the new rules, and take in what other bots have shared."""
        if self._live.link:
            rules = update(self._store, self._game.memory).memory.rules()
            self._live.rules(rules, self._bot, known=known)
        if self._sharing and (taken := self._sharing.collect()):
            self._tell(f"Learned from {len(taken):,} of the episodes that other bots have shared.")
            self._learn(known=True)  # Whoever played them has published their rules.
