"""The match itself: its state, and what each order does to it."""
