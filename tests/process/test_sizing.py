"""How the size of sections decides what an edit dangles."""

import pytest

from tests import recipes

ONE_SECTION = """
# Messaging

`wren.send` queues a message and `wren.recv` takes the next. A message is at most 512 bytes:
`wren.send` refuses a longer one. `wren.max_len` returns the limit. `wren.Queue` holds them.
"""
SIZED = """
# Messaging

`wren.Queue` holds the messages.

## Sending

`wren.send` queues a message.

## Receiving

`wren.recv` takes the next.

## Limits

A message is at most 512 bytes: `wren.send` refuses a longer one. `wren.max_len` returns the limit.
"""
TEST = """
import pytest
import wren

@pytest.mark.verifies({tags})
def test_everything():
    queue = wren.Queue()
    wren.send(queue, "a")
    assert (wren.recv(queue), wren.max_len()) == ("a", 512)
"""


def validated(repo, spec):
    repo.write({**recipes.SCAFFOLD, ".surfex.toml": recipes.CONFIG, "spec.md": spec})
    tags = [repr(item["id"]) for item in repo.json("scan") if item["kind"] == "spec"]
    repo.write({recipes.TEST_FILE: TEST.format(tags=", ".join(tags))})
    repo.surfex("init")
    repo.pytest(code=1)
    repo.write({recipes.MODULE: recipes.CODE + "\n\nclass Queue(list):\n    pass\n"})
    repo.loop()
    assert repo.unsettled() == {}


def one_section(repo):
    validated(repo, ONE_SECTION)


def sized(repo):
    validated(repo, SIZED)


def code_states(repo):
    return {key[1]: state for key, state in repo.unsettled().items() if key[0] == "implements"}


@pytest.mark.parametrize(
    ("recipe", "names"),
    [(one_section, ["Queue", "max_len", "recv", "send"]), (sized, ["max_len", "send"])],
)
def test_a_new_limit_dangles_all_that_shares_its_section(copy_of, recipe, names):
    wren = copy_of(recipe)
    wren.edit("spec.md", "512", "1024")
    assert code_states(wren) == {f"wren.{name}": "dangling" for name in names}


def test_renaming_the_section_orphans_its_two_relations_until_suggest_moves_them(copy_of):
    wren = copy_of(sized)
    wren.edit("spec.md", "## Limits", "## Size limits")
    assert code_states(wren) == {"wren.max_len": "orphaned", "wren.send": "orphaned"}
    wren.surfex("suggest", "--accept")
    assert code_states(wren) == {}
