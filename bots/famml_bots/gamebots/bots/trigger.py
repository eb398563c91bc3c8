"""Works the trigger, for a weapon that fires while it is held and for one that fires on release."""

from famml_bots.gamebots.protocol.client import Client
from famml_bots.gamebots.protocol.world import SeenPlayer

LOAD_SECONDS = 1.0
"""How long a shot that leaves on release is loaded: two rockets, five globs or a full throw."""


class Trigger:
    def __init__(self, client: Client) -> None:
        self.client, self.world = client, client.world
        self._held: tuple[str, bool] | None = None
        self._since = 0.0

    def pull(self, enemy: SeenPlayer, alt: bool) -> None:
        """Call at each batch, to go on firing the weapon in hand."""
        world, weapon = self.world, self.world.me.weapon
        if self._held != (weapon, alt):
            self._held, self._since = (weapon, alt), world.time
        mode = world.level.modes.get((weapon, alt))
        if mode and mode.on_release and world.time - self._since >= LOAD_SECONDS:
            self.release()
        else:
            self.client.shoot(enemy, alt)

    def release(self) -> None:
        if self._held:
            self.client.stop_shooting()
        self._held = None
