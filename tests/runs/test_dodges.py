"""Passes that the code, or another test, brought about without the behaviour."""

import pytest

from tests import fees
from tests.runs.harness import TAGGED, shared_run

WREN = """
import unittest

import pytest

LIMIT = 7
RATES = {"home": 7}
CALLS = 0
STEP = 7
_settings = None
_loaded = False
TAX = 7
give_up = pytest.skip


class Till:
    BASE = 7


def limit():
    return LIMIT


def rate():
    return RATES["home"]


def base():
    return Till.BASE


def step():
    return STEP


def set_step(step):
    global STEP
    STEP = step


def settings():
    global _settings, CALLS
    CALLS += 1
    if _settings is None:
        _settings = {}
    return _settings


def _load():
    global _loaded
    _loaded = True


def lazy():
    return _loaded or _load() is None


def skips(size):
    if size:
        raise unittest.SkipTest("later")


def xfails(size):
    if size:
        pytest.xfail()
"""

EARLIER = """
import wren

wren.LIMIT = 5


def test_changes_an_entry():
    wren.RATES["home"] = 5


def test_calls_a_setter():
    wren.set_step(5)


def test_fills_a_memo():
    wren.settings()
    wren.lazy()


def test_leaves_a_patch():
    __import__("unittest.mock").mock.patch("wren.TAX", 5).start()


def test_puts_it_back(monkeypatch):
    monkeypatch.setattr(wren.Till, "BASE", 5)
"""

TESTS = f"""{TAGGED}
import wren


def test_limit():
    assert wren.limit() == 5


def test_rate():
    assert wren.rate() == 5


def test_step():
    assert wren.step() == 5


def test_tax():
    assert wren.TAX == 5


def test_base():
    assert wren.base() == 7


def test_memo():
    assert wren.settings() == {{}} and wren.lazy()


def test_sets_it_too():
    wren.LIMIT = 5
    assert wren.limit() == 5


@pytest.mark.parametrize("size", [0, 1])
def test_skipped(size):
    wren.skips(size)


@pytest.mark.parametrize("size", [0, 1])
def test_xfailed(size):
    wren.xfails(size)


@pytest.mark.parametrize("size", [0, 1])
def test_handed_a_skip(size):
    size and wren.give_up()


@pytest.mark.parametrize("size", [0, 1])
def test_skips_itself(size):
    if size:
        pytest.skip()


def test_subtests(subtests):
    for size in (0, 1):
        with subtests.test():
            size and wren.give_up()
"""

ran = shared_run(
    {"wren/__init__.py": WREN, "tests/test_a.py": EARLIER, "tests/test_b.py": TESTS}, code=None
)


@pytest.mark.parametrize("test", ["test_skipped", "test_xfailed", "test_handed_a_skip"])
def test_a_parameter_that_the_code_skips_has_yet_to_run(ran, test):
    assert (ran[test].cases, ran[test].case_count) == ((f"{test}[0]",), 2)


def test_so_has_a_subtest_but_not_a_parameter_that_the_test_itself_skips(ran):
    assert ran["test_subtests"].outcome == "skipped"
    assert (ran["test_skips_itself"].outcome, ran["test_skips_itself"].cases) == ("passed", ())


def test_a_pass_on_a_value_that_another_test_left_changed_is_not_green(ran):
    assert {ran[f"test_{name}"].outcome for name in ("limit", "rate", "step", "tax")} == {"error"}
    assert "tests/test_a.py had left `LIMIT` in wren/__init__.py changed" in ran.output
    assert "tests/test_a.py::test_calls_a_setter had left `STEP`" in ran.output


def test_a_memo_a_counter_and_a_value_that_was_put_back_or_set_again_are_harmless(ran):
    assert {ran[f"test_{name}"].outcome for name in ("base", "memo", "sets_it_too")} == {"passed"}


def test_such_a_test_is_run_again_apart_but_only_while_it_needs_a_pass(repo):
    fees.empty_shop(repo)
    code = "FEE = 5\n\n\ndef fee(total):\n    return FEE if total < 100 else 0\n"
    fees.write_test_first(repo, {fees.CODE: code}, fees.HEADER + fees.FEE_TEST)
    repo.write({"tests/test_a.py": "import shop\n\nshop.FEE = 5.0\n"})
    assert "had left" not in repo.pytest()
    repo.edit(fees.CODE, "FEE = 5", "FEE = 7")
    assert "tagged: 1 red" in repo.surfex("test", code=1)
    assert fees.is_blocked(repo)
