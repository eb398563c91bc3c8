"""One moment of a game: what was sensed, and what semantic memory makes of it."""

from famml_core.memory.semantic import SemanticMemory
from famml_core.memory.working import WorkingMemory
from famml_core.schema import Event, Schema


class Situation:
    """Keeps the paper's s, the senses, apart from s', what follows from them (Algorithms 3 and 4).

    `views` are the cues for procedural memory, nearest first: s, then s', then s' with each broader
    category. In s' the inferred facts stand in for the senses that they came from, so a rule about
    flyers serves a flyer that was never met. Until `infer`, there is only s.
    """

    def __init__(
        self,
        sensed: Event,
        available: set[int] | None,
        state: Schema,
        semantic: SemanticMemory | None,
    ) -> None:
        self.sensed = self.facts = sensed
        self.views = [sensed]
        self.available = available
        """The places of the actions on offer; `None` is all of them."""
        self.answers: dict[int, bool] = {}
        """Which actions have been found feasible or not."""
        self._semantic = semantic
        self._lacking = [name for name in state if name not in sensed] if semantic else []
        self._premises = semantic.premises(self._lacking) & sensed.keys() if semantic else set()
        self.direct = all(name in state for name in self._premises)
        """Whether procedural memory sees all that the inference rests on, and so can replace it."""

    def infer(self, working: WorkingMemory) -> int:
        """Let semantic memory add to the senses, once; gives the queries made."""
        if not self._semantic:
            return 0
        semantic, self._semantic = self._semantic, None
        working.load(self.sensed)
        queries = semantic.infer(working)
        self.facts = working.known()
        inferred = [name for name in self._lacking if name in self.facts]
        if not inferred:
            return queries
        replaced = semantic.premises(inferred) & self.sensed.keys() if self.direct else set()
        general = {name: value for name, value in self.facts.items() if name not in replaced}
        broader = [general | category for category in semantic.broader(working, inferred)]
        self.views = [*(self.views if self.direct else []), general, *broader]
        return queries + len(broader)
