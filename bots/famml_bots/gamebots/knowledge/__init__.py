"""What a deathmatch bot records, and how weapon rules follow from it."""
