"""Power cuts, simulated: whatever was not synced may be lost, or kept in part."""

import os
import random
import sys
from pathlib import Path

import pytest

from replay_store import Store, update
from replay_store.memories import prune
from tests.store_fixtures import SCHEMA, Total, header

CUTS = 200


class Disk:
    """Knows what has been synced: each file's bytes and each folder's entries, by inode."""

    def __init__(self, root):
        self.root, self.synced, self.handles = root, {}, {}

    def note(self, handle):
        self.synced[os.fstat(handle).st_ino] = self.content(self.hold(f"/proc/self/fd/{handle}"))

    def hold(self, path):
        """An open file keeps its inode, and its bytes, after it is deleted."""
        inode = Path(path).stat().st_ino
        if inode not in self.handles:
            self.handles[inode] = os.open(path, os.O_RDONLY)
        return inode

    def content(self, inode):
        path = Path(f"/proc/self/fd/{self.handles[inode]}")
        if path.is_dir():
            return {entry.name: self.hold(entry) for entry in path.iterdir()}
        return path.read_bytes()

    def cut(self, inode, copy, chance):
        """Write what a power cut at this moment might leave."""
        now = self.content(inode)
        synced = self.synced.get(inode, type(now)())
        if isinstance(now, bytes):
            kept = chance.randint(len(synced), max(len(now), len(synced)))
            torn = chance.choice([b"", bytes(len(now) - kept), chance.randbytes(len(now) - kept)])
            copy.write_bytes(now[:kept] + torn)
            return
        copy.mkdir()
        for name in sorted(now | synced):
            if entry := chance.choice([now, synced]).get(name):
                self.cut(entry, copy / name, chance)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads open files through /proc")
def test_no_power_cut_loses_a_finished_episode_or_changes_an_event(tmp_path, monkeypatch):
    (root := tmp_path / "disk").mkdir()
    disk, chance, finished, cuts, fsync = Disk(root), random.Random(1), [], {}, os.fsync

    def cut_power():
        for _ in range(5):
            copy = tmp_path / str(len(cuts))
            disk.cut(disk.hold(root), copy, chance)
            cuts[copy / "home"] = list(finished)

    with monkeypatch.context() as watched:
        watched.setattr(os, "fsync", lambda file: (cut_power(), fsync(file), disk.note(file)))
        store = Store(root / "home")
        for id in "abcd":
            with store.record(header(id=id), SCHEMA) as journal:
                for health in (1, 2, 4):
                    journal.append({"health": health})
                    journal.flush()
                cut_power()
                finished.append(journal.finish(result="victory").id)
            prune(store, Total, keep=2)
            cut_power()
    for handle in disk.handles.values():
        os.close(handle)

    assert len(cuts) >= CUTS
    for home, told in chance.sample(sorted(cuts.items()), CUTS):
        store = Store(home, warn=(warnings := []).append)
        archived = [each for _, pack in store.archived() for each in pack]
        kept = {
            h.id: (h, events) for h, events in [*store.tables(store.paths().values()), *archived]
        }
        assert {id for id, (about, _) in kept.items() if about.result} >= set(told)
        healths = [events["health"].to_pylist() for _, events in kept.values()]
        assert all(each == [1, 2, 4][: len(each)] for each in healths)
        assert update(store, Total).memory.health == sum(map(sum, healths))
        assert all(".arrows is damaged" in warning for warning in warnings)
