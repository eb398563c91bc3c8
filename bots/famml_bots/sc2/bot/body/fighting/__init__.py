"""How the army fights: the steps of `body.army`, from what it sees to the orders that it gives."""
