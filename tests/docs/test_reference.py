"""The man page, the list of commands and the API's page keep in step with the program."""

import re
import shlex
import shutil
import subprocess
import sys

import click
import pytest
from markdown_it import MarkdownIt

from surfex import Project
from surfex.cli.group import cli
from tests.docs.manual import PAGE, commands, man_page
from tests.recipes import MODULE

TOP = {words[0]: command for words, command in commands() if len(words) == 1}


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


def test_the_list_of_commands_has_them_all_and_no_option_that_is_gone():
    rows = re.findall(r"^\| `(\w+)(.*)", (PAGE.parent / "commands.md").read_text(), re.MULTILINE)
    assert {name for name, _ in rows} == set(cli.list_commands(click.Context(cli)))
    for name, row in rows:
        usage = row.partition("` |")[0]
        flags = {flag for option in TOP[name].params for flag in option.opts}
        assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", usage)) <= flags


def test_the_api_page_names_all_that_is_public_and_its_example_runs(wren):
    page = (PAGE.parent / "api.md").read_text()
    assert [name for name in dir(Project) if name[0] != "_" and f"`{name}" not in page] == []
    [example] = [token.content for token in MarkdownIt().parse(page) if token.info == "python"]
    wren.edit(MODULE, "512", "1024")
    shown = subprocess.check_output([sys.executable, "-c", example], cwd=wren.path, text=True)
    assert "+_LIMIT = 1024" in shown
