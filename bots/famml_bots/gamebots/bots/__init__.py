"""The deathmatch bots: one body, and their choices of behaviour and weapon."""
