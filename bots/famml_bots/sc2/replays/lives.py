"""Each unit's life, from the events that tell of it."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from famml_bots.sc2.replays import forms
from famml_bots.sc2.replays.columns import Bools, Ints, integers, matches, texts
from famml_core.compiled import kernel

NEVER = 2**31
"""The loop of what did not happen. It sorts after every real loop."""

_KINDS = ("born", "started", "finished", "type_changed", "died")
_BORN, _STARTED, _FINISHED, _CHANGED, _DIED = range(5)
_FIRST, _LAST, _TYPE, _SOURCE, _STARTED_AT, _FINISHED_AT, _MORPHED_AT, _DIED_AT = range(8)


@dataclass(frozen=True)
class Lives:
    """Equal-length columns with one row for each form that a unit took.

    A Hatchery that becomes a Lair has two rows. A mode, such as sieged or burrowed, starts none.
    Times are loops, or `NEVER`. Types are indexes into `names`. -1 stands for none.
    """

    names: tuple[str, ...]
    unit: Ints
    player: Ints
    """Who paid for it; 0 for the map's own things."""
    type: Ints
    source: Ints
    """The type that it morphed from. A Zerg building's is the Drone."""
    creator: Ints
    """The row of the building or larva that it came from, in the releases that say."""
    started: Ints
    """Equal to `finished` where the events show no start, as for a unit from a Barracks."""
    finished: Ints
    morphed: Ints
    """When it became its next form."""
    died: Ints
    killer: Ints
    """The row of the unit that killed it."""
    killer_player: Ints
    """-1 for a unit that was used up, as a Drone is by a building."""
    hallucinated: Bools
    doubtful: Bools
    """Perhaps a hallucination. Early releases show one for sure only by its running out."""

    @property
    def standard(self) -> bool:
        """Co-op, arcade and resumed games start otherwise, and have rules of their own."""
        at_start = (self.finished == 0) & (self.player > 0)
        return bool(at_start.any() and self.named(forms.STANDARD_START)[at_start].all())

    @property
    def cancelled(self) -> Bools:
        """Given up before it was finished. Some releases name its owner as the killer."""
        by_nobody_else = (self.killer_player <= 0) | (self.killer_player == self.player)
        return np.asarray((self.died < self.finished) & by_nobody_else)

    def named(self, pattern: str | re.Pattern[str]) -> Bools:
        """The rows whose type's whole name matches."""
        return matches(self.names, pattern)[self.type]


def lives(events: pa.Table) -> Lives:
    """The lives in one replay's events. A unit whose birth was not recorded is left out."""
    kind = _recoded(events, "kind", _KINDS)
    names, types = _unit_types(events)
    unit, loop = integers(events, "unit"), integers(events, "loop")
    nameless = ((kind == _BORN) | (kind == _STARTED) | (kind == _CHANGED)) & (types < 0)
    told = np.flatnonzero((kind >= 0) & (unit >= 0) & ~nameless)
    told = told[np.argsort(unit[told], kind="stable")]
    first, last, type_, source, started, finished, morphed, died = _follow(
        unit[told],
        kind[told],
        types[told],
        loop[told],
        matches(names, forms.MODE),
        matches(names, forms.COCOON),
    )
    birth, death = told[first], told[last]
    player = integers(events, "upkeep_player")[birth]
    killer_player = np.where(died < NEVER, integers(events, "killer_player")[death], -1)
    killer_unit = np.where(died < NEVER, integers(events, "killer")[death], -1)

    abilities, ability = texts(events, "ability")
    if abilities:
        hallucinated = matches(abilities, "Hallucination.*")[ability[birth]]
        doubtful = np.zeros_like(hallucinated)
    else:
        age = np.minimum(died, loop.max(initial=0)) - started
        suspect = _could_be_feigned(names, type_, player, age) & (kind[birth] == _BORN)
        hallucinated = suspect & (age == forms.HALLUCINATION_LOOPS) & (killer_player == player)
        doubtful = suspect & ~hallucinated

    creator = np.where(source < 0, integers(events, "creator")[birth], -1)
    creator_row = _row_at(unit[birth], started, creator, started)
    # A hatchling started when its creator, a larva, last became an egg.
    laid = told[matches(names, "Egg")[types[told]]]
    if len(laid):
        egg = _row_at(unit[laid], loop[laid], creator, started)
        started = np.where(egg >= 0, loop[laid][egg], started)

    _fill_sources(source, names, type_, player, built=kind[birth] == _STARTED)
    return Lives(
        names=names,
        unit=unit[birth],
        player=player,
        type=type_,
        source=source,
        creator=creator_row,
        started=started,
        finished=finished,
        morphed=morphed,
        died=died,
        killer=_row_at(unit[birth], started, killer_unit, died),
        killer_player=killer_player,
        hallucinated=hallucinated,
        doubtful=doubtful,
    )


