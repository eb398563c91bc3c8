"""GameBots2004 from the client's side: the connection, and what its messages tell of the game."""
