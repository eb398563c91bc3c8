"""What a client is told once, in its next observation: chat, alerts and its own actions."""

from collections import deque

from s2clientprotocol import sc2api_pb2 as api

from ..kernels.records import LOOPS_PER_SECOND
from ..simulation.players import PlayerState

# For a client that never observes.
MOST_KEPT = 10_000
APM_SECONDS = 10


class News:
    def __init__(self) -> None:
        self.chat = deque[tuple[int, api.ChatReceived]](maxlen=MOST_KEPT)
        """Each with the loop on which it was said."""
        self._actions = deque[api.Action](maxlen=MOST_KEPT)
        # The loops of recent actions, and of those that did not repeat the one before.
        self._recent, self._effective = deque[int](maxlen=MOST_KEPT), deque[int](maxlen=MOST_KEPT)
        self._last = api.Action().action_raw

    def echo(self, action: api.Action, loop: int) -> None:
        """A raw action was carried out."""
        self._actions.append(api.Action(action_raw=action.action_raw, game_loop=loop))
        self._recent.append(loop)
        if action.action_raw != self._last:
            self._effective.append(loop)
        self._last = action.action_raw

    def tell(self, player: PlayerState, out: api.ResponseObservation) -> None:
        """Words and actions are told once the game has moved on from their loop."""
        view = out.observation
        while self.chat and self.chat[0][0] < view.game_loop:
            out.chat.append(self.chat.popleft()[1])
        while self._actions and self._actions[0].game_loop < view.game_loop:
            out.actions.append(self._actions.popleft())
        view.alerts.extend(sorted(player.alerts))
        player.alerts.clear()
        for loops in (self._recent, self._effective):
            while loops and loops[0] < view.game_loop - APM_SECONDS * LOOPS_PER_SECOND:
                loops.popleft()
        if view.HasField("score"):
            details = view.score.score_details
            details.current_apm = len(self._recent) * 60 / APM_SECONDS
            details.current_effective_apm = len(self._effective) * 60 / APM_SECONDS
