"""The game itself. A player sees the board, and hears when a trial is over and if it was won."""

TOAD, FROG, EMPTY = "T", "F", "_"
START, GOAL = "TTT_FFF", "FFF_TTT"
SQUARES = range(len(START))
HEADINGS = {TOAD: 1, FROG: -1}


def moved(board: str, square: int) -> str | None:
    """The board after the animal on `square` slides or jumps into the gap; `None` if it cannot."""
    animal, gap = board[square], board.index(EMPTY)
    steps = (gap - square) * HEADINGS.get(animal, 0)
    if steps != 1 and (steps != 2 or board[(square + gap) // 2] == animal):
        return None
    squares = list(board)
    squares[square], squares[gap] = EMPTY, animal
    return "".join(squares)


class Puzzle:
    """One trial. It ends when no animal can move, and an illegal move loses it at once."""

    def __init__(self) -> None:
        self.board, self.over = START, False

    @property
    def solved(self) -> bool:
        return self.board == GOAL

    def move(self, square: int) -> None:
        after = moved(self.board, square)
        self.over = after is None or not any(moved(after, each) for each in SQUARES)
        self.board = after or self.board
