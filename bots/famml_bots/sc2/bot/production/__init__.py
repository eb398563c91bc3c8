"""From a list of things wanted to the orders that make them."""
