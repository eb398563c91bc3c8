"""Build orders as the YAML that ares-sc2's build runner plays.

The runner takes one step at a time, and waits for ever on one that it cannot take. So each build is
played through here first, as a bot would that loses, cancels and lifts nothing.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from sc2.dicts.unit_train_build_abilities import TRAIN_INFO
from sc2.dicts.upgrade_researched_from import UPGRADE_RESEARCHED_FROM

from famml_bots.sc2.replays.forms import SAVED_LOOPS, UNITS_AN_ORDER
from famml_bots.sc2.replays.orders import Known
from famml_bots.sc2.review.build_order import BuildOrder
from famml_bots.sc2.roster import ALIASES, LAB, MADE_OF, ROSTERS, UPGRADED_FROM
from replay_store.sc2replay import LOOPS_A_SECOND

SUPPLIERS = {"Terran": "SupplyDepot", "Protoss": "Pylon", "Zerg": "Overlord"}
SUPPLIED = 8
FEWEST_SAVED = 3.0
"""Seconds that a building must have saved, to be given a chrono boost for them."""
GATEWAY_BOOSTS_END = 30
"""Seconds after Warp Gate is ordered. A boost for a Gateway that has become one never ends."""

_WORDS = {
    **dict.fromkeys(SUPPLIERS.values(), "supply"),
    **{roster.worker: "worker" for roster in ROSTERS.values()},
    **{roster.base: "expand" for roster in ROSTERS.values()},
    **dict.fromkeys(("Refinery", "Assimilator", "Extractor"), "gas"),
    "OrbitalCommand": "orbital",
}
_AT_THE_RAMP = ("Pylon", "Gateway", "CyberneticsCore")
"""The first of each: ares plans room for these within that Pylon's power."""
_UNPLAYABLE = ("PlanetaryFortress", "GreaterSpire", "NydusCanal", "Nuke")
_ADDON = re.compile(rf"(Barracks|Factory|Starport)({LAB}|Reactor)")
_RESEARCHED_AT = {upgrade.name: at.name for upgrade, at in UPGRADE_RESEARCHED_FROM.items()}
# The first of a type's makers, as the Gateway is before the Warp Gate, and what it asks.
_MADE_BY = {
    made.name: (maker.name, way)
    for maker, ways in sorted(TRAIN_INFO.items(), key=lambda each: -each[0].value)
    for made, way in ways.items()
}


class _Line(NamedTuple):
    word: str
    supply: int | None = None
    """What the runner waits for; `None` makes the line a comment."""
    note: str = ""


def ares_yaml(builds: Sequence[tuple[BuildOrder, Mapping[str, Known]]]) -> Iterator[str]:
    """The lines of a `<race>_builds.yml` for the first build's race.

    Every build is listed. Against each race, the bot cycles through those of its own race that
    were played against it, or else through all of its own.
    """
    named: dict[str, tuple[BuildOrder, Mapping[str, Known]]] = {}
    for build, known in builds:
        versus = "".join(race[:1] for race in build["versus"])
        words = [f"{build['race'][0]}v{versus}", build["name"] or "", build["id"], build["player"]]
        named[re.sub(r"\W+", "", "_".join(map(str, words)), flags=re.ASCII)] = build, known
    race = builds[0][0]["race"]
    own = {name: build for name, (build, _) in named.items() if build["race"] == race}
    own = {name: build for name, build in own.items() if build["steps"]} or own
    yield f"# Save as {race.lower()}_builds.yml, beside the bot's config.yml."
    yield "# From the first fighter on, no step waits for a supply: one loss would stop the build."
    yield from ("UseData: True", "BuildSelection: Cycle", "BuildChoices:")
    for enemy in (*ROSTERS, "Random", "test_123"):
        fitting = [name for name, build in own.items() if enemy in build["versus"]] or own
        yield from (f"  {enemy}:", f"    BotName: {enemy}", "    Cycle:")
        yield from (f"      - {name}" for name in fitting)
    yield "Builds:"
    for name, (build, known) in named.items():
        lines = _Rehearsal(build, known).lines()
        has_steps = any(line.startswith("-") for line in lines)
        yield from (f"  {name}:", "    ConstantWorkerProductionTill: 0")
        yield "    OpeningBuildOrder:" + " []" * (not has_steps)
        yield from (f"      {line}" for line in lines)


