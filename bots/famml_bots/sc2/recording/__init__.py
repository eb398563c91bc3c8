"""A live match becomes events: the mixin, and what it watches."""
