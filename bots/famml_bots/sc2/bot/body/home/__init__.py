"""What keeps the bases: the wall, Bunkers, repairs and creep."""
