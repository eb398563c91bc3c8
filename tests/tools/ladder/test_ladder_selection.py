import os
import shutil
import subprocess
from pathlib import Path

import pytest

from famml_tools.ladder.selection import Selection
from famml_tools.matches.source import find

BOT = "from sc2.bot_ai import BotAI\nclass Mine(BotAI): ...\n"
PROJECT = {
    "mine.py": BOT,
    ".gitignore": "*.key\n!public.key\n/secrets/\nbuild/\n*.so\n",
    "api.key": "",
    "public.key": "",
    "secrets/token.txt": "",
    "build/mine.py": BOT,
    "plans/.gitignore": "draft*\n!shared.key\n",
    "plans/draft.yml": "",
    "plans/rush.yml": "",
    "plans/shared.key": "",
    "plans/secrets/openings.yml": "",
}
PUBLIC = {"mine.py", "public.key", "plans/rush.yml", "plans/shared.key"}
PUBLIC |= {"plans/secrets/openings.yml"}

with_git = pytest.mark.skipif(not shutil.which("git"), reason="git makes the repositories")
with_links = pytest.mark.skipif(os.name != "posix", reason="links need a privilege on Windows")


@pytest.fixture(autouse=True)
def users_settings(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE", "XDG_CONFIG_HOME":
        monkeypatch.setenv(name, str(tmp_path / "user"))


def git(folder, *arguments):
    who = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    command = ["git", *who, "-c", "protocol.file.allow=always", "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def sent(bot, *named):
    selection = Selection([Path(each) for each in named])
    return set(find(bot, selection.files).files), set(selection.left_out)


def test_a_gitignore_counts_with_no_repository_and_no_git(write, monkeypatch):
    write(PROJECT | {"mine.pem": ""}, "project")
    write({"user/git/ignore": "*.pem"})
    monkeypatch.setenv("PATH", "")
    left_out = {"api.key", "secrets/", "build/", "plans/draft.yml", "mine.pem"}
    assert sent("project") == (PUBLIC, left_out)


@with_git
def test_a_repository_and_its_submodule_send_what_git_lists(write):
    write({".gitignore": "*.cache", "helper.so": ""}, "library")
    for command in ["init"], ["add", "."], ["commit", "-m", "Start"]:
        git("library", *command)
    write(PROJECT | {"notes.txt": ""}, "project")
    git("project", "init")
    write({"project/.git/info/exclude": "notes.txt", "project/secrets/example.txt": ""})
    git("project", "submodule", "add", str(Path("library").resolve()), "ares-sc2")
    git("project", "add", "--force", "secrets/example.txt")
    write({"project/ares-sc2/a.cache": ""})
    git("project", "add", ".")
    listed = git("project", "ls-files", "--recurse-submodules").split()
    assert sent("project")[0] == {name for name in listed if not Path(name).name.startswith(".")}
    assert sent("project")[0] == PUBLIC | {"ares-sc2/helper.so", "secrets/example.txt"}


@with_git
def test_the_rules_of_the_repository_above_count_unless_they_hide_the_whole_project(write):
    write({".gitignore": "*.pem\nscratch/"})
    git(".", "init")
    for folder in "bots", "scratch":
        write({"mine.py": BOT, "a.pem": "", "a.key": "", ".gitignore": "*.key"}, folder)
    assert sent("bots")[0] == {"mine.py"}
    assert sent("scratch")[0] == {"mine.py", "a.pem"}


def test_an_ignored_module_is_not_sent_for_being_imported_but_the_named_bot_is(write):
    write({"mine.py": BOT + "import keys, plans", "keys.py": "", ".gitignore": "/*.py\n*.key"})
    write({"plans/rush.py": "", "plans/api.key": ""})
    assert sent("mine.py") == ({"mine.py", "plans/rush.py"}, {"keys.py", "plans/api.key"})
    assert sent("mine.py", "keys.py")[0] == {"mine.py", "keys.py", "plans/rush.py"}


def test_what_is_named_is_sent_in_its_place_or_else_at_the_top(write):
    write(PROJECT | {".env": ""}, "project")
    write({"tables/a.csv": "", "tables/b.key": "", "tables/.gitignore": "*.key"}, "outside")
    files, left_out = sent("project", "project/secrets", "project/.env", "outside/tables")
    assert files - PUBLIC == {"secrets/token.txt", ".env", "tables/a.csv"}
    assert left_out == {"api.key", "build/", "plans/draft.yml", "tables/b.key"}


@with_links
def test_a_link_is_followed_only_to_what_would_be_sent_anyway(write):
    write({"mine.py": BOT, "lib/a.csv": "", ".env": "", ".gitignore": "*.key"}, "project")
    write({"project/api.key": "", "outside/id": "", "outside/shared/b.csv": ""})
    targets = {"a": "lib", "id": "../outside/id", "shared": "../outside/shared", "lib/loop": ".."}
    for name, target in (targets | {"env": ".env", "key": "api.key", "lost": "absent"}).items():
        Path("project", name).symlink_to(target)
    files, left_out = sent("project")
    assert files == {"mine.py", "a/a.csv", "lib/a.csv"}
    assert left_out == {"id", "shared/", "env", "key", "api.key"}
    assert sent("project", "project/shared")[0] - files == {"shared/b.csv"}
