"""What a tagged test is seen to run."""

import pytest

from tests.runs.harness import TAGGED, run, shared_run

NAMES = """
    direct opened closed dynamic at_import in_thread in_pool in_task in_child in_fork in_spawn
    in_worker killed mocked computed other hot annotated in_setup after_profile never
"""

WREN = "".join(f"def {name}(*_: int):\n    return 1\n\n\n" for name in NAMES.split())
WREN += """import functools

LIMIT = 512
IMPORTED = at_import()


@functools.cache
def cached():
    return computed()


@functools.lru_cache(maxsize=8)
def either(first):
    return direct() if first else other()


def limit():
    return LIMIT


def ticks():
    while True:
        yield 1


class Cycle:
    def __del__(self):
        never()


class Queue:
    def put(self):
        return 1

    def take(self):
        return 1
"""

LAZY = """
import wren

TABLE = [wren.at_import()]


class Unused:
    size = 1


def used():
    return TABLE
"""

CONFTEST = """
import concurrent.futures
import multiprocessing

import pytest

import wren

POOL = concurrent.futures.ThreadPoolExecutor(1)
POOL.submit(int).result()


@pytest.fixture
def thread_pool():
    return POOL


@pytest.fixture(scope="module")
def inner():
    wren.dynamic()


@pytest.fixture(scope="module")
def shared(request):
    request.getfixturevalue("inner")
    wren.opened()
    yield
    wren.closed()


@pytest.fixture(scope="session")
def workers():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(int)
        yield pool


def pytest_addoption(parser):
    parser.addoption("--backwards", action="store_true")


def pytest_collection_modifyitems(config, items):
    if config.option.backwards:
        items.reverse()
"""

UNTAGGED = """
import wren


def test_untagged():
    assert wren.cached() and wren.other()
"""

IN_PROCESS = f"""{TAGGED}
import asyncio
import builtins
import gc
import inspect
import os
import runpy
import sys
import threading
import time
import unittest
from unittest import mock

import wren

TICKS = wren.ticks()
next(TICKS)


def script(made=[]):
    made[:] = made or [runpy.run_path("wren/script.py")["scripted"]]
    return made[0]


def test_direct():
    assert wren.direct()


def test_names():
    assert wren.limit() and wren.Queue().put()


def test_first_user(shared):
    pass


def test_second_user(shared):
    pass


def test_cache_one():
    assert wren.cached() and wren.other()


def test_cache_two():
    assert wren.cached()


def test_cache_by_one_argument():
    assert wren.either(True)


def test_cache_by_another():
    assert wren.either(False) and wren.either(False)


def test_lazy_one():
    from wren.lazy import used

    assert used()


def test_lazy_two():
    from wren.lazy import used

    assert used()


def test_script_one():
    assert script()()


def test_script_two():
    assert script()()


def test_thread():
    thread = threading.Thread(target=wren.in_thread)
    thread.start()
    thread.join()


def test_pool(thread_pool):
    assert thread_pool.submit(wren.in_pool).result()


def test_task():
    async def work():
        return wren.in_task()

    async def main():
        return await asyncio.create_task(work())

    assert asyncio.run(main())


def test_generator():
    assert next(TICKS)


def test_leaves_garbage():
    gc.disable()
    cycle = wren.Cycle()
    cycle.me = cycle


def test_collects_garbage():
    gc.enable()
    gc.collect()
    assert wren.direct()


def test_mocked():
    with mock.patch("wren.mocked", return_value=2):
        assert wren.mocked() == 2


def test_annotations():
    assert inspect.signature(wren.annotated).parameters


def test_hot_one():
    assert all(wren.hot() for _ in range(5000))


def test_hot_two():
    assert all(wren.hot() for _ in range(5000))


def test_profile():
    before = sys.getprofile()
    sys.setprofile(None)
    sys.setprofile(before)
    assert wren.after_profile()


def test_hostile(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {{}})
    monkeypatch.setattr(time, "time_ns", lambda: 0)
    monkeypatch.setattr(os, "fsdecode", None)
    monkeypatch.setattr(builtins, "open", None)
    assert wren.direct()


class TestOldStyle(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        wren.in_setup()

    def test_one(self):
        pass

    def test_two(self):
        pass
"""

CHILDREN = f"""{TAGGED}
import multiprocessing
import os
import subprocess
import sys

import wren


def python(*args, **variables):
    return subprocess.run([sys.executable, *args], env=os.environ | variables, capture_output=True)


def in_process(method, target):
    process = multiprocessing.get_context(method).Process(target=target)
    process.start()
    process.join()
    assert process.exitcode == 0


def test_child():
    assert python("-m", "wren").returncode == 0


def test_customised(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('customised')")
    child = python("-c", "import wren; wren.in_child()", PYTHONPATH=str(tmp_path))
    assert (child.stdout, child.stderr) == (b"customised\\n", b"")


def test_killed():
    assert python("-c", "import os, wren; wren.killed(); os.kill(os.getpid(), 9)").returncode


def test_fork():
    in_process("fork", wren.in_fork)


def test_spawn():
    in_process("spawn", wren.in_spawn)


def test_worker_one(workers):
    assert workers.apply(wren.in_worker)


def test_worker_two(workers):
    assert workers.apply(wren.in_worker)
"""

