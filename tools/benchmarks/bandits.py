"""The peers of `Decisions`, behind its interface, each with the settings that it is tuned over."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, ClassVar

import numpy as np
import vowpalwabbit


class Peer:
    grid: ClassVar[dict[str, Sequence[Any]]] = {}

    def __init__(self, seed: int, **settings: Any) -> None:
        self.random, self.settings = random.Random(seed), settings
        self.known: dict[Any, Any] = defaultdict(lambda: [0.0, 0.0])

    @classmethod
    def candidates(cls) -> Iterator[dict[str, Any]]:
        return (dict(zip(cls.grid, each, strict=True)) for each in product(*cls.grid.values()))

    def begin(self, opponent: str, context: Mapping[str, Any]) -> None:
        self.opponent, self.context = opponent, dict(context)
        self.chosen: list[tuple[Any, ...]] = []
        self.rewards: dict[str, float] = {}

    def note(self, **facts: Any) -> None:
        self.context |= {name: each for name, each in facts.items() if each is not None}

    def reward(self, name: str, value: float) -> None:
        self.rewards[name] = value

    def end(self, result: float) -> None:
        for name, *choice in self.chosen:
            self.learn(name, *choice, self.rewards.get(name, result))


class Cycle(Peer):
    """ares-sc2's chooser: keep the last build, and after a defeat take the next."""

    def choose(self, name: str, options: Sequence[Any], context: Any = None) -> Any:
        self.chosen.append((name,))
        return options[self.known.setdefault((self.opponent, name), 0) % len(options)]

    def learn(self, name: str, result: float) -> None:
        self.known[self.opponent, name] += result < 0.4


class Tallies(Peer):
    """Wins and games for each opponent and option, which fade by `keep` at each meeting.

    They start from `prior` games, at the option's rate against everybody if `pooled`.
    """

    grid: ClassVar = {"keep": (1, 0.9), "pooled": (False, True), "prior": (0.5, 2, 6)}

    def choose(self, name: str, options: Sequence[Any], context: Any = None) -> Any:
        met = sum(self.known[self.opponent, name, each][1] for each in options)

        def worth(option: Any) -> tuple[float, float]:
            wins, games = self.known[name, option] if self.settings["pooled"] else (0, 0)
            rate, prior = (wins + 1) / (games + 2), self.settings["prior"]
            wins, games = self.known[self.opponent, name, option]
            return self.score(wins + prior * rate, games + prior, met), self.random.random()

        self.chosen.append((name, options, option := max(options, key=worth)))
        return option

    def learn(self, name: str, options: Sequence[Any], option: Any, result: float) -> None:
        for each in options:
            tally = self.known[self.opponent, name, each]
            tally[:] = [self.settings["keep"] * part for part in tally]
        for tally in self.known[self.opponent, name, option], self.known[name, option]:
            tally[:] = tally[0] + result, tally[1] + 1


class Greedy(Tallies):
    def score(self, wins: float, games: float, met: float) -> float:
        return wins / games


class Ucb1(Tallies):
    grid: ClassVar = Tallies.grid | {"bonus": (0.05, 0.15, 0.4, 1.41)}

    def score(self, wins: float, games: float, met: float) -> float:
        return wins / games + self.settings["bonus"] * math.sqrt(math.log(met + 1) / games)


class Thompson(Tallies):
    grid: ClassVar = Tallies.grid | {"sharpness": (1, 4, 16)}

    def score(self, wins: float, games: float, met: float) -> float:
        sharpness = self.settings["sharpness"]
        return self.random.betavariate(sharpness * wins, sharpness * (games - wins))


