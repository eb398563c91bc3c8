from fractions import Fraction

import pytest

from famml_bots.toads import Solver
from famml_bots.toads.knowledge import around, moves, senses
from famml_bots.toads.puzzle import GOAL, SQUARES, START, Puzzle, moved


def reachable():
    boards = [START]
    for board in boards:
        after = (moved(board, square) for square in SQUARES)
        boards += [each for each in after if each and each not in boards]
    return boards


def test_the_four_rules_know_the_legal_moves_of_all_72_boards():
    assert len(reachable()) == 72
    for board in reachable():
        for square in SQUARES:
            assert moves().holds(around(senses(board), square)) == bool(moved(board, square))


@pytest.mark.parametrize("square", [0, 1, 3, 5])
def test_an_illegal_move_loses_the_trial(square):
    puzzle = Puzzle()
    puzzle.move(square)
    assert (puzzle.board, puzzle.over, puzzle.solved) == (START, True, False)


@pytest.mark.parametrize(("method", "exact"), [("feasibility", 256), ("jrnd", 4)])
def test_the_moves_of_the_random_players_win_at_the_exact_odds(method, exact):
    solver = Solver(method, seed=0)

    def chance(board):
        if not any(moved(board, square) for square in SQUARES):
            return Fraction(board == GOAL)
        chosen = {solver.choose(board) for _ in range(25)}
        return sum(chance(moved(board, square)) for square in chosen) / len(chosen)

    assert chance(START) == Fraction(1, exact)


def test_a_solution_leaves_fifteen_direct_rules_that_name_its_trial():
    solver, puzzle = Solver("ps", seed=0), Puzzle()
    while not puzzle.solved:
        puzzle = Puzzle() if puzzle.over else puzzle
        puzzle.move(solver.choose(puzzle.board))
        solver.learn(puzzle)
    good = [rule for rule in solver.agent.procedural.rules() if rule.then["value"] > 0.6]
    assert len(good) == 15  # n * (n + 2) moves for n animals a side
    assert {rule.episodes[-1] for rule in good} == {f"trial-{solver.agent.trials}"}