def _could_be_feigned(names: tuple[str, ...], types: Ints, player: Ints, age: Ints) -> Bools:
    """The short lives of a type that a Sentry can feign, whose player has one."""
    has_sentry = np.isin(player, player[matches(names, "Sentry")[types]])
    return matches(names, forms.FEIGNED)[types] & (age <= forms.HALLUCINATION_LOOPS) & has_sentry


def _fill_sources(
    source: Ints, names: tuple[str, ...], types: Ints, player: Ints, built: Bools
) -> None:
    """Write into `source` those that no event gives."""
    if "Drone" in names:
        drone = names.index("Drone")
        zerg = np.isin(player, player[types == drone])
        source[zerg & built & (source < 0) & ~matches(names, forms.DRONELESS)[types]] = drone
    for name, origin in forms.SOURCES.items():
        if name in names and origin in names:
            source[types == names.index(name)] = names.index(origin)


def _recoded(events: pa.Table, name: str, wanted: tuple[str, ...]) -> Ints:
    found, codes = texts(events, name)
    return np.array([wanted.index(text) if text in wanted else -1 for text in found] + [-1])[codes]


def _unit_types(events: pa.Table) -> tuple[tuple[str, ...], Ints]:
    found, codes = texts(events, "unit_type")
    places: dict[str, int] = {}
    recode = [places.setdefault(forms.SKINS.get(text, text), len(places)) for text in found]
    return tuple(places), np.array([*recode, -1])[codes]


@kernel
def _follow(unit: Ints, kind: Ints, types: Ints, loop: Ints, mode: Bools, cocoon: Bools) -> Ints:
    """Walk events that are sorted by unit. `_FIRST` and `_LAST` index a birth and a death."""
    table = np.empty((8, len(unit)), np.int64)
    rows = 0
    living = shown = birth = -1
    wrapped = NEVER
    for at in range(len(unit)):
        row, source, started, finished = rows - 1, -1, loop[at], loop[at]
        if kind[at] <= _STARTED:
            living, shown, birth, wrapped = unit[at], types[at], at, NEVER
            finished = loop[at] if kind[at] == _BORN else NEVER
        elif unit[at] != living:
            continue
        elif kind[at] == _FINISHED:
            table[_FINISHED_AT, row] = min(table[_FINISHED_AT, row], loop[at])
            continue
        elif kind[at] == _DIED:
            table[_DIED_AT, row], table[_LAST, row], living = loop[at], at, -1
            continue
        else:
            before, shown = shown, types[at]
            source, started = table[_TYPE, row], min(wrapped, loop[at])
            wrapped = loop[at] if cocoon[shown] else NEVER
            if cocoon[shown] or mode[shown] or mode[before] or shown == source:
                continue
            table[_MORPHED_AT, row] = loop[at]
        table[_FIRST, rows], table[_LAST, rows] = birth, at
        table[_TYPE, rows], table[_SOURCE, rows] = shown, source
        table[_STARTED_AT, rows], table[_FINISHED_AT, rows] = started, finished
        table[_MORPHED_AT, rows], table[_DIED_AT, rows] = NEVER, NEVER
        rows += 1
    return table[:, :rows]


def _row_at(units: Ints, started: Ints, unit: Ints, loop: Ints) -> Ints:
    """The row of each `unit` at `loop`, or -1. The rows are sorted by unit and start."""
    rows = np.searchsorted(units * NEVER + started, unit * NEVER + loop, side="right") - 1
    return np.where((unit >= 0) & (units[rows] == unit), rows, -1)
