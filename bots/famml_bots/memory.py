"""All that a home has learned about one game: a list of kinds of knowledge for each engine."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Protocol, TypeVar

import pyarrow as pa

from famml_core import Episode, Network, Precedence, Rule, SemanticMemory
from famml_core.decisions.taught import with_rule
from famml_core.memory.precedence import is_release, release
from famml_core.schema.parsing import LONGEST, Reading, Words, first_sound
from famml_core.schema.rules import TAUGHT
from replay_store import Header, Store


class Knowledge(Protocol):
    """One kind of knowledge: it notices evidence in episodes, and says what rules follow.

    A `Network`, a `ProceduralMemory` and a `Discovery` are such kinds as they are.
    """

    @property
    def kind(self) -> str: ...
    def absorb(self, episode: Episode) -> None: ...
    def rules(self) -> Iterable[Rule]: ...
    def snapshot(self) -> Any: ...
    def restore(self, snapshot: Any) -> None: ...


class Estimator:
    """A kind of knowledge that keeps tallies of its own, and tells game versions apart."""

    kind: str

    def absorb(self, episode: Episode) -> None:
        """Notice the evidence in an episode."""

    def rules(self) -> Iterable[Rule]:
        return self.rules_of("")

    def rules_of(self, release: str, /) -> Iterable[Rule]:
        """What follows from the episodes of one release, such as "4.10"; or with "", from all."""
        return ()

    def snapshot(self) -> Any:
        """The tallies, as arrays and JSON values."""

    def restore(self, snapshot: Any) -> None:
        """Go on from those tallies."""


Kind = TypeVar("Kind")


class GameMemory:
    """A game derives its memory from this, with `game`, `blank_knowledge` and `blank_networks`.

    An episode teaches only its own engine, so practice never alters what the real game taught.
    The rules of each kind that has a network are stated in `semantic`, and read only there.
    """

    game: ClassVar[str]
    revision: ClassVar[int] = 1
    only_learned: ClassVar[Mapping[str, str]] = {}
    """The kinds of rule that cannot be taught, each with a pattern that is found in its text."""

    def __init__(self) -> None:
        self.versions: dict[str, list[str]] = {}
        """For each engine, those that it was met in, the newest last."""
        self.layers = [self]
        """The memories that answer: a starter, if there is one, and then this."""
        self.taught: list[Rule] = []
        """The taught rules of kinds that have no network, the latest last."""
        self._knowledge: dict[str, list[Knowledge]] = {}
        self._saved: dict[str, Mapping[str, Any]] = {}  # Most commands never open most engines.
        self._semantic = SemanticMemory(*self.blank_networks())
        self._unstated: set[str] = set()

    def blank_knowledge(self, engine: str) -> list[Knowledge]:
        """The kinds of knowledge that an engine's episodes teach."""
        return []

    def blank_networks(self) -> list[Network]:
        """One for each kind of rule that is true in general, and that a person can teach."""
        return []

    def words(self) -> Words:
        """For each `Name` channel of the networks, what a taught rule may say."""
        return {}

    def with_starter(self) -> "GameMemory":
        """A view in which a shipped memory answers what this one cannot, if the game ships one."""
        return self

    @property
    def semantic(self) -> SemanticMemory:
        """The rules of every engine and version, and those that were taught."""
        while self._unstated:
            self._restate(self._unstated.pop())
        return self._semantic

    def knowledge(self, engine: str) -> list[Knowledge]:
        if engine not in self._knowledge:
            self._knowledge[engine] = self.blank_knowledge(engine)
            saved = self._saved.pop(engine, {})
            for each in self._knowledge[engine]:
                if each.kind in saved:
                    each.restore(saved[each.kind])
        return self._knowledge[engine]

    def of(self, engine: str, kind: type[Kind]) -> Kind:
        """One engine's knowledge of one kind."""
        return next(each for each in self.knowledge(engine) if isinstance(each, kind))

    def absorb(self, episode: Episode) -> None:
        if episode.engine == TAUGHT:
            rule = replace(Rule.restored(episode.about["about"]), episodes=(episode.id,))
            if rule.kind in self._semantic:
                self._semantic.state([rule])
            else:
                self.taught = with_rule(self.taught, rule)
            return
        self.meet(episode.engine, episode.version)
        for each in self.knowledge(episode.engine):
            each.absorb(episode)

    def meet(self, engine: str, version: str) -> None:
        """Note that an engine's knowledge is about to change, by an episode of this version."""
        versions = {*self.versions.get(engine, ()), version}
        self.versions[engine] = sorted(versions, key=lambda each: (release(each), each))
        self._unstated.add(engine)

    def for_match(self, engine: str, version: str, told: Iterable[Rule] = ()) -> SemanticMemory:
        """A match's own semantic memory: on each subject, the rule that counts there.

        `told` are rules that the running game gives, which count as its own evidence.
        """
        laid = SemanticMemory(*self.blank_networks())
        laid.state(self.counting(engine, version, told))
        return laid

    def counting(
        self, engine: str, version: str, told: Iterable[Rule] = (), kinds: Collection[str] = ()
    ) -> list[Rule]:
        """The rules of `for_match` as a list, of some kinds or of all."""
        *lower, own = (
            [rule for kind in kinds or each.semantic for rule in each.semantic[kind].rules()]
            for each in self.layers
        )
        return self.semantic.lay(Precedence(engine, version).ordered([*own, *told], *lower))

    def rules(self, version: str = "", kinds: Collection[str] | None = None) -> list[Rule]:
        """What was taught, then each engine's rules; with `version`, of that release alone."""
        semantic = self.semantic
        stated = [rule for rule in semantic.rules() if kinds is None or rule.kind in kinds]
        found = [rule for rule in stated if rule.engine == TAUGHT]
        found += [rule for rule in self.taught if kinds is None or rule.kind in kinds]
        for engine in sorted(self.versions):
            wanted = {each.kind for each in self.knowledge(engine)} if kinds is None else {*kinds}
            if not version:
                found += semantic.newest(rule for rule in stated if rule.engine == engine)
                wanted -= semantic.keys()
            found += semantic.newest(self._found(engine, version, wanted))
        return found

    def readings(self, text: str) -> Iterator[Reading]:
        """A text as each kind of rule that can be taught, with its mistakes as such."""
        for kind, shape in self.only_learned.items():
            if re.search(shape, " ".join(text[:LONGEST].split()), re.IGNORECASE):
                reason = f"{kind} rules sum up what happened, and cannot be taught"
                yield Rule(kind, {}, {}), [ValueError(f"{reason}: see famml teach --help")]
        for rule, mistakes in self.semantic.readings(text, self.words()):
            yield rule, mistakes or [*map(ValueError, self.objections(rule))]

    def objections(self, rule: Rule) -> Iterable[str]:
        """Why a rule cannot be taught, though each of its terms makes sense."""
        return ()

    def teach(self, store: Store, text: str) -> Rule:
        """Store a person's rule as an episode; raises a `ValueError` that names any mistake."""
        rule = first_sound(self.readings(text))
        header = Header(game=self.game, kind=TAUGHT, engine=TAUGHT, version="", about=rule.saved())
        return replace(rule, episodes=(store.add(header, pa.table({"rule": [rule.text]})).id,))

    def adopt(self, other: "GameMemory", *engines: str) -> None:
        """Replace all that is known from some engines by what another memory knows."""
        self.semantic.withdraw(lambda rule: rule.engine in engines)
        self.semantic.state(rule for rule in other.semantic.rules() if rule.engine in engines)
        for engine in engines:
            for known in self.versions, self._knowledge, self._saved:
                known.pop(engine, None)
        for engine in other.versions.keys() & {*engines}:
            self.versions[engine] = other.versions[engine]
            self._knowledge[engine] = other.knowledge(engine)

    def snapshot(self) -> dict[str, Any]:
        rules, engines = self.semantic.snapshot(), dict(self._saved)
        for engine in self._knowledge.keys() & self.versions.keys():
            engines[engine] = {each.kind: each.snapshot() for each in self._knowledge[engine]}
        saved = {"semantic": rules, "versions": dict(self.versions), "engines": engines}
        return saved | {"taught": [rule.saved() for rule in self.taught]}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """A snapshot without `semantic`, as an upgrade makes, has its rules stated anew."""
        self.versions, self._saved = dict(snapshot["versions"]), dict(snapshot["engines"])
        self._knowledge, self._unstated = {}, set(() if "semantic" in snapshot else self.versions)
        self._semantic = SemanticMemory(*self.blank_networks())
        self.taught = [*map(Rule.restored, snapshot.get("taught", ()))]
        if "semantic" in snapshot:
            self._semantic.restore(snapshot["semantic"])

    def _restate(self, engine: str) -> None:
        self._semantic.withdraw(lambda rule: rule.engine == engine)
        self._semantic.state(self._found(engine, "", self._semantic))

    def _found(self, engine: str, version: str, kinds: Collection[str]) -> Iterator[Rule]:
        met = [each for each in self.versions[engine] if is_release(each, version)]
        for each in self.knowledge(engine) if met and kinds else ():
            if each.kind in kinds:
                rules = each.rules_of(version) if hasattr(each, "rules_of") else each.rules()
                yield from (replace(r, engine=engine, version=r.version or met[-1]) for r in rules)
