"""Which code items an edit changes: all that use what was edited, and no other."""

import pytest

from surfex.scan.python.facts import qualified
from tests.scan.python.snapshots import changed_by, differing, versions

SHOP = {
    "shop/__init__.py": "",
    "shop/_utils.py": """
        _ROUNDING = 2
        def clamp(n): return round(n, _ROUNDING)
        def unused(): return "unused"
        class Ledger:
            def post(self): return "posted"
        register("side effect")
    """,
    "shop/cart.py": """
        from typing import overload
        from . import _utils
        from ._utils import Ledger, clamp

        TAX = 20
        GROSS = 100 + TAX

        def price(n): return clamp(n) * GROSS
        def via_module(n): return _utils.clamp(n)
        def via_local_import(n):
            from shop._utils import clamp as limit
            return limit(n)
        def via_public(n): return price(n)
        def book(): return Ledger()

        @overload
        def find(key: int): ...
        @overload
        def find(key: bytes): ...
        def find(key): return key

        class Cart:
            MAX_LEN = 512
            def __len__(self): return 77
            def add(self): return self._check()
            def _check(self): return self.MAX_LEN
            def clear(self): return self.add()
            @classmethod
            def limit(cls): return cls.MAX_LEN
            @property
            def name(self): return self._name
            @name.setter
            def name(self, value): self._name = value.strip()
            def _audit(self): return "audited"

        def longest(): return Cart.MAX_LEN
        def audit(cart): return cart._audit()
    """,
    "shop/gift.py": """
        from shop.cart import Cart
        class Gift(Cart):
            def wrap(self): return self._check()
            def card(self): return super()._audit()
    """,
}
CLAMP_USERS = {"cart.price", "cart.via_module", "cart.via_local_import"}
CHECK_USERS = {"cart.Cart.add", "gift.Gift.wrap"}


@pytest.mark.verifies("python-versions")
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("round(n", "round(-n", CLAMP_USERS),
        ("_ROUNDING = 2", "_ROUNDING = 3", CLAMP_USERS),
        ('"unused"', '"spare"', set()),
        ("TAX = 20", "TAX = 21", {"cart.TAX", "cart.GROSS", "cart.price"}),
        ("* GROSS", "/ GROSS", {"cart.price"}),
        ('"posted"', '"lost"', {"cart.book"}),
        ("key: bytes", "key: str", {"cart.find"}),
        ("value.strip()", "value", {"cart.Cart.name"}),
        ("77", "78", {"cart.Cart"}),
        ("512", "513", {"cart.Cart", "cart.Cart.limit", "cart.longest", *CHECK_USERS}),
        ("return self.MAX_LEN", "return -self.MAX_LEN", CHECK_USERS),
        ('"audited"', '"skipped"', {"cart.audit", "gift.Gift.card"}),
        ("class Gift(Cart)", "class Gift(Cart, dict)", {"gift.Gift"}),
        ("def clear(", "def other(self): ...\n            def clear(", {"cart.Cart.other"}),
        ('"side effect"', '"another"', {"cart"}),
        ("def price(n): return clamp(n)", "def price(m): return clamp(m)", {"cart.price"}),
        (
            "def clamp(n): return round(n",
            "def clamp(n):\n            '''Doc'''\n            return round(n",
            set(),
        ),
    ],
)
def test_an_edit_changes_the_items_that_use_it(old, new, expected):
    assert changed_by(SHOP, old, new) == {f"shop.{id}" for id in expected}


