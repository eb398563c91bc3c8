"""The six methods of the paper's Table VII. Each is the one `Agent`, set up another way."""

from dataclasses import dataclass

from famml_bots.toads.knowledge import BOARD, KINDS, around, moves, preferences, senses
from famml_bots.toads.puzzle import SQUARES, Puzzle
from famml_bots.toads.q_table import QTable
from famml_core import Agent, ProceduralMemory, SemanticMemory, WorkingMemory
from famml_core.schema import Event


@dataclass(frozen=True)
class Method:
    mode: str
    memory: type[ProceduralMemory] = ProceduralMemory
    learns: bool = True
    """Without learning all moves stay equal, so the agent picks among them at random."""
    replay: bool = True
    prefers_jumps: bool = False


METHODS = {
    "td_falcon": Method("pr"),
    "q_learning": Method("pr", QTable, replay=False),
    "feasibility": Method("sp", learns=False),
    "jrnd": Method("pr", learns=False, prefers_jumps=True),
    "sp": Method("sp"),
    "ps": Method("ps"),
}


class Solver:
    """Plays by one of `METHODS`. The only reward is 1, for the move that solves the puzzle."""

    def __init__(self, method: str, seed: int | None = None) -> None:
        if method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
        self.method = METHODS[method]
        self.moves, self.strategy = moves(), SemanticMemory(preferences())
        self._offers = WorkingMemory(self.strategy["preference"].schema)
        # The puzzle has no chance in it, so one try of a move tells all: the rate is 1.
        memory = self.method.memory(BOARD, SQUARES, rate=1, discount=0.99)
        self.agent = Agent(
            memory,
            feasible=self._legal,
            mode=self.method.mode,
            replay=self.method.replay,
            seed=seed,
        )

    def choose(self, board: str) -> int:
        """The square to move from."""
        seen = senses(board)
        return int(
            self.agent.act(seen, self._preferred(seen) if self.method.prefers_jumps else None)
        )

    def learn(self, puzzle: Puzzle) -> None:
        """See what the chosen move led to."""
        if self.method.learns:
            self.agent.observe(senses(puzzle.board), float(puzzle.solved), done=puzzle.over)

    def _legal(self, working: Event) -> bool:
        return self.moves.holds(around(working, working["action"]))

    def _preferred(self, seen: Event) -> list[int]:
        """JRND: one network names each square's move, and the other picks a kind among them."""
        kinds = [
            (self.moves.complete(around(seen, square)) or {}).get("move") for square in SQUARES
        ]
        self._offers.sense({kind: kind in kinds for kind in KINDS})
        self.agent.queries += len(kinds) + self.strategy.infer(self._offers)
        return [square for square in SQUARES if kinds[square] == self._offers["choice"]]