class Wabbit(Peer):
    """Vowpal Wabbit's contextual bandit, given the opponent and all that is known at the choice.

    Numbers are standardised for it, and also cut into thirds.
    """

    grid: ClassVar = {
        "explore": (
            "--epsilon 0.02",
            "--squarecb --gamma_scale 10",
            "--squarecb --gamma_scale 100",
        ),
        "rate": (0.05, 0.5),
        "crossed": ("-q oa", "-q oa -q ca -q pa"),
    }

    def __init__(self, seed: int, **settings: Any) -> None:
        super().__init__(seed, **settings)
        flags = "--cb_explore_adf --quiet -b 16 {explore} -l {rate} {crossed}".format(**settings)
        self.models = defaultdict(lambda: vowpalwabbit.Workspace(flags))
        self.moments = defaultdict(lambda: [0.0, 0.0, 0.0])

    def choose(self, name: str, options: Sequence[Any], context: Any = None) -> Any:
        known = " ".join(map(self.feature, (self.context | (context or {})).items()))
        lines = [f"shared |o {self.opponent.replace(' ', '_')} |c {known} |p {self.past()}"]
        lines += [f"|a option{place}" for place in range(len(options))]
        chances = self.models[name].predict(lines)
        [place] = self.random.choices(range(len(options)), chances)
        self.chosen.append((name, lines, place, chances[place]))
        return options[place]

    def learn(self, name: str, lines: list[str], place: int, chance: float, result: float) -> None:
        lines[place + 1] = f"0:{0.5 - result}:{chance} {lines[place + 1]}"
        self.models[name].learn(lines)

    def past(self) -> str:
        return ""

    def feature(self, fact: tuple[str, Any]) -> str:
        name, value = fact
        if isinstance(value, str | bool):
            return f"{name}={value}"
        moments = self.moments[name]
        moments[:] = moments[0] + 1, moments[1] + value, moments[2] + value * value
        mean = moments[1] / moments[0]
        score = (value - mean) / (max(moments[2] / moments[0] - mean**2, 0) ** 0.5 or 1)
        return f"{name}:{score:.3f} {name}={(score > -0.43) + (score > 0.43)}"


class WabbitWithPast(Wabbit):
    """Also given the facts of the last match against the opponent, as an author could do."""

    grid: ClassVar = Wabbit.grid | {"crossed": ("-q pa", "-q oa -q ca -q pa")}

    def past(self) -> str:
        return str(self.known.get(self.opponent, ""))

    def end(self, result: float) -> None:
        super().end(result)
        self.known[self.opponent] = " ".join(map(self.feature, self.context.items()))


class Likeness(Peer):
    """UCB on all matches, each weighed by how like its opponent's facts are to this one's."""

    grid: ClassVar = {"width": (0.1, 0.3), "others": (0.2, 1), "bonus": (0.2, 0.5)}

    def __init__(self, seed: int, **settings: Any) -> None:
        super().__init__(seed, **settings)
        self.habits: dict[str, Any] = {}
        self.columns: dict[Any, int] = {}
        self.seen = np.zeros((1000, 300))
        self.met: list[str] = []

    def choose(self, name: str, options: Sequence[Any], context: Any = None) -> Any:
        match, option, credit = np.reshape(self.known.setdefault(name, []), (-1, 3)).T
        like = np.full(len(self.met), 0.05)
        if self.opponent in self.habits:
            seen = self.seen[: len(self.met), : len(self.columns)]
            gaps = (seen - self.habits[self.opponent][: seen.shape[1]]) / (seen.std(axis=0) + 1e-9)
            gaps = (gaps**2).mean(axis=1)
            like = self.settings["others"] * np.exp((gaps.min() - gaps) / self.settings["width"])
            like[np.array(self.met) == self.opponent] = 1
        weight, option = like[match.astype(int)], option.astype(int)
        wins, games = (np.bincount(option, w, len(options)) for w in (weight * credit, weight))
        place = ((wins + 0.5) / (games + 1) + self.settings["bonus"] / (games + 1) ** 0.5).argmax()
        self.chosen.append((name, place))
        return options[place]

    def learn(self, name: str, place: int, result: float) -> None:
        self.known[name].append((len(self.met), place, result))

    def end(self, result: float) -> None:
        super().end(result)
        habits = self.habits.setdefault(self.opponent, np.zeros(self.seen.shape[1]))
        for name, value in self.context.items():
            if not isinstance(value, str):
                column = self.columns.setdefault(name, len(self.columns))
                habits[column] += (value - habits[column]) * (0.4 if habits[column] else 1)
        self.seen[len(self.met)] = habits
        self.met.append(self.opponent)


PEERS: dict[str, tuple[type[Peer], dict[str, Any]]] = {
    "ares-sc2": (Cycle, {}),
    "greedy": (Greedy, {"pooled": False}),
    "UCB1": (Ucb1, {"pooled": False}),
    "Thompson": (Thompson, {"pooled": False}),
    "VW": (Wabbit, {}),
    "greedy + pooling": (Greedy, {"pooled": True}),
    "UCB1 + pooling": (Ucb1, {"pooled": True}),
    "Thompson + pooling": (Thompson, {"pooled": True}),
    "VW + last facts": (WabbitWithPast, {}),
    "UCB + like facts": (Likeness, {}),
}
"""Each with the settings that are not tuned. Those with a + are given more than is usual."""
