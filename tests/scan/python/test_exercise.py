import pytest

from tests.scan.python.snapshots import scanner

PROJECT = {
    "wren/__init__.py": "from ._impl import Queue",
    "wren/_impl.py": """
        from .limits import Full
        _ERRORS = [Full]
        class Queue:
            def __init__(self): ...
            @staticmethod
            def put():
                return lambda: 1
            def _fail(self): raise _ERRORS[0]
        def unexported(): ...
    """,
    "wren/limits.py": "MAX_LEN = 1\nclass Full(Exception): ...\ndef check(): return MAX_LEN",
    "tests/test_a.py": """
        import pytest, wren.limits
        CASES = [wren.limits.MAX_LEN]
        @pytest.mark.parametrize("n", CASES)
        def test_table(n): ...
        def test_mocked(): wren.limits.check()
    """,
}


@pytest.mark.parametrize(
    ("path", "line", "expected"),
    [
        ("wren/limits.py", 3, {"wren.limits", "wren.limits.check", "wren.limits.MAX_LEN"}),
        ("wren/_impl.py", 4, {"wren", "wren.Queue"}),
        ("wren/_impl.py", 5, {"wren", "wren.Queue", "wren.Queue.put"}),
        ("wren/_impl.py", 7, {"wren", "wren.Queue", "wren.Queue.put"}),
        ("wren/_impl.py", 8, {"wren", "wren.Queue", "wren.limits", "wren.limits.Full"}),
        ("wren/_impl.py", 9, set()),
        ("tests/test_a.py", 3, {"wren.limits", "wren.limits.MAX_LEN"}),
        ("tests/test_a.py", 5, set()),
        ("elsewhere.py", 1, set()),
    ],
)
def test_what_ran_exercises_itself_its_owners_and_the_data_it_names(path, line, expected):
    assert scanner(PROJECT).exercised([(path, line)]) == expected
