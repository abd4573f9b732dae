"""The guides' examples, run as they stand.

A fence with `file=`, `append=` or `prepend=PATH` writes that file, and a `diff` edits it. In a
`console` fence each command must pass, or fail if it says so, and print the lines shown under it.
"""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from surfex import Project

DOCS = Path(__file__).parents[2] / "docs"


def play(repo, fence):
    language, _, target = fence.info.partition(" ")
    how, _, path = target.partition("=")
    if language == "console":
        for command, *shown in map(str.splitlines, re.split(r"(?m)^\$ ", fence.content)[1:]):
            output = repo.run("sh", "-c", command, code=1 if command.endswith("# fails") else 0)
            assert set(shown) <= set(output.splitlines()), f"{command}\n{output}"
    elif language == "diff":
        old, new = (line[1:] for line in fence.content.splitlines())
        repo.edit(path, old, new)
    elif how == "append":
        repo.append(path, fence.content)
    elif how == "prepend":
        repo.write({path: fence.content + repo.read(path)})
    elif how == "file":
        repo.write({path: fence.content})


@pytest.mark.parametrize(
    "guide", ["../README", "start", "daily", "adoption", "requirements", "config"]
)
def test_a_guides_examples_work(repo, guide, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p surfex")
    tokens = MarkdownIt().parse((DOCS / f"{guide}.md").read_text())
    for fence in (token for token in tokens if token.type == "fence"):
        play(repo, fence)
    assert repo.git("ls-files", ".surfex/pins")


def test_info_prints_the_manuals_own_pages(repo):
    assert "daily" in repo.surfex("info")
    assert repo.surfex("info", "marks") == (DOCS / "requirements.md").read_text()
    assert "The topics: start, adoption" in repo.surfex("info", "nothing", code=2)


MOVED = "api found-work hooks lint mcp reliability reports signing test-first writing-specs"


@pytest.mark.parametrize("topic", MOVED.split())
def test_a_page_of_an_earlier_release_leads_to_where_the_changelog_says_it_went(topic):
    changelog = (DOCS / "changelog.md").read_text()
    page = re.search(rf"(?m)^\| [^|]*`{topic}`[^|]*\| \[.*?\]\((.*?)\)", changelog)[1]
    assert Project().info(topic) == (DOCS / page).read_text()
