"""What the demo shows."""

from collections.abc import Iterator

from surfex.model.work import Scene
from surfex.workflows.demo.folder import DemoFolder

_CODE, _TESTS = "wren/__init__.py", "tests/test_wren.py"
_PYTEST = "pytest -q --tb=line"
_PROVE = "git surfex prove"

_SPEC = """
## Sending {#sending}

`wren.send` queues a message of at most 512 bytes, and refuses a longer one.

```test too-long
a message at the limit is queued, and one byte more raises ValueError
```
"""
_TEST = """\
import pytest

import wren


@pytest.mark.verifies("too-long")
def test_too_long():
    queue = []
    longest = b"x" * 512
    wren.send(queue, longest)
    with pytest.raises(ValueError):
        wren.send(queue, longest + b"x")
    assert queue == [longest]
"""
_SEND = """

def send(queue, message):
    if len(message) > 512:
        raise ValueError("too long")
    queue.append(message)
"""


def test_first(demo: DemoFolder) -> Iterator[Scene]:
    yield Scene("title", "Act one. A new project, with a requirement and a hint of how to test it")
    yield from demo.run("git init -q -b main")
    yield from demo.run("git config user.name Demo")
    yield from demo.run("git config user.email demo@example.invalid")
    yield from demo.add("pytest.ini", "[pytest]\npythonpath = .\n")
    yield from demo.add(_CODE, '"""A small messaging library."""\n')
    yield from demo.add("spec.md", "# Wren\n")
    yield from demo.run("git surfex init")
    yield from _commit(demo, "Start")
    yield from demo.add("spec.md", _SPEC)

    yield Scene("title", "Code alone does not count: no test verifies it, so the commit is blocked")
    yield from demo.add(_CODE, _SEND)
    yield from _commit(demo, "Send messages", exits=1)

    yield Scene(
        "title", "With a test, one command shows that it fails without the code, and passes now"
    )
    yield from demo.add(_TESTS, _TEST)
    yield from demo.run(_PROVE)
    yield from _commit(demo, "Send messages")
    yield from demo.run("git log -1 --notes=surfex")

    yield Scene("title", "A change to anything that the test ran makes it due")
    yield from demo.edit(_CODE, "> 512", "> 1024")
    yield from _commit(demo, "Allow more", exits=1)
    yield from demo.run(_PROVE, exits=1)

    yield Scene("title", "Changing the test to match is no way out: the spec still says 512")
    yield from demo.edit(_TESTS, "* 512", "* 1024")
    yield from demo.run(_PROVE, exits=1)

    yield Scene("title", "Once the spec says so too, runs settle it, and nothing is asked")
    yield from demo.edit("spec.md", "at most 512", "at most 1024")
    yield from demo.run(_PROVE)
    yield from _commit(demo, "Allow more")

    yield Scene("title", "After a refactor, pytest and a commit are all that it takes")
    yield from demo.edit(_CODE, "queue.append(message)", "queue.extend([message])")
    yield from demo.run(_PYTEST)
    yield from _commit(demo, "Refactor sending")


def two_branches(demo: DemoFolder) -> Iterator[Scene]:
    pair = "retries sending --type depends_on"
    yield Scene("title", "Act two. One section depends on another")
    yield from demo.add(
        "spec.md",
        "\n## Retries {#retries}\n\n<!-- surfex: deferred -->\n\nA refusal is sent again.\n",
    )
    yield from demo.run(f"git surfex relate {pair} --note 'a retry is a send'")
    yield from _commit(demo, "Specify retries")

    yield Scene("title", "One branch rewords it, and judges that the dependency holds")
    yield from demo.run("git switch -q -c reword")
    yield from demo.edit("spec.md", "is sent again", "is sent once more")
    yield from demo.run(f"git surfex confirm {pair} --note 'reworded; still a send'")
    yield from _commit(demo, "Reword retries")

    yield Scene("title", "The other retires it. The merge has no text conflict, and loses neither")
    yield from demo.run("git switch -q main")
    yield from demo.run(f"git surfex retire {pair} --note 'retries will get their own path'")
    yield from _commit(demo, "Untie retries")
    yield from demo.run("git merge -q --no-edit reword")

    yield Scene("title", "Commits are blocked until someone settles it")
    yield from demo.run("git commit -q --allow-empty -m 'Carry on'", exits=1)
    yield from demo.run("git surfex resolve --theirs --note 'there is no other path yet'")
    yield from _commit(demo, "Keep the dependency")
    yield from demo.run("git surfex status --verify --evidence")


def _commit(demo: DemoFolder, message: str, exits: int = 0) -> Iterator[Scene]:
    yield from demo.run("git add -A")
    yield from demo.run(f"git commit -q -m '{message}'", exits)
