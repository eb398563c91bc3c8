"""The memories of a game bot, free of files, sockets and games."""