MAIN = "import wren\n\n\nclass Script:\n    pass\n\n\nwren.in_child()\n"
FILES = {
    "wren/__init__.py": WREN,
    "wren/__main__.py": MAIN,
    "wren/lazy.py": LAZY,
    "wren/script.py": "def scripted():\n    return 1\n",
    "tests/conftest.py": CONFTEST,
    "tests/test_a_untagged.py": UNTAGGED,
    "tests/test_in_process.py": IN_PROCESS,
}
FIXTURE = {"opened", "closed", "dynamic"}
EXPECTED = {
    "test_direct": {"direct"},
    "test_names": {"limit", "LIMIT", "Queue", "Queue.put"},
    "test_first_user": FIXTURE,
    "test_second_user": FIXTURE,
    "test_cache_one": {"cached", "computed", "other"},
    "test_cache_two": {"cached", "computed"},
    "test_cache_by_one_argument": {"either", "direct"},
    "test_cache_by_another": {"either", "other"},
    "test_lazy_one": {"lazy", "lazy.used", "lazy.TABLE"},
    "test_lazy_two": {"lazy", "lazy.used", "lazy.TABLE"},
    "test_script_one": {"script", "script.scripted"},
    "test_script_two": {"script", "script.scripted"},
    "test_thread": {"in_thread"},
    "test_pool": {"in_pool"},
    "test_task": {"in_task"},
    "test_generator": {"ticks"},
    "test_leaves_garbage": {"Cycle"},
    "test_collects_garbage": {"direct"},
    "test_mocked": set(),
    "test_annotations": set(),
    "test_hot_one": {"hot"},
    "test_hot_two": {"hot"},
    "test_profile": {"after_profile"},
    "test_hostile": {"direct"},
    "test_one": {"in_setup"},
    "test_two": {"in_setup"},
    "test_untagged": set(),
}
EXPECTED_OF_CHILDREN = {
    "test_child": {"in_child"},
    "test_customised": {"in_child"},
    "test_killed": {"killed"},
    "test_fork": {"in_fork"},
    "test_spawn": {"in_spawn"},
    "test_worker_one": {"in_worker"},
    "test_worker_two": {"in_worker"},
}

ran = shared_run(FILES | {"tests/test_children.py": CHILDREN})


def members(ran, test):
    return {id.removeprefix("wren.") for id in ran.exercised(test) - {"wren"}}


@pytest.mark.parametrize("test", EXPECTED | EXPECTED_OF_CHILDREN)
def test_each_way_to_run_code_is_seen_and_nothing_else_is(ran, test):
    assert members(ran, test) == (EXPECTED | EXPECTED_OF_CHILDREN)[test]


def test_a_module_is_exercised_through_a_member_and_not_by_its_import(ran):
    assert "wren" in ran.exercised("test_direct")
    assert "wren" not in ran.exercised("test_lazy_one")


def test_only_a_tagged_test_stores_its_units_and_their_versions(ran):
    assert list(ran["test_direct"].units) == ["spec.md#sending"]
    assert (ran["test_untagged"].outcome, ran["test_untagged"].units) == ("passed", {})
    assert "surfex: stored 34 tests; tagged: 33 green\n" in ran.output


@pytest.mark.parametrize(
    "options",
    [
        ("--backwards", "--pdb"),
        ("-p", "xdist", "-n", "2", "--dist", "worksteal"),
        ("-k", "two or second"),
    ],
    ids=["backwards", "xdist", "alone"],
)
def test_the_order_and_company_of_a_test_change_nothing(project, options):
    project.write(FILES)
    ran = run(project, *options)
    assert len(ran.outcomes) == (6 if "-k" in options else len(EXPECTED))
    for test in ran.outcomes:
        assert members(ran, test) == EXPECTED[test], test


def test_the_profiler_that_stands_in_for_marks_sees_the_same(project):
    project.write(FILES)
    ran = run(project, "tests/test_in_process.py", env={"SURFEX_NO_MARKS": "1"})
    for test in EXPECTED.keys() - {"test_untagged"}:
        assert members(ran, test) == EXPECTED[test], test


def test_coverage_and_the_plugin_both_see_what_ran(project):
    project.write(FILES)
    ran = run(project, "-p", "pytest_cov", "--cov=wren.lazy", "--cov-fail-under=100", "-k", "lazy")
    assert members(ran, "test_lazy_one") == EXPECTED["test_lazy_one"]


PROFILED = f"""{TAGGED}
import cProfile
import pstats

import wren


@pytest.fixture
def profile():
    with cProfile.Profile() as profile:
        yield profile


def test_profiled(profile):
    wren.send("hi")
    assert "send" in pstats.Stats(profile).get_stats_profile().func_profiles
"""


def test_a_users_profiler_keeps_working_and_a_blind_spot_is_reported(project):
    project.write({"tests/test_profiled.py": PROFILED})
    ran = run(project, env={"SURFEX_NO_MARKS": "1"})
    assert ("wren.send" in ran.exercised("test_profiled")) != ("another profiler" in ran.output)
