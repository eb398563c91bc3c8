"""Tech rules: what must stand before a thing can be made.

That one thing always comes before another proves nothing: professionals always have an Orbital
Command before a Thor. In a match, the game's refusals show what is needed. In replays, these do:

- The building that a unit came out of, or grew from, is known outright.
- Players wait for a prerequisite, so the delay from it to the order has a hard edge at zero.
- Many players all had a building first, at times when players seldom have one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from famml_bots.memory import Estimator
from famml_bots.noticing import Noticing
from famml_bots.sc2.recording.events import RESOURCES
from famml_bots.sc2.replays.firsts import CYCLE, FINISHED, MAKER, STARTED, firsts
from famml_bots.sc2.replays.game import ReplayGame, fingerprint
from famml_bots.sc2.roster import LAB, ROSTERS, STRUCTURES
from famml_core import Episode, Rule
from famml_core.arrays import Bools, Doubles, Ints
from famml_core.memory.precedence import is_release, release
from famml_core.schema.rules import EVIDENCE_KEPT, remember, wilson
from replay_store.sc2replay import LOOPS_A_SECOND

KEPT = 1000
"""Sides of replays, for each race. Those of the oldest versions make room."""
AT_ONCE = 6.0
"""Seconds within which an order counts as having waited for a building."""
MOMENTS = 5
"""At how many different times of the game that must have happened. One build order, played again
and again, repeats its coincidences."""
MOMENT_SECONDS = 2.0
OUTVOTED = 50
"""How many orders given at once excuse one that came early, as from a mod or a stolen worker."""
FEWEST_GAMES = 3
FEWEST_PLAYERS = 6
LUCK, COMMON = 1e-4, 0.7
"""A building that all of them had first is needed, if chance explains that less often than `LUCK`,
and no more than the share `COMMON` of other players had one by then."""
LAB_GAMES = 15
"""A unit needs its maker's Tech Lab if so many games made it, and none without one. Labs are too
common for the test of chance, but half of all such units need one."""
_CHRONO_BOOST = {"Protoss": 1.5}


class Side(NamedTuple):
    """One player's game."""

    id: str
    version: str
    player: int
    seconds: float
    firsts: Ints


class Refusal(NamedTuple):
    """An order that failed for no stated cause, with this bank and these kinds of building."""

    bank: Mapping[str, float]
    had: frozenset[str]

    def includes(self, other: "Refusal") -> bool:
        """Whether the other's situation was no better."""
        return other.had <= self.had and all(other.bank[n] <= self.bank[n] for n in self.bank)


@dataclass
class Attempts:
    """The evidence on one order in one version."""

    always: frozenset[str] | None = None
    """What stood at every order that went through; `None` until one has."""
    refusals: list[Refusal] = field(default_factory=list)
    accepted: int = 0
    episodes: list[str] = field(default_factory=list)

    def suspects(self, price: Mapping[str, float]) -> list[frozenset[str]]:
        """For each refusal that the price does not explain, what was lacking: one is needed."""
        affordable = (r for r in self.refusals if all(r.bank[n] >= price[n] for n in price))
        return [self.always - each.had for each in affordable] if self.always else []

    def note(self, refusal: Refusal | None, had: frozenset[str], times: int = 1) -> None:
        """An order went through while these were `had`, so many times, or else it was refused."""
        if refusal is None:
            self.always = had if self.always is None else self.always & had
            self.accepted += times
            self.refusals = [each for each in self.refusals if not self.always <= each.had]
        elif self.always is not None and self.always <= had:
            pass  # It lacked nothing, so it was about money or a passing mishap.
        elif not any(old.includes(refusal) for old in self.refusals):
            self.refusals = [old for old in self.refusals if not refusal.includes(old)] + [refusal]

    def rule(self, action: str, version: str, price: Mapping[str, float]) -> Rule:
        """A building is needed if it was once the only thing lacking."""
        needs = sorted({name for each in self.suspects(price) if len(each) == 1 for name in each})
        had = with_lab(self.always or frozenset())
        return Rule(
            Tech.kind,
            {"has": dict.fromkeys(needs, True)},
            {"action": action},
            support=self.accepted,
            episodes=tuple(self.episodes),
            version=version,
            needless=tuple(name for name in STRUCTURES if name not in had),
        )


Run = tuple[Refusal | None, frozenset[str], int]
"""As `Attempts.note` takes it: a refusal, or all that went through between two."""


