"""Small projects that many tests start from."""

CONFIG = """\
sources = ["spec.md"]
code = ["wren/**/*.py"]
tests = ["tests/**/test_*.py"]
"""
REQUIRE_HINTS = """
[require]
test_hint = ["verifies"]
"""

SPEC = """\
# Messaging

## Sending {#sending}

`wren.send` queues a message for a peer.

```test sending-queues
given an empty queue, when a message is sent, the queue holds it
```

## Receiving {#receiving}

`wren.recv` takes the next message, in the order they were sent.

## Limits

A message is at most 512 bytes, which `wren.max_len` returns.
"""

CODE = """\
_LIMIT = 512


def send(queue, message):
    queue.append(message)


def recv(queue):
    return queue.pop(0)


def max_len():
    return _LIMIT
"""

TESTS = """\
import pytest

import wren


@pytest.mark.verifies("sending-queues")
def test_send(queue):
    wren.send(queue, "a")
    assert queue == ["a"]


@pytest.mark.verifies("receiving")
def test_recv(queue):
    queue += ["a", "b"]
    assert wren.recv(queue) == "a"


@pytest.mark.verifies("spec.md#Messaging/Limits")
def test_limit():
    assert wren.max_len() == 512
"""

CONFTEST = """\
import pytest


@pytest.fixture
def queue():
    return []
"""

SCAFFOLD = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "wren/__init__.py": "",
}

MODULE = "wren/__init__.py"
TEST_FILE = "tests/test_wren.py"
SEND, RECV, LIMIT = (f"{TEST_FILE}::test_{name}" for name in ("send", "recv", "limit"))
SENDING, HINT, RECEIVING = (f"spec.md#{id}" for id in ("sending", "sending-queues", "receiving"))
LIMITS = "spec.md#Messaging/Limits"


def _wren(repo, config):
    files = {"spec.md": SPEC, TEST_FILE: TESTS, "tests/conftest.py": CONFTEST}
    repo.write({**SCAFFOLD, **files, ".surfex.toml": config})
    repo.surfex("init")
    repo.surfex("hooks", "uninstall")  # the tests of hooks install them; the rest need not wait


def validated_wren(repo):
    _wren(repo, CONFIG + REQUIRE_HINTS)
    repo.pytest(code=1)
    repo.write({MODULE: CODE})
    repo.loop()
    repo.surfex("status")
    repo.commit("Write wren, test first")


def established_wren(repo):
    """Its tests have only ever passed, and it has no log yet."""
    _wren(repo, CONFIG + 'adoption = "trust"\n')
    repo.write({MODULE: CODE})
    repo.pytest()
    repo.commit("Write wren")


def adopted_wren(repo):
    established_wren(repo)
    repo.surfex("baseline", "--note", "kept honest for years")
    repo.surfex("confirm", "--evidence")
    repo.surfex("status")
    repo.commit("Adopt Surfex")
