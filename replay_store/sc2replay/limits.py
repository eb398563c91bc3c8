"""What the reader refuses. A long four-player game is a twentieth of each size."""

MIB = 2**20

MAX_FILE_BYTES = 64 * MIB
MAX_TRACKER_BYTES = 32 * MIB
MAX_DETAILS_BYTES = MIB // 4
MAX_TABLE_ENTRIES = 1024
MAX_EVENTS = 1_000_000
MAX_NESTING = 32


class ReplayError(ValueError):
    """A file cannot be read as a replay. The message is the reason, in one line."""


def damaged(what: str) -> ReplayError:
    return ReplayError(f"the replay is damaged: {what}")


def check_limit(what: str, amount: int, limit: int) -> None:
    if amount > limit:
        raise ReplayError(f"the replay is over a limit: {amount:,} {what}, at most {limit:,}")
