"""A broker's URL. Nothing here shows its credentials: not `str`, not `repr`, not an error."""

import os
import ssl
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from famml_tools.errors import Usage

PORTS = {"mqtt": 1883, "mqtts": 8883}
FORM = "mqtt[s]://[USER:PASSWORD@]HOST[:PORT][/PREFIX][?ca=FILE&cert=FILE&key=FILE]"


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    prefix: str
    username: str | None = field(repr=False)
    password: str | None = field(repr=False)
    tls: ssl.SSLContext | None = field(repr=False)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    @classmethod
    def parse(cls, url: str) -> "Address":
        """`FAMML_MQTT_PASSWORD` stands in for a password, which other users can see in a URL."""
        malformed = Usage(
            f"write the broker as {FORM}, with / ? # @ in a password as %2F %3F %23 %40"
        )
        try:
            parts = urlsplit(url if "://" in url else f"mqtt://{url}")
            port = parts.port or PORTS[parts.scheme]
            files = dict(parse_qsl(parts.query, strict_parsing=True))
            (parts.hostname or "").encode("idna")
        except (ValueError, KeyError):
            raise malformed from None
        prefix = unquote(parts.path).strip("/") or "famml"
        if (
            parts.scheme not in PORTS
            or not parts.hostname
            or parts.fragment
            or "@" in parts.path + parts.query  # The rest of a password, cut at a / or ?.
            or set(prefix) & set("#+\0")
            or files.keys() - {"ca", "cert", "key"}
        ):
            raise malformed
        if files and parts.scheme != "mqtts":
            raise Usage("certificates need mqtts://, since mqtt:// is not encrypted")
        password = parts.password and unquote(parts.password)
        return cls(
            parts.hostname,
            port,
            prefix,
            parts.username and unquote(parts.username),
            password or os.environ.get("FAMML_MQTT_PASSWORD"),
            _tls(files) if parts.scheme == "mqtts" else None,
        )


def _tls(files: dict[str, str]) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=files.get("ca"))
        if "cert" in files:
            context.load_cert_chain(files["cert"], files.get("key"))
    except OSError as error:
        raise Usage(f"cannot load {', '.join(files.values())}: {error.strerror}") from None
    return context
