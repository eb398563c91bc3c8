"""One connection's conversation, from the greeting on: bytes in, bytes out. No I/O."""

from famml_bots.gamebots.codec import Decoder, Message, ProtocolError, encode
from famml_bots.gamebots.protocol.level import Level
from famml_bots.gamebots.protocol.world import World

HANDSHAKE_LIMIT = 200_000
"""Lines before the bot has joined."""


class Refused(ConnectionError):
    """The server will not have this client, and asking again would not help."""


class Session:
    """Joins as a bot and then feeds `world`; with no `name`, it joins the control port."""

    def __init__(self, world: World, name: str | None, password: str | None = None) -> None:
        self.world, self.name, self.password = world, name, password
        self.joined = False
        self._decoder = Decoder()
        self._outbox: list[str] = []
        self._handshake: list[Message] | None = []

    def send(self, kind: str, /, **fields: object) -> None:
        self._outbox.append(encode(kind, **fields))

    def outgoing(self) -> bytes:
        """All that is waiting to be sent."""
        lines, self._outbox = self._outbox, []
        return "".join(lines).encode(errors="replace")

    def receive(self, data: bytes) -> None:
        for message in self._decoder.feed(data):
            if self._handshake is None:
                self.world.update(message)
                self.joined |= message.type == "INITED"
            else:
                self._shake_hands(message, self._handshake)

    def _shake_hands(self, message: Message, handshake: list[Message]) -> None:
        match message.type:
            case "HELLO_BOT" | "HELLO_CONTROL_SERVER":
                if (message.type == "HELLO_BOT") != (self.name is not None):
                    raise Refused(f"this is the {'control' if self.name else 'bot'} port")
                if message.flag("ServerFull"):
                    raise ConnectionError("the server is full")
                self.send("READY")
            case "PASSWORD":
                if self.password is None:
                    raise Refused("the server wants a password")
                self.send("PASSWORD", Password=self.password)
            case "PASSWDWRONG":
                raise Refused("the password is wrong")
            case "EHS":
                self.world.enter(Level(handshake))
                self._handshake, self.joined = None, self.name is None
                if self.name is not None:
                    # Tells a lock-step server, before the first batch, that this bot answers each.
                    self.send("PING")
                    self.send("INIT", Name=self.name, ShouldLeadTarget=True, ManualSpawn=False)
            case _ if len(handshake) == HANDSHAKE_LIMIT:
                raise ProtocolError(f"the handshake has no end within {HANDSHAKE_LIMIT:,} lines")
            case _:
                handshake.append(message)
