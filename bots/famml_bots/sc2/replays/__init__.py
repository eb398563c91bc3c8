"""Works through a replay's events. Nothing here needs the game or its client."""
