"""Checking the log against CI's own runs."""

import shutil

import pytest

from tests.recipes import LIMIT, MODULE, RECV, SEND

CHECK = ("status", "--verify", "--evidence")


def forget_runs(repo):
    shutil.rmtree(repo.path / ".git/surfex")


@pytest.fixture
def job(wren):
    forget_runs(wren)
    return wren


@pytest.mark.verifies("snapshots")
def test_a_check_passes_on_its_own_run_and_records_nothing(job):
    assert len(job.flagged("unproven", "--evidence")) == 6
    job.pytest()
    before = job.log_state(), (job.path / ".git/index").read_bytes()
    job.surfex(*CHECK, "--validated")
    assert (job.log_state(), (job.path / ".git/index").read_bytes()) == before
    assert job.git("status", "--porcelain") == ""
    assert "3 tests: 3 passed" in job.surfex("runs")


@pytest.mark.verifies("proof")
def test_a_failing_test_fails_whatever_validated_it(job):
    job.write({"pytest_break.py": "import wren\nwren._LIMIT = 1\n"})
    job.pytest("-p", "pytest_break", code=1)
    job.surfex("status")
    assert job.flagged("failed", "--evidence") == [LIMIT]
    job.surfex(*CHECK, "--partial", code=1)


@pytest.mark.verifies("proof")
def test_shards_pass_alone_only_as_partial_and_together_only_when_all_ran(job, tmp_path):
    files = []
    for selection in ("test_send", "not test_send"):
        job.pytest("-k", selection)
        job.surfex(*CHECK, "--partial")
        job.surfex(*CHECK, code=1)
        files += ["--merge", str(tmp_path / f"{selection}.json")]
        job.surfex("runs", "--export", files[-1])
        unchecked = job.flagged("unchecked", "--evidence", "--partial")
        forget_runs(job)
    assert unchecked == [SEND, "wren.send"]
    job.surfex(*CHECK, *files)
    assert RECV in job.flagged("unproven", "--evidence", *files[:2])

    job.write({"pytest_break.py": "import wren\nwren._LIMIT = 1\n"})
    job.pytest("-p", "pytest_break", code=1)
    assert job.flagged("failed", "--evidence", *files) == [LIMIT]  # a pass elsewhere does not help


def test_signed_notes_carry_runs_to_status_and_to_confirm(job):
    job.edit(MODULE, "pop(0)", "pop(0 * 1)")
    job.commit()
    assert "no runs are attached" in job.refused(*CHECK, "--from-notes")
    job.pytest()
    job.surfex("runs", "--attach")
    forget_runs(job)
    job.surfex("confirm", "--evidence", "--from-notes")
    job.surfex(*CHECK, "--from-notes")
    job.write({".surfex/allowed_signers": ""})
    assert "unlisted key" in job.refused(*CHECK, "--from-notes")


def test_confirm_takes_an_exported_run(job, tmp_path):
    job.edit(MODULE, "pop(0)", "pop(0 * 1)")
    job.surfex("test", "receiving")
    job.surfex("runs", "--export", str(tmp_path / "runs.json"))
    forget_runs(job)
    job.surfex("confirm", "--evidence", "--merge", str(tmp_path / "runs.json"))
    job.surfex("status")


def test_a_run_file_that_is_absent_or_is_not_one_is_an_error(job):
    assert "absent.json" in job.refused(*CHECK, "--merge", "absent.json")
    assert "not a file of test runs" in job.refused(*CHECK, "--merge", "spec.md")
    assert "no test run" in job.refused("runs", "--export", "runs.json")
