"""The mods that were added to a game, from the files that `replay.details` says it loaded."""

import hashlib
import re

from replay_store.sc2replay.versioned import Value, field

_HANDLES, _PATHS = 10, 14
_DIGEST = slice(8, None)  # A handle starts with a kind of file and a region.
_SHOWN_BYTES = 6

# The game's own data has no file on Battle.net, and is listed by a hash of its name.
_OWN_DIGESTS = {
    hashlib.sha256(f"Standard Data: {name}.SC2Mod".encode()).digest()
    for name in ("Core", "Liberty", "Swarm", "Void")
}
_OWN_PATH = re.compile(r"Mods[/\\](Core|Liberty|Swarm|Void)(Multi)?\.SC2Mod", re.IGNORECASE)


def read_mods(details: Value) -> tuple[str, ...]:
    """Each one's path in a local game. Battle.net gives no names, so there it is a hash."""
    digests = [handle[_DIGEST] for handle in _blobs(details, _HANDLES)]
    # Every game on Battle.net loads the season's balance first, and its teams and map last.
    added = [digest for digest in digests if digest not in _OWN_DIGESTS][1:-2]
    paths = (path.decode(errors="replace") for path in _blobs(details, _PATHS))
    return (
        *(digest[:_SHOWN_BYTES].hex() for digest in added),
        *(path for path in paths if not _OWN_PATH.fullmatch(path)),
    )


def _blobs(details: Value, number: int) -> list[bytes]:
    listed = field(details, number)
    return [each for each in listed if isinstance(each, bytes)] if isinstance(listed, list) else []
