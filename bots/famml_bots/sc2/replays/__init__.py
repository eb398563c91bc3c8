"""What a replay's events teach about the game. Nothing here needs the game or its client."""