@pytest.mark.parametrize(
    ("source", "old", "new", "expected"),
    [
        ("from a import f\ndef g(): f()", "from a", "from b", {"g"}),
        ("if A:\n  def g(): 1\nelse:\n  def g(): x", "if A", "if B", {"g"}),
        ("try: import a as j\nexcept E: import b as j\ndef g(): j.f()", "b as", "c as", {"g"}),
        ("_A = []\n_B = []\ndef g(): return _A", "return _A", "return _B", {"g"}),
        (
            "def _h(a): return a\ndef g(): _h(a=1)\ndef k(): _h(1)",
            "(a): return a",
            "(b): return b",
            {"g"},
        ),
        ("def _d(f): return 1\n@_d\ndef g(): ...", "return 1", "return 2", {"g"}),
        ("class _B:\n  def put(self): return 1\nclass Q(_B): ...", "1", "2", {"Q"}),
        ("@dataclass\nclass P:\n  x: int\n  y: int", "x: int\n  y", "y: int\n  x", {"P"}),
        ("class P:\n  X = 1\n  Y = 2", "X = 1\n  Y = 2", "Y = 2\n  X = 1", set()),
        ("class P:\n  A = 1\n  def f(self, n=A): ...", "1", "2", {"P", "P.f"}),
        ("A = 1\nclass P:\n  A = A\n  def f(self): return A", "1", "2", {"A", "P", "P.f"}),
        ("class P:\n  A = 1\n  def f(self): type(self).A", "1", "2", {"P", "P.f"}),
        ("_x = 1\ndef g():\n  global _x\n  _x += 5", "= 1", "= 2", {"g"}),
        ("_x = 1\ndef g(_x): return _x\ndef h(): [_x for _x in _x]", "1", "2", {"h"}),
        ("def _h(): return 1\ndef g(): return f'{_h()}'", "1", "2", {"g"}),
        ("class _E(Enum):\n  A = 1\ndef g(): return _E.A", "Enum", "Flag", {"g"}),
        ("class _K:\n  A = 1\n  B = 2\ndef g(): return _K.A", "2", "3", set()),
        ("class _K:\n  def __new__(c): c(1)\n  def of(c): c()\ndef g(): _K.of()", "1", "2", {"g"}),
        ("class B:\n  def of(c): c()\nclass S(B): ...\ndef g(): S.of()", "S.of", "B.of", {"g"}),
        ("from math import *\ndef g(): sqrt(1)\ndef h(): len(1)", "math", "cmath", {"g"}),
        ("if found := find(1): ...\ndef g(): return found", "1", "2", {"g"}),
        ("class S:\n  size = 1\n_s = S()\ndef g(): _s.size\ndef h(): _s.x", "1", "2", {"S", "g"}),
        ("class S:\n  size = 1\ndef g(s: S | None): s.size", "1", "2", {"S", "g"}),
        ("class S:\n  size = 1\ndef g(s: Optional['S']): s.size", "1", "2", {"S", "g"}),
        ("_app = A()\ndef g(): _app\nif __name__ == '__main__': _app.run(1)", "1", "2", {""}),
        ("def g():\n  class K(B):\n    def f(s): super().f(1)", "1", "2", {"g"}),
        ("def __getattr__(name): return 1", "1", "2", {""}),
        ("__all__ = ['g']\ndef g(): ...", "['g']", "['g', 'h']", set()),
    ],
)
def test_what_a_name_stands_for_is_covered(source, old, new, expected):
    assert changed_by({"m.py": source}, old, new) == {qualified("m", id) for id in expected}


@pytest.mark.parametrize(
    "filling",
    [
        "_TABLE['a'] = 111",
        "_TABLE.update(a=111)",
        "del _TABLE[111]",
        "_TABLE |= {'a': 111}",
        "for key in 'ab':\n  _TABLE.setdefault(key, []).append(111)",
        "if FAST:\n  _TABLE['a'] = 111",
        "def _add(n): _TABLE[n] = n\n_add(111)",
        "def _fill(table): table['a'] = 111\n_fill(_TABLE)",
        "def _on(f): _TABLE[f.__name__] = f\n@_on\ndef _handler(): return 111",
    ],
)
def test_what_fills_a_table_at_import_changes_its_readers(filling):
    source = f"_TABLE = {{}}\n{filling}\ndef read(key): _TABLE[key]()\ndef other(): ..."
    assert changed_by({"m.py": source}, "111", "222") - {"m"} == {"m.read"}


def test_a_table_filled_from_another_module_changes_its_readers():
    files = {
        "p/a.py": "_TABLE = {}\ndef read(): return _TABLE",
        "p/b.py": "from .a import _TABLE\n_TABLE['k'] = 111",
    }
    assert changed_by(files, "111", "222") == {"p.a.read", "p.b"}


def test_a_new_route_changes_no_other_route():
    source = "app = Flask()\n@app.route('/a')\ndef a(): ...\n"
    added = f"{source}@app.route('/b')\ndef b(): ..."
    assert differing({"m.py": source}, {"m.py": added}) == {"m.app", "m.b"}


def test_a_registered_implementation_changes_its_generic_function():
    source = "@singledispatch\ndef show(x): ...\n@show.register(int)\ndef _(x): return 111"
    assert changed_by({"m.py": source}, "111", "222") == {"m.show"}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "class B:\n  def run(self): self._step()\n  def _step(self): ...\n"
            "class S(B):\n  def _step(self): return 111\n"
            "class Other:\n  def run(self): self._step()\n  def _step(self): ...",
            {"B.run", "S"},
        ),
        (
            "class Mixin:\n  def run(self): self._x()\nclass B:\n  def _x(self): 0+111",
            {"Mixin.run"},
        ),
        ("class E(Enum):\n  @classmethod\n  def _missing_(cls, v): return 111", {"E"}),
        (
            "class V:\n  def go(self, k): getattr(self, f'_on_{k}')()\n  def _on_a(self): 0+111",
            {"V.go"},
        ),
        (
            "class A:\n  def _x(self): return 111\nclass B:\n  def _x(self): ...\n"
            "def a(o: A): o._x()\ndef b():\n  o = B()\n  o._x()\ndef either(o): o.p._x()",
            {"a", "either"},
        ),
    ],
)
def test_a_private_method_changes_whatever_may_call_it(source, expected):
    assert changed_by({"m.py": source}, "111", "222") == {f"m.{id}" for id in expected}


