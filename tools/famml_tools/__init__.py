"""The `famml` command, and the practice servers behind it."""
