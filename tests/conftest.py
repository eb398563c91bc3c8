import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.replay_fixtures", "tests.tournament_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real game data, which is kept outside the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "sc2").is_dir():
        reason = "the real game data is not in ../shared"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return folder


def pytest_collection_finish():
    gc.freeze()  # Each match begins with a collection, which need not read every module again.