class Shown(NamedTuple):
    """By one episode."""

    sides: list[tuple[str, Side]]
    """Of a replay, each with its race."""
    orders: dict[str, list[Run]]
    """Of a match."""


class Tech(Noticing[Shown], Estimator):
    """`price` gives what an order takes in a version, as far as that is known."""

    kind = "tech"

    def __init__(self, price: Callable[[str, str], Mapping[str, float]]) -> None:
        self._price = price
        self.sides: dict[str, list[Side]] = {race: [] for race in ROSTERS}
        self.versions: dict[str, dict[str, Attempts]] = defaultdict(lambda: defaultdict(Attempts))

    def notice(self, game: Episode) -> Shown:
        if not isinstance(game, ReplayGame):
            return Shown([], _runs(game))
        sides = [
            (p["race"], Side(game.id, game.version, fingerprint(p), game.seconds, firsts(game, p)))
            for p, _ in game.duel
        ]
        return Shown(sides, {})

    def tally(self, episode: Episode, shown: Shown) -> None:
        for race, side in shown.sides:
            self.sides[race].append(side)
            if len(self.sides[race]) > KEPT * 1.1:
                self._kept(race)
        for action, runs in shown.orders.items():
            attempts = self.versions[episode.version][action]
            for run in runs:
                attempts.note(*run)
            remember(attempts.episodes, episode.id)

    def rules_of(self, release: str) -> Iterator[Rule]:
        """A rule that needs nothing may still know what is needless."""
        for race in ROSTERS:
            yield from _weighed(
                race, [s for s in self._kept(race) if is_release(s.version, release)]
            )
        for version, known in self.versions.items():
            for action, attempts in sorted(known.items()):
                if attempts.always is not None and is_release(version, release):
                    yield attempts.rule(action, version, self._price(action, version))

    def snapshot(self) -> dict[str, Any]:
        def saved(each: Attempts) -> dict[str, Any]:
            always = None if each.always is None else sorted(each.always)
            refusals = [[bank, sorted(had)] for bank, had in each.refusals]
            return vars(each) | {"always": always, "refusals": refusals}

        return {
            "sides": {
                race: [[each[:-1] for each in kept], np.stack([each.firsts for each in kept])]
                for race in ROSTERS
                if (kept := self._kept(race))
            },
            "attempts": {
                version: {action: saved(each) for action, each in known.items()}
                for version, known in self.versions.items()
            },
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for race, (sides, tables) in snapshot["sides"].items():
            self.sides[race] = [Side._make([*s, t]) for s, t in zip(sides, tables, strict=True)]
        for version, known in snapshot["attempts"].items():
            for action, each in known.items():
                self.versions[version][action] = Attempts(
                    None if each["always"] is None else frozenset(each["always"]),
                    [Refusal(bank, frozenset(had)) for bank, had in each["refusals"]],
                    each["accepted"],
                    [*each["episodes"]],
                )

    def _kept(self, race: str) -> list[Side]:
        """The newest version last; the same whatever order the games came in."""
        self.sides[race].sort(key=lambda side: (release(side.version), side.id))
        del self.sides[race][:-KEPT]
        return self.sides[race]


def _runs(match: Episode) -> dict[str, list[Run]]:
    found: dict[str, list[Run]] = defaultdict(list)
    for outcome, action, has, short, *bank in match.select(
        "outcome", "action", "has", "short", *RESOURCES
    ):
        if outcome not in ("paid", "refused") or has is None or short:
            continue
        runs = found[action]
        if outcome == "refused":
            had = frozenset(has)
            runs.append((Refusal(dict(zip(RESOURCES, bank, strict=True)), had), had, 1))
        elif runs and runs[-1][0] is None:
            _, had, times = runs[-1]
            runs[-1] = None, had.intersection(has), times + 1
        else:
            runs.append((None, frozenset(has), 1))
    return found


def needs_of(rule: Rule | None) -> frozenset[str]:
    """What a rule asks to stand, as a bot orders it: a Barracks' TechLab is a BarracksTechLab."""
    names = {name for name, on in (rule.given.get("has", {}) if rule else {}).items() if on}
    labs = {name + LAB for name in names}.intersection(STRUCTURES)
    return frozenset(names - {LAB} | labs if LAB in names and labs else names)


def with_lab(standing: frozenset[str]) -> frozenset[str]:
    return standing | {LAB} if any(name.endswith(LAB) for name in standing) else standing


def _weighed(race: str, sides: Sequence[Side]) -> Iterator[Rule]:
    """A rule for each type that one race's sides made."""
    if not sides:
        return
    roster, tables = ROSTERS[race], np.stack([side.firsts for side in sides])
    majors = np.array([release(side.version)[:1] or (0,) for side in sides])[:, 0]
    lengths = np.array([side.seconds for side in sides])
    seconds = np.where(tables < 0, np.inf, tables / LOOPS_A_SECOND)
    ready: dict[str, Doubles] = {}
    for place, name in enumerate(roster.structures):
        kind = LAB if name.endswith(LAB) else name
        ready[kind] = np.minimum(ready.get(kind, np.inf), seconds[:, place, FINISHED])

    for place, name in enumerate(roster.names):
        rows = np.flatnonzero(tables[:, place, STARTED] > 0)
        if not len(rows):
            continue
        # Expansions of the game redrew the tree, so their evidence is not pooled.
        rows = rows[np.minimum(majors[rows], 4) == min(majors[rows[-1]], 4)]
        own, start = tables[rows, place], seconds[rows, place, STARTED]
        cycle = _commonest(own[:, CYCLE])
        trained = own[:, STARTED] == own[:, FINISHED]
        earliest = start - trained * (cycle + 0.5)
        latest = start - trained * max(cycle / _CHRONO_BOOST.get(race, 1) - 1, 0) + 0.1
        makers = own[:, MAKER][own[:, MAKER] >= 0]
        proven, needless, first = {}, set(), {}
        for kind, times in ready.items():
            before = times[rows] <= latest
            at_once = before & (times[rows] >= earliest - AT_ONCE) & (~trained | (cycle > 0))
            moments = len(np.unique(times[rows][at_once] // MOMENT_SECONDS))
            waited = moments >= MOMENTS and at_once.sum() >= OUTVOTED * (~before).sum()
            stood = times[rows] <= start
            made = len(makers) >= FEWEST_GAMES and (makers == roster.places.get(kind)).all()
            if kind != name and (waited or (made and stood.all())):
                proven[kind] = before if waited else stood
            elif not stood.all():
                needless.add(kind)
            elif before.all():
                first[kind] = times <= latest[:, None]
        if len({sides[row].player for row in rows}) >= FEWEST_PLAYERS:
            peers = np.all(
                [lengths >= start[:, None], *(ready[k] <= start[:, None] for k in proven)], axis=0
            )
            more = list(_uncommon(first, peers))
            for lab in {kind + LAB for kind in proven}.intersection(roster.structures):
                always = (seconds[rows, roster.places[lab], FINISHED] <= latest).all()
                more += [LAB] * bool(always and name in roster.units and len(rows) >= LAB_GAMES)
            proven |= {kind: np.ones(len(rows), bool) for kind in more if kind not in proven}
        yield _rule(name, [sides[row] for row in rows], proven, needless)


def _uncommon(first: Mapping[str, Bools], peers: Bools) -> Iterator[str]:
    """Of the buildings that always came first, the one that is least common, if it is rare enough.

    Tables are [order, side]: who had the building then, and who had all else that the order needs.
    """
    shares = {
        kind: np.log((had & peers).sum(axis=1).clip(1) / peers.sum(axis=1).clip(1))
        for kind, had in first.items()
    }
    for kind in sorted(shares, key=lambda kind: shares[kind].sum())[:1]:
        if shares[kind].sum() < np.log(LUCK) and shares[kind].mean() < np.log(COMMON):
            yield kind


def _rule(name: str, sides: list[Side], proven: Mapping[str, Bools], needless: set[str]) -> Rule:
    held = np.all([np.ones(len(sides), bool), *proven.values()], axis=0)
    ids = {side.id for side in sides}
    obeying = ids - {side.id for side, kept in zip(sides, held, strict=True) if not kept}
    return Rule(
        Tech.kind,
        {"has": dict.fromkeys(proven, True)},
        {"action": name},
        support=len(obeying),
        confidence=len(obeying) / len(ids),
        interval=wilson(len(obeying) / len(ids), len(ids)),
        episodes=tuple(sorted(obeying)[-EVIDENCE_KEPT:]) if proven else (),
        version=sides[-1].version,
        needless=tuple(sorted(needless)),
    )


def _commonest(cycles: Ints) -> int:
    """A unit's time to train, which shows when a building makes two in a row; 0 if unknown."""
    tally = np.bincount(cycles[cycles > 0], minlength=1)
    return int(tally.argmax()) if tally.max() >= FEWEST_GAMES else 0
