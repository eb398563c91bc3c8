"""A connection to a broker, kept up by a thread of its own, so that no caller ever waits on it."""

import asyncio
import logging
import threading
from collections import OrderedDict
from collections.abc import Callable
from itertools import islice

import aiomqtt
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from famml_tools.live.address import Address

KEPT_MESSAGES, KEPT_BYTES = 10_000, 64 << 20
LARGEST = 8 << 20
"""The broker is told to send no larger message."""
EXPIRY = 24 * 3600
TIMEOUT, FIRST_WAIT, LONGEST_WAIT = 5.0, 0.25, 4.0
BEAT = 0.05
AT_ONCE = 10

_quiet = logging.getLogger(__name__)
_quiet.disabled = True  # aiomqtt logs what it also raises.


class Link:
    """What is posted is retained by the broker for a day, and posted again after each reconnection.

    So a broker that restarts with an empty memory loses nothing, and a late reader catches up.
    Readers must expect a message twice.
    """

    def __init__(self, address: Address, warn: Callable[[str], object]) -> None:
        self.address, self._warn = address, warn
        self._listeners: dict[str, Callable[[str, bytes], object]] = {}
        self.connected = threading.Event()
        self.refusal: str | None = None
        """Why the broker will not have us, if that is the trouble."""
        self._lock = threading.Lock()
        self._kept: OrderedDict[str, bytes] = OrderedDict()
        self._unsent: OrderedDict[str, bytes] = OrderedDict()
        self._passing: dict[str, bytes] = {}
        self._size = self._dropped = 0
        self._closed, self._drained = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)
        self._thread.start()

    def post(self, topic: str, payload: bytes) -> None:
        """To be delivered at least once. Past the limits, the oldest message is given up."""
        with self._lock:
            self._size += len(payload) - len(self._kept.pop(topic, b""))
            self._kept[topic] = self._unsent[topic] = payload
            self._drained.clear()
            while len(self._kept) > KEPT_MESSAGES or self._size > KEPT_BYTES:
                oldest, old = self._kept.popitem(last=False)
                self._size -= len(old)
                self._dropped += self._unsent.pop(oldest, None) is not None

    def flash(self, topic: str, payload: bytes) -> None:
        """Of passing interest: a newer one replaces it, and it may be lost."""
        with self._lock:
            self._passing[topic] = payload

    def listen(self, topics: str, hear: Callable[[str, bytes], object]) -> None:
        """`hear` is called on the link's thread, with the topic and the payload."""
        self._listeners = self._listeners | {f"{self.address.prefix}/{topics}": hear}

    def close(self, patience: float = TIMEOUT) -> None:
        if self._unsent:
            self._drained.wait(patience)
        self._closed.set()
        if self.connected.is_set():
            self._thread.join(1)
        if lost := len(self._unsent) + self._dropped:
            self._warn(f"The broker at {self.address} did not get {lost:,} of the messages.")

    def _run(self) -> None:
        # paho watches its socket, which Windows' usual event loop cannot do.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            wait, warned = FIRST_WAIT, False
            while not self._closed.is_set():
                try:
                    runner.run(self._converse())
                except* (aiomqtt.MqttError, OSError) as errors:
                    if self.connected.is_set():
                        wait, warned = FIRST_WAIT, False
                    self.connected.clear()
                    error = errors.exceptions[0]
                    if getattr(getattr(error, "rc", None), "value", 0) in (134, 135):
                        self.refusal = "it refused the user name or the password"
                    if not warned and not self._closed.is_set():
                        reason = self.refusal or error
                        self._warn(f"No broker at {self.address} ({reason}); still trying.")
                    warned = True
                self._closed.wait(wait)
                wait = min(2 * wait, LONGEST_WAIT)

    async def _converse(self) -> None:
        address = self.address
        client = aiomqtt.Client(
            address.host,
            address.port,
            username=address.username,
            password=address.password,
            tls_context=address.tls,
            protocol=aiomqtt.ProtocolVersion.V5,
            properties=_properties(PacketTypes.CONNECT, MaximumPacketSize=LARGEST + 4096),
            timeout=TIMEOUT,
            keepalive=15,
            logger=_quiet,
        )
        async with client, asyncio.TaskGroup() as tasks:
            with self._lock:
                self._unsent = self._kept.copy()
            self.refusal = None
            self.connected.set()
            listening, subscribed = tasks.create_task(self._receive(client)), set[str]()
            while not self._closed.is_set():
                for topics in self._listeners.keys() - subscribed:
                    # At QoS 1 a broker queues only so many retained messages, and drops the rest.
                    await client.subscribe(topics, qos=0)
                    subscribed.add(topics)
                await self._send(client)
            listening.cancel()

    async def _receive(self, client: aiomqtt.Client) -> None:
        async for message in client.messages:
            topic = message.topic.value.removeprefix(f"{self.address.prefix}/")
            for topics, hear in self._listeners.items():
                if message.topic.matches(topics):
                    hear(topic, message.payload)

    async def _send(self, client: aiomqtt.Client) -> None:
        with self._lock:
            passing, self._passing = self._passing, {}
            batch = list(islice(self._unsent.items(), AT_ONCE))
            if not batch:
                self._drained.set()
        for topic, payload in passing.items():
            await client.publish(f"{self.address.prefix}/{topic}", payload)
        await asyncio.gather(*(self._deliver(client, *each) for each in batch))
        if not batch:
            await asyncio.sleep(BEAT)

    async def _deliver(self, client: aiomqtt.Client, topic: str, payload: bytes) -> None:
        expiry = _properties(PacketTypes.PUBLISH, MessageExpiryInterval=EXPIRY)
        whole = f"{self.address.prefix}/{topic}"
        await client.publish(whole, payload, qos=1, retain=True, properties=expiry)
        with self._lock:
            if self._unsent.get(topic) is payload:
                del self._unsent[topic]


def _properties(packet: int, **values: int) -> Properties:
    properties = Properties(packet)  # type: ignore[no-untyped-call]
    for name, value in values.items():
        setattr(properties, name, value)
    return properties
