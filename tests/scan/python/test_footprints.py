"""An edit that makes a test fail changes a part of its footprint, and other edits do not."""

import importlib
import sys

import pytest

from surfex.scan.language import Sources
from surfex.scan.parts import PartVersions
from surfex.scan.python import PythonScanner
from tests.scan.python.snapshots import Cache, Serial, Snapshot, edited, observed, scanner

TEST = "tests/test_shop.py::test_total"
SHOP = {
    "shop/__init__.py": "from shop.cart import total\nimport shop.taxes\n",
    "shop/base.py": """
        import enum
        from dataclasses import dataclass

        RATES = {}
        SCALE = 1

        class Size(enum.Enum):
            SMALL = 1

        @dataclass
        class Order:
            count: int = 2

        class Base:
            MARGIN = 3

            def __init__(self):
                self.start = 4

            @property
            def offset(self):
                return self.start + self.MARGIN

        def logged(function):
            def wrapper(amount):
                return function(amount) * SCALE
            return wrapper
    """,
    "shop/taxes.py": """
        from shop.base import RATES

        def _load():
            return 5

        RATES["home"] = _load()
    """,
    "shop/cart.py": """
        from functools import singledispatch
        from shop.base import RATES, Base, Order, Size, logged

        UNUSED = 1

        class Till(Base):
            def idle(self):
                return "idle"

        def fee(amount):
            return 6

        def _round(value):
            return value

        def _double(n):
            return n * 2

        def _never(n):
            return n - 100

        STEPS = {"double": _double, "never": _never}

        @singledispatch
        def weight(value):
            return 0

        @weight.register
        def _(value: int):
            return 7

        @logged
        def total(amount):
            if amount < 0:
                import json
            steps = STEPS["double"](amount) + weight(amount) + RATES["home"] + fee(amount)
            return _round(value=steps + Till().offset + Order().count + Size.SMALL.value)

        def spare():
            return "spare"
    """,
    "tests/test_shop.py": """
        from shop import total
        from shop.cart import spare

        def test_total():
            assert total(10) == 48
    """,
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports and calls a test for real. Returns its footprint, or None if it fails."""

    def run(files, test=TEST):
        snapshot, root = Snapshot(files), tmp_path / str(len(list(tmp_path.iterdir())))
        for path, content in snapshot.contents.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content)
        monkeypatch.syspath_prepend(root)
        ran, at_import, loaded, importing = set(), {}, set(), []

        def profile(frame, event, _):
            code = frame.f_code
            if event in ("call", "return") and code.co_filename.startswith(str(root)):
                path = code.co_filename[len(str(root)) + 1 :].replace("\\", "/")
                if code.co_name == "<module>":
                    importing.append(path) if event == "call" else importing.pop()
                    loaded.add(path)
                elif event == "call":
                    places = at_import.setdefault(importing[-1], set()) if importing else ran
                    places.add((path, code.co_firstlineno))

        path, _, name = test.partition("::")
        before, profiler = set(sys.modules), sys.getprofile()
        sys.setprofile(profile)
        try:
            module = {}
            exec(compile(snapshot.contents[path], str(root / path), "exec"), module)
            module[name]()
        except Exception:
            return None
        finally:
            sys.setprofile(profiler)
            for name in set(sys.modules) - before:
                if str(root) in str(vars(sys.modules[name]).get("__spec__")):
                    del sys.modules[name]
            importlib.invalidate_caches()
        return observed(scan(files).footprints(at_import), test, ran, loaded)

    return run


def scan(files, cache=None):
    return scanner(files, cache, outside=("support/", "vendor/"))


def changed(parts, before, after):
    old, new = (
        PartVersions(Snapshot(files), {"python": scan(files)}, ["m.py"])
        for files in (before, after)
    )
    assert all(map(old.version, parts))
    return {part for part in parts if old.version(part) != new.version(part)}


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("return 6", "return 0", "shop/cart.py::fee"),
        ("self.start + self", "self.start - self", "shop/base.py::Base.offset"),
        ("start = 4", "start = 0", "shop/base.py::Base.__init__"),
        ("* SCALE", "+ SCALE", "shop/base.py::logged"),
        ("SCALE = 1", "SCALE = 2", "shop/base.py::SCALE"),
        ("MARGIN = 3", "MARGIN = 0", "shop/base.py::Base"),
        ("SMALL = 1", "SMALL = 2", "shop/base.py::Size"),
        ("int = 2", "int = 0", "shop/base.py::Order"),
        ("n * 2", "n * 3", "shop/cart.py::_double"),
        ('"double": _double', '"double": _never', "shop/cart.py::STEPS"),
        ("return 7", "return 0", "shop/cart.py::_"),
        ("value: int", "value: str", "shop/cart.py::"),
        ("return 5", "return 0", "shop/taxes.py::_load"),
        ('"home"] = ', '"away"] = ', "shop/taxes.py::"),
        ("import shop.taxes\n", "", "shop/__init__.py::"),
        ("def idle(", "def offset(", "shop/cart.py::Till"),
        ("Till(Base)", "Till", "shop/cart.py::Till"),
        ("_round(value):\n            return value", "_round(v): return v", "shop/cart.py::_round"),
        ("def spare()", "def other()", "tests/test_shop.py::"),
        ("def spare()", "def spare(x=1 / 0)", "shop/cart.py::"),
        ("def spare()", "def spare(x: Missing)", "shop/cart.py::"),
        ("def fee(amount)", "def early(x=STEPS): ...\n        def fee(amount)", "shop/cart.py::"),
        ("def spare()", "@fee.missing\n        def spare()", "shop/cart.py::"),
        ("UNUSED = 1", "UNUSED = {[]: 1}", "shop/cart.py::"),
        ("def spare()", "def Order()", "shop/cart.py::total"),
    ],
)
def test_an_edit_that_breaks_the_test_changes_a_part(run, old, new, part):
    broken = edited(SHOP, old, new)
    assert run(broken) is None
    assert part in changed(run(SHOP).parts, SHOP, broken)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('return "spare"', "return 1 / 0"),
        ('return "idle"', "return 1 / 0"),
        ("n - 100", "n - 1"),
        ("UNUSED = 1", "UNUSED = -2\n        MORE: dict[str, list] = {'a': [60 * 60]}"),
        (
            "def spare()",
            "def more(a: Order | None = None, b=UNUSED) -> int: ...\n        def spare()",
        ),
        ("steps", "amounts"),
        ("return 6", "'Says why.'\n            return (  # a comment\n            6)"),
        ("RATES, Base, Order,", "Order, Base, RATES,"),
        (
            "def test_total",
            "import pytest\n        @pytest.mark.a\n        def b(): ...\n        def test_total",
        ),
        ("UNUSED = 1", "UNUSED = 1\n        class Plain:\n            x = 1"),
    ],
)
def test_an_unrelated_edit_changes_no_part(run, old, new):
    footprint = run(SHOP)
    assert footprint.expected == set()
    assert changed(footprint.parts, SHOP, edited(SHOP, old, new)) == set()


def one_module(source, check="assert m.f() == 1"):
    return {"m.py": source, "tests/test_shop.py": f"import m\ndef test_total(): {check}"}


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        (
            one_module("def f():\n if 0:\n  import gone\n  g()\n return 1"),
            "\n  import gone\n  g()",
            "\n  g()\n import gone",
        ),
        (one_module("def f(): return lambda a: a", "m.f()(a=1)"), "a: a", "b: b"),
        (one_module("N = 1\nHALF = 1 / N\ndef f(): return 1"), "N = 1", "N = 0"),
        (one_module("N = 1", "assert getattr(m, 'n'.upper()) == 1"), "N = 1", "N = 0"),
        (one_module("def f(a=1): ...", "assert m.f.__defaults__ == (1,)"), "a=1", "a=2"),
        (one_module("N = 1", "assert not hasattr(m, 'g' * 2)"), "N = 1", "N = 1\ndef gg(): ..."),
        (
            one_module("def g(): ...", "from unittest import mock; mock.patch('m.g').start()"),
            *("def g", "def h"),
        ),
        (
            one_module(
                "from dataclasses import dataclass\n@dataclass\nclass A:\n a: int = 1\n b: int = 2",
                "m.A",
            ),
            *("b: int = 2", "b: int"),
        ),
        (
            one_module(
                "ALL = []\nclass Base:\n def __init_subclass__(cls): ALL.append(cls)\n"
                "class One(Base):\n N = 1\ndef f(): return ALL[0].N"
            ),
            *("N = 1", "N = 2"),
        ),
        (
            one_module("import importlib\ndef f(): return importlib.import_module('c' + 'fg').N")
            | {"cfg.py": "N = 1"},
            *("N = 1", "N = 2"),
        ),
        (
            one_module("from vendor.lib import N\ndef f(): return N") | {"vendor/lib.py": "N = 1"},
            *("N = 1", "N = 2"),
        ),
        (
            one_module("from n import g\ndef f(): return 1") | {"n.py": "def g(): ..."},
            *("def g", "def h"),
        ),
        (
            {
                "m.py": "SEEN = []",
                "plug.py": "import m\nm.SEEN.append(1)",
                "tests/test_shop.py": "import m, plug\ndef test_total(): assert m.SEEN",
            },
            *("import m, plug", "import m"),
        ),
        (
            one_module("def f():\n cfg = __import__('c' + 'fg')\n return cfg.g() * cfg.N")
            | {"cfg.py": "N = 1\ndef g(): return h()\ndef h(): return 1"},
            *("N = 1", "N = 2"),
        ),
        (
            one_module("def f(): return g()\ndef g(): return 1\nN = f()"),
            *("def g(): return 1\nN = f()", "N = f()\ndef g(): return 1"),
        ),
        (
            one_module("from cfg import N\ndef f(): return N")
            | {"cfg.py": "N = 1\nfrom local import *", "local.py": "OTHER = 2"},
            *("OTHER", "N"),
        ),
        (
            one_module("from cfg import N\nfrom local import *\ndef f(): return N")
            | {"cfg.py": "N = 0", "local.py": "N = 1"},
            *("N = 1", "N = 2"),
        ),
    ],
)
def test_what_an_items_version_misses_is_in_the_footprint(run, files, old, new):
    broken = edited(files, old, new)
    assert run(broken) is None
    assert changed(run(files).parts, files, broken)


HELPED = {
    "m.py": "LIMIT = 1\ndef f(): return LIMIT",
    "support/tools.py": "import m, os\nN = 2\nm.LIMIT = N\ndef check_a(x): assert x == 2\n"
    "def b(): ...",
    "tests/test_shop.py": (
        "import m\nfrom support import tools\n"
        "def test_total(): getattr(tools, 'check_' + 'a')(m.f())"
    ),
}


@pytest.mark.parametrize(
    ("old", "new", "parts"),
    [
        ("m.LIMIT = N", "m.LIMIT = 3", {"support/tools.py::<statements>"}),
        ("N = 2", "N = 3", {"support/tools.py::N"}),
        ("x == 2", "x", {"support/tools.py::check_a"}),
        ("def b(): ...", "def c(): 1", set()),
        ("import m, os", "import os\nprint('x')\nimport m", set()),
    ],
)
def test_what_the_tests_version_leaves_out_is_expected(run, old, new, parts):
    footprint = run(HELPED)
    assert changed(footprint.expected, HELPED, edited(HELPED, old, new)) == parts
    assert not any(part.startswith("support/") for part in footprint.parts)


def test_values_that_only_a_helper_reads_off_a_class_or_a_module_are_expected():
    files = {
        "tests/values.py": "FEE = 5",
        "tests/test_a.py": """
            import values
            def check(case, source): assert case.fee == getattr(source, "fee".upper())
            class TestA:
                fee = 5
                other = 6
                def test_a(self): check(self, values)
                def test_b(self): assert self.other
        """,
    }
    footprint = observed(scan(files).footprints(), "tests/test_a.py::TestA::test_a", [])
    assert footprint.expected == {"tests/values.py::FEE", "tests/test_a.py::TestA.fee"}


def test_a_fixture_that_only_a_plugin_requests_is_expected_and_a_reporting_hook_is_not():
    conftest = "import pytest\n@pytest.fixture\ndef app(): ...\ndef pytest_runtest_logreport(): ..."
    found = scan(one_module("") | {"tests/conftest.py": conftest}).footprints()
    footprint = observed(found, TEST, [("tests/conftest.py", 2), ("tests/conftest.py", 4)])
    assert footprint.expected == {"tests/conftest.py::app"}


def test_a_helper_in_a_tests_folder_is_expected_even_if_code_matches_it():
    snapshot = Snapshot({"tests/tools.py": "def check(): ...", "tests/test_shop.py": ""})
    found = PythonScanner(
        Sources(snapshot, *([path] for path in snapshot.files), Cache(), Serial())
    )
    footprint = observed(found.footprints(), TEST, [("tests/tools.py", 1)])
    assert footprint.expected == {"tests/tools.py::check"}
    assert footprint.expected.isdisjoint(footprint.parts)


def test_the_source_reaches_all_that_a_run_does_and_nothing_unnamed(run):
    reached = scan(SHOP).footprints().reached(TEST)
    assert run(SHOP).parts <= reached
    assert "shop/cart.py::_never" in reached
    assert "shop/cart.py::spare" not in reached


def test_the_imports_of_a_test_include_its_own_files_and_packages():
    files = SHOP | {"tests/conftest.py": "", "shop/unused.py": ""}
    assert scan(files).footprints().imports(TEST) == files.keys() - {"shop/unused.py"}


def test_part_versions_come_from_the_cache_without_reading_a_file():
    snapshot, cache = Snapshot(HELPED), Cache()
    first = [scan(snapshot, cache).part_versions(path) for path in HELPED]
    snapshot.opened.clear()
    again = scan(snapshot, cache)
    assert [again.part_versions(path) for path in HELPED] == first
    assert not snapshot.opened
    assert "_queries" not in vars(again)


CART = """
class Cart:
    def __init__(self): ...
    def total(self): ...
def parse(text): ...
def render(tree): ...
"""


@pytest.mark.parametrize(
    ("body", "ids"),
    [
        ("assert m.render(m.parse('a'))", {"m.render"}),
        ("tree = m.parse('a'); assert m.render([tree.root])", {"m.render"}),
        ("tree = m.parse('a'); assert tree.root; m.render(tree)", {"m.parse", "m.render"}),
        ("assert m.render(m.parse('a')) == m.parse('b')", {"m.parse", "m.render"}),
        ("m.parse('a'); m.render(1)", {"m.parse", "m.render"}),
        ("cart = m.Cart(); assert cart.total()", {"m.Cart.total"}),
        ("cart = m.Cart(); cart.total(); assert cart.items", {"m.Cart", "m.Cart.total"}),
    ],
)
def test_a_call_that_only_prepares_input_is_no_entry_point(body, ids):
    lines = {"Cart": 2, "total": 3, "parse": 4, "render": 5}
    called = [("m.py", line) for name, line in lines.items() if name in body]
    assert scan(one_module(CART, body)).entry_points(TEST, called) == ids


def test_what_only_an_autouse_fixture_names_is_not_exercised():
    fixture = "import m, pytest\n@pytest.fixture(autouse=True)\ndef reset(): m.Cart.items = []\n"
    ran = [("tests/conftest.py", 2), ("m.py", 4)]
    files = one_module(CART, "m.parse('a')") | {"tests/conftest.py": fixture}
    assert scan(files).exercised(ran, TEST) == {"m", "m.parse"}
    assert "m.Cart" in scan(edited(files, "test_total()", "test_total(reset)")).exercised(ran, TEST)


@pytest.mark.parametrize(
    ("source", "is_saved"),
    [
        ("@functools.lru_cache\ndef g(): return work()\ndef f(): return g()", True),
        ("g = functools.cache(work)\ndef f(): return g()", True),
        ("class A:\n @cached_property\n def g(s): return work()\nIT = A()\ndef f(): IT.g", True),
        ("V = None\ndef f():\n global V\n if V is None: V = work()", True),
        ("T = {}\ndef f(k):\n try: return T[k]\n except KeyError: T[k] = work()", True),
        (
            "def once(g):\n seen = {}\n def inner():\n  if not seen: seen[0] = g()\n return inner\n"
            "@once\ndef g(): return work()\ndef f(): return g()",
            True,
        ),
        ("T = {}\ndef f(k):\n v = T.get(k)\n if v: return v\n T[k] = work()", True),
        ("class P:\n def go(s): work()\nT = []\ndef f():\n if not T: T.append(P().go())", True),
        ("class P:\n def go(s): work()\nT = []\ndef f():\n if not T: T.append(P())", False),
        ("T = {}\ndef f(k):\n if k not in T: T[k] = str(k)\n if k: work()", False),
        ("def f(x):\n if 'a' not in x: x['a'] = work()", False),
        ("def f(x):\n if x: return work()", False),
        ("T = {}\ndef fill(k): T[k] = work()\ndef f(k):\n if k not in T: fill(k)", True),
        (
            "T = {}\ndef fill(k): T[k] = work()\n"
            "def f(k):\n if k in T: return T[k]\n return fill(k)",
            True,
        ),
        ("T = {}\ndef fill(k): T[k] = work()\ndef f(k):\n if k: fill(k)", False),
        ("def f(x):\n found = {}\n if x not in found: found[x] = work()", False),
        ("def f(x):\n if x: x.total = work()", False),
        (
            "T = {}\ndef put(k): T[k] = work()\ndef fill(k): put(k)\n"
            "def f(k):\n if k not in T: fill(k)",
            True,
        ),
        ("import store\ndef f(k):\n if not store.has(k): store.keep(k, work())", True),
        ("import store\ndef f(k):\n if store.has(k).real: work()", False),
    ],
)
def test_the_work_that_a_memo_may_have_saved_is_known(source, is_saved):
    source = f"import functools\ndef deep(): ...\ndef work(): return deep()\n{source}"
    line = source[: source.index("def f(")].count("\n") + 1
    store = "T = {}\ndef has(k): return k in T\ndef keep(k, v): T[k] = v"
    footprints = scan(one_module(source) | {"store.py": store}).footprints()
    assert footprints.part_at(("m.py", line)) == "m.py::f"
    assert ("m.py::deep" in footprints.saved_work(TEST, [("m.py", line)]).parts) == is_saved


TILL = """def work(): ...
class Till:
    def __init__(self, rates=None):
        self._rate = None
        self._rates = rates
    def rate(self):
        if self._rate is None: self._rate = work()
    def shared(self, key):
        if key not in self._rates: self._rates[key] = work()
ONE = None
def one():
    global ONE
    if ONE is None: ONE = Till()
"""
MADE, RATE, SHARED, ONE = (("m.py", line) for line in (3, 6, 8, 11))


@pytest.mark.parametrize(
    ("ran", "in_fixtures", "made_by_import_of", "test", "is_saved"),
    [
        ([MADE, RATE], [], None, "m.Till()", False),
        ([MADE, RATE], [], "tests/test_shop.py", "m.Till()", False),
        ([MADE, RATE], [], "tests/test_other.py", "m.Till()", False),
        ([MADE, RATE], [], "tests/test_shop.py", "OLD", True),
        ([MADE, RATE], [], "m.py", "m.Till()", True),
        ([MADE, RATE], [MADE], None, "m.Till()", True),
        ([MADE, RATE, ONE], [], None, "m.Till()", True),
        ([MADE, SHARED], [], None, "m.Till()", True),
        ([RATE], [], None, "m.Till()", True),
    ],
)
def test_a_memo_on_an_instance_counts_unless_the_test_can_have_had_only_new_ones(
    ran, in_fixtures, made_by_import_of, test, is_saved
):
    files = one_module(TILL, f"{test}\nOLD = m.Till()") | {"tests/test_other.py": ""}
    footprints = scan(files).footprints({made_by_import_of: [MADE]} if made_by_import_of else {})
    saved = footprints.saved_work(TEST, ran, in_fixtures)
    parts = footprints.saved_parts(saved, footprints.named(TEST, ran)[1])
    assert ("m.py::work" in parts) == is_saved


def test_an_import_that_nobody_saw_reaches_what_its_top_level_names():
    reached = scan(SHOP).footprints().reached_at_import(["shop/taxes.py"])
    assert {"shop/taxes.py::", "shop/taxes.py::_load", "shop/base.py::"} <= reached
    assert "shop/cart.py::fee" not in reached


@pytest.mark.parametrize(
    ("body", "checks"),
    [
        ("assert m.f()", True),
        ("m.f.assert_called_once()", True),
        ("pytest.raises(KeyError, m.f)", True),
        ("m.f()", False),
        ("m.f(); assert 1 == 1", False),
        ("self.assertTrue(True)", False),
    ],
)
def test_a_check_is_one_that_can_fail(body, checks):
    found = scan(one_module("def f(): assert f", body))
    assert found.checks([("m.py", 1), ("tests/test_shop.py", 2)]) == checks


@pytest.mark.parametrize(
    ("part", "change", "changes"),
    [
        ("file:data/", {"data/b.json": ""}, True),
        ("file:data/", {"data/a.json": "1", "data/more/b.json": ""}, False),
        ("file:./", {"new/a": ""}, True),
        ("pyproject.toml::pytest", {"pyproject.toml": "[tool.pytest]\na = 2"}, True),
        ("pyproject.toml::pytest", {"pyproject.toml": "b = 2\n[tool.pytest]\na = 1 # a"}, False),
        ("all:code", {"m.py": "def _f(): return 2"}, True),
        ("all:code", {"m.py": "def _f():\n return 1"}, False),
    ],
)
def test_parts_that_are_not_definitions(part, change, changes):
    files = {"data/a.json": "", "data/more/a.json": "", "m.py": "def _f(): return 1"}
    files["pyproject.toml"] = "[tool.pytest]\na = 1"
    assert bool(changed([part], files, files | change)) == changes
