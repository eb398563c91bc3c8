"""Rock, paper, scissors, against an opponent with a habit."""

import random
from typing import ClassVar

from famml_bots.game import BUILTIN, Game, Setting
from famml_bots.memory import GameMemory
from famml_core import Network, Schema, Symbol

SIGNS = ("rock", "paper", "scissors")
BEATS = {"rock": "paper", "paper": "scissors", "scissors": "rock"}
ROUND = Schema(Symbol("last", SIGNS), Symbol("next", SIGNS), Symbol("ours", SIGNS))


def habits():
    """Rules such as IF last = rock THEN next = paper, about the opponent's signs."""
    return [Network("habit", ROUND.only("last", "next"), "next")]


class RoshamboMemory(GameMemory):
    game = "roshambo"

    def blank_knowledge(self, engine):  # These learn from each episode,
        return habits()

    def blank_networks(self):  # and these hold what was learned or taught, for a bot to read.
        return habits()


class Learner:
    def __init__(self, memory, seed):
        self.habits, self.draw = memory["habit"], random.Random(seed)

    def throw(self, last):
        rule = self.habits.retrieve({"last": last})
        return BEATS[rule.then["next"]] if rule else self.draw.choice(SIGNS)


class Roshambo(Game):
    name, title = "roshambo", "Rock, paper, scissors"
    memory, events, kinds = RoshamboMemory, ROUND, ("habit",)
    engines: ClassVar = {"hands": "simulated hands"}
    bots: ClassVar = {"famml": Learner}
    settings: ClassVar = {"rounds": Setting(30, "In a match.", low=1, high=10_000)}

    def play(self, match):
        seats = [seat for seat in (0, 1) if match.players[seat].kind != BUILTIN]
        bots = {s: match.bot(s, memory=match.memory(s).for_match(match.engine, "1")) for s in seats}
        draw, last, lead, events = random.Random(match.seed), ["rock", "rock"], 0, ([], [])
        for _ in range(match.settings["rounds"]):
            # The builtin player mostly throws what beats its own last sign.
            signs = [BEATS[each] if draw.random() < 0.8 else draw.choice(SIGNS) for each in last]
            for seat, bot in bots.items():
                with match.turn(seat):
                    signs[seat] = bot.throw(last[1 - seat])
                if signs[seat] not in SIGNS:
                    match.forfeit(seat, f"threw {signs[seat]!r}")
            lead += (signs[0] == BEATS[signs[1]]) - (signs[1] == BEATS[signs[0]])
            match.facts["timeline"][0].append(lead)
            for us, them in (0, 1), (1, 0):
                events[us].append({"last": last[them], "next": signs[them], "ours": signs[us]})
            last = signs
        match.decide(None if lead == 0 else int(lead < 0))
        for seat in bots:
            match.keep(seat, events[seat])
