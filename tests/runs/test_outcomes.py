"""What counts as passed, failed, error and skipped."""

import pytest

from tests.runs.harness import TAGGED, WREN, run, shared_run

QUEUE = """
class Queue:
    def put(self):
        return self.helper_that_is_not_there()
"""

OUTCOMES = f"""{TAGGED}
import contextlib
import pathlib
import subprocess
import sys
import unittest

import wren


def test_passes():
    assert wren.send("hi")


def test_fails():
    assert wren.send("hi") == wren.MAX


@pytest.mark.parametrize("size", [2, 3])
def test_one_parameter_fails(size):
    assert wren.send("hi") == size


@pytest.mark.parametrize("size", [2, pytest.param(3, marks=pytest.mark.skipif("True"))])
def test_one_parameter_skips(size):
    assert wren.send("hi") == size


@pytest.mark.skip
def test_skipped():
    pass


@pytest.mark.xfail
def test_expected_to_fail():
    assert wren.send("")


@pytest.mark.xfail(strict=True)
def test_passes_against_a_strict_xfail():
    assert wren.send("hi")


@pytest.mark.deviation("#119")
def test_deviates():
    assert wren.send("")


@pytest.mark.deviation("#119")
@pytest.mark.xfail(strict=True)
def test_no_longer_deviates():
    assert wren.send("hi")


def test_subtest_fails(subtests):
    with subtests.test():
        assert wren.send("")


@pytest.mark.xfail
def test_subtest_is_expected_to_fail(subtests):
    with subtests.test():
        assert wren.send("")


def test_subtest_skips(subtests):
    with subtests.test():
        pytest.skip()
    with subtests.test():
        assert wren.send("hi")


def test_every_subtest_skips(subtests):
    for _ in range(2):
        with subtests.test():
            pytest.skip()


@pytest.mark.flaky(reruns=1)
def test_flaky():
    flag = pathlib.Path("tried.flag")
    first = not flag.exists()
    flag.touch()
    assert not (first and wren.recv())


@pytest.fixture
def broken():
    raise ConnectionError


@pytest.fixture
def broken_afterwards():
    yield
    raise ConnectionError


@pytest.fixture
def unwritten_function():
    return wren.connect()


@pytest.fixture
def unwritten_method():
    return wren.Queue().peek()


@pytest.fixture
def faulty_code():
    return wren.Queue().put()


@pytest.fixture
def third_party():
    import not_installed


def test_fixture_breaks(broken):
    pass


def test_fixture_breaks_on_request(request):
    request.getfixturevalue("broken")


@pytest.mark.deviation("#119")
def test_fixture_of_a_deviation_breaks(broken):
    pass


def test_teardown_breaks(broken_afterwards):
    assert wren.send("hi")


def test_fixture_lacks_a_function(unwritten_function):
    pass


def test_fixture_lacks_a_method(unwritten_method):
    pass


def test_fixture_meets_a_fault_in_the_code(faulty_code):
    pass


def test_fixture_lacks_a_third_party(third_party):
    pass


def test_lacks_a_method():
    wren.Queue().peek()


def test_lacks_a_module():
    from wren.codec import encode

    encode()


def test_lacks_a_third_party():
    import not_installed


def test_import_crashes():
    import wren.crash


def test_import_crashes_unseen():
    with contextlib.suppress(Exception):
        import wren.crash
    assert "wren.crash" in sys.modules


def test_import_crashes_in_a_child():
    assert subprocess.call([sys.executable, "-c", "import wren.crash"]) == 0


def test_fails_after_an_optional_import():
    import wren.optional

    assert wren.send("")


class TestOldStyle(unittest.TestCase):
    def test_old_subtest_fails(self):
        with self.subTest():
            self.assertTrue(wren.send(""))

    def test_every_old_subtest_skips(self):
        for _ in range(2):
            with self.subTest():
                self.skipTest("no")


class TestBrokenSetUp(unittest.TestCase):
    def setUp(self):
        raise ConnectionError

    def test_set_up_breaks(self):
        pass
"""

FIRST_RED = f"""{TAGGED}
from wren import send, ack, nack


def test_uses_the_first_missing_name():
    assert ack(send("hi"))


@pytest.mark.parametrize("reply", [nack])
def test_uses_the_second_missing_name(reply):
    assert reply()


def test_neighbour():
    assert send("hi")
"""


def one_test(name, imports, body):
    return f"{TAGGED}{imports}\n\n\ndef {name}():\n    assert {body}\n"


