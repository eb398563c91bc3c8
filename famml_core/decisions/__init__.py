"""Any decision of any bot, learned from the matches in which it was made."""

import math
import random
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from famml_core.decisions import taught, tuning
from famml_core.decisions.matches import (
    EVENTS,
    Choice,
    Facts,
    Kinds,
    Match,
    Value,
    label,
    number,
    plain,
)
from famml_core.decisions.opponent import COUNTERING
from famml_core.decisions.options import Offer
from famml_core.decisions.outlook import Estimate, Outlook
from famml_core.decisions.playback import Playback
from famml_core.memory.episodic import EpisodicMemory
from famml_core.schema.parsing import first_sound
from famml_core.schema.rules import Rule

Option = TypeVar("Option")

EVENTS_A_MATCH = 250
"""With more than this on average, fewer matches than `capacity` are remembered."""
OPTIONS_KEPT = 200


class Outcome(NamedTuple):
    """The matches in which an option was chosen, and the latest reason for it."""

    decision: str
    option: str
    games: int
    wins: int
    losses: int
    reason: str


class Decisions:
    """Chooses among options, and learns from what follows, against this opponent and their like.

    >>> mind = Decisions(seed=1)
    >>> for _ in range(3):
    ...     mind.begin("bot7", {"race": "Zerg"})
    ...     opening = mind.choose("opening", ["macro", "safe"])
    ...     mind.note(first_attack=150.0, air=False)
    ...     mind.end(1.0 if opening == "safe" else 0.0)
    ...     print(opening)
    macro
    safe
    safe

    A `frozen` one takes the best that it knows, tries nothing and learns nothing. It remembers the
    last `capacity` matches. Bad input raises a `ValueError` and changes nothing.
    """

    def __init__(
        self, seed: int | None = None, *, frozen: bool = False, capacity: int = 4000
    ) -> None:
        if not capacity >= 1:
            raise ValueError(f"capacity must be 1 match or more, not {capacity}")
        self.frozen, self.capacity, self.seed = frozen, capacity, seed
        self.episodes = EpisodicMemory(EVENTS, capacity=10**9, decay=0, merge=False)
        self.taught: list[Rule] = []
        self.kinds = Kinds()
        self.offered: dict[str, list[str]] = {}
        """Each decision's options, the latest first."""
        self.match: Match | None = None
        """The one under way, with each choice so far and its reason."""
        self._outlooks: dict[str, Outlook] = {}  # against the opponent of the match under way
        self._settled = 0
        self._made: dict[str, list[int]] = {}  # the matches with a decision: when settled, and now
        self._playback: Playback | None = None

    def __len__(self) -> int:
        return len(self.episodes)

    def begin(self, opponent: str, context: Mapping[str, Any] | None = None) -> None:
        """Start a match, with the facts known beforehand. One that never ended is dropped.

        Playback and recall happen here, so that the choices are quick.
        """
        name = label(plain("opponent", opponent))
        self.match = Match(name, self.kinds.checked({} if context is None else context))
        self._outlooks = {}
        self._recall()

    def choose(
        self, name: str, options: Iterable[Option], context: Mapping[str, Any] | None = None
    ) -> Option:
        """One of the options, which are names or numbers; of equals, the first.

        `context` is what is known now, beside the facts of the match so far.
        """
        match = self._running("choose")
        if not isinstance(name, str) or not name:
            raise ValueError(f"a decision's name is text, such as 'opening', not {name!r}")
        is_list = isinstance(options, Iterable) and not isinstance(options, str | bytes)
        if not (offered := [*options] if is_list else []):
            raise ValueError(f"decision {name}: give a list of one option or more, not {options!r}")
        offer = _offer(*(plain(f"option of {name}", each) for each in offered))
        earlier: Facts = {
            f"chose_{each.decision}": label(each.option) for each in match.choices[-50:]
        }
        known = self.kinds.admitted(earlier) | match.facts
        known |= self.kinds.checked({} if context is None else context)
        place, reason = self._as_taught(name, offer, known) or self._as_learned(name, offer, known)
        match.choices.append(Choice(name, offer.values[place], known, reason, offer.labels))
        return offered[offer.given[place]]

    def note(self, /, **facts: Any) -> None:
        """Add facts of this match: numbers, text or truths, under any names. `None` is unknown."""
        self._running("note").facts |= self.kinds.checked(facts)

    def reward(self, name: str, value: float) -> None:
        """Credit a decision's choices since its last reward by this, in place of the result.

        More is better, on any scale. With no choice since, it replaces the last choice's reward.
        """
        self._running("reward").reward(name, value)

    def end(self, result: float) -> None:
        """Finish the match with its result, from 0 for a loss to 1 for a win, and learn from it."""
        match = self._running("end")
        if not 0 <= (result := number("result", result)) <= 1:
            raise ValueError(f"result: expected a number from 0 to 1, not {result}")
        self.match = None
        if not self.frozen:
            self.learn(replace(match, result=result, id=f"match {self._count + 1}"))

    def learn(self, match: Match) -> None:
        """Remember a match that was recorded. A fact that has another type here is left out."""
        choices = [replace(c, context=self.kinds.admitted(c.context)) for c in match.choices]
        match = replace(match, facts=self.kinds.admitted(match.facts), choices=choices)
        self.episodes.absorb(match.episode())
        self._outlooks = {}
        for each in choices:
            labels = dict.fromkeys([*each.offered, *self.offered.get(each.decision, ())])
            self.offered[each.decision] = [*labels][:OPTIONS_KEPT]
        due = False
        for name in dict.fromkeys(each.decision for each in choices):
            made = self._made.setdefault(name, [0, 0])
            made[1] += 1
            due |= made[1] - made[0] >= made[0] * tuning.GROWTH
        count = self._count
        if due or count - self._settled >= self.capacity * tuning.LONGEST_WAIT:
            self._settled, self._playback = count, None
            self._made = {name: [now, now] for name, (_, now) in self._made.items()}
            while len(self) > self.capacity or (
                len(self) > 1 and self.episodes.size > self.capacity * EVENTS_A_MATCH
            ):
                self.episodes.forget(next(iter(self.episodes)))

    def against(self, opponent: str) -> list[Outcome]:
        """How each option of each decision has done against an opponent."""
        found: dict[tuple[str, str], list[tuple[float, str]]] = {}
        for about in (self.episodes.origin(id).about for id in self.episodes):
            for name, option, reason in about["choices"] if about["opponent"] == opponent else ():
                found.setdefault((name, option), []).append((about["result"], reason))
        outcomes = []
        for key, met in sorted(found.items()):
            results, reasons = zip(*met, strict=True)
            wins, losses = results.count(1), results.count(0)
            outcomes.append(Outcome(*key, len(met), wins, losses, reasons[-1]))
        return outcomes

    def teach(self, text: str) -> Rule:
        """Add a rule such as "IF first_attack <= 200 THEN opening = safe", to override learning.

        A fact that this match has not shown yet has the value that is typical of the opponent.
        """
        rule = first_sound([taught.reading(text, self.kinds, self.offered)])
        self.taught = taught.with_rule(self.taught, rule)
        return rule

    def rules(self) -> list[Rule]:
        """Those taught, and then those learned."""
        playback = self._played_back()
        return [*self.taught, *(playback.rules() if playback else ())]

    def snapshot(self) -> dict[str, Any]:
        """All but the match under way, as arrays and JSON values."""
        return {
            "episodes": self.episodes.snapshot(),
            "taught": [rule.saved() for rule in self.taught],
            "kinds": dict(self.kinds),
            "offered": dict(self.offered),
            "settled": self._settled,
            "made": {name: [*made] for name, made in self._made.items()},
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.episodes.restore(snapshot["episodes"])
        self.taught = [*map(Rule.restored, snapshot["taught"])]
        self.kinds, self.offered = Kinds(snapshot["kinds"]), dict(snapshot["offered"])
        self._made = {name: [*made] for name, made in snapshot["made"].items()}
        self._settled, self._playback, self.match = snapshot["settled"], None, None

    @property
    def _count(self) -> int:
        """Of all the matches learned, forgotten or not."""
        return len(self) + self.episodes.forgotten

    def _running(self, call: str) -> Match:
        if self.match is None:
            raise ValueError(f"no match is under way: call begin before {call}")
        return self.match

    def _played_back(self) -> Playback | None:
        if self._playback is None and next(iter(self.episodes), self._settled) < self._settled:
            self._playback = Playback(self.episodes, self._settled, self.kinds)
        if self._playback:
            self._playback.catch_up()
        return self._playback

    def _recall(self) -> Playback | None:
        if (playback := self._played_back()) and not self._outlooks:
            match, cases = self._running("choose"), playback.cases
            against = cases.word(match.opponent), cases.row(match.facts)
            self._outlooks = {n: Outlook(each, *against) for n, each in playback.decisions.items()}
        return playback

    def _as_taught(self, name: str, offer: Offer, known: Facts) -> tuple[int, str] | None:
        if not self.taught:
            return None
        opponent = self._running("choose").opponent
        habits = self._playback.habits(opponent) if self._playback else {}
        found = taught.applying(
            self.taught, name, offer.labels, habits | {"opponent": opponent} | known
        )
        return found and (found[0], f"taught: {found[1]}")

    def _as_learned(self, name: str, offer: Offer, known: Facts) -> tuple[int, str]:
        if len(offer) == 1:
            return 0, "the only option"
        match, playback = self._running("choose"), self._recall()
        if not playback or name not in self._outlooks:
            return 0, "the first option, since nothing is known yet"
        cases, outlook = playback.cases, self._outlooks[name]
        found = outlook.estimate(offer, cases.row(match.facts), cases.row(known))
        counters = bool(outlook.accounts.belief[COUNTERING] > 0.5)
        bonus = 0 if self.frozen else self._curiosity(found, outlook.met.number, counters)
        place = int((found.value + bonus).round(9).argmax())
        reason = (
            _reason(found, offer.labels, place)
            + "; they seem to counter our last choice" * counters
        )
        rule = playback.rule(name, found.condition) if found.condition else None
        agrees = rule and rule.then[name] == offer.labels[place]
        return place, f"{rule}; {reason}" if agrees else reason

    def _curiosity(self, found: Estimate, meetings: int, counters: bool) -> Any:
        """What trying each option may teach. Against one who counters, chance has a say too."""
        curiosity = tuning.CURIOSITY + tuning.PATIENCE * math.log1p(meetings)
        bonus = found.doubt * (curiosity + tuning.SHARING * found.shared)
        if counters:
            draw = random.Random(
                f"{self.seed} {self._count} {len(self._running('choose').choices)}"
            )
            bonus += found.doubt * [draw.gauss(0, tuning.CAPRICE) for _ in bonus]
        return bonus


@lru_cache(maxsize=64, typed=True)
def _offer(*values: Value) -> Offer:
    return Offer(values)


def _reason(found: Estimate, labels: list[str], place: int) -> str:
    values = found.value.tolist()
    rival = max((each for each in range(len(values)) if each != place), key=values.__getitem__)
    worth = {each: min(max(values[each], 0), 1) for each in (place, rival)}
    verdict = "worth" if values[place] >= values[rival] - 1e-9 else "worth a try at"
    own, like = found.own[place], round(found.like[place])
    basis = f"from {own} against this opponent and {like} like choices"
    basis = basis if own or like else "not yet tried against this opponent or their like"
    return f"{verdict} {worth[place]:.2f} ({labels[rival]} {worth[rival]:.2f}), {basis}"
