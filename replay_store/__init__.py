"""Episodes and memory snapshots on disk, and the reader of `.SC2Replay` files."""

from typing import TYPE_CHECKING

from famml_core.exports import exports

if TYPE_CHECKING:
    from replay_store.files import StoreError
    from replay_store.header import Header
    from replay_store.importing import import_replays
    from replay_store.journal import Journal
    from replay_store.memories import copy_home, latest, prune, recall, update
    from replay_store.spreading import on_all_cores
    from replay_store.store import Store

__all__ = [
    "Header",
    "Journal",
    "Store",
    "StoreError",
    "copy_home",
    "import_replays",
    "latest",
    "on_all_cores",
    "prune",
    "recall",
    "update",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = exports(
        __name__,
        {
            "files": "StoreError",
            "header": "Header",
            "importing": "import_replays",
            "journal": "Journal",
            "memories": "copy_home latest prune recall update",
            "spreading": "on_all_cores",
            "store": "Store",
        },
    )
