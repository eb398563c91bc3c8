"""A game from its creation to its result, shared by the clients who play it."""

import random
from collections import Counter
from collections.abc import Callable

from s2clientprotocol import common_pb2 as common
from s2clientprotocol import sc2api_pb2 as api

from ..kernels.records import LOOPS_PER_SECOND
from ..maps.terrain import Terrain
from ..opponent import Script
from ..simulation import cheats
from ..simulation.match import Match
from ..simulation.rules import RACES, Rules
from .news import News


class BadRequest(Exception):
    """A request that cannot be served. `code` is its response's own error, if that has one."""

    def __init__(self, reason: str, code: str | None = None) -> None:
        super().__init__(reason)
        self.code = code


class Lobby:
    """The match begins when every participant has joined, and runs as far as all have stepped."""

    def __init__(
        self,
        rules: Rules,
        terrain: Terrain,
        setup: api.RequestCreateGame,
        clock: Callable[[], float],
        plan: str | None = None,
    ) -> None:
        _check_setup(setup)
        self.setup, self.entries = setup, dict[int, api.RequestJoinGame]()
        self.match: Match | None = None
        self.left: set[int] = set()
        self.news: dict[int, News] = {}
        self.unmodelled: dict[int, Counter[str]] = {}
        """For each client, the orders that the real game knows and this server does not."""
        self._rules, self._terrain, self._clock = rules, terrain, clock
        self._stepped_to: dict[int, int] = {}
        self._began, self._plan = 0.0, plan

    @property
    def vacancies(self) -> list[int]:
        seats = enumerate(self.setup.player_setup, 1)
        return [n for n, seat in seats if seat.type == api.Participant and n not in self.entries]

    @property
    def game_port(self) -> int:
        """Where those who have joined expect the other player; 0 if no one has said."""
        return max((entry.server_ports.game_port for entry in self.entries.values()), default=0)

    def join(self, entry: api.RequestJoinGame, as_host: bool) -> int:
        if not entry.HasField("race"):
            raise BadRequest("Join with a race: there are no observers.", "MissingParticipation")
        _check_race(entry.race, "FeatureUnsupported")
        options = entry.options
        if not options.raw or options.HasField("render") or options.raw_crop_to_playable_area:
            reason = "The practice server has only the raw interface, uncropped."
            raise BadRequest(reason, "FeatureUnsupported")
        if not self.vacancies:
            raise BadRequest("Every seat of the game is taken.", "GameFull")
        player = self.vacancies[0 if as_host else -1]
        self.entries[player] = entry
        if not self.vacancies:
            self.begin()
        return player

    def begin(self) -> None:
        setup = self.setup
        seed = setup.random_seed if setup.HasField("random_seed") else random.getrandbits(32)
        chance, seats = random.Random(seed), []
        for player, seat in enumerate(setup.player_setup, 1):
            race = common.Race.Name(self.entries.get(player, seat).race)
            build = self._plan or api.AIBuild.Name(seat.ai_build)
            script = Script(api.Difficulty.Name(seat.difficulty), build)
            race = chance.choice(RACES) if race == "Random" else race
            seats.append((race, None if player in self.entries else script))
        self.match = Match(self._rules, self._terrain, seats, seed)
        self.news = {player: News() for player in self.entries}
        self.unmodelled = {player: Counter() for player in self.entries}
        for player in self.entries if setup.disable_fog else ():
            cheats.use(self.match.world, self.match.world.players[player], "show_map")
        self._stepped_to, self._began = dict.fromkeys(self.entries, 0), self._clock()

    def leave(self, player: int) -> None:
        if self.match is None:
            del self.entries[player]
        else:
            self.left.add(player)
            self.advance()

    def say(self, player: int, chat: api.ActionChat) -> None:
        """The speaker hears it too, and has no team but themselves."""
        assert self.match
        heard = api.ChatReceived(player_id=player, message=chat.message)
        for listener, news in self.news.items():
            if listener == player or chat.channel != api.ActionChat.Team:
                news.chat.append((self.match.world.loop, heard))

    def step(self, player: int, loops: int) -> None:
        self._stepped_to[player] += loops
        self.advance()

    def is_ahead(self, player: int) -> bool:
        """Whether this player waits for the other to join or to step."""
        match = self.match
        return match is None or (not match.results and self._stepped_to[player] > match.world.loop)

    def seconds_until(self, loop: int) -> float:
        return max(self._began + loop / LOOPS_PER_SECOND - self._clock(), 0)

    def advance(self) -> None:
        assert self.match
        world, realtime = self.match.world, self.setup.realtime
        # Whoever stays wins once they play on, so two who stop at one time limit both see a tie.
        if self.left and (realtime or any(map(self.is_ahead, self.entries.keys() - self.left))):
            self.match.concede(world.players[min(self.left)])
        due = int((self._clock() - self._began) * LOOPS_PER_SECOND + 1e-6)
        self.match.run((due if realtime else min(self._stepped_to.values())) - world.loop)


def _check_setup(setup: api.RequestCreateGame) -> None:
    kinds = sorted(seat.type for seat in setup.player_setup)
    if kinds not in ([api.Participant, api.Computer], [api.Participant] * 2):
        reason = "The practice server needs a participant, and a computer or a second participant."
        raise BadRequest(reason, "InvalidPlayerSetup")
    for computer in (seat for seat in setup.player_setup if seat.type == api.Computer):
        _check_race(computer.race, "InvalidPlayerSetup")


def _check_race(race: int, code: str) -> None:
    if (name := common.Race.Name(race)) not in (*RACES, "Random"):
        reason = f"The practice server does not play {name}. Use {', '.join(RACES)} or Random."
        raise BadRequest(reason, code)
