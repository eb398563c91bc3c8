"""What to make and when to attack, as memory has it."""
