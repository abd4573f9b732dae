"""Which tests an edit changes."""

import pytest

from tests.scan.python.snapshots import changed_by, differing, edited, items, scanner, versions

SUITE = {
    "conftest.py": "pytest_plugins = ['tests.plugin']",
    "tests/plugin.py": """
        import pytest
        @pytest.fixture
        def clock(): return "noon"
    """,
    "tests/helpers.py": """
        EXPECTED = "expected"
        def check(value): assert value == EXPECTED
        def spare(): return "spare"
        class Base:
            LIMIT = "base limit"
            def test_inherited(self): assert self.make() == self.LIMIT
            def make(self): return "base make"
    """,
    "tests/conftest.py": """
        import pytest
        @pytest.fixture
        def engine(): return "engine"
        @pytest.fixture(name="db")
        def make_db(engine): return "database"
        @pytest.fixture
        def user(): return "outer user"
        @pytest.fixture
        def role(): return "outer role"
    """,
    "tests/auto/conftest.py": """
        from pytest import fixture
        @fixture(autouse=True)
        def clean(): return "clean"
    """,
    "tests/auto/test_auto.py": "def test_auto(): assert 1",
    "tests/test_a.py": """
        import unittest
        import pytest
        from helpers import Base, check
        from wren import send

        CASES = ["case one"]
        CASES.append("case two")

        @pytest.fixture
        def user(user): return "inner user"
        @pytest.fixture
        def role(): return "inner role"

        def test_helper(): check(send("body"))
        def test_db(db): assert db
        @pytest.mark.usefixtures("db")
        def test_uses(): assert 1
        def test_lookup(request): request.getfixturevalue("db")
        @pytest.mark.parametrize("name", ["engine"])
        def test_computed(request, name): request.getfixturevalue(name)
        @pytest.mark.parametrize("db", CASES)
        def test_table(db): assert db
        def test_overrides(user, role): assert user
        def test_plugin(clock): assert clock

        class TestOne(Base):
            def setup_method(self): self.x = "setup"
            def test_own(self): assert self.x
        class TestTwo(Base):
            LIMIT = "two limit"
            def make(self): return "two make"
        class Old(unittest.TestCase):
            def setUp(self): self.x = "setUp"
            def test_old(self): self.assertTrue(self.x)
    """,
}
DB_USERS = {"test_db", "test_uses", "test_lookup"}


def names(ids):
    return {id.partition("::")[2] for id in ids}


@pytest.mark.verifies("test-versions")
@pytest.mark.parametrize(
    ("old", "expected"),
    [
        ("body", {"test_helper"}),
        ("expected", {"test_helper"}),
        ("spare", set()),
        ("database", DB_USERS),
        ("case one", {"test_table"}),
        ("case two", {"test_table"}),
        ("inner user", {"test_overrides"}),
        ("outer user", {"test_overrides"}),
        ("inner role", {"test_overrides"}),
        ("outer role", set()),
        ("noon", {"test_plugin"}),
        ("clean", {"test_auto"}),
        ("setup", {"TestOne::test_own", "TestOne::test_inherited"}),
        ("setUp", {"Old::test_old"}),
        ("base make", {"TestOne::test_inherited"}),
        ("base limit", {"TestOne::test_inherited"}),
        ("two make", {"TestTwo::test_inherited"}),
        ("two limit", {"TestTwo::test_inherited"}),
    ],
)
def test_an_edit_changes_the_tests_that_rest_on_it(old, expected):
    assert names(changed_by(SUITE, f'"{old}"', '"edited"')) == expected


def test_a_fixture_of_a_fixture_is_covered():
    changed = changed_by(SUITE, 'return "engine"', "return 0")
    assert names(changed) == {*DB_USERS, "test_computed"}


def test_another_test_and_an_unrelated_import_change_nothing():
    added = "import json\n        def test_new(): json.loads(1)\n        CASES ="
    assert names(changed_by(SUITE, "CASES =", added)) == {"test_new"}
    added = "def test_new(self): ...\n            def test_own"
    assert names(changed_by(SUITE, "def test_own", added)) == {"TestOne::test_new"}


def test_a_version_leaves_out_the_names_of_the_test_its_class_and_its_file():
    source = "class TestA:\n  def test_a(self): super(TestA, self).f()"
    renamed = source.replace("TestA", "TestB").replace("test_a", "test_b")
    before, after = versions({"tests/test_a.py": source}), versions({"tests/test_b.py": renamed})
    assert list(before.values()) == list(after.values())