def test_a_registered_implementation_changes_its_generic_method():
    source = "class C:\n  @dispatch\n  def show(s): ...\n  @show.register\n  def _(s): return 111"
    assert "m.C.show" in changed_by({"m.py": source}, "111", "222")


@pytest.mark.parametrize(
    "keeping",
    [
        "(self): self.store = _Store()",
        "(self): self.store: _Store = load()",
        "(self, given: _Store | None): self.store = given",
        "(self, given): self.store = given or _Store()",
        "(self): made = _Store(); self.store = made",
    ],
)
def test_what_an_object_keeps_changes_the_methods_that_use_it(keeping):
    source = f"""
        class _Store:
            def get(self): return 111
        class Base:
            def __init__{keeping}
            def other(self): return self.name
        class Cart(Base):
            def read(self): return self.store.get()
    """
    assert changed_by({"m.py": source}, "111", "222") == {"m.Base", "m.Cart.read"}


def test_a_helper_kept_on_self_changes_its_callers_but_not_the_readers_of_its_result():
    source = """
        def _clean(text): return 111
        class Cart:
            def __init__(self): self.clean = _clean; self.name = _clean("a")
            def add(self): return self.clean("b")
            def title(self): return self.name.upper()
    """
    assert changed_by({"m.py": source}, "111", "222") == {"m.Cart", "m.Cart.add"}


def test_a_private_module_imported_by_its_full_name_changes_its_importer():
    files = {"p/a.py": "import p._plugins", "p/_plugins.py": "register(111)"}
    assert changed_by(files, "111", "222") == {"p.a"}


def test_a_private_module_used_as_an_object_is_covered_whole():
    files = {"p/a.py": "from . import _b\ndef pick(): return _b", "p/_b.py": "def f(): return 111"}
    assert changed_by(files, "111", "222") == {"p.a.pick"}


def test_a_package_under_an_unmarked_source_folder_still_finds_its_helpers():
    files = {
        "backend/shop/__init__.py": "from shop._b import f\n__all__ = []\ndef g(): f()",
        "backend/shop/_b.py": "def f(): return 111",
    }
    assert changed_by(files, "111", "222") == {"backend.shop.g"}


@pytest.mark.parametrize(
    ("source", "id"),
    [
        ("def NAME(n): return NAME(n - 1)", "NAME"),
        ("class C:\n  def NAME(self): return self.NAME(), C.NAME", "C.NAME"),
        ("class NAME:\n  X = 1\n  def __neg__(self): return NAME(NAME.X)", "NAME"),
        ("class NAME:\n  def copy(self) -> 'NAME': return NAME()", "NAME.copy"),
        ("NAME = 5", "NAME"),
        ("def _NAME(): return 1\ndef f(): return _NAME()", "f"),
    ],
)
def test_a_version_ignores_the_name(source, id):
    first, second = (
        versions({"m.py": source.replace("NAME", name)})[f"m.{id.replace('NAME', name)}"]
        for name in ("one", "two")
    )
    assert first == second


CYCLE = [
    "def _a(): return _b() + 1",
    "def _b(): return _c() + 2",
    "def _c(): return _a() + 3",
    "def first(): return _a()",
    "def second(): return _b()",
]


def test_helpers_in_a_cycle_are_all_covered_in_any_order():
    files = {"m.py": "\n".join(CYCLE)}
    assert changed_by(files, "+ 3", "+ 4") == {"m.first", "m.second"}
    assert changed_by(files, "first(): return _a", "first(): return _c") == {"m.first"}
    assert differing(files, {"m.py": "\n".join(reversed(CYCLE))}) == set()


def test_a_chain_of_helpers_may_be_far_longer_than_the_recursion_limit():
    links = (f"def _h{n}(): return _h{n + 1}()\ndef f{n}(): return _h{n}()" for n in range(1500))
    files = {"m.py": "\n".join(links) + "\ndef _h1500(): return 'end'"}
    assert len(changed_by(files, "'end'", "'other'")) == 1500
