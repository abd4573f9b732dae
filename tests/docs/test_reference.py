"""The man page, the commands shown and the reference tables keep in step with the program."""

import re
import shlex
import shutil
import subprocess
import sys
from typing import get_args

import pytest
from markdown_it import MarkdownIt

from surfex import Project
from surfex.model.config import Config
from surfex.model.status import Flag, RelationState
from tests.docs.manual import PAGE, commands, man_page
from tests.docs.test_links import PAGES, inline
from tests.recipes import MODULE

TOP = {words[0]: command for words, command in commands() if len(words) == 1}
API = (PAGE.parent / "commands.md").read_text().partition("## The Python API")[2]


def test_the_man_page_is_what_the_commands_say():
    assert PAGE.read_text() == man_page(), "run `python -m tests.docs.manual`"


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
def test_git_finds_a_man_page_beside_the_installed_program(repo):
    assert "keep a markdown spec" in repo.git("surfex", "--help", env={"MANPAGER": "cat"})
    shown = repo.run("man", "--warnings", "-l", str(PAGE), env={"MANPAGER": "cat"})
    assert "warning" not in shown
    assert "git surfex explain spec.md#limits" in shown


@pytest.mark.parametrize("name", TOP)
def test_each_commands_help_has_examples_whose_options_exist(name):
    examples = re.findall(rf"git surfex ({name}\b[^&|>)\n]*)", TOP[name].help.partition("\b")[2])
    assert examples
    for example in examples:
        used = {word for word in shlex.split(example) if word.startswith("-")}
        assert used <= {flag for option in TOP[name].params for flag in option.opts}


def test_the_help_has_each_command_once_and_the_everyday_ones_first(repo):
    shown = repo.surfex("-h").partition("Every day:\n")[2]
    listed = re.findall(r"^  (\w+) ", shown, re.MULTILINE)
    assert listed[:5] == ["prove", "status", "explain", "confirm", "validate"]
    assert sorted(listed) == sorted(TOP)
    assert "..." not in shown


def test_the_config_page_has_each_key_and_no_other():
    table = (PAGE.parent / "config.md").read_text().partition("\n## ")[0]
    cells = "".join(re.findall(r"^\| (`[^|]*)", table, re.MULTILINE))
    assert set(re.findall(r"`(\w+)[\w.]*`", cells)) == set(Config.__struct_fields__)


def test_the_model_page_has_each_state_and_flag_and_no_other():
    page = (PAGE.parent / "model.md").read_text()
    tables = page.partition("## States")[2].partition("## JSON")[0]
    cells = "".join(re.findall(r"^\| (`[^|]*)", tables, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", cells)) == {*get_args(RelationState), *get_args(Flag)}


# The architecture shows how to add an option, and so names one that does not exist.
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.stem != "architecture"], ids=lambda page: page.stem
)
def test_the_commands_and_options_that_a_page_shows_exist(page):
    with_program = re.findall(r"git surfex ([a-z]+)([^`&|#\n]*)", page.read_text())
    assert {name for name, _ in with_program} <= set(TOP)
    spans = [token.content.partition(" ") for token in inline(page) if token.type == "code_inline"]
    without_program = [(name, arguments) for name, _, arguments in spans if name in TOP]
    for name, arguments in with_program + without_program:
        options = {flag for option in TOP[name].params for flag in option.opts} | {"-h"}
        assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", arguments)) <= options, name


def test_the_api_page_names_all_that_is_public_and_its_example_runs(wren):
    assert [name for name in dir(Project) if name[0] != "_" and f"`{name}" not in API] == []
    [example] = [token.content for token in MarkdownIt().parse(API) if token.info == "python"]
    wren.edit(MODULE, "512", "1024")
    shown = subprocess.check_output([sys.executable, "-c", example], cwd=wren.path, text=True)
    assert "+_LIMIT = 1024" in shown