@pytest.mark.verifies("test-versions")
@pytest.mark.parametrize(
    "usage",
    [
        "from wren import send\ndef test_a(): send()",
        "import wren.queue\ndef test_a(): wren.queue.Queue()._grow(wren.MAX)",
        "from wren import *\ndef test_a(): send(MAX)",
        "def test_a():\n  from wren.queue import Queue\n  Queue.SIZE",
        "from wren.queue import Queue\nclass TestA(Queue):\n  def test_a(self): self._grow()",
        "from wren.queue import Queue\nclass F(Queue): ...\ndef test_a(): F.SIZE, F()._grow()",
        "from .. import send\ndef test_a(): send()",
    ],
)
def test_a_version_is_the_same_before_and_after_the_code_exists(usage):
    suite = {"wren/tests/test_a.py": usage}
    code = {
        "wren/__init__.py": "from ._impl import send\nMAX = 1",
        "wren/_impl.py": "def send(): ...",
        "wren/queue.py": "class Queue:\n  SIZE = 1\n  def _grow(self): ...",
    }
    (before,) = versions(suite).items()
    assert before in versions(suite | code).items()


def test_importing_the_name_from_elsewhere_changes_the_test():
    assert names(changed_by(SUITE, "from wren import", "from fake import")) == {"test_helper"}


def test_a_member_that_only_a_framework_reads_is_covered():
    source = """
        from django.test import TestCase
        class Shop(TestCase):
            fixtures = ["a.json"]
            def helper(self): return "help"
            def test_a(self): self.helper()
            def test_b(self): ...
    """
    files = {"tests/test_a.py": source}
    assert names(changed_by(files, "a.json", "b.json")) == {"Shop::test_a", "Shop::test_b"}
    assert names(changed_by(files, '"help"', "0")) == {"Shop::test_a"}


@pytest.mark.parametrize(
    "applying",
    [
        "@mock.patch('wren.send')\nclass TestA:",
        "class TestA:\n  @pytest.fixture(autouse=True)\n  def clean(self): ...",
    ],
)
def test_what_a_class_applies_to_its_tests_is_covered(applying):
    files = {"tests/test_a.py": "def test_b(): ...\nclass TestA:\n  def test_a(self): ..."}
    assert names(changed_by(files, "class TestA:", applying)) == {"TestA::test_a"}


def test_patching_the_code_at_the_top_of_a_file_is_covered():
    files = {"tests/test_a.py": "import wren\nwren.MAX = 1\nprint(2)\ndef test_a(): ..."}
    assert names(changed_by(files, "= 1", "= 3")) == {"test_a"}
    assert changed_by(files, "(2)", "(3)") == set()


def test_a_conftest_hook_that_can_turn_a_result_is_covered():
    hooked = {**SUITE, "tests/auto/conftest.py": "def pytest_runtest_makereport(): ..."}
    assert names(differing({**SUITE, "tests/auto/conftest.py": ""}, hooked)) == {"test_auto"}


CALLER = {
    "wren/__init__.py": "limits = {}",
    "tests/test_a.py": """
        import os, pytest, wren
        from wren import Queue, gone, recv
        @pytest.fixture
        def peer(): return wren.connect()
        def drain(): recv()
        @pytest.mark.parametrize("n", [wren.MAX_LEN])
        def test_a(peer, n):
            queue = Queue()
            queue.put(len(os.getcwd()))
            with pytest.raises(wren.Full):
                wren.send(wren.limits).strip()
            drain()
    """,
}
CALLS = {"wren.MAX_LEN", "wren.Queue", "wren.limits", "wren.recv", "wren.send"}


def test_calls_are_what_the_test_and_its_helpers_call_or_read():
    assert set(items(CALLER)["tests/test_a.py::test_a"].calls) == {*CALLS, "wren.Queue.put"}


def test_calls_through_a_star_import_have_their_full_name():
    files = {"tests/test_a.py": "from wren import *\nimport os\ndef test_a(): send(len(os.sep))"}
    assert items(files)["tests/test_a.py::test_a"].calls == ("wren.send",)


def test_names_include_those_of_fixtures_but_not_unused_imports():
    found = scanner(CALLER).names("tests/test_a.py::test_a")
    assert {name for name in found if "wren" in name} == {*CALLS, "wren.Full", "wren.connect"}


def test_renamed_locals_change_no_test():
    renamed = edited(edited(CALLER, "queue =", "q ="), "queue.put", "q.put")
    assert differing(CALLER, renamed) == set()
