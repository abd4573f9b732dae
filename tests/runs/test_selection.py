"""`--verifies` and `--deviations`."""

import pytest

from tests.runs.harness import run

TESTS = """
import pytest


@pytest.mark.verifies("sending")
def test_section():
    pass


@pytest.mark.verifies("spec.md#queues")
def test_claim():
    pass


def test_untagged():
    pass


@pytest.mark.skip("known deviation")
class TestLimits:
    @pytest.mark.verifies("limits")
    @pytest.mark.deviation("#119")
    def test_deviation(self):
        assert False
"""


@pytest.fixture
def project(project):
    project.write({"tests/test_all.py": TESTS, "tests/test_broken.py": "import not_installed\n"})
    return project


def test_a_section_selects_its_claims_tests_and_collects_no_other_file(project):
    assert set(run(project, "--verifies", "sending").outcomes) == {"test_section", "test_claim"}


def test_several_units_can_be_named_by_anchor_or_in_full(project):
    ran = run(project, "--verifies", "queues", "--verifies=spec.md#limits")
    assert ran.outcomes == {"test_claim": "passed", "test_deviation": "skipped"}


def test_an_unknown_unit_is_a_usage_error_with_near_matches(project):
    output = project.pytest("--verifies", "spec.md#limit", code=4)
    assert "did you mean spec.md#limits" in output


def test_deviations_run_despite_their_skip_and_keep_the_suite_green(project):
    ran = run(project, "--deviations")
    assert ran.outcomes == {"test_deviation": "failed"}
    assert "1 xfailed" in ran.output


def test_selecting_outside_a_project_is_a_usage_error(repo):
    assert "is in no Surfex project" in repo.pytest("--verifies", "sending", code=4)
