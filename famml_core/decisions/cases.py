"""The matches of an episodic memory laid side by side, so that a cue can weigh all at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from famml_core.arrays import Doubles, Ints
from famml_core.decisions.matches import EVENTS, Value, is_number
from famml_core.memory.episodic import EpisodicMemory

FACTS_KEPT = 200
"""The most frequent facts are compared, and any others passed over."""

CHOICE = np.dtype(
    [(name, np.int64) for name in ("match", "decision", "option")]
    + [(name, np.float64) for name in ("number", "credit", "rewarded")]
)


class Cases:
    """Text is a place in `words`, an unknown value is NaN, and a fact is a column in `columns`."""

    def __init__(self, memory: EpisodicMemory, ids: Sequence[int]) -> None:
        self._memory = memory
        self.words: list[str] = []
        self._places: dict[str, int] = {}
        self.columns: dict[str, int] = {}
        self.ids: list[str] = []
        self.opponents: Ints = np.empty(0, np.int64)
        self.facts: Doubles = np.empty((0, 0))
        """[match, column], as known at the end."""
        self.choices: Any = np.empty(0, CHOICE)
        self.contexts: Doubles = np.empty((0, 0))
        """[choice, column]."""
        self.extend(ids)

    def extend(self, ids: Sequence[int]) -> None:
        """Add later matches. Facts that the first ones lacked are passed over."""
        match, events = self._memory.gather(ids, *EVENTS)
        step, fact, decision, text, number, credit, rewarded = events
        text, made = self._spelled("text", text), ~np.isnan(decision)
        choices = np.empty(made.sum(), CHOICE)
        choices["match"], choices["option"] = match[made] + len(self.ids), text[made]
        choices["decision"] = self._spelled("decision", decision[made])
        for name, values in ("number", number), ("credit", credit), ("rewarded", rewarded):
            choices[name] = values[made]

        column, value = self._columns(fact), np.where(np.isnan(text), number, text)
        tables = []
        for rows, count, wanted in (
            (match, len(ids), step == 0),
            (made.cumsum() - 1, len(choices), step > 0),
        ):
            tables.append(table := np.full((count, len(self.columns)), np.nan))
            wanted &= column >= 0
            table[rows[wanted], column[wanted]] = value[wanted]
        if self.ids:
            tables = [*map(np.concatenate, zip((self.facts, self.contexts), tables, strict=True))]
        self.facts, self.contexts = tables
        origins = [*map(self._memory.origin, ids)]
        met = np.array([self._place(each.about["opponent"]) for each in origins], np.int64)
        self.opponents = np.append(self.opponents, met)
        self.choices = np.concatenate([self.choices, choices])
        self.ids += [each.id for each in origins]

    def word(self, text: str) -> int:
        """Its place, or -1."""
        return self._places.get(text, -1)

    def row(self, facts: Mapping[str, Value]) -> Doubles:
        """Facts as a row of the tables."""
        row = np.full(len(self.columns), np.nan)
        for name, value in facts.items():
            if name in self.columns:
                row[self.columns[name]] = value if is_number(value) else self.word(str(value))
        return row

    def _place(self, text: str) -> int:
        if text not in self._places:
            self._places[text] = len(self.words)
            self.words.append(text)
        return self._places[text]

    def _spelled(self, channel: str, codes: Doubles) -> Doubles:
        texts, places, _ = self._memory.distinct(channel, codes)
        return np.array([np.nan if each is None else self._place(each) for each in texts])[places]

    def _columns(self, codes: Doubles) -> Ints:
        names, places, counts = self._memory.distinct("fact", codes)
        if not self.ids:
            frequent = (names[place] for place in np.argsort(-counts, kind="stable"))
            kept = sorted([name for name in frequent if name is not None][:FACTS_KEPT])
            self.columns = {name: column for column, name in enumerate(kept)}
        return np.array([self.columns.get(name, -1) for name in names], np.int64)[places]
