"""The game's API with no sockets: requests into the simulation, and responses out of it."""
