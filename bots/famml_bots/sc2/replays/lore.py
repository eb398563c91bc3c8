"""The studies of replays, and the answers that they give a bot."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from famml_bots.sc2.replays import tech
from famml_bots.sc2.replays.builds import Build, Builds, build_of, imagined
from famml_bots.sc2.replays.counters import Counters, Prices, Trade
from famml_bots.sc2.replays.forecast import Prediction, Recollection, from_builds, from_sightings
from famml_bots.sc2.replays.game import Game, Player
from famml_bots.sc2.replays.openings import Opening, Openings, merged
from famml_bots.sc2.replays.roster import ROSTERS
from famml_core import Rule


class Studies:
    """All that one memory keeps of replays, apart from prices."""

    def __init__(self) -> None:
        self.builds, self.counters, self.openings = Builds(), Counters(), Openings()

    def absorb(self, game: Game) -> None:
        for study in vars(self).values():
            study.absorb(game)

    def tech(self, version: str = "") -> dict[str, tech.Evidence]:
        return dict(each for race in ROSTERS for each in tech.weigh(self.builds.of(race, version)))

    def tech_rules(self, version: str = "") -> Iterator[Rule]:
        return (tech.tech_rule(*each) for each in self.tech(version).items() if each[1].proven)

    def snapshot(self) -> dict[str, Any]:
        return {name: study.snapshot() for name, study in vars(self).items()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        for name, study in vars(self).items():
            study.restore(snapshot[name])


class Lore:
    """Reads layers of studies, the home's first. A later layer only fills in what those lack."""

    def __init__(self, layers: Sequence[Studies], prices: Prices) -> None:
        self._layers, self._prices = layers, prices
        self._recollections: dict[str, Recollection] = {}

    def openings(self, race: str, versus: str) -> list[Opening]:
        workers = max(layer.openings.newest for layer in self._layers)[1]
        found: dict[str, Opening] = {}
        for layer in reversed(self._layers):
            if layer.openings.newest[1] == workers:
                found |= {each.name: each for each in merged(layer.openings.openings(race, versus))}
        return merged(found.values())

    def needs(self, unit: str) -> frozenset[str]:
        return self._needs.get(unit, frozenset())

    def trade(self, unit: str, enemy: str) -> float | None:
        known = (trades[unit, enemy].share for trades in self._trades if (unit, enemy) in trades)
        return next(known, 0.5 if unit == enemy else None)

    def overrules(self, rule: Rule) -> bool:
        """Whether the home's own games speak against, or instead of, a lower layer's rule."""
        unit = rule.then.get("action", "")
        if rule.kind == "tech":
            own = self._tech[0].get(unit)
            return own is not None and not own.refuted.isdisjoint(rule.given["has"])
        return rule.kind == "counter" and (unit, rule.given["enemy"]) in self._trades[0]

    def predict(
        self,
        race: str,
        versus: str,
        seen: Mapping[str, Sequence[float]],
        at: float,
        until: float,
        complete: bool = False,
        hallucinations: bool = False,
    ) -> Prediction:
        if race not in (*ROSTERS, "Random") or not 0 <= at <= until:
            raise ValueError(f"cannot predict for {race!r} from second {at} to second {until}")
        if race == "Random":  # Each race is as likely, until a sighting gives it away.
            shown = [r for r, each in ROSTERS.items() if seen.keys() & {each.worker, *each.places}]
            races = shown or [*ROSTERS]
            found = (
                self.predict(r, versus, seen, at, until, complete, hallucinations) for r in races
            )
            return Prediction({n: p / len(races) for each in found for n, p in each.units.items()})
        past = self.recollection(race)
        if not past.builds or at == until:
            return Prediction({})
        if complete:
            return from_builds(past, imagined(race, versus, seen), None, at, until, hallucinations)
        return from_sightings(past, versus, self._implied(seen, at), at, until, hallucinations)

    def foresee(
        self, game: Game, at: float, until: float, hallucinations: bool = True
    ) -> Iterator[tuple[Player, Prediction]]:
        """A prediction for each player of a replay, from its events up to second `at`."""
        game = game.until(at)
        builds = {player["id"]: build_of(game, player, enemy) for player, enemy in game.sides}
        for player, enemy in game.sides:
            own, other = builds[player["id"]], enemy and builds[enemy["id"]]
            past = self.recollection(own.race)
            yield player, from_builds(past, own, other or None, at, until, hallucinations)

    def recollection(self, race: str) -> Recollection:
        if race not in self._recollections:
            # A game that the home and the starter both have counts once, as the home's.
            kept: list[Build] = []
            for layer in self._layers:
                known = {build.made.tobytes() for build in kept}
                kept[:0] = [b for b in layer.builds.of(race) if b.made.tobytes() not in known]
            self._recollections[race] = Recollection(race, kept, list(map(self._enemy, kept)))
        return self._recollections[race]

    def _implied(self, seen: Mapping[str, Sequence[float]], at: float) -> dict[str, float]:
        """The second by which each type existed: those seen, and all that the tech rules add."""
        known = {
            name: min(times) for name, times in seen.items() if len(times) and min(times) <= at
        }
        waiting = list(known)
        for name in waiting:
            for needed in self.needs(name):
                if known.get(needed, at + 1) > known[name]:
                    known[needed] = known[name]
                    waiting.append(needed)
        return known

    def _enemy(self, build: Build) -> Build | None:
        return next((each for each in self._games[build.id] if each is not build), None)

    @cached_property
    def _games(self) -> dict[str, list[Build]]:
        games = defaultdict(list)
        for build in (build for layer in self._layers for build in layer.builds):
            games[build.id].append(build)
        return games

    @cached_property
    def _needs(self) -> dict[str, frozenset[str]]:
        needs: dict[str, frozenset[str]] = {}
        for layer in reversed(self._tech):
            for name, evidence in layer.items():
                needs[name] = (needs.get(name, frozenset()) - evidence.refuted).union(
                    evidence.proven
                )
        return {name: _orderable(kinds) for name, kinds in needs.items()}

    @cached_property
    def _tech(self) -> list[dict[str, tech.Evidence]]:
        return [layer.tech() for layer in self._layers]

    @cached_property
    def _trades(self) -> list[dict[tuple[str, str], Trade]]:
        return [layer.counters.trades(self._prices) for layer in self._layers]


def _orderable(kinds: frozenset[str]) -> frozenset[str]:
    """Name the add-on as a bot orders it: a Barracks and a TechLab are a BarracksTechLab."""
    labs = {kind + tech.LAB for kind in kinds} & ROSTERS["Terran"].places.keys()
    return kinds - {tech.LAB} | labs if tech.LAB in kinds and labs else kinds
