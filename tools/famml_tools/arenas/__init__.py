"""Practice servers: simulations behind the real wire protocols."""
