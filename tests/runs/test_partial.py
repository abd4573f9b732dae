"""Runs that leave out some of a test's parameters."""

import pytest

from tests.runs.harness import TAGGED, run

SIZES = f"""{TAGGED}
import os

import wren


@pytest.mark.parametrize("size", [1, 2, 3])
def test_sizes(size):
    if size == 2:
        exec(os.environ.get("AT_TWO", ""))
    assert wren.send("x" * size) == size


def test_last():
    assert wren.recv()
"""


@pytest.fixture
def project(project):
    project.write({"tests/test_sizes.py": SIZES})
    return project


def cases(ran):
    result = ran["test_sizes"]
    return result.outcome, result.cases, result.case_count


def test_a_node_id_passes_for_its_one_case(project):
    ran = run(project, "tests/test_sizes.py::test_sizes[3]")
    assert cases(ran) == ("passed", ("test_sizes[3]",), 3)
    assert "tagged: 1 with only some parameters" in ran.output


def test_stopping_at_a_failure_is_red_and_the_last_failed_alone_is_not_green(project):
    ran = run(project, "-x", env={"AT_TWO": "assert False"}, code=1)
    assert ran.outcomes == {"test_sizes": "failed"}
    assert cases(run(project, "--lf")) == ("passed", ("test_sizes[2]",), 3)


def test_an_interrupt_keeps_what_had_finished(project):
    ran = run(project, env={"AT_TWO": "raise KeyboardInterrupt"}, code=None)
    assert list(ran.outcomes) == ["test_sizes"]
    assert cases(ran) == ("passed", ("test_sizes[1]",), 3)


def test_cases_spread_over_workers_make_one_whole_result(project):
    project.edit("tests/test_sizes.py", "[1, 2, 3]", "range(8)")
    assert cases(run(project, "-p", "xdist", "-n", "2")) == ("passed", (), 0)


def test_a_test_that_kills_its_worker_is_an_error(project):
    ran = run(project, "-p", "xdist", "-n", "1", env={"AT_TWO": "os._exit(1)"}, code=1)
    assert ran.outcomes == {"test_sizes": "error", "test_last": "passed"}
