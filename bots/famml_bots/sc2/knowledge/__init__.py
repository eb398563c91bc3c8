"""The kinds of knowledge about StarCraft II, a file each, and the model of an opponent."""
