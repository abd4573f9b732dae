import json
import os
import sys
import tempfile

import psutil
import pytest

from tests.review.projects import BEHAVIORS, RETRY, VAGUE, coverage, listed, reviewed, unit

THOROUGH = """
    import pytest
    import retry

    def test_gives_up_after_two_retries_and_waits_between(monkeypatch):
        calls, waits = [], []
        monkeypatch.setattr("time.sleep", waits.append)
        with pytest.raises(FileNotFoundError):
            retry.do(lambda: calls.append(1) or open("absent"), delay=5)
        assert (len(calls), waits) == (3, [5, 5])
"""
DOUBLE = "def double(n):\n    return n + n\n"


def doubling(folder, test, path="retry.py", code=DOUBLE, **files):
    entry = unit(implementation=[path], behaviors=["It doubles"])
    return listed(folder, entry, files={path: code, "test_retry.py": test, **files})


def test_concrete_spec_is_flagged_vague_is_not_and_success_covers_no_retry(tmp_path):
    units = unit(), unit(name="vague", spec="vague.md", tests=[])
    project = listed(tmp_path, *units, files={"vague.md": VAGUE})
    before = sorted(tmp_path.rglob("*"))
    concrete, vague = reviewed(project, code=1)
    assert (concrete["contradicts_spec"], vague["contradicts_spec"]) == (1, None)
    assert max(coverage(concrete)) < 0.6
    assert coverage(vague) == [0, 0, 0, 0]
    assert [flag.partition(":")[0] for flag in concrete["flags"]] == [
        *("covers_00", "covers_01", "covers_02", "covers_03", "contradicts_spec", "thoroughness")
    ]
    assert concrete["weakest_area"] == "retry"
    assert {
        "location": {"file": "retry.py", "line": 16, "end_line": 16},
        "description": "`time.sleep(delay)` removed",
        "reached": False,
    } in concrete["unnoticed"]
    assert (sorted(tmp_path.rglob("*")), project.read("retry.py")) == (before, RETRY)


def test_text_shows_both_sides_of_a_conflict_and_what_was_not_judged(tmp_path):
    units = unit(tests=[]), unit(name="go", implementation=["retry.go"])
    project = listed(tmp_path, *units, files={"retry.go": "package retry\n"})
    text = project.surfex("review", "--units", "jev-review.json", code=1)
    assert "default 3 (spec.md:3); `retry.DEFAULT_MAX_RETRIES` is 2 (retry.py:3)." in text
    assert "retry.py:15: `raise` removed  (no test runs this line)" in text
    assert "go: not fully judged" in text
    assert "not judged: only Python is read, and not retry.go" in text


def test_a_better_test_covers_the_behaviors_it_checks_and_no_other(tmp_path):
    entry = unit(behaviors=[*BEHAVIORS, "It is safe across threads"])
    project = listed(tmp_path, entry, files={"test_retry.py": THOROUGH})
    [result] = reviewed(project, "--max-mutants", "12", code=1)
    *retrying, cancelling, threads = coverage(result)
    assert min(retrying) >= 0.6 > cancelling
    assert threads is None


@pytest.mark.parametrize("path", ["src/pack/maths.py", "lib/pack/maths.py"])
def test_a_child_process_imports_the_change_though_the_original_is_installed(
    tmp_path, monkeypatch, path
):
    installed = tmp_path / path.partition("/")[0]
    monkeypatch.setenv("PYTHONPATH", str(installed))  # a stronger claim than an editable install's
    monkeypatch.syspath_prepend(installed)
    test = """
        import subprocess, sys
        def test_child():
            script = "from pack.maths import double; assert double(2) == 4"
            subprocess.run([sys.executable, "-S", "-c", script], check=True)
    """
    [result] = reviewed(doubling(tmp_path, test, path), code=0)
    assert (coverage(result), result["thoroughness"], result["weakest_area"]) == ([1], 3, "none")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("assert retry.double(2) == 5", "it fails before any fault: FAILED test_retry.py::test"),
        ("os.mkdir('left'); retry.double(2)", "does not pass when run again"),
        ("time.sleep(60)", "it takes more than"),
    ],
)
def test_unsound_tests_are_not_judged(tmp_path, body, reason):
    project = doubling(tmp_path, f"import os, time, retry\ndef test(): {body}\n")
    [result] = reviewed(project, "--unit-timeout", "0.3s" if "sleep" in body else "2m", code=0)
    assert (coverage(result), result["thoroughness"]) == ([None], None)
    assert reason in result["not_judged"][-1]


def test_tests_that_insist_on_the_original_are_not_judged(tmp_path):
    test = f"""
        import runpy
        def test(): assert runpy.run_path({str(tmp_path / "retry.py")!r})["double"](2) == 4
    """
    [result] = reviewed(doubling(tmp_path, test), code=0)
    assert coverage(result) == [None]
    assert "its tests do not import the changed copy of retry.py" in result["not_judged"]


