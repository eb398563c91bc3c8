"""Times of the game, as people type them."""

import re

from famml_tools.errors import Usage

LATEST = 10 * 3600

_NUMBER = r"(\d+(?:[.,]\d+)?)"
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_WORDS = re.compile(
    rf"(?:{_NUMBER}h(?:ours?)?)?(?:{_NUMBER}(?:m|mins?|minutes?|'))?"
    rf"(?:{_NUMBER}(?:s|secs?|seconds?|\")?)?"
)


def seconds(option: str, text: str) -> float:
    """A time of the game, as a clock shows it or with its units."""
    typed = "".join(text.lower().split())
    match = _CLOCK.fullmatch(typed) or _WORDS.fullmatch(typed)
    if not match or not typed:
        raise Usage(f"{option} '{text}' is not a time: write 4:30, 4m30s or 270")
    hours, minutes, rest = (float(part.replace(",", ".")) for part in match.groups("0"))
    total = 3600 * hours + 60 * minutes + rest
    if re.fullmatch(_NUMBER, typed) and 0 < total < 60:
        raise Usage(f"{option} '{text}' may be minutes or seconds: write {typed}m or {typed}s")
    if total > LATEST:
        raise Usage(f"{option} '{text}' is too late: a game lasts at most {LATEST // 3600} hours")
    return total
