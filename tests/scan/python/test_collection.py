"""Test ids are those that pytest itself collects."""

import pytest

from tests.scan.python.snapshots import items

PROJECT = {
    "shop/__init__.py": "",
    "shop/testing.py": """
        import unittest
        class Case(unittest.TestCase): ...
        class Contract:
            def test_contract(self): ...
    """,
    "tests/shared.py": """
        def test_imported(): ...
        class TestImported:
            def test_it(self): ...
    """,
    "tests/test_off.py": "__test__ = False\ndef test_off(): ...",
    "tests/my dir [é]/test_odd.py": "def test_é(): ...",
    "tests/test_all.py": """
        import abc, functools, unittest
        import pytest
        from shared import TestImported, test_imported as test_renamed
        from shop.testing import Case, Contract

        def test_plain(): ...
        async def testasync(): ...
        def check_custom(): ...
        def helper(): ...
        helper.__test__ = True
        def test_hidden(): ...
        test_hidden.__test__ = False
        test_data = dict(a=1)
        test_alias = test_plain
        def make():
            def inner(): ...
            return inner
        test_made = make()
        @pytest.fixture
        def test_fixture(): ...
        @pytest.mark.parametrize("n", [1, 2])
        def test_table(n): ...
        if True:
            def test_conditional(): ...

        class Mixin:
            def test_mixed(self): ...
            def test_dropped(self): ...
        class TestOuter(Mixin, Contract):
            test_dropped = None
            @staticmethod
            def test_static(): ...
            class TestInner:
                def test_inner(self): ...
        class TestWithInit:
            def __init__(self): ...
            def test_never(self): ...
        class TestOff(Mixin):
            __test__ = False
        class TestStillOff(TestOff): ...
        class Wanted(TestOff):
            __test__ = True
        class TestAbstract(abc.ABC, Mixin):
            @abc.abstractmethod
            def make(self): ...
        class TestConcrete(TestAbstract):
            def make(self): ...
        class ShopSuite:
            def check_custom(self): ...
        class ViaProject(Mixin, Case):
            def check_custom(self): ...
        class Single(unittest.TestCase):
            def runTest(self): ...
    """,
}


@pytest.mark.parametrize(
    "settings",
    [
        {"pytest.ini": ""},
        {"tox.ini": "[pytest]\npython_functions = check_ *_plain\npython_classes = *Suite"},
    ],
)
def test_ids_equal_pytests_node_ids_without_parameters(repo, settings):
    files = PROJECT | settings
    repo.write(files)
    output = repo.pytest("--collect-only", "-W", "ignore")
    lines = [line.partition("::") for line in output.splitlines() if "::" in line]
    collected = {f"{path}::{name.partition('[')[0]}" for path, _, name in lines}
    assert {id for id, item in items(files).items() if item.role == "test"} == collected


@pytest.mark.parametrize(
    "settings",
    [
        {"pyproject.toml": "[tool.pytest.ini_options]\npython_functions = 'it_ should_'"},
        {"pyproject.toml": "[tool.pytest]\npython_functions = ['should_']"},
        {"pytest.toml": "[pytest]\npython_functions = ['should_']"},
        {"setup.cfg": "[tool:pytest]\npython_functions =\n  should_", "pyproject.toml": ""},
    ],
)
def test_settings_are_read_from_each_of_pytests_files(settings):
    files = {"tests/test_a.py": "def should_x(): ...\ndef test_x(): ...", **settings}
    assert items(files).keys() == {"tests/test_a.py::should_x"}


def test_a_test_inherited_from_another_file_is_shown_at_its_class():
    test = items(PROJECT)["tests/test_all.py::TestOuter::test_contract"]
    assert (test.file, test.line) == ("tests/test_all.py", 29)
