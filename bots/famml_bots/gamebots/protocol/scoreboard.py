"""The scores, counted from each death since the bot joined. The server's own come a second late."""

from collections import Counter

from famml_bots.gamebots.codec import Message


def death(event: Message, me: str) -> tuple[str, str] | None:
    """The ids of a death's victim and killer. One whom no one killed has killed itself."""
    if event.type != "DIE" and (event.type != "KIL" or event.text("Id") == me):
        return None
    victim, killer = me if event.type == "DIE" else event.text("Id"), event.text("Killer")
    return victim, victim if killer in ("", "None") else killer


class Scoreboard:
    def __init__(self) -> None:
        self._ours, self._theirs = 0, Counter[str]()

    @property
    def lead(self) -> int:
        """Over the best of the other players that have killed or died."""
        return self._ours - max(self._theirs.values(), default=0)

    def count(self, victim: str, killer: str, me: str) -> None:
        points = -1 if killer == victim else 1
        if killer == me:
            self._ours += points
        else:
            self._theirs[killer] += points
        if victim != me:
            self._theirs[victim] += 0
