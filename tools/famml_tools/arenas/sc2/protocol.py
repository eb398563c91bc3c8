"""The game's state machine, free of sockets: a Request in, a Response out."""

import random
import time
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any

from s2clientprotocol import common_pb2 as common
from s2clientprotocol import sc2api_pb2 as api

from .actions import act, answer
from .description import describe_map, describe_rules
from .kernels.records import LOOPS_PER_SECOND
from .match import Match
from .observation import observe
from .opponent import DIFFICULTIES, Script
from .rules import RACES, Rules
from .terrain import MAPS, draw_map
from .world import Player

VERSION = "practice-1"
# Clients choose by the build how to read snapshots; this is the patch that the tables follow.
BASE_BUILD = 93333


class Refused(Exception):
    """A request that cannot be served. `code` is its response's own error, if that has one."""

    def __init__(self, reason: str, code: str | None = None) -> None:
        super().__init__(reason)
        self.code = code


class Game:
    """One copy of the game, as one client sees it. It hosts any number of matches in turn."""

    def __init__(self, rules: Rules, clock: Callable[[], float] = time.monotonic) -> None:
        self.status = api.launched
        self._rules, self._clock = rules, clock
        self._setup = api.RequestCreateGame()
        self._entry = api.RequestJoinGame()
        self._match: Match | None = None
        self._began = 0.0

    @property
    def match(self) -> Match:
        if self._match is None:
            raise Refused("Not in a game")
        return self._match

    @property
    def player(self) -> Player:
        kinds = [seat.type for seat in self._setup.player_setup]
        return self.match.world.players[kinds.index(api.Participant) + 1]

    def delay(self, request: api.Request) -> float:
        """Seconds to wait before responding: in real time, a client may ask for a future loop."""
        if self.status != api.in_game or not self._setup.realtime:
            return 0
        return max(
            self._began + request.observation.game_loop / LOOPS_PER_SECOND - self._clock(), 0
        )

    def respond(self, request: api.Request) -> api.Response:
        response = api.Response(id=request.id)
        name = request.WhichOneof("request") or "empty"
        try:
            handler = getattr(self, f"_on_{name}", None)
            if handler is None:
                raise Refused(f"The practice server does not support {name} requests.")
            reply = getattr(response, name)
            handler(getattr(request, name), reply)
            reply.SetInParent()
        except Refused as refusal:
            response.error.append(str(refusal))
            if refusal.code:
                reply.error, reply.error_details = reply.Error.Value(refusal.code), str(refusal)
        response.status = self.status
        return response

    def _on_ping(self, _: Any, out: api.ResponsePing) -> None:
        out.game_version = out.data_version = VERSION
        out.base_build = out.data_build = BASE_BUILD

    def _on_available_maps(self, _: Any, out: api.ResponseAvailableMaps) -> None:
        out.local_map_paths.extend(f"{name}.SC2Map" for name in MAPS)

    def _on_create_game(self, setup: api.RequestCreateGame, _: Any) -> None:
        _map_name(setup)
        if sorted(seat.type for seat in setup.player_setup) != [api.Participant, api.Computer]:
            reason = "The practice server needs one participant and one computer player."
            raise Refused(reason, "InvalidPlayerSetup")
        computer = next(seat for seat in setup.player_setup if seat.type == api.Computer)
        _check_race(computer.race, "InvalidPlayerSetup")
        if (level := api.Difficulty.Name(computer.difficulty)) not in DIFFICULTIES:
            reason = f"The practice opponent has no {level} level. Use {', '.join(DIFFICULTIES)}."
            raise Refused(reason, "InvalidPlayerSetup")
        if setup.disable_fog:
            raise Refused("The practice server cannot disable the fog.", "InvalidPlayerSetup")
        self._setup.CopyFrom(setup)
        self._match, self.status = None, api.init_game

    def _on_join_game(self, entry: api.RequestJoinGame, out: api.ResponseJoinGame) -> None:
        if self.status != api.init_game:
            raise Refused("There is no game to join. Send create_game first.")
        if not entry.HasField("race"):
            raise Refused("Join with a race: there are no observers.", "MissingParticipation")
        _check_race(entry.race, "FeatureUnsupported")
        options = entry.options
        if not options.raw or options.HasField("render") or options.raw_crop_to_playable_area:
            reason = "The practice server has only the raw interface, uncropped."
            raise Refused(reason, "FeatureUnsupported")
        self._entry.CopyFrom(entry)
        self._begin()
        out.player_id = self.player.id

    def _on_restart_game(self, *_: Any) -> None:
        if self._match is None:
            raise Refused("Not in a game")
        self._begin()

    def _on_leave_game(self, *_: Any) -> None:
        if self.status == api.launched:
            raise Refused("Not in a game")
        self._match, self.status = None, api.launched

    def _on_quit(self, *_: Any) -> None:
        self._match, self.status = None, api.quit

    def _on_data(self, request: api.RequestData, out: api.ResponseData) -> None:
        describe_rules(self.match.world.rules, request, out)

    def _on_game_info(self, _: Any, out: api.ResponseGameInfo) -> None:
        describe_map(self.match.world, self.player, out)
        out.local_map_path = self._setup.local_map.map_path
        out.options.CopyFrom(self._entry.options)
        for player_id, seat in enumerate(self._setup.player_setup, 1):
            info = out.player_info.add(player_id=player_id, type=seat.type)
            if seat.type == api.Computer:
                info.race_requested, info.difficulty = seat.race, seat.difficulty
            else:
                info.race_requested = self._entry.race
                info.race_actual = common.Race.Value(self.player.race)

    def _on_observation(
        self, request: api.RequestObservation, out: api.ResponseObservation
    ) -> None:
        if request.disable_fog:
            raise Refused("The practice server cannot disable the fog.")
        self._keep_time()
        observe(self.match, self.player, self._entry.options, out)

    def _on_action(self, request: api.RequestAction, out: api.ResponseAction) -> None:
        self._keep_time()
        world, player = self._running().world, self.player
        out.result.extend(act(world, player, action) for action in request.actions)

    def _on_query(self, request: Any, out: Any) -> None:
        answer(self.match.world, self.player, request, out)

    def _on_step(self, request: api.RequestStep, out: api.ResponseStep) -> None:
        match = self._running()
        if self._setup.realtime:
            raise Refused("A game in real time cannot be stepped.")
        self._run(request.count or 1)
        out.simulation_loop = match.world.loop

    def _on_debug(self, request: api.RequestDebug, _: Any) -> None:
        self._running()
        if not all(order.HasField("draw") for order in request.debug):
            raise Refused("The practice server supports no debug command but drawing.")

    def _begin(self) -> None:
        setup = self._setup
        seed = setup.random_seed if setup.HasField("random_seed") else random.getrandbits(32)
        chance, seats = random.Random(seed), []
        for seat in setup.player_setup:
            scripted = seat.type == api.Computer
            race = common.Race.Name(seat.race if scripted else self._entry.race)
            level, style = api.Difficulty.Name(seat.difficulty), api.AIBuild.Name(seat.ai_build)
            seats.append(
                (
                    chance.choice(RACES) if race == "Random" else race,
                    Script(level, style) if scripted else None,
                )
            )
        self._match = Match(self._rules, draw_map(_map_name(setup)), seats, seed)
        self.status, self._began = api.in_game, self._clock()

    def _running(self) -> Match:
        if self.match.results:
            raise Refused("Game has already ended")
        return self.match

    def _keep_time(self) -> None:
        if self._setup.realtime:
            due = int((self._clock() - self._began) * LOOPS_PER_SECOND + 1e-6)
            self._run(due - self.match.world.loop)

    def _run(self, loops: int) -> None:
        self.match.run(loops)
        if self.match.results:
            self.status = api.ended


def _map_name(setup: api.RequestCreateGame) -> str:
    # This class reads either kind of slash.
    asked = PureWindowsPath(str(setup.local_map.map_path or setup.battlenet_map_name)).stem
    for name in MAPS:
        if name.lower() == asked.lower():
            return name
    reason = f"The practice server has no map named {asked!r}. It has {', '.join(MAPS)}."
    raise Refused(reason, "InvalidMapPath" if asked else "MissingMap")


def _check_race(race: int, code: str) -> None:
    if (name := common.Race.Name(race)) not in (*RACES, "Random"):
        raise Refused(
            f"The practice server does not play {name}. Use {', '.join(RACES)} or Random.", code
        )
