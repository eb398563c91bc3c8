"""Episodes and memory snapshots on disk, and the reader of `.SC2Replay` files."""

from replay_store.files import StoreError
from replay_store.header import Header
from replay_store.importing import import_replays
from replay_store.journal import Journal
from replay_store.memories import copy_home, latest, prune, recall, update
from replay_store.store import Store

__all__ = [
    "Header",
    "Journal",
    "Store",
    "StoreError",
    "copy_home",
    "import_replays",
    "latest",
    "prune",
    "recall",
    "update",
]
