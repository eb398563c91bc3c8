"""The maps that can be played: built in, or captured from the real game."""
