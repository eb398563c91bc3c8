"""All that a home has learned about StarCraft II, and the questions that it answers."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, ClassVar

from famml_bots.memory import GameMemory, Knowledge
from famml_bots.noticing import Studied, studied
from famml_bots.sc2 import format1, starter
from famml_bots.sc2.knowledge import choices
from famml_bots.sc2.knowledge.build_times import BuildTimes, known_orders
from famml_bots.sc2.knowledge.chance import Chance
from famml_bots.sc2.knowledge.counters import Counters
from famml_bots.sc2.knowledge.discoveries import Outcomes, Positions
from famml_bots.sc2.knowledge.habits import Habits
from famml_bots.sc2.knowledge.history import History, side_of
from famml_bots.sc2.knowledge.meetings import Meetings
from famml_bots.sc2.knowledge.networks import needs, networks, trade, whole
from famml_bots.sc2.knowledge.openings import Opening, Openings, best_openings
from famml_bots.sc2.knowledge.outlines import Outline
from famml_bots.sc2.knowledge.players import NAMING, Players
from famml_bots.sc2.knowledge.prices import Prices
from famml_bots.sc2.knowledge.profiles import profile
from famml_bots.sc2.knowledge.sides import Sides
from famml_bots.sc2.knowledge.sparring import SPARRING, Sparring
from famml_bots.sc2.knowledge.tech import Tech, needs_of
from famml_bots.sc2.knowledge.wins import Wins
from famml_bots.sc2.names import Named, race_named, type_named
from famml_bots.sc2.recording.events import lessons
from famml_bots.sc2.replays.copies import Copies
from famml_bots.sc2.replays.game import Player, ReplayGame
from famml_bots.sc2.replays.orders import Known, Order, orders
from famml_bots.sc2.roster import PASSING, RACE_OF, ROSTERS, STARTING
from famml_bots.sc2.scouted import Scouted
from famml_core import Episode, Network, Rule, SemanticMemory
from famml_core.schema.parsing import Reading, Words
from famml_core.schema.rules import TAUGHT
from replay_store.columns import Columns
from replay_store.snapshots import read_snapshot

if TYPE_CHECKING:  # Most commands predict nothing, and need not load the graphical memory.
    from famml_bots.sc2.knowledge.opponent import Inference, OpponentModel, Prediction

Seen = Mapping[Any, Iterable[Any]]
"""For each type, a second or a (second, place) for each one: see `Scouted.of`."""


class Sc2Memory(GameMemory):
    """Races and types may be text in any letter case, or python-sc2's ids. An unknown name raises
    a `ValueError`. `workers` is how many a player starts with; by default, as in the newest games.
    """

    game = "sc2"
    revision = 6
    only_learned: ClassVar = {
        "opening": r"\bopening ?=.* then result ?=",
        "discovered": r" then (result|outcome) ?=",
        "procedure": r" then .*\bvalue ?=",
    }
    upgraded = staticmethod(format1.upgraded)
    lessons = staticmethod(lessons)

    def __init__(self) -> None:
        super().__init__()
        self._laid: dict[Any, Any] = {}

    def blank_knowledge(self, engine: str) -> list[Knowledge]:
        times, history = BuildTimes(), History(engine)
        prices = Prices(times.prices)
        shared: list[Knowledge] = [prices, Tech(prices.price), history]
        if engine == "replay":
            shared.append(Chance())
            return [*shared, times, Counters(prices), Openings(), Positions(history), Copies()]
        return [*shared, Outcomes(), Habits(), Sparring(), Wins(), choices.Choices()]

    def blank_networks(self) -> list[Network]:
        return networks()

    def words(self) -> Words:
        known = self.with_starter()
        made = {name for each in ROSTERS.values() for name in each.names}
        made.update(*(history.memory.names("type") for history in known._replays))
        ordered = {rule.then["action"] for rule in known.rules(kinds=["resource"])}
        return {"action": made.union(ordered, STARTING.keys() - PASSING)}

    def readings(self, text: str) -> Iterator[Reading]:
        yield from super().readings(text)
        engines = self.versions.keys() - {"replay"}
        yield choices.reading(text, [self.of(engine, choices.Choices) for engine in engines])

    def objections(self, rule: Rule) -> Iterator[str]:
        action = rule.then.get("action")
        if rule.kind == "counter" and not isinstance(rule.given.get("enemy"), str):
            yield "a counter rule names one enemy, as in IF enemy = Mutalisk THEN Thor"
        if isinstance(action, tuple):
            yield "a rule has one outcome: teach a rule for each"
        for name in needs_of(rule):
            if name == action or len({RACE_OF.get(name), RACE_OF.get(str(action))} - {None}) > 1:
                yield f"{action} cannot need {name}: it could never be ordered"

    def with_starter(self) -> "Sc2Memory":
        """A view for reading, in which the shipped memory answers what this one cannot."""
        view = copy(self)
        view.layers, view._laid = [shipped(), self], {}
        return view

    def absorb(self, episode: Episode) -> None:
        self._laid.clear()
        if episode.about.get("kind") == NAMING:
            id, name = (episode.about["about"][each].casefold() for each in ("id", "name"))
            self.of("replay", History).outlines.ids[id] = name
            return
        if episode.about.get("kind") == SPARRING:
            self.meet(episode.engine, episode.version)
            self.of(episode.engine, Sparring).spar(episode)
            return
        episode = self.study(episode)
        if episode.engine != "replay" or self.of("replay", Copies).is_new(episode):
            super().absorb(episode)

    def study(self, episode: Episode) -> Episode:
        """Most of the work of `absorb`, which a blank memory can do in another process."""
        kind = episode.about.get("kind")
        if isinstance(episode, Studied) or kind in (NAMING, SPARRING) or episode.engine == TAUGHT:
            return episode
        if episode.engine == "replay":
            episode = ReplayGame.of_episode(episode)
        elif isinstance(episode.events, Columns):
            episode = replace(episode, events=Columns(lessons(episode.events.table)))
        return studied(episode, self.knowledge(episode.engine))

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._laid.clear()
        is_old = "requirements" in snapshot
        super().restore(format1.upgraded(snapshot, 3) if is_old else snapshot)

    def rules(self, version: str = "", kinds: Collection[str] | None = None) -> list[Rule]:
        """A resource rule also says what must stand. A tech rule that needs nothing is left out."""
        asked = kinds and {*kinds, *["tech"] * ("resource" in kinds)}
        *lower, rules = (GameMemory.rules(each, version, asked) for each in self.layers)
        rules += starter.unsettled(lower[0], rules) if lower else ()
        rules = [rule for rule in rules if rule.kind != "tech" or rule.given["has"]]
        tech = {(r.engine, r.then["action"]): r for r in rules if r.kind == "tech"}
        return [
            whole(rule, tech.get((rule.engine, rule.then["action"])))
            if rule.kind == "resource"
            else rule
            for rule in rules
            if kinds is None or rule.kind in kinds
        ]

    def needs(self, unit: Named) -> frozenset[str]:
        """The structures known to be needed for a unit or structure; not what those need."""
        return needs(self._semantic_now, type_named(unit))

    def trade(self, unit: Named, enemy: Named) -> float | None:
        """The unit's edge over the enemy from 0 to 1, if a rule says. Even is 0.5."""
        return trade(self._semantic_now, type_named(unit), type_named(enemy))

    def openings(self, race: Named, versus: Named, workers: int | None = None) -> list[Opening]:
        """How `race` opens against `versus`, which may be "Random"; the best supported first."""
        layers = [each.of("replay", Openings) for each in self.layers]
        return best_openings(layers, race_named(race), race_named(versus), workers)

    def predict(
        self,
        race: Named,
        versus: Named,
        seen: Seen,
        at: float,
        until: float,
        complete: bool = False,
        workers: int | None = None,
        player: str | None = None,
    ) -> "Prediction":
        """What a player of `race` makes after second `at` and up to `until`.

        `seen` gives the second at which each unit was first seen, and what it lacks is unknown.
        With `complete`, it gives when each was made, and what it lacks was not made.
        Either race may be "Random". The past games of `player`, a name or an id, weigh in.
        """
        model = self._model(race_named(versus), workers, player)
        return model.predict(race_named(race), Scouted.of(seen, model.named), at, until, complete)

    def infer(
        self,
        race: Named,
        versus: Named,
        seen: Seen,
        at: float,
        workers: int | None = None,
        player: str | None = None,
    ) -> "Inference":
        """What an opponent of `race` has made by second `at`, and whether it is a rush or the like.

        `seen` gives the second at which each unit was first seen. Either race may be "Random".
        The first call for a matchup compiles its graph, so make it before the match starts.
        """
        model = self._model(race_named(versus), workers, player)
        return model.infer(race_named(race), Scouted.of(seen, model.named), at)

    def foresee(
        self, game: ReplayGame, at: float, until: float
    ) -> Iterator[tuple[Player, "Prediction"]]:
        """A prediction for each player of a replay, from its events up to second `at`."""
        game = game.until(at)
        sides = {player["id"]: side_of(game, player, enemy) for player, enemy in game.sides}
        for player, enemy in game.sides:
            own = Sides.of(sides[player["id"]], sides[enemy["id"]] if enemy else None)
            model = self._model("Random", game.workers(player)).of(player["race"])
            yield player, model.foresee(own, at, until)

    def orders(self, game: ReplayGame, player: Player) -> list[Order]:
        """All that a player of a replay ordered, each with its second and supply."""
        return orders(game, player, self.known_orders(game))

    def known_orders(self, game: Episode) -> dict[str, Known]:
        """What the rules say of each order, for a game's engine and version."""
        if (key := ("orders", game.engine, game.version)) not in self._laid:
            rules = self.counting(game.engine, game.version, kinds=[Prices.kind, BuildTimes.kind])
            self._laid[key] = known_orders(rules, game.version)
        known: dict[str, Known] = self._laid[key]
        return known

    def players(self, *engines: str) -> Players:
        """Those of the home's replays, and the opponents met in some engines, by default in all."""
        played = engines or sorted(self.versions.keys() - {"replay"})
        replayed, *met = (self.of(each, History).outlines for each in ("replay", *played))
        return Players(replayed, met)

    def opponents(self, name: str = "") -> list[dict[str, Any]]:
        """What each player does, as `famml opponents --json` gives it; the most games first.

        `name` is a whole name or an id, or else any part of a name.
        """
        players, found = self.players(), []
        for games in map(players.games, players.named(name)):
            ids = sorted({each.opponent for each in games} - {""})
            outcomes = [
                outcome._asdict() | {"engine": engine}
                for engine in sorted(self.versions.keys() - {"replay"})
                for id in ids
                for outcome in self.of(engine, choices.Choices).against(id)
            ]
            found += [profile(games, outcomes)] if games else []
        return sorted(found, key=lambda each: -each["games"])

    def opponent(
        self,
        versus: str,
        workers: int | None,
        semantic: SemanticMemory,
        meetings: Meetings | None = None,
        games: Sequence[Outline] = (),
    ) -> "OpponentModel":
        from famml_bots.sc2.knowledge.opponent import OpponentModel

        games = [each for each in games if not workers or each.workers in (None, workers)]
        recall = partial(Sides.recalled, workers=workers, histories=self._replays)
        return OpponentModel(recall, partial(needs, semantic), versus, meetings, games)

    def _model(
        self, versus: str, workers: int | None, player: str | None = None
    ) -> "OpponentModel":
        if (key := (versus, workers, player)) not in self._laid:
            games, meetings = self.players().games(player) if player else [], None
            for met in [each for each in games if each.engine != "replay"][-1:]:
                meetings = Meetings(self.of(met.engine, History), met.opponent)
            self._laid[key] = self.opponent(versus, workers, self._semantic_now, meetings, games)
        model: OpponentModel = self._laid[key]
        return model

    @property
    def _replays(self) -> list[History]:
        return [each.of("replay", History) for each in self.layers]

    @property
    def _semantic_now(self) -> SemanticMemory:
        """The rules that count on the newest version of the real game."""
        if "semantic" not in self._laid:
            self._laid["semantic"] = self.for_match("", "")
        semantic: SemanticMemory = self._laid["semantic"]
        return semantic


@cache
def shipped() -> Sc2Memory:
    """The starter memory. It is shared: do not teach it."""
    memory = Sc2Memory()
    memory.restore(read_snapshot(starter.PATH)["memory"])
    return memory
