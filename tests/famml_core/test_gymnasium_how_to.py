import re
from pathlib import Path
from statistics import mean

PAGE = Path(__file__).parents[2] / "docs" / "your-game.md"


def test_the_how_to_is_under_forty_lines_and_learns_to_balance_the_pole(capsys):
    program, *_ = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    assert len(program.splitlines()) < 40
    names = {}
    exec(program, names)
    # Random pushes keep the pole up for about 22 steps.
    assert mean(names["lengths"][:5]) < 50
    assert mean(names["lengths"][-20:]) > 100
    assert capsys.readouterr().out.count(" THEN ") == 3
