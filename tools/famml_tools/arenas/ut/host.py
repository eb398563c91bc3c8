"""The server's side of the conversation, for bots and for control clients. No I/O."""

from collections.abc import Callable
from dataclasses import dataclass, field

from famml_bots.gamebots.codec import Decoder, Message, ProtocolError, clean, encode
from famml_tools.arenas.ut.commands import obey
from famml_tools.arenas.ut.match import Match
from famml_tools.arenas.ut.pawn import SPEED, Pawn
from famml_tools.arenas.ut.reports import Reports

NAME_LIMIT = 64


@dataclass(eq=False)
class Seat:
    """One connection."""

    control: bool
    locked: bool
    outbox: list[str] = field(default_factory=list)
    decoder: Decoder = field(default_factory=lambda: Decoder(any_case=True))
    pawn: Pawn | None = None
    pings: bool = False
    """Whether it sends `PING`, and so can be waited for."""
    thinking: bool = False
    """Whether it has a batch that it has not yet answered with one."""
    closed: bool = False


class Host:
    """Runs one match after another, each made by `new_match` when someone comes to play it.

    A match starts once `players` bots have joined. `opponents` are the skills of built-in ones.
    """

    def __init__(
        self,
        new_match: Callable[[], Match],
        *,
        opponents: tuple[float, ...] = (),
        players: int = 1,
        password: str | None = None,
    ) -> None:
        self.new_match, self.players, self.password = new_match, players, password
        self.opponents = [
            (f"Opponent{number + 1}", skill) for number, skill in enumerate(opponents)
        ]
        self.seats: list[Seat] = []
        self.paused, self.speed = False, 1.0
        self._reports: Reports | None = None
        self._batches = 0

    @property
    def reports(self) -> Reports:
        if self._reports is None:
            self._reports, self._batches = Reports(self.new_match()), 0
            for name, skill in self.opponents:
                self._reports.match.join(name, skill)
        return self._reports

    @property
    def playing(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.pawn]

    @property
    def running(self) -> bool:
        return not self.paused and len(self.playing) >= (1 if self._batches else self.players)

    def connect(self, control: bool = False) -> Seat:
        seat = Seat(control, locked=self.password is not None)
        if control:
            seat.outbox.append(encode("HELLO_CONTROL_SERVER"))
        else:
            seat.closed = sum(not each.control for each in self.seats) >= self.reports.match.seats
            seat.outbox.append(encode("HELLO_BOT", ServerFull=seat.closed or None))
        if not seat.closed:
            self.seats.append(seat)
        return seat

    def disconnect(self, seat: Seat) -> None:
        """When the last bot leaves, so does the match."""
        seat.closed = True
        if seat in self.seats:
            self.seats.remove(seat)
            if seat.pawn:
                self.reports.match.leave(seat.pawn)
                if not self.playing:
                    self.drop_match()

    def receive(self, seat: Seat, data: bytes) -> None:
        try:
            commands = seat.decoder.feed(data)
        except ProtocolError:
            return self.disconnect(seat)
        for command in commands:
            if seat.closed:
                return
            if seat.locked:
                self._unlock(seat, command)
            else:
                self._answer(seat, command)

    def step(self) -> None:
        """Play on to the next batch, and tell each living bot what it sees."""
        reports = self.reports
        reports.match.advance()
        self._batches += 1
        if reports.match.over:
            return self._finish()
        for seat in self.seats:
            seat.thinking = seat.pawn is not None and seat.pawn.health > 0
            if seat.pawn and seat.thinking:
                seat.outbox += reports.batch(seat.pawn, self._batches)

    def drop_match(self) -> None:
        if self._reports is not None:
            self._reports.match.close()
        self._reports, self._batches = None, 0

    def _unlock(self, seat: Seat, command: Message) -> None:
        if command.type == "READY":
            seat.outbox.append(encode("PASSWORD", BlockedByIP=""))
        elif command.type == "PASSWORD" and command.text("password") == self.password:
            seat.locked = False
            seat.outbox += [encode("PASSWDOK"), *self.reports.handshake(self.paused)]
        elif command.type == "PASSWORD":
            seat.outbox.append(encode("PASSWDWRONG"))
            self.disconnect(seat)

    def _answer(self, seat: Seat, command: Message) -> None:
        if command.type == "PING":
            seat.pings, seat.thinking = True, False
            seat.outbox.append(encode("PONG", Time=f"{self.reports.match.time:.2f}"))
        elif command.type == "QUIT":
            self.disconnect(seat)
        elif seat.pawn:
            if seat.pawn.health > 0:
                obey(self.reports.match, seat.pawn, command)
        elif command.type == "READY":
            seat.outbox += self.reports.handshake(self.paused)
        elif seat.control:
            self._control(command)
        elif command.type == "INIT":
            pawn = seat.pawn = self.reports.match.join(_name(command))
            pawn.outbox, pawn.leads = seat.outbox, command.flag("shouldleadtarget")
            pawn.tell("CONFCH", Id=f"{pawn.id}_CONFCH", BotId=pawn.id, Name=pawn.name)
            pawn.tell("INITED", BotId=pawn.id, HealthStart=100, HealthFull=100, GroundSpeed=SPEED)

    def _control(self, command: Message) -> None:
        game = self.reports.match
        match command.type:
            case "ADDBOT" if len(self.opponents) < game.opponents:
                self.opponents.append((_name(command), min(max(command.number("skill"), 0), 7)))
                game.join(*self.opponents[-1])
            case "PAUSE":
                paused = command.flag("pauseall") or command.flag("pausebots")
                if paused != self.paused:
                    self.paused = paused
                    self._announce(encode("PAUSED" if paused else "RESUMED"))
                    self._announce(self.reports.game_info(paused))
            case "SETGAMESPEED":
                self.speed = min(max(command.number("speed", 1), 0.01), 50)
            case "CHANGEMAP":
                self._announce(encode("MAPCHANGE", MapName=game.floor.name))
                self._finish()

    def _announce(self, line: str) -> None:
        for seat in self.seats:
            if seat.pawn or (seat.control and not seat.locked):
                seat.outbox.append(line)

    def _finish(self) -> None:
        for seat in self.playing:
            seat.outbox.append(encode("FIN"))
            seat.closed = True
            self.seats.remove(seat)
        self.drop_match()


def _name(command: Message) -> str:
    return clean(command.text("name"))[:NAME_LIMIT] or "Bot"
