import os
import signal
import subprocess
import sys
import time

import pytest

from tests.review.test_local import is_alive
from tests.trials.projects import by_name, described, head, ids, trials_of

FEES = """
    _LIMIT = 100

    def _is_small(total):
        return total < _LIMIT

    def fee(total):
        return 5 if _is_small(total) else rounded(0)

    def rounded(n):
        return n * 1
"""
TESTS = """
    from shop.fees import fee

    def test_exact():
        assert (fee(99), fee(100)) == (5, 0)

    def test_idle():
        fee(1)
"""


def noticed(project, code, *tests, **options):
    with trials_of(project) as trials:
        return by_name(trials.noticed({id: [code] for id in ids(*tests)}, **options))


@pytest.mark.parametrize("can_fork", [True, False])
def test_a_test_notices_the_faults_it_checks_for(shop, monkeypatch, scratch, can_fork):
    shop.write({"src/shop/fees.py": FEES, "tests/test_fees.py": TESTS})
    if not can_fork:
        monkeypatch.delattr(os, "fork")
    before = shop.git("status", "--porcelain", "--ignored", "-uall")
    found = noticed(shop, "shop.fees.fee", "test_exact", "test_idle", emptied_only=not can_fork)
    exact, idle = found["test_exact"], found["test_idle"]
    assert (exact.noticed, idle.noticed) == (exact.tried, ())
    assert exact.tried[0] == "src/shop/fees.py:6:1: `fee` emptied"
    if can_fork:
        assert {"`100` changed to `101`", "`_is_small` emptied"} < described(exact.tried)
        assert len(exact.tried) == 10
        assert not [name for name in exact.tried if "py:10:" in name]  # a public callee's line
    assert shop.git("status", "--porcelain", "--ignored", "-uall") == before
    assert os.listdir(scratch) == []


def test_a_weakened_test_misses_some_of_what_the_old_one_noticed(shop):
    shop.write({"src/shop/fees.py": FEES, "tests/test_fees.py": TESTS})
    shop.commit()
    shop.edit("tests/test_fees.py", "(fee(99), fee(100)) == (5, 0)", "fee(99) == 5")
    steps, [id] = [], ids("test_exact")
    with trials_of(shop, steps.append) as trials:
        old = trials.noticed({id: ["shop.fees.fee"]}, head(shop))[id]
        new = trials.noticed({id: ["shop.fees.fee"]}, only={id: old.noticed[:-1]})[id]
    assert new.tried == old.noticed[:-1]
    assert "`total < _LIMIT` changed to `total <= _LIMIT`" in described(
        {*new.tried} - {*new.noticed}
    )
    assert "`fee` emptied" in described(new.noticed)
    first = next(step for step in steps if step.total)
    assert (first.done, first.seconds_left > 0) == (0, True)


def test_methods_generators_and_code_that_runs_at_import_or_in_a_child(shop):
    code = """
        class Base:
            def __init__(self):
                self.made = True

        class Cart(Base):
            def __init__(self):
                super().__init__()
                self.__items = ["a"]

            def each(self):
                yield from self.__items

            @staticmethod
            def rate():
                return 3

            def label(self):
                return "cart"

        RATE = Cart.rate()
    """
    tests = """
        import subprocess, sys
        from shop.fees import RATE, Cart

        def test_cart():
            assert ([*Cart().each()], Cart().made, RATE) == (["a"], True, 3)
            script = "from shop.fees import Cart; assert Cart().label() == 'cart'"
            subprocess.run([sys.executable, "-S", "-c", script], check=True)

        def test_made():
            assert [*Cart().each()] is not None
    """
    shop.write({"src/shop/fees.py": code, "tests/test_fees.py": tests})
    found = noticed(shop, "shop.fees.Cart", "test_cart", "test_made")
    assert found["test_cart"].noticed == found["test_cart"].tried
    wanted = {"`super().__init__()` removed", "`3` changed to `4`", "`label` emptied"}
    assert wanted < described(found["test_cart"].noticed)
    assert described(found["test_made"].noticed) == {
        *("`__init__` emptied", "`self.__items = ['a']` removed"),
        "`yield from self.__items` removed",
    }