def test_a_file_that_is_never_imported_counts_as_unnoticed_beside_one_that_is(tmp_path):
    entry = unit(implementation=["retry.py", "windows.py"], behaviors=["It doubles"])
    test = "import retry\ndef test(): assert retry.double(2) == 4\n"
    files = {"retry.py": DOUBLE, "windows.py": DOUBLE, "test_retry.py": test}
    [result] = reviewed(listed(tmp_path, entry, files=files), code=1)
    assert coverage(result) == [0.5]


def test_an_endless_change_is_stopped_with_its_children(tmp_path, monkeypatch):
    scratch, pids = tmp_path / "scratch", tmp_path / "pids"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    code = "def wait(pause):\n    while pause():\n        break\n"
    test = f"""
        import subprocess, retry
        def test():
            def pause():
                for alone in (False, len(children) > 1):
                    children.append(subprocess.Popen(["sleep", "600"], start_new_session=alone))
                    print(children[-1].pid, file=open({str(pids)!r}, "a"), flush=True)
                return len(children) < 3 or children[-1].wait()
            children = []
            retry.wait(pause)
    """
    [result] = reviewed(doubling(tmp_path / "project", test, code=code), code=0)
    assert coverage(result) == [1]
    started = [int(pid) for pid in pids.read_text().split()]
    assert len(started) == 8
    assert not [pid for pid in started if is_alive(pid)]
    assert os.listdir(scratch) == []


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_projects_own_pytest_options_and_encoding_do_not_get_in_the_way(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_PLUGINS", "xdist.plugin,pytest_cov.plugin")
    code = "# coding: latin-1\r\ndef double(é):\r\n    return é + é\r\n".encode("latin-1")
    test = """
        import os, pytest, retry
        @pytest.mark.verifies("retry")
        def test(): assert retry.double(2) == 4 and "PYTEST_XDIST_WORKER" not in os.environ
        @pytest.mark.deviation("known")
        def test_known(): assert False
    """
    options = "[pytest]\naddopts = -n 2 --strict-markers --cov=. --cov-fail-under=100\n"
    project = doubling(tmp_path, test, code=code, **{"pytest.ini": options})
    [result] = reviewed(project, code=0)
    assert coverage(result) == [1], result["not_judged"]


def test_review_from_the_log_runs_only_the_units_tests_and_leaves_no_trace(wren):
    wren.append("tests/test_wren.py", "\n\ndef test_unrelated():\n    assert False\n")
    wren.edit("spec.md", "512", "1024")
    stored = {file: file.read_bytes() for file in wren.path.glob(".git/surfex/*/runs/*")}
    before = wren.log_state(), wren.git("status", "--porcelain", "--ignored")
    [result] = reviewed(wren, "Messaging/Limits", code=1)
    assert result["flags"] == ["contradicts_spec: 1.00 > 0.40"]
    assert result["conflicts"][0]["holds"] == "`wren._LIMIT` is 512"
    assert coverage(result) == [1]
    assert before == (wren.log_state(), wren.git("status", "--porcelain", "--ignored"))
    assert stored
    assert stored == {file: file.read_bytes() for file in wren.path.glob(".git/surfex/*/runs/*")}


def test_a_runner_that_cannot_start_is_named(wren):
    wren.append(".surfex.toml", f"[runners]\npython = {json.dumps([sys.executable + '-no'])}\n")
    [result] = reviewed(wren, "receiving", code=0)
    assert result["not_judged"][-1].startswith(f"cannot run {sys.executable}-no")


def test_a_runner_in_the_projects_own_environment_is_found_though_it_is_not_copied(wren):
    script = f'#!/bin/sh\nexec "{sys.executable}" -m pytest "$@"\n'
    wren.write({".venv/pyvenv.cfg": "", ".venv/bin/pytest": script})
    (wren.path / ".venv/bin/pytest").chmod(0o755)
    wren.append(".surfex.toml", '[runners]\npython = [".venv/bin/pytest"]\n')
    assert coverage(*reviewed(wren, "receiving", "--max-mutants", "1", code=0)) == [1]


def test_a_behavior_that_names_a_function_is_not_judged_by_a_distant_helper(tmp_path):
    files = ["compat.py", "retry.py"]
    entry = unit(implementation=files, tests=[], behaviors=["`double` comes in handy"])
    helper = "def _stream(a):\n    return a.buffer\n"
    project = listed(tmp_path, entry, files={"compat.py": helper, "retry.py": DOUBLE})
    [result] = reviewed(project, code=1)
    assert result["behaviors"][0]["reason"].endswith("faults at retry.py:2")
