"""Stands between the bots and StarCraft II: keeps their time, ends a long game, sees who won."""

from typing import Any

from aiohttp import ClientError, ClientWebSocketResponse
from s2clientprotocol import common_pb2 as common
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from sc2.portconfig import Portconfig

from famml_bots.game import Match
from famml_tools.errors import brief
from famml_tools.games.sc2 import TIMELINE_SECONDS
from famml_tools.matches.referee import RefereedMatch
from replay_store.sc2replay import LOOPS_A_SECOND

PLAYABLE = ("terran", "protoss", "zerg")


class Seat:
    def __init__(
        self, match: Match, ports: Portconfig | None, place: int, socket: ClientWebSocketResponse
    ) -> None:
        self.match, self.place, self.socket = match, place, socket
        self.replay = b""
        self._ports, self._id, self._has_looked = ports, 0, False
        self._has_cheated = False
        self._race_of: dict[int, str] = {}

    async def identify(self) -> None:
        version = (await self.exchange(api.Request(ping=api.RequestPing()))).ping.game_version
        self.match.note(engine="practice" if version.startswith("practice") else "sc2")

    async def ask(self, request: api.Request) -> api.Response:
        """A bot's request. Its clock stands still until the answer."""
        kind = request.WhichOneof("request")
        # A bot looks once to start, and again for its step.
        with self.match.waiting(self.place, self._has_looked and kind in ("observation", "step")):
            self._has_looked |= kind in ("observation", "step")
            if kind in ("leave_game", "quit"):
                self.match.decide(1 - self.place)
                (response := await self.leave()).id = request.id
                return response
            if kind == "join_game":
                return await self._join(request)
            if self.match.purpose != "play":
                self._disarm(request)
            response = await self.exchange(request)
            if kind == "observation" and not response.error:
                await self._find_races(response.observation.observation.raw_data.units)
                self._observe(response.observation)
            elif response.error and response.status == api.ended and kind in ("step", "action"):
                # The other bot ended the game in the middle of this one's step, which is no fault.
                look = api.Request(observation=api.RequestObservation())
                self._observe((await self.exchange(look)).observation)
                response = api.Response(id=request.id, status=api.ended)
            return response

    async def exchange(self, request: api.Request) -> api.Response:
        """Whatever goes wrong here is the engine's fault."""
        try:
            await self.socket.send_bytes(request.SerializeToString())
            response: api.Response = api.Response.FromString(await self.socket.receive_bytes())
        except (OSError, TypeError, RuntimeError, ClientError) as error:
            self.match.fault(f"the game broke off: {brief(error)}")
        if response.error and response.error[0].startswith("The practice server failed"):
            self.match.fault(response.error[0])
        return response

    async def leave(self) -> api.Response:
        """Keep the real game's replay, and let the other bot see the end."""
        if self.match.facts["engine"] == "sc2" and not self.replay:
            saved = await self.exchange(api.Request(save_replay=api.RequestSaveReplay()))
            self.replay = saved.save_replay.data
            if self.replay and isinstance(self.match, RefereedMatch):
                (self.match.folder / "match.SC2Replay").write_bytes(self.replay)
        return await self.exchange(api.Request(leave_game=api.RequestLeaveGame()))

    def _disarm(self, request: api.Request) -> None:
        """As on a ladder, no one cheats in a tournament. Drawing does no harm."""
        drawings = [each for each in request.debug.debug if each.HasField("draw")]
        if request.observation.disable_fog:
            request.observation.disable_fog = False
        elif len(drawings) < len(request.debug.debug):
            request.debug.CopyFrom(api.RequestDebug(debug=drawings))
        else:
            return
        if not self._has_cheated:
            name, self._has_cheated = self.match.players[self.place].name, True
            print(f"{name} asked for a cheat, which has no effect in a tournament.")

    async def _join(self, request: api.Request) -> api.Response:
        """famml chooses the ports, the name and the race, as a ladder does."""
        entry, ports, player = request.join_game, self._ports, self.match.players[self.place]
        for field in ("server_ports", "client_ports", "shared_port"):
            entry.ClearField(field)
        if ports:
            entry.server_ports.game_port, entry.server_ports.base_port = ports.server
            for game_port, base_port in ports.players:
                entry.client_ports.add(game_port=game_port, base_port=base_port)
        entry.player_name = player.name
        if race := player.settings["race"]:
            entry.race = common.Race.Value(race.title())
        self._plays(self.place, common.Race.Name(entry.race).lower())
        joined = (response := await self.exchange(request)).join_game
        if response.error or joined.HasField("error"):
            reason = "; ".join(response.error) or joined.error_details or f"error {joined.error}"
            self.match.fault(f"the game would not let a bot join: {reason}")
        self._id = joined.player_id
        return response

    def _plays(self, place: int, race: str) -> None:
        self.match.facts["races"][place] = race
        self.match.note(races=self.match.facts["races"])

    async def _find_races(self, units: Any) -> None:
        """That of a random player is known once a bot has seen one of its units."""
        for place, alliance in ((self.place, raw.Self), (1 - self.place, raw.Enemy)):
            if self.match.facts["races"][place] in PLAYABLE:
                continue
            for unit in (each for each in units if each.alliance == alliance):
                if not self._race_of:
                    asked = api.Request(data=api.RequestData(unit_type_id=True))
                    kinds = (await self.exchange(asked)).data.units
                    self._race_of = {k.unit_id: common.Race.Name(k.race).lower() for k in kinds}
                if (race := self._race_of.get(unit.unit_type, "")) in PLAYABLE:
                    self._plays(place, race)
                    break

    def _observe(self, seen: api.ResponseObservation) -> None:
        match, place = self.match, self.place
        seconds = seen.observation.game_loop / LOOPS_A_SECOND
        if not match.decided:
            self._note(seconds, seen.observation.player_common)
            for ours in (each for each in seen.player_result if each.player_id == self._id):
                match.decide({api.Victory: place, api.Defeat: 1 - place}.get(ours.result))
            if seconds >= 60 * match.settings["game_minutes"]:
                match.decide(None)
        if match.decided:  # Both bots learn the same result, whoever leaves first.
            del seen.player_result[:]
            seen.player_result.add(player_id=self._id, result=match.result(place).title())
            seen.player_result.add(player_id=3 - self._id, result=match.result(1 - place).title())

    def _note(self, seconds: float, has: Any) -> None:
        facts = self.match.facts
        facts["game_seconds"] = round(seconds, 1)
        if seconds >= TIMELINE_SECONDS * len(timeline := facts["timeline"][self.place]):
            timeline.append(has.food_used)
        bank = {"minerals": has.minerals, "gas": has.vespene}
        forces = {"workers": has.food_workers, "army": has.food_army}
        self.match.show(self.place, seconds=round(seconds), **bank, **forces)