def test_faults_in_functions_share_one_collection(shop, tmp_path):
    tests = f"""
        from shop.fees import fee
        print("collected", file=open({str(tmp_path / "log")!r}, "a"), flush=True)
        def test_it(): assert (fee(1), fee(100)) == ("5", "")
    """
    code = 'def fee(total):\n    return "5" if total < 100 else ""\n'
    shop.write({"src/shop/fees.py": code, "tests/test_fees.py": tests})
    [result] = noticed(shop, "shop.fees.fee", "test_it").values()
    assert len(result.noticed) == len(result.tried) > 5
    assert (tmp_path / "log").read_text() == "collected\n"


def test_a_test_that_expects_none_notices_an_object_in_its_place(shop):
    code = """
        class Codes:
            def __init__(self):
                self.known = {}

            def find(self, code):
                return {"a": 1}.get(code)

            def check(self, code):
                assert code
    """
    tests = """
        from shop.fees import Codes
        def test_unknown(): assert Codes().find("b") is None
        def test_idle(): Codes().find("b"); assert Codes().check("b") is None
    """
    shop.write({"src/shop/fees.py": code, "tests/test_fees.py": tests})
    found = noticed(shop, "shop.fees.Codes", "test_unknown", "test_idle", emptied_only=True)
    assert described(found["test_unknown"].noticed) == {"`find` replaced by `return ...`"}
    assert (found["test_idle"].noticed, found["test_idle"].why) == ((), "")


def test_what_cannot_be_concluded_says_why(shop):
    tests = """
        import os, pytest
        from shop.fees import fee
        def test_red(): assert fee(1) == 6
        def test_skipped(): pytest.skip()
        def test_elsewhere(): pass
        def test_littering(): os.mkdir("left"); fee(1)
    """
    shop.write({"src/shop/fees.py": FEES, "tests/test_fees.py": tests})
    names = "test_red", "test_skipped", "test_elsewhere", "test_littering", "test_absent"
    found = noticed(shop, "shop.fees.fee", *names, emptied_only=True)
    assert [found[name].why.partition(":")[0] for name in names] == [
        "it fails before any fault",
        "it is skipped here",
        "it runs none of that code in a scratch copy",
        "it does not pass when run again",
        "that version of it was not found",
    ]
    assert not any(result.tried for result in found.values())


def test_each_run_has_fresh_fixtures_and_shares_no_connection(shop):
    tests = """
        import os, socket, pytest
        from shop.fees import fee
        PAIR, OPENED_BY = socket.socketpair(), os.getpid()

        @pytest.fixture(scope="session")
        def calls():
            return []

        def test_once(calls):
            calls.append(fee(1))
            assert (calls, OPENED_BY) == ([5], os.getpid())
    """
    shop.write({"src/shop/fees.py": FEES, "tests/test_fees.py": tests})
    [result] = noticed(shop, "shop.fees.fee", "test_once", emptied_only=True).values()
    assert described(result.noticed) == {"`fee` emptied"}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_an_interrupted_trial_leaves_no_process_or_file(shop, scratch, tmp_path, number):
    pids = tmp_path / "pids"
    tests = f"""
        import os, subprocess
        from shop.fees import fee
        def test_slow():
            child = subprocess.Popen(["sleep", "600"], start_new_session=True)
            with open({str(pids)!r}, "w") as file:
                print(os.getppid(), os.getpid(), child.pid, file=file)
            child.wait()
    """
    shop.write({"src/shop/fees.py": FEES, "tests/test_fees.py": tests})
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from pathlib import Path\n"
        "from surfex.runs.trials import Trials\n"
        "from surfex.workspace.workspace import Workspace\n"
        "with Trials(Workspace.open(Path()).worktree()) as trials:\n"
        "    trials.noticed({'tests/test_fees.py::test_slow': ['shop.fees.fee']})"
    )
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=shop.path, stderr=subprocess.DEVNULL) as process:
        while not (pids.exists() and pids.read_text()):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
    while any(is_alive(int(pid)) for pid in pids.read_text().split()):
        time.sleep(0.02)  # a kill takes a moment; the suite's time limit ends a wait in vain
    assert os.listdir(scratch) == []


def test_a_fault_at_import_is_seen_though_a_plugin_has_imported_the_project(shop):
    tests = "from shop.fees import FEE\ndef test_it(): assert FEE == 5\n"
    files = {"src/shop/fees.py": "FEE = 5\n", "pytest.ini": "[pytest]\naddopts = -p shop.fees\n"}
    shop.write({**files, "tests/test_fees.py": tests})
    [result] = noticed(shop, "shop.fees.FEE", "test_it").values()
    assert described(result.noticed) == {"`5` changed to `6`"}
