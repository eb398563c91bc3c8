"""What the opponent has that we have not seen: one query on a graphical memory."""
