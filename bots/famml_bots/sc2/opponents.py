"""What is remembered of each opponent: what they made and when, and what worked against them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from famml_core import Episode, Number, ProceduralMemory, Schema, Symbol
from replay_store.sc2replay import LOOPS_A_SECOND

MATCHES_KEPT = 40
OPPONENTS_KEPT = 500

REWARDS = {"victory": 1.0, "tie": 0.4, "defeat": 0.0}
UNTRIED_OPENING = 0.65
"""One loss sends the bot on from a new opening. One that has often won survives it."""
FADING = 0.8
"""How much a match counts against the one after it, since opponents change."""


@dataclass
class Meeting:
    """One match against an opponent, in brief."""

    race: str
    """Ours."""
    result: str | None
    seconds: float
    opening: str | None = None
    """Those of several choices are joined by a line break."""
    first_seen: dict[str, float] = field(default_factory=dict)
    army_seen: list[tuple[float, float]] = field(default_factory=list)
    """The second and the supply of each fighter seen in the first minutes."""
    attacks: list[tuple[int, float]] = field(default_factory=list)
    """Our army's supply at each attack, and the share of the losses that were theirs."""

    @classmethod
    def of(cls, episode: Episode) -> "Meeting":
        about = episode.about
        meeting = cls(about["players"][0]["race"], about.get("result"), about.get("seconds") or 0)
        for event in episode:
            second = round((event.get("loop") or 0) / LOOPS_A_SECOND, 1)
            meeting.seconds = max(meeting.seconds, second)
            match event.get("event"):
                case "opening":
                    meeting.opening = "\n".join(filter(None, [meeting.opening, event["action"]]))
                case "attack" if event["reward"] is not None:
                    meeting.attacks.append((event["army"], event["reward"]))
                case "seen":
                    meeting.first_seen.setdefault(event["enemy"], second)
                    if event["enemy_supply"] and second < 360:
                        meeting.army_seen.append((second, event["enemy_supply"]))
        return meeting


class Dossier:
    """One opponent's past matches, the latest last, and what follows from them."""

    def __init__(self, meetings: Sequence[Meeting], race: str) -> None:
        self.meetings = meetings
        self._ours = [each for each in meetings if each.race == race]

    def openings(self, names: Sequence[str]) -> dict[str, float]:
        """The value of each opening, by playing the results back into a procedural memory."""
        state = Schema(Symbol("start", [True]))
        memory = ProceduralMemory(state, names, initial=UNTRIED_OPENING, rate=0.25, discount=0)
        for each in self._ours:
            # A crash is no verdict on an opening, but one that keeps crashing must not be repeated.
            for name in {*(each.opening or "").split("\n")} & {*names}:
                memory.reinforce({"start": True}, name, REWARDS.get(each.result or "", 0.4))
        return dict(zip(names, memory.values({"start": True}).tolist(), strict=True))

    def attacks(self) -> ProceduralMemory:
        """What attacking with an army of some size has been worth. An even trade is 0.5."""
        state = Schema(Number("army", 0, 200, whole=True, clip=True))
        memory = ProceduralMemory(state, ["attack"], vigilance=0.93, initial=0.55, rate=0.3)
        for army, reward in (attack for each in self._ours for attack in each.attacks):
            memory.reinforce({"army": army}, "attack", reward)
        return memory

    def shown(self, name: str, second: float) -> tuple[float, float]:
        """In how many matches they had shown a unit by then, and how many could tell. Both fade."""
        hits = matches = 0.0
        for each in self.meetings:
            hit = each.first_seen.get(name, second + 1) <= second
            if hit or each.seconds >= second:
                hits, matches = hits * FADING + hit, matches * FADING + 1
        return hits, matches

    def army(self, second: float) -> float:
        """The army supply that they have lately shown by then."""
        latest = self.meetings[-3:]
        total = sum(size for each in latest for at, size in each.army_seen if at <= second)
        return total / max(len(latest), 1)


class Opponents:
    """Keeps the latest matches against the latest opponents, so that its size levels off."""

    def __init__(self) -> None:
        self._meetings: dict[tuple[str, str], list[Meeting]] = {}

    def absorb(self, episode: Episode) -> None:
        if opponent := episode.about.get("about", {}).get("opponent"):
            earlier = self._meetings.pop((episode.engine, opponent), [])
            meetings = [*earlier, Meeting.of(episode)]
            self._meetings[episode.engine, opponent] = meetings[-MATCHES_KEPT:]
            if len(self._meetings) > OPPONENTS_KEPT:
                del self._meetings[next(iter(self._meetings))]

    def dossier(self, engine: str, opponent: str, race: str) -> Dossier:
        """`race` is ours. The practice server's opponents are not the real game's."""
        return Dossier(self._meetings.get((engine, opponent), []), race)

    def snapshot(self) -> list[Any]:
        return [[*key, [dict(vars(m)) for m in each]] for key, each in self._meetings.items()]

    def restore(self, snapshot: Sequence[tuple[str, str, Sequence[Mapping[str, Any]]]]) -> None:
        self._meetings = {
            (engine, opponent): [Meeting(**each) for each in meetings]
            for engine, opponent, meetings in snapshot
        }
