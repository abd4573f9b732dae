import pytest

from tests.scan.python.snapshots import edited, scanner, versions

PROJECT = {
    "wren/__init__.py": "from .core import Queue, send",
    "wren/core.py": """
        def send(): ...
        def recv(): ...
        class Queue:
            def put(self): ...
    """,
    "tests/conftest.py": """
        import pytest, wren
        @pytest.fixture
        def queue():
            made = wren.Queue()
            made.put(wren.send())
            return made
    """,
    "tests/test_a.py": """
        import wren
        from wren.core import Queue, send
        from wren.core import recv
        def test_direct(): assert send(recv()) and Queue.put
        def test_fixture(queue):
            seen = []
            seen.append(queue.put(1))
        def test_patched(monkeypatch):
            monkeypatch.setattr("wren.core.send", None)
            monkeypatch.setattr(wren, "send", None)
    """,
}
RECORDED = {id: version for id, version in versions(PROJECT).items() if "::" in id}


@pytest.mark.parametrize(
    ("old", "word", "new_word"),
    [
        ("wren.core.send", "send", "post"),
        ("wren.core.Queue", "Queue", "Line"),
        ("wren.core.Queue.put", "put", "append"),
    ],
)
def test_tests_that_only_followed_a_rename_had_their_recorded_versions(old, word, new_word):
    renamed = edited(PROJECT, word, new_word)
    assert not RECORDED.items() <= versions(renamed).items()
    assert scanner(renamed).versions_before(old, old.replace(word, new_word), RECORDED) == RECORDED


def test_tests_that_followed_a_move_to_another_module_had_their_recorded_versions():
    moved = edited(edited(PROJECT, "def recv(): ...", ""), "core import recv", "inbox import recv")
    moved["wren/inbox.py"] = "def recv(): ..."
    before = scanner(moved).versions_before("wren.core.recv", "wren.inbox.recv", RECORDED)
    assert before == RECORDED


def test_a_test_that_was_also_weakened_did_not():
    weakened = edited(edited(PROJECT, "send", "post"), " and Queue.put", " or 1")
    before = scanner(weakened).versions_before("wren.core.send", "wren.core.post", RECORDED)
    assert {id for id in RECORDED if before[id] != RECORDED[id]} == {"tests/test_a.py::test_direct"}