class _Rehearsal:
    """What the bot has as it goes through one build. Types are in capitals, as python-sc2's are."""

    def __init__(self, build: BuildOrder, known: Mapping[str, Known]) -> None:
        self._build, self._known, self._roster = build, known, ROSTERS[build["race"]]
        self._supplier, self._is_zerg = SUPPLIERS[build["race"]], build["race"] == "Zerg"
        self._supply, self._cap = (build["start"][key] for key in ("supply_used", "supply_cap"))
        self._base_supply = self._cap - SUPPLIED * self._is_zerg
        self._has = Counter(map(str.upper, (self._roster.base, self._roster.worker)))
        self._has.update(["LARVA", "OVERLORD"] * self._is_zerg)
        self._early_suppliers = 0
        self._saved = Counter[str]()
        self._last_gateway_boost = float("inf")
        self._said: list[_Line] = []
        self._has_fighter, self._note = False, ""

    def lines(self) -> list[str]:
        counted = Counter[str]()
        # An add-on that changed buildings is built where it ended up, when it got there.
        steps = (
            step | step["becomes"] | {"supply": None} if "becomes" in step else step
            for step in self._build["steps"]
        )
        for step in sorted(steps, key=lambda each: each["second"]):
            if not step.get("cancelled"):
                name = ALIASES.get(step["name"], step["name"])
                if not counted[name] % UNITS_AN_ORDER.get(name, 1):
                    self._step(name, step)
                counted[name] += 1
        lines = []
        # The runner cannot repeat a building: it takes the first for all of them.
        repeatable = {"worker", *map(str.lower, self._roster.units)}
        for word, run in groupby(self._said, key=lambda line: line.word):
            alike = list(run)
            times = f" x{len(alike)}" if word in repeatable and len(alike) > 1 else ""
            for _, supply, note in alike[:1] if times else alike:
                lines.append(f"# {word}" if supply is None else f"- {supply} {word}{times}{note}")
        return lines

    def _step(self, name: str, step: Mapping[str, Any]) -> None:
        if name == self._supplier and self._early_suppliers:
            self._early_suppliers -= 1
            return
        minutes, seconds = divmod(int(step["second"]), 60)
        self._note = f"  # {step['supply']} at {minutes}:{seconds:02}" if step["supply"] else ""
        if not self._can_order(name):
            if not (_ADDON.fullmatch(name) and self._has[name.upper()]):
                self._said.append(_Line(f"{name} is left out: the runner cannot order it here"))
            return
        takes = self._known.get(name, Known()).supply or 0
        while self._supply + takes > self._cap > 0:
            self._order(self._supplier)
            self._early_suppliers += 1
        self._order(name, step["supply"])
        self._supply += takes
        self._has_fighter |= name in self._roster.units
        if name == "WarpGateResearch":
            self._last_gateway_boost = step["second"] + GATEWAY_BOOSTS_END
        maker = _maker(name)
        self._saved[maker] += step.get("chrono", 0)
        in_time = maker != "GATEWAY" or step["second"] <= self._last_gateway_boost
        if step.get("chrono") and self._saved[maker] >= FEWEST_SAVED and in_time:
            self._saved[maker] = min(self._saved[maker] - round(SAVED_LOOPS / LOOPS_A_SECOND), 0)
            self._say(f"chrono @ {maker.lower()}", step["supply"])

    def _can_order(self, name: str) -> bool:
        """It builds the Tech Lab that the order needs, if there is none and a building has room."""
        if addon := _ADDON.fullmatch(name):
            return self._is_bare(addon[1])
        if name == "Archon":
            return (
                self._has["HIGHTEMPLAR"] + self._has["DARKTEMPLAR"] >= 2 * self._has["ARCHON"] + 2
            )
        maker, way = _maker(name), _MADE_BY.get(name.upper(), ("", {}))[1]
        needed = way.get("required_building")
        if name in _UNPLAYABLE or not maker or (needed and needed.name not in self._has):
            return False
        lab = maker + LAB.upper() if way.get("requires_techlab") else maker
        if lab.endswith(LAB.upper()) and not self._has[lab]:
            building = lab.removesuffix(LAB.upper()).title()
            if self._is_bare(building):
                self._order(building + LAB)
        upgraded = maker == self._roster.base.upper() and name in (self._roster.worker, "Queen")
        return upgraded or self._has[lab] > 0

    def _order(self, name: str, supply: int | None = None) -> None:
        place = " @ ramp" if name in _AT_THE_RAMP and not self._has[name.upper()] else ""
        self._say(_WORDS.get(name, name.lower()) + place, supply)
        self._has[name.upper()] += UNITS_AN_ORDER.get(name, 1)
        self._cap += SUPPLIED * (name == self._supplier)
        self._cap += self._base_supply * (name == self._roster.base)
        if name in UPGRADED_FROM or (name in MADE_OF and name != "Archon"):
            self._has[_maker(name)] -= 1
        elif self._is_zerg and name in self._roster.structures:
            self._supply -= 1

    def _is_bare(self, building: str) -> bool:
        """The runner asks its first idle building for an add-on, even one that has one."""
        addons = (self._has[(building + each).upper()] for each in (LAB, "Reactor"))
        return self._has[building.upper()] > 0 and not any(addons)

    def _say(self, word: str, supply: int | None) -> None:
        """Never at more supply than the steps before it give, which the bot would wait for."""
        supply = int(min(self._supply, supply or self._supply))
        self._said.append(_Line(word, 0, self._note) if self._has_fighter else _Line(word, supply))


def _maker(name: str) -> str:
    """Empty for what python-sc2 does not know."""
    return _RESEARCHED_AT.get(name.upper()) or _MADE_BY.get(name.upper(), ("",))[0]
