"""Tells a game on the release's own balance from one on a mod's."""

import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from famml_bots.sc2.replays.columns import texts
from famml_core.memory.precedence import MOD, release

# AI Arena's maps, such as "Pylon AIE", carry a later balance than the build that runs them.
_LADDER_MAP = re.compile(r"AIE(?![A-Za-z])")

# GameHeart, the observers' mod, comes in one file or in two. Its early versions leave no sign.
_OBSERVERS_UPGRADE, _SIGNED_SINCE = "GameHeartActive", (4, 9)
_OBSERVERS_FILES = 2

# GameHeart and the test of 4.11's balance in one file, which nothing but its hash gives away.
_OBSERVED_BALANCE_TESTS = {"4f50b64a090a", "5d90adc80567", "d85278e15fa9"}


def filed_version(header: Mapping[str, Any], events: pa.Table) -> str:
    """The version that a replay teaches: "5.0.14.93333", or "mod 5.0.14.93333".

    The word comes first, so that asking for the release "5.0" leaves its mods out.
    """
    version: str = header["version"]
    mods = header["about"].get("mods", ())
    if _LADDER_MAP.search(header["map"]) or (mods and not _only_observes(mods, version, events)):
        return MOD + version
    return version


def _only_observes(mods: list[str], version: str, events: pa.Table) -> bool:
    return (
        len(mods) <= _OBSERVERS_FILES
        and _OBSERVED_BALANCE_TESTS.isdisjoint(mods)
        and (release(version) < _SIGNED_SINCE or _OBSERVERS_UPGRADE in texts(events, "upgrade")[0])
    )