FILES = {
    "wren/__init__.py": f"{WREN}\n\nMAX = 512\nfrom wren._queue import Queue\n",
    "wren/_queue.py": QUEUE,
    "wren/crash.py": "from wren import absent\n",
    "wren/optional.py": "try:\n    import wren.crash\nexcept ImportError:\n    pass\n",
    "tests/test_outcomes.py": OUTCOMES,
    "tests/test_first_red.py": FIRST_RED,
    "tests/test_module.py": one_test(
        "test_module_is_missing", "import wren.wire", "wren.wire.frame"
    ),
    "tests/test_crash.py": one_test("test_module_crashes", "import wren.crash", "wren.absent"),
    "tests/test_foreign.py": one_test("test_third_party_is_missing", "import nope", "nope.thing"),
    "tests/test_optional.py": one_test("test_file_is_skipped", 'pytest.importorskip("nope")', "1"),
    "tests/deep/conftest.py": "from wren import dial\n",
    "tests/deep/test_deep.py": one_test(
        "test_conftest_lacks_its_name", "import wren", "wren.dial()"
    ),
    "tests/deep/test_near.py": one_test(
        "test_conftest_lacks_another", "import wren", "wren.recv()"
    ),
}
EXPECTED = {
    "passed": """passes one_parameter_skips no_longer_deviates subtest_skips flaky""",
    "skipped": """
        skipped expected_to_fail subtest_is_expected_to_fail file_is_skipped every_subtest_skips
        every_old_subtest_skips
    """,
    "failed": """
        fails one_parameter_fails deviates subtest_fails old_subtest_fails lacks_a_method
        lacks_a_module fixture_lacks_a_function fixture_lacks_a_method module_is_missing
        uses_the_first_missing_name uses_the_second_missing_name conftest_lacks_its_name
        fails_after_an_optional_import
    """,
    "error": """
        passes_against_a_strict_xfail fixture_breaks fixture_breaks_on_request set_up_breaks
        fixture_of_a_deviation_breaks teardown_breaks fixture_meets_a_fault_in_the_code
        fixture_lacks_a_third_party lacks_a_third_party third_party_is_missing neighbour
        import_crashes import_crashes_unseen import_crashes_in_a_child module_crashes
        conftest_lacks_another
    """,
}

ran = shared_run(FILES, "-p", "rerunfailures", "--continue-on-collection-errors", code=1)


@pytest.mark.parametrize(
    ("test", "outcome"),
    [(test, outcome) for outcome, tests in EXPECTED.items() for test in tests.split()],
)
def test_each_way_to_end_has_its_outcome(ran, test, outcome):
    assert (ran[f"test_{test}"].outcome, ran[f"test_{test}"].cases) == (outcome, ())


@pytest.mark.parametrize(
    ("test", "named"),
    [
        ("fails", {"wren.send", "wren.MAX"}),
        ("uses_the_first_missing_name", {"wren.ack", "wren.send"}),
        ("uses_the_second_missing_name", {"wren.nack"}),
        ("lacks_a_method", {"wren.Queue", "wren.Queue.peek"}),
        ("fixture_lacks_a_method", {"wren.Queue", "wren.Queue.peek"}),
        ("fixture_lacks_a_function", {"wren.connect"}),
        ("lacks_a_module", {"wren.codec", "wren.codec.encode"}),
        ("neighbour", set()),
        ("flaky", set()),
    ],
)
def test_a_red_holds_the_code_it_names_and_the_names_it_lacks(ran, test, named):
    assert set(ran[f"test_{test}"].named) == named


def test_a_flaky_pass_keeps_nothing_of_its_failed_attempt(ran):
    assert ran["test_flaky"].exercised == ()


def test_the_summary_counts_the_tagged_tests_by_outcome(ran):
    assert "tagged: 5 green, 14 red, 16 in error (not red), 6 skipped\n" in ran.output


def test_a_first_conftest_that_lacks_a_name_is_red_for_the_tests_of_its_fixture(project):
    fixture = (
        "import pytest\nfrom wren import dial\n\n@pytest.fixture\ndef line():\n    return dial()\n"
    )
    tests = f"{TAGGED}\ndef test_user(line):\n    pass\n\ndef test_other():\n    pass\n"
    project.write({"tests/conftest.py": fixture, "tests/test_line.py": tests})
    ran = run(project, code=4)
    assert ran.outcomes == {"test_user": "failed", "test_other": "error"}
    assert "surfex: stored 2 tests" in ran.output


def test_a_package_that_is_not_written_yet_is_red_only_if_the_project_names_it(project):
    project.edit(".surfex.toml", '"wren/**/*.py"', '"src/**/*.py", "finch/**/*.py"')
    project.edit("spec.md", "A message is", "By `lark.sing`, as by `http3.get`, a message is")
    metadata = '[project]\nname = "Sand-Martin"\ndependencies = ["http3>=1"]\n'
    packages = ("finch", "lark", "sand_martin", "http3", "unheard_of")
    project.write({"pyproject.toml": metadata})
    for name in packages:
        project.write(
            {f"tests/test_{name}.py": one_test(f"test_{name}", f"import {name}", f"{name}.go()")}
        )
    ran = run(project, code=2)
    assert [ran[f"test_{name}"].outcome for name in packages] == ["failed"] * 3 + ["error"] * 2
    assert set(ran["test_lark"].named) == {"lark", "lark.go"}
