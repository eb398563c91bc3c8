"""The matches of any game: one loader of bots, one driver, and one supervisor of processes."""
