"""Episodes and memory snapshots on disk, and the reader of `.SC2Replay` files."""
