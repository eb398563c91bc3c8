"""What a home has learned, on its way to the ladder and into the home there."""

import json
import zlib
from pathlib import Path

from famml_bots.sc2.memory import Sc2Memory
from famml_core.schema.rules import TAUGHT
from replay_store import Store, latest, update
from replay_store.files import FORMAT, replacing
from replay_store.memories import Remembered, inherited, load, save

FOLDER = "famml-upload"
SNAPSHOT = "memory.arrow"
MATCHES_SENT = 50


def pack(store: Store, scratch: Path) -> dict[str, Path]:
    """The home's memory and its latest matches, by their names in the zip.

    An empty memory goes too: it takes back a taught rule that has been forgotten since.
    """
    known = latest(store, Sc2Memory)
    learned = set(known.episodes)
    played = store.paths(Sc2Memory.game, "play")
    sent = [played[id] for id in played if id in learned][-MATCHES_SENT:]
    save(Remembered(known.memory, [path.stem for path in sent]), scratch / SNAPSHOT)
    return {f"{FOLDER}/{path.name}": path for path in (scratch / SNAPSHOT, *sent)}


def take_in(store: Store, folder: Path = Path(FOLDER)) -> None:
    """Add an upload to the ladder's home, once, and leave all that the ladder has taught it.

    An empty home starts from the uploaded memory. Any other learns from the matches that are new
    to it, and takes over what replays and its author have taught.
    """
    source, receipt, game = folder / SNAPSHOT, store.home / "upload.json", Sc2Memory.game
    if not source.exists():
        return
    checksum = zlib.crc32(source.read_bytes())
    if receipt.exists() and json.loads(receipt.read_bytes()).get("checksum") == checksum:
        return
    uploaded, own = load(Sc2Memory, source), update(store, Sc2Memory)
    is_empty = not store.snapshot_path(game).exists()
    # As inherited too, since most of its episodes stay behind.
    places = {
        store.inherited_path(game): inherited(store, Sc2Memory),
        store.snapshot_path(game): own,
    }
    with store.writing():
        for path, known in places.items():
            known.memory.adopt(uploaded.memory, "replay", TAUGHT)
            save(uploaded if is_empty else known, path)
    fresh = [folder / f"{id}.parquet" for id in uploaded.episodes if id not in own.episodes]
    for header, events in store.tables(fresh):
        store.add(header, events)
    with store.writing(), replacing(receipt) as file:
        file.write(json.dumps({"format": FORMAT, "checksum": checksum}).encode())
