"""The pytest plugin that runs tests against trial faults.

It collects once. Then it answers each request in a forked child, which gives the broken function
a new `__code__` and runs one test with fixtures of its own. Where forking is unsafe or unknown, it
runs one test and ends. As a template, it stops before any of the project is loaded, and forks a
new pytest for each request. Requests and answers are lines of JSON.
"""

from __future__ import annotations
import __future__

import faulthandler
import gc
import inspect
import json
import os
import select
import signal
import stat
import sys
import threading
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, TextIO

import pytest

_ROOT = Path.cwd()
_reports: list[pytest.TestReport] = []
_uncollected: list[str] = []


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> Generator[None]:
    if template := os.environ.pop("SURFEX_TRIAL_TEMPLATE", ""):
        _fork_on_request(Path(template), args)
    args.append(f"--basetemp={Path(os.environ['SURFEX_TRIAL_CHANNEL'], 'tmp')}")
    # Should Surfex itself be killed, this still ends an endless loop.
    faulthandler.dump_traceback_later(float(os.environ["SURFEX_TRIAL_SECONDS"]), exit=True, file=2)
    options = early_config.known_args_namespace
    options.cov_source = []  # measuring is slow, and a few tests would miss the suite's target
    if hasattr(options, "numprocesses"):
        args.append("--numprocesses=0")
    yield


def _fork_on_request(folder: Path, args: list[str]) -> None:
    """Returns only in a child, which goes on as a new pytest with the files that were asked for."""
    # A plugin may have imported the project, and a child would then never see the fault.
    files = [getattr(module, "__file__", None) or "" for module in list(sys.modules.values())]
    has_project = any(Path(file).is_relative_to(os.environ["SURFEX_TRIAL_COPY"]) for file in files)
    with open(folder / "requests") as requests, open(folder / "answers", "w", 1) as answers:
        forks = _is_forkable() and not has_project
        print(json.dumps({"pid": os.getpid(), "forks": forks}), file=answers)
        for line in iter(requests.readline, ""):
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    continue
            if child := os.fork():
                print(child, file=answers)
                continue
            request = json.loads(line)
            os.environ.update(request["variables"])
            with open(Path(os.environ["SURFEX_TRIAL_CHANNEL"], "output"), "w") as output:
                os.dup2(output.fileno(), 1)
                os.dup2(output.fileno(), 2)
            while args[-1].startswith("./"):
                args.pop()
            args += request["files"]
            return
    os._exit(0)  # Surfex has ended


def pytest_configure(config: pytest.Config) -> None:
    for marker in ("verifies", "deviation"):
        config.addinivalue_line("markers", marker)


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        _uncollected.append(report.longreprtext.strip().rpartition("\n")[2].removeprefix("E "))


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    _reports.append(report)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    tests = _by_id(session.items)
    channel = Path(os.environ["SURFEX_TRIAL_CHANNEL"])
    if only := os.environ.get("SURFEX_TRIAL_TEST"):
        answer = _run(tests.get(only, []))
        (channel / "answer").write_text(json.dumps(answer))
    else:
        faulthandler.cancel_dump_traceback_later()
        with open(channel / "requests") as requests, open(channel / "answers", "w", 1) as answers:
            _serve(tests, _is_forkable(), requests, answers)
    return True


def _by_id(items: list[pytest.Item]) -> dict[str, list[pytest.Item]]:
    """Under its file's path, and under its test's id, which has no parameters."""
    tests: dict[str, list[pytest.Item]] = {}
    for item in items:
        path = Path(os.path.relpath(item.path, _ROOT)).as_posix()
        name = item.nodeid.partition("::")[2].partition("[")[0]
        tests.setdefault(f"{path}::{name}", []).append(item)
        if not item.get_closest_marker("deviation"):  # it fails with or without a fault
            tests.setdefault(path, []).append(item)
    return tests


def _is_forkable() -> bool:
    """A child would lack every other thread, and would share any open socket."""
    for descriptor in map(int, os.listdir("/dev/fd")):
        with suppress(OSError):
            if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                return False
    return threading.active_count() == 1


def _serve(
    tests: dict[str, list[pytest.Item]], is_forkable: bool, requests: TextIO, answers: TextIO
) -> None:
    functions = _probed_functions()
    gc.freeze()  # or each child's first collection copies every page
    print(
        json.dumps({"pid": os.getpid(), "forks": is_forkable, "loaded": [*functions]}), file=answers
    )
    for line in iter(requests.readline, ""):
        request = json.loads(line)
        reading, writing = os.pipe()
        child = os.fork()
        if not child:
            try:
                os.setsid()
                is_swapped = _swap(functions.get(request["probe"], []), request["source"])
                answer = (
                    _run(tests.get(request["test"], [])) if is_swapped else {"outcome": "unfit"}
                )
                os.write(writing, json.dumps(answer).encode())
            finally:
                os._exit(0)
        os.close(writing)
        ready = select.select([reading, requests.fileno()], [], [])[0]  # or Surfex has ended
        said = os.read(reading, 65536).decode() if reading in ready else ""
        os.close(reading)
        for kill in (os.kill, os.killpg):
            with suppress(ProcessLookupError, PermissionError):
                kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        print(said or json.dumps({"outcome": "failed", "message": "it crashed"}), file=answers)


def _probed_functions() -> dict[str, list[FunctionType]]:
    """Wherever they are held, by each probe in their code."""
    functions: dict[str, list[FunctionType]] = {}
    gc.unfreeze()
    for each in gc.get_objects():
        if type(each) is FunctionType and "__surfex_ran__" in each.__code__.co_names:
            for constant in each.__code__.co_consts:
                if isinstance(constant, str) and constant.startswith("surfex-"):
                    functions.setdefault(constant, []).append(each)
    return functions


def _swap(functions: list[FunctionType], source: str) -> bool:
    for function in functions:
        old = function.__code__
        flags = old.co_flags & __future__.annotations.compiler_flag
        found = [compile(source, old.co_filename, "exec", flags, dont_inherit=True)]
        while found[0].co_name != old.co_name or not found[0].co_flags & inspect.CO_OPTIMIZED:
            found += [each for each in found.pop(0).co_consts if isinstance(each, CodeType)]
        if found[0].co_freevars != old.co_freevars:  # as when the fault removes `super()`
            return False
        function.__code__ = found[0]
    return True


def _run(items: list[Any]) -> dict[str, str]:
    if not items:
        return {"outcome": "failed", "message": " ".join(_uncollected)[:300].strip() or "not found"}
    for item, following in zip(items, [*items[1:], None]):  # noqa: B905 (Python 3.9)
        item.repr_failure = _one_line  # a traceback takes longer to format than most tests to run
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        failed = [report for report in _reports if report.failed]
        if failed:
            with suppress(Exception):
                item.session._setupstate.teardown_exact(None)
            reason = failed[0].longreprtext.strip().rpartition("\n")[2]
            return {"outcome": "failed", "message": f"FAILED {item.nodeid} - {reason}"[:300]}
    has_passed = any(report.passed and report.when == "call" for report in _reports)
    return {"outcome": "passed" if has_passed else "skipped"}


def _one_line(excinfo: pytest.ExceptionInfo[BaseException], style: object = None) -> str:
    return excinfo.exconly().partition("\n")[0]
