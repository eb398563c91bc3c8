import shutil
import subprocess
import sys
from pathlib import Path

from famml_tools.cli import run

FORMAT_1 = Path(__file__).parents[2] / "homes" / "format-1"
SCRIPT = """
import sys
from famml_tools.cli import run
for words in ["episodes"], ["rules"], ["opponents"], ["teach", "IF enemy = Mutalisk THEN Thor"]:
    assert run([*words, "--home", sys.argv[1]]) == 0
sys.exit(" ".join(sys.modules.keys() & {"numba", "scipy", "sc2", "rich.console"}) or 0)
"""


def test_everyday_commands_load_no_library_that_only_playing_needs(tmp_path):
    shutil.copytree(FORMAT_1, home := tmp_path / "home")
    run(["consolidate", "--home", str(home)])
    done = subprocess.run([sys.executable, "-c", SCRIPT, home], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
