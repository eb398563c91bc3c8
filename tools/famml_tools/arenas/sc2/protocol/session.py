"""The game's state machine, free of sockets: a Request in, a Response out."""

import logging
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from s2clientprotocol import common_pb2 as common
from s2clientprotocol import error_pb2 as results
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.unmodelled import in_words

from ..maps.lookup import MapError, find_map
from ..maps.terrain import BUILT_IN
from ..simulation import cheats
from ..simulation.match import Match
from ..simulation.players import PlayerState
from ..simulation.rules import Rules
from ..tables import LADDER_PATCH
from .actions import answer
from .debug import act_for_either, obey
from .description import describe_map, describe_rules
from .lobby import BadRequest, Lobby
from .observation import observe
from .unmodelled import name_of_action

VERSION = "practice-2"
# Clients choose by the build how to read snapshots; this is the patch that the tables follow.
BASE_BUILD = 93333

Listener = Callable[[int, str], None]
"""Hears of each unmodelled order: its player's id, and its name."""

log = logging.getLogger(__name__)


class Session:
    """One copy of the game, as one client sees it. It hosts any number of matches in turn.

    Clients that share `lobbies` can join one another's games. `installed` is the folder whose
    `Maps` it reads. Unmodelled orders are logged, unless a `listener` takes them. A computer
    plays `plan`, if one is given, whatever its `ai_build`.
    """

    def __init__(
        self,
        rules: Rules,
        clock: Callable[[], float] = time.monotonic,
        lobbies: deque[Lobby] | None = None,
        installed: Path | None = None,
        listener: Listener | None = None,
        plan: str | None = None,
    ) -> None:
        self._listener, self._plan = listener, plan
        self._rules, self._clock, self._installed = rules, clock, installed
        self._lobbies = deque[Lobby]() if lobbies is None else lobbies
        self.lobby: Lobby | None = None
        self._seat, self._has_quit = 0, False

    @property
    def status(self) -> "api.Status.ValueType":
        if self.lobby is None:
            return api.quit if self._has_quit else api.launched
        if self.lobby.match is None or not self._seat:
            return api.init_game
        return api.ended if self.lobby.match.results else api.in_game

    @property
    def match(self) -> Match:
        assert self._joined.match
        return self._joined.match

    @property
    def player(self) -> PlayerState:
        return self.match.world.players[self._seat]

    @property
    def is_waiting(self) -> bool:
        """Whether the last response is to be held until the other player has joined or stepped."""
        return bool(self.lobby and self._seat and self.lobby.is_ahead(self._seat))

    def delay(self, request: api.Request) -> float:
        """Seconds to wait before responding: in real time, a client may ask for a future loop."""
        if self.status != api.in_game or not self._joined.setup.realtime:
            return 0
        return self._joined.seconds_until(request.observation.game_loop)

    def respond(self, request: api.Request) -> api.Response:
        response = api.Response(id=request.id)
        name = request.WhichOneof("request") or "empty"
        try:
            handler = getattr(self, f"_on_{name}", None)
            if handler is None:
                raise BadRequest(f"The practice server does not support {name} requests.")
            reply = getattr(response, name)
            handler(getattr(request, name), reply)
            reply.SetInParent()
        except BadRequest as refusal:
            response.error.append(str(refusal))
            if refusal.code:
                reply.error, reply.error_details = reply.Error.Value(refusal.code), str(refusal)
        return self.up_to_date(response)

    def up_to_date(self, response: api.Response) -> api.Response:
        response.status = self.status
        if response.HasField("step"):
            response.step.simulation_loop = self.match.world.loop
        return response

    def lobby_for(self, entry: api.RequestJoinGame) -> Lobby | None:
        """Its own game, else one that awaits it at its port, else the newest that no one joined."""
        vacant = [lobby for lobby in reversed(self._lobbies) if lobby.vacancies]
        port = entry.server_ports.game_port
        fitting = (each for wanted in (port, 0) for each in vacant if each.game_port == wanted)
        return self.lobby or next(fitting, None)

    def disconnect(self) -> None:
        """Leave any match. A game that it only created stays open for others to join."""
        if self.lobby and self._seat:
            self._log_unmodelled()
            self.lobby.leave(self._seat)
        self.lobby, self._seat = None, 0

    def _on_ping(self, _: Any, out: api.ResponsePing) -> None:
        patch = self._rules.patch
        out.game_version = out.data_version = VERSION + (
            "" if patch == LADDER_PATCH else f"+{patch}"
        )
        out.base_build = out.data_build = BASE_BUILD

    def _on_available_maps(self, _: Any, out: api.ResponseAvailableMaps) -> None:
        files = (self._installed / "Maps").glob("*.SC2Map") if self._installed else ()
        names = {*BUILT_IN, *(file.stem for file in files)}
        out.local_map_paths.extend(f"{name}.SC2Map" for name in sorted(names))

    def _on_create_game(self, setup: api.RequestCreateGame, _: Any) -> None:
        asked = str(setup.local_map.map_path or setup.battlenet_map_name)
        try:
            terrain = find_map(asked, self._installed / "Maps" if self._installed else Path())
        except MapError as error:
            raise BadRequest(str(error), "InvalidMapPath" if asked else "MissingMap") from error
        lobby = Lobby(self._rules, terrain, setup, self._clock, self._plan)
        self._withdraw()
        self.lobby = lobby
        self._lobbies.append(lobby)

    def _on_join_game(self, entry: api.RequestJoinGame, out: api.ResponseJoinGame) -> None:
        lobby = self.lobby_for(entry)
        if lobby is None or self._seat:
            raise BadRequest("There is no game to join. Send create_game first.")
        out.player_id = self._seat = lobby.join(entry, as_host=lobby is self.lobby)
        self.lobby = lobby
        if not lobby.vacancies and lobby in self._lobbies:
            self._lobbies.remove(lobby)

    def _on_restart_game(self, *_: Any) -> None:
        if len(self._joined.entries) > 1:
            raise BadRequest("A game between two bots cannot be restarted.")
        self._log_unmodelled()
        self._joined.begin()

    def _on_leave_game(self, *_: Any) -> None:
        if self.lobby is None:
            raise BadRequest("Not in a game")
        self._withdraw()

    def _on_quit(self, *_: Any) -> None:
        self._withdraw()
        self._has_quit = True

    def _on_save_replay(self, *_: Any) -> None:
        # A refusal would make `run_game(save_replay_as=...)` raise after the match was played.
        if not self._installed:
            raise BadRequest("The practice server records no replays.")
        log.warning("The practice server records no replays: the saved file is empty.")

    def _on_data(self, request: api.RequestData, out: api.ResponseData) -> None:
        describe_rules(self.match.world.rules, request, out)

    def _on_game_info(self, _: Any, out: api.ResponseGameInfo) -> None:
        setup, entries = self._joined.setup, self._joined.entries
        describe_map(self.match.world, self.player, out)
        out.local_map_path = setup.local_map.map_path
        out.options.CopyFrom(entries[self._seat].options)
        for player_id, seat in enumerate(setup.player_setup, 1):
            entry = entries.get(player_id, seat)
            info = out.player_info.add(player_id=player_id, type=seat.type)
            info.race_requested, info.player_name = entry.race, entry.player_name
            if seat.type == api.Computer:
                info.difficulty = seat.difficulty
                if seat.ai_build != api.RandomBuild:
                    info.ai_build = seat.ai_build
            elif player_id == self._seat:
                info.race_actual = common.Race.Value(self.player.race)

    def _on_observation(
        self, request: api.RequestObservation, out: api.ResponseObservation
    ) -> None:
        lobby, world, player = self._joined, self.match.world, self.player
        lobby.advance()
        if peeks := request.disable_fog and "show_map" not in player.cheats:
            cheats.use(world, player, "show_map")
        observe(self.match, player, lobby.entries[self._seat].options, out)
        lobby.news[self._seat].tell(player, out)
        if peeks:
            cheats.use(world, player, "show_map")

    def _on_action(self, request: api.RequestAction, out: api.ResponseAction) -> None:
        lobby = self._joined
        lobby.advance()
        world, player = self._running().world, self.player
        for action in request.actions:
            out.result.append(result := act_for_either(world, player, action))
            if action.HasField("action_chat"):
                lobby.say(self._seat, action.action_chat)
            elif result == results.Success:
                lobby.news[self._seat].echo(action, world.loop)
            elif result == results.NotSupported:
                self._count_unmodelled(name_of_action(world, action))

    def _on_query(self, request: Any, out: Any) -> None:
        answer(self.match.world, self.player, request, out)

    def _on_step(self, request: api.RequestStep, _: Any) -> None:
        self._running()
        if self._joined.setup.realtime:
            raise BadRequest("A game in real time cannot be stepped.")
        self._joined.step(self._seat, request.count or 1)

    def _on_debug(self, request: api.RequestDebug, _: Any) -> None:
        match = self._running()
        for command in request.debug:
            self._count_unmodelled(obey(match, self.player, command))

    def _count_unmodelled(self, name: str | None) -> None:
        """The first of each is logged at once, since a client may kill its game at any time."""
        if name:
            counts = self._joined.unmodelled[self._seat]
            counts[name] += 1
            if self._listener:
                self._listener(self._seat, name)
            elif counts[name] == 1:
                log.warning("The practice server does not model %s, and refuses it.", name)

    def _log_unmodelled(self) -> None:
        counts = self.lobby and self.lobby.unmodelled.get(self._seat)
        if counts and not self._listener:
            log.warning("Player %s gave %s. The result may mislead.", self._seat, in_words(counts))

    @property
    def _joined(self) -> Lobby:
        if self.lobby is None or self.lobby.match is None or not self._seat:
            raise BadRequest("Not in a game")
        return self.lobby

    def _running(self) -> Match:
        if self.match.results:
            raise BadRequest("Game has already ended")
        return self.match

    def _withdraw(self) -> None:
        lobby = self.lobby
        self.disconnect()
        if lobby and lobby in self._lobbies and not lobby.entries:
            self._lobbies.remove(lobby)
