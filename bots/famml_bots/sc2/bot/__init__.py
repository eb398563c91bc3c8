"""`FammlBot`: its decisions, its tables and its body."""
