"""Stands between the bots and StarCraft II: keeps their time, ends a long game, sees who won."""

from typing import Any

import aiohttp
from s2clientprotocol import common_pb2 as common
from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from sc2.portconfig import Portconfig

from famml_tools.errors import brief
from famml_tools.tournament.referee import Referee
from replay_store.sc2replay import LOOPS_A_SECOND

TIMELINE_SECONDS = 30
PLAYABLE = ("terran", "protoss", "zerg")


class Table:
    """What the seats of one match share."""

    def __init__(self, referee: Referee, bots: int) -> None:
        self.referee = referee
        self.ports = Portconfig() if bots > 1 else None
        self.over = False
        self.winner: int | None = None
        self.races = list(referee.fixture.races)
        """As played. That of a random player is known once a bot has seen one of its units."""

    async def identify(self, seat: "Seat") -> None:
        version = (await seat.exchange(api.Request(ping=api.RequestPing()))).ping.game_version
        self.referee.note(engine="practice" if version.startswith("practice") else "sc2")

    def plays(self, place: int, race: str) -> None:
        self.races[place] = race
        self.referee.note(races=self.races)

    def decide(self, winner: int | None) -> None:
        if not self.over:
            self.over, self.winner = True, winner
            self.referee.decide(winner)

    def result(self, place: int) -> Any:
        return api.Tie if self.winner is None else (api.Defeat, api.Victory)[self.winner == place]

    @property
    def verdict(self) -> dict[str, Any]:
        return self.referee.facts | {"status": "played", "winner": self.winner}


class Seat:
    def __init__(self, table: Table, place: int, socket: aiohttp.ClientWebSocketResponse) -> None:
        self.table, self.place, self.socket = table, place, socket
        self._id = 0
        self._turns = 0
        self._race_of: dict[int, str] = {}

    async def ask(self, request: api.Request) -> api.Response:
        """A bot's request. Its clock stands still until the answer."""
        clock, kind = self.table.referee.clock, request.WhichOneof("request")
        clock.stop(self.place)
        if kind in ("observation", "step"):  # A bot looks once to start, and again for its step.
            self.table.referee.stepping(self._turns - 1)
            self._turns += 1
        if kind == "join_game":
            self._seat(request.join_game)
        if kind in ("leave_game", "quit"):
            self.table.decide(1 - self.place)
            response = await self.leave()
            response.id = request.id
        else:
            response = await self.exchange(request)
        if kind == "join_game":
            self._joined(response)
        elif kind == "observation" and not response.error:
            await self._find_races(response.observation.observation.raw_data.units)
            self._observe(response.observation)
        elif response.error and response.status == api.ended and kind in ("step", "action"):
            # The other bot ended the game in the middle of this one's step, which is no fault.
            self._observe(
                (await self.exchange(api.Request(observation=api.RequestObservation()))).observation
            )
            response = api.Response(id=request.id, status=api.ended)
        clock.start(self.place)
        return response

    async def exchange(self, request: api.Request) -> api.Response:
        """Whatever goes wrong here is the engine's fault."""
        try:
            await self.socket.send_bytes(request.SerializeToString())
            response: api.Response = api.Response.FromString(await self.socket.receive_bytes())
        except (OSError, TypeError, RuntimeError, aiohttp.ClientError) as error:
            self.table.referee.fault(f"the game broke off: {brief(error)}")
        if response.error and response.error[0].startswith("The practice server failed"):
            self.table.referee.fault(response.error[0])
        return response

    async def leave(self) -> api.Response:
        """Keep the real game's replay, and let the other bot see the end."""
        referee = self.table.referee
        path = referee.folder / "match.SC2Replay"
        if referee.facts["engine"] == "sc2" and not path.exists():
            saved = await self.exchange(api.Request(save_replay=api.RequestSaveReplay()))
            if saved.save_replay.data:
                path.write_bytes(saved.save_replay.data)
        return await self.exchange(api.Request(leave_game=api.RequestLeaveGame()))

    def _seat(self, entry: api.RequestJoinGame) -> None:
        """The tournament chooses the ports, the name and the race, as a ladder does."""
        referee, ports = self.table.referee, self.table.ports
        for field in ("server_ports", "client_ports", "shared_port"):
            entry.ClearField(field)
        if ports:
            entry.server_ports.game_port, entry.server_ports.base_port = ports.server
            for game_port, base_port in ports.players:
                entry.client_ports.add(game_port=game_port, base_port=base_port)
        entry.player_name = referee.fixture.players[self.place]
        if race := referee.fixture.races[self.place]:
            entry.race = common.Race.Value(race.title())
        self.table.plays(self.place, common.Race.Name(entry.race).lower())

    async def _find_races(self, units: Any) -> None:
        table = self.table
        for place, alliance in ((self.place, raw.Self), (1 - self.place, raw.Enemy)):
            if table.races[place] in PLAYABLE:
                continue
            for unit in (each for each in units if each.alliance == alliance):
                if not self._race_of:
                    asked = api.Request(data=api.RequestData(unit_type_id=True))
                    kinds = (await self.exchange(asked)).data.units
                    self._race_of = {k.unit_id: common.Race.Name(k.race).lower() for k in kinds}
                if (race := self._race_of.get(unit.unit_type, "")) in PLAYABLE:
                    table.plays(place, race)
                    break

    def _joined(self, response: api.Response) -> None:
        entry = response.join_game
        if response.error or entry.HasField("error"):
            reason = "; ".join(response.error) or entry.error_details or f"error {entry.error}"
            self.table.referee.fault(f"the game would not let a bot join: {reason}")
        self._id = entry.player_id

    def _observe(self, seen: api.ResponseObservation) -> None:
        table, place = self.table, self.place
        seconds = seen.observation.game_loop / LOOPS_A_SECOND
        if not table.over:
            self._note(seconds, seen.observation.player_common)
            for ours in (each for each in seen.player_result if each.player_id == self._id):
                table.decide({api.Victory: place, api.Defeat: 1 - place}.get(ours.result))
            if seconds >= 60 * table.referee.plan.game_minutes:
                table.decide(None)
        if table.over:  # Both bots learn the same result, whoever leaves first.
            del seen.player_result[:]
            seen.player_result.add(player_id=self._id, result=table.result(place))
            seen.player_result.add(player_id=3 - self._id, result=table.result(1 - place))

    def _note(self, seconds: float, has: Any) -> None:
        referee = self.table.referee
        referee.facts["game_seconds"] = round(seconds, 1)
        if seconds >= TIMELINE_SECONDS * len(timeline := referee.facts["timeline"][self.place]):
            timeline.append(has.food_used)
        referee.show(
            self.place,
            seconds=round(seconds),
            minerals=has.minerals,
            gas=has.vespene,
            workers=has.food_workers,
            army=has.food_army,
        )
