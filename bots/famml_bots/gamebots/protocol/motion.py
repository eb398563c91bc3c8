"""How a player moves in UT2004, in units and seconds."""

SPEED, GRAVITY = 440, 950
STEP = 35
"""The highest ledge that a player walks up."""
JUMP, SECOND_JUMP = 340, 415
"""The upward speeds that GameBots gives the two halves of a double jump."""
SAFE_FALL = 1200
"""The speed of landing above which a fall hurts."""


def peak(upward: float) -> float:
    """How high an upward speed carries, which is also the fall that ends at that speed."""
    return upward**2 / (2 * GRAVITY)


DOUBLE_JUMP_HEIGHT = peak(JUMP) + peak(SECOND_JUMP)
