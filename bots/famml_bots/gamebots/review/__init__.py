"""The story of a deathmatch: what is recorded for it, and how it is told."""
