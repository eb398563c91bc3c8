"""Summary-product, as array code. Every message of every memory is one `send`.

All tables lie end to end in `values`. A step multiplies its operands over the cells of a scope and
summarises the product into its own table. An operand finds its entry for a cell through a map: the
cells form rows and columns, and the entry is `start + maps[rows + row] + maps[columns + column]`.
"""

import numpy as np
from numpy.typing import NDArray

from famml_core.arrays import Doubles, Ints
from famml_core.compiled import compiled_as, kernel

Bools = NDArray[np.bool_]

COPY, MULTIPLY, DIVIDE, SUM, MAX, EVERY = range(6)
"""Ways to join or summarise. `EVERY` multiplies the copies of a conditional along a variable."""
KEEP, NORMALISE, NEGATE, ABSENT = range(4)
"""What becomes of a finished message."""

START, ROWS, COLUMNS = range(3)
"""The fields of an operand. A step begins with the same three, for its own table."""
SIZE, HEIGHT, WIDTH, FIRST, LAST, JOIN, SUMMARY, FINISH = range(3, 11)
GROUPS, GROUP_COUNT, WEIGHTS, READERS, READERS_END = range(11, 16)
"""A group is the cells that sum to 1: the values of the unique variables, for one of the rest."""
FIELDS = 16

SETTLED = -1
TOLERANCE = 1e-11
"""On a cycle, a message that moves by no more than this has not changed."""


def _looped_gather(
    table: Doubles, count: int, source: Doubles, start: int, at: Ints, how: int
) -> None:
    # Unsigned indices spare a test for negative ones on every cell.
    for i in range(count):
        found = source[np.uint64(start + at[i])]
        if how == COPY:
            table[i] = found
        elif how == MULTIPLY:
            table[i] *= found
        else:
            table[i] = table[i] / found if how == DIVIDE else max(table[i], found)


@compiled_as(_looped_gather)
def gather(table: Doubles, count: int, source: Doubles, start: int, at: Ints, how: int) -> None:
    """Join `source[start + at]` into the first cells of a table."""
    cells, found = table[:count], source[start:].take(at[:count])
    if how == COPY:
        cells[:] = found
    else:
        {MULTIPLY: np.multiply, DIVIDE: np.divide, MAX: np.maximum}[how](cells, found, out=cells)


def _looped_scatter(
    table: Doubles, count: int, target: Doubles, start: int, at: Ints, how: int
) -> None:
    for i in range(count):
        j = np.uint64(start + at[i])
        target[j] = target[j] + table[i] if how == SUM else max(target[j], table[i])


@compiled_as(_looped_scatter)
def scatter(table: Doubles, count: int, target: Doubles, start: int, at: Ints, how: int) -> None:
    """Summarise the first cells of a table into `target[start + at]`."""
    (np.add if how == SUM else np.maximum).at(target[start:], at[:count], table[:count])


# Assigning an array to a slice, or summing along an axis, would each add seconds to Numba's first
# compilation. So what follows keeps to ufuncs with an output, and to the two primitives.


@kernel
def add_others(copies: Doubles, sums: Doubles, within: Ints, spare: Doubles) -> None:
    """For each copy the sum of all the others, and after them the sum of all."""
    spare[: len(sums) - len(copies)].fill(0)
    scatter(copies, len(copies), spare, 0, within, SUM)
    gather(sums, len(sums), spare, 0, within, COPY)
    np.subtract(sums[: len(copies)], copies, sums[: len(copies)])


@kernel
def multiply_others(step: Ints, maps: Ints, scratch: Doubles) -> None:
    """As `add_others`, with products. By logarithms, since many copies would underflow."""
    size, within, groups = step[SIZE], maps[step[COLUMNS] :], maps[step[GROUPS] :]
    fresh, copies, spare = scratch[0][:size], scratch[1][: step[WIDTH]], scratch[2]
    zeros, ruled_out = 1.0 * (copies == 0), np.empty(size)
    add_others(np.log(copies + zeros), fresh, within, spare)
    add_others(zeros, ruled_out, within, spare)
    np.subtract(fresh, ruled_out * 1e200, fresh)
    if step[FINISH] == NORMALISE:
        spare[: step[GROUP_COUNT]].fill(-1e100)
        scatter(fresh, size, spare, 0, groups, MAX)
        gather(ruled_out, size, spare, 0, groups, COPY)
        np.subtract(fresh, ruled_out, fresh)
    np.exp(fresh, fresh)


