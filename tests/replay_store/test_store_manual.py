import re
from pathlib import Path

import duckdb

from famml_bots.sc2.recording.events import ORDER
from replay_store import Store, import_replays

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "reference" / "home.md").read_text("utf-8")


def test_the_manuals_query_runs_in_duckdb_on_a_home_as_it_is(tmp_path, monkeypatch, make_replay):
    orders = [("Marine", 50, 0, 1), ("Marine", 50, 0, 1), ("Starport", 150, 100, 0)]
    (tmp_path / "game.SC2Replay").write_bytes(make_replay(orders=orders))
    import_replays(Store(tmp_path / "famml-home"), [tmp_path / "game.SC2Replay"])
    monkeypatch.chdir(tmp_path)
    query = re.search(r"```sql\n(.*?)```", (DOCS / "replays.md").read_text("utf-8"), re.DOTALL)[1]
    # The fixture's player makes each order four times.
    assert duckdb.sql(query).fetchall() == [("Marine", 8), ("Starport", 4)]


def test_the_manual_names_every_column_of_a_match():
    assert [name for name in ORDER if f"`{name.removeprefix('gained_')}`" not in PAGE] == []
