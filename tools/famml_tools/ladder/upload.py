"""What a home has learned, on its way to the ladder. This file travels in the zip with it."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from famml_bots.sc2.memory import Sc2Memory
from famml_bots.sc2.replays.lore import Studies
from replay_store import Store, recall, update
from replay_store.files import replacing
from replay_store.memories import inherited
from replay_store.snapshots import read_snapshot, write_snapshot

FOLDER = "famml-upload"
SNAPSHOT = "memory.arrow"
MATCHES_SENT = 50


def pack(store: Store, scratch: Path) -> dict[str, Path]:
    """The home's memory and its latest matches, by their names in the zip; none if it is empty."""
    known = update(store, Sc2Memory)
    if not store.snapshot_path(Sc2Memory.game).exists():
        return {}
    learned = set(known.episodes)
    played = store.paths(Sc2Memory.game, "play")
    sent = [played[id] for id in played if id in learned][-MATCHES_SENT:]
    state = {"revision": Sc2Memory.revision, "episodes": [path.stem for path in sent]}
    write_snapshot(scratch / SNAPSHOT, state | {"memory": known.memory.snapshot()})
    return {f"{FOLDER}/{path.name}": path for path in (scratch / SNAPSHOT, *sent)}


def take_in(store: Store, folder: Path = Path(FOLDER)) -> None:
    """Add an upload to the ladder's home, once, and leave all that the ladder has taught it.

    An empty home starts from the uploaded memory. Any other learns from the matches that are new
    to it, and takes over what replays have taught, since it learns nothing of that kind itself.
    """
    source, receipt = folder / SNAPSHOT, store.home / "upload.json"
    if not source.exists():
        return
    checksum = zlib.crc32(source.read_bytes())
    earlier = json.loads(receipt.read_bytes()) if receipt.exists() else {}
    if earlier.get("checksum") == checksum:
        return
    update(store, Sc2Memory)
    uploaded, game = read_snapshot(source), Sc2Memory.game
    is_empty = not store.snapshot_path(game).exists()
    states = {
        store.inherited_path(game): inherited(store, Sc2Memory),
        store.snapshot_path(game): recall(store, Sc2Memory),
    }
    with store.writing():  # As inherited too, since most of its episodes stay behind.
        for path, known in states.items():
            memory = _with_replays(known.memory.snapshot(), uploaded["memory"])
            mixed = uploaded | {"episodes": known.episodes, "memory": memory}
            write_snapshot(path, uploaded if is_empty else mixed)
    met = {*earlier.get("episodes", ()), *states[store.snapshot_path(game)].episodes}
    fresh = [folder / f"{id}.parquet" for id in uploaded["episodes"] if id not in met]
    for header, events in store.tables(fresh):
        store.add(header, events)
    with store.writing(), replacing(receipt) as file:
        file.write(json.dumps({"checksum": checksum, "episodes": uploaded["episodes"]}).encode())


def _with_replays(own: Mapping[str, Any], uploaded: Mapping[str, Any]) -> dict[str, Any]:
    prices = [each for each in own["requirements"] if each[0] != "replay"]
    prices += [each for each in uploaded["requirements"] if each[0] == "replay"]
    return {**own, **{key: uploaded[key] for key in Studies().snapshot()}, "requirements": prices}