@kernel
def send(step: Ints, operands: Ints, maps: Ints, values: Doubles, scratch: Doubles) -> bool:
    """Put a step's message in `scratch[0]`; gives whether some group has no value left."""
    size, width, groups = step[SIZE], step[WIDTH], maps[step[GROUPS] :]
    fresh, table, sums = scratch[0][:size], scratch[1], scratch[2][: step[GROUP_COUNT]]
    fresh.fill(0)
    lead = operands[step[FIRST]]
    for row in range(step[HEIGHT]):
        # The rows are the matches of the first operand, so a row of zeros costs nothing.
        if step[HEIGHT] > 1 and values[lead[START] + maps[lead[ROWS] + row]] == 0:
            continue
        for k in range(step[FIRST], step[LAST]):
            start = operands[k, START] + maps[operands[k, ROWS] + row]
            how = COPY if k == step[FIRST] else step[JOIN]
            gather(table, width, values, start, maps[operands[k, COLUMNS] :], how)
        if step[SUMMARY] == EVERY:
            multiply_others(step, maps, scratch)
        else:
            start = maps[step[ROWS] + row]
            scatter(table, width, fresh, start, maps[step[COLUMNS] :], step[SUMMARY])
    if step[FINISH] >= NEGATE:
        np.fmax(1 - (np.sign(fresh) if step[FINISH] == ABSENT else fresh), 0.0, fresh)
    if step[GROUP_COUNT] == 0:
        return False
    sums.fill(0)
    np.multiply(fresh, values[step[WEIGHTS] : step[WEIGHTS] + size], table[:size])
    scatter(table, size, sums, 0, groups, SUM)
    empty = not sums.all()
    if step[FINISH] == NORMALISE:
        if empty:
            np.fmax(sums, 1e-300, sums)
        gather(fresh, size, sums, 0, groups, DIVIDE)
    return empty


@kernel
def wake(step: Ints, readers: Ints, stale: Bools) -> None:
    for k in range(step[READERS], step[READERS_END]):
        stale[readers[k]] = True


@kernel
def settle(
    blocks: Ints,
    steps: Ints,
    operands: Ints,
    readers: Ints,
    maps: Ints,
    values: Doubles,
    scratch: Doubles,
    stale: Bools,
    empty: Bools,
    rounds: int,
    damping: float,
) -> tuple[int, int]:
    """Resend the stale messages; gives how many, and a step of a restless cycle or `SETTLED`.

    A block is `(first, last, initial)`: steps in order, which form a cycle unless `initial` is -1.
    """
    sent = 0
    for block in range(len(blocks)):
        first, last, initial = blocks[block, 0], blocks[block, 1], blocks[block, 2]
        cycle = initial >= 0
        if cycle and stale[first:last].any():
            # A cycle starts afresh, or what it once concluded would go on supporting itself.
            for s in range(first, last):
                values[steps[s, START] :][: steps[s, SIZE]].fill(initial)
                wake(steps[s], readers, stale)
        for turn in range(rounds):
            for s in range(first, last):
                if not stale[s]:
                    continue
                step, stale[s] = steps[s], False
                empty[s] = send(step, operands, maps, values, scratch)
                sent += 1
                fresh, old = scratch[0][: step[SIZE]], values[step[START] :][: step[SIZE]]
                if not cycle:
                    changed = (fresh != old).any()
                else:
                    changed = (np.abs(fresh - old) > TOLERANCE).any()
                    if changed and turn and step[FINISH] == NORMALISE and damping:
                        # What has been ruled out stays at exactly 0.
                        np.positive(fresh + damping * (old - fresh) * (fresh > 0), fresh)
                        stale[s] = True
                if changed:
                    np.positive(fresh, old)
                    wake(step, readers, stale)
            if not stale[first:last].any():
                break
        else:
            return sent, first
    return sent, SETTLED
