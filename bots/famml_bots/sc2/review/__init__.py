"""What a game shows when it is over: build orders, fights, the chance to win, findings."""
