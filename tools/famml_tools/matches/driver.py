"""Plays one match in this process. `famml play` does so directly, and a tournament supervised."""

import time
from collections.abc import Callable
from typing import Any

from famml_bots.game import Match
from famml_tools.matches.loading import load

STATE_SECONDS = 0.25


class DrivenMatch(Match):
    """It also seats users' bots, and passes on how the bots are doing."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.listener: Callable[[dict[str, Any]], object] | None = None
        self._state_due = [0.0, 0.0]

    def play(self) -> None:
        self.game.play(self)
        if not self.decided:
            self.fault("the match ended without a result")

    def bot_class(self, seat: int) -> type[Any]:
        return load(self.game, self.players[seat].bot)

    def show(self, seat: int, **state: Any) -> None:
        if self.listener and (now := time.monotonic()) >= self._state_due[seat]:
            self._state_due[seat] = now + STATE_SECONDS
            self.listener({"bot": self.players[seat].name, "engine": self.facts["engine"], **state})
