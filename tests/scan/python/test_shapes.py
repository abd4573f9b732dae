"""What the serialisation sees, and what it is blind to."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.scan.python.snapshots import versions


def version(body):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    return versions({"m.py": f"async def f(p):\n{lines}"})["m.f"]


@pytest.mark.verifies("python-versions")
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return (p +\n  1)  # why", "return p + 1"),
        ("'''Doc.'''\nreturn p", "return p"),
        ("'''Doc.'''", "pass"),
        ("return u'a' 'b', 0XFF, 1E3", 'return "ab", 255, 1000.0'),
        ("return f'a' f'{p}' '' 'b'", "return f'a{p}b'"),
        ("return f'a'", "return 'a'"),
        ("del (p.a, p.b)", "del p.a, p.b"),
        ("with (a as x, b as y): ...", "with a as x, b as y: ..."),
        ("x = 1\ny = x\nreturn y", "y = 1\nx = y\nreturn x"),
        ("return [x for x in p if (z := x)], z", "return [y for y in p if (w := y)], w"),
        ("return lambda x: x", "return lambda y: y"),
        ("def g(x): return x\nreturn g(1)", "def h(y): return y\nreturn h(1)"),
        ("x = 0\ndef g():\n  nonlocal x\n  x = 1", "y = 0\ndef g():\n  nonlocal y\n  y = 1"),
        ("try: p()\nexcept E as e: e.x", "try: p()\nexcept E as error: error.x"),
        ("match p:\n  case [a, *b]: a + b", "match p:\n  case [c, *d]: c + d"),
        ("import a\nimport b\nreturn a.x, b.y", "from b import y\nimport a as c\nreturn c.x, y"),
        ("x: 'a.B' = p", "x: a.B = p"),
    ],
)
def test_two_spellings_of_one_program_have_one_version(one, other):
    assert version(one) == version(other)


DISTINCT = [
    *("return", "return None", "return 1", "return True", "return 1.0", "return '1'"),
    *("return b'1'", "return -1", "return ...", "return p", "return q", "yield p", "await p"),
    *("return '\\ud800'", f"return 0x{'f' * 5000}", "return [p]", "return (p,)", "return {p}"),
    *("p[1:]", "p[:1]", "p[::1]", "p < 1", "p <= 1", "1 < p", "p and q", "p or q"),
    *("g(p, q)", "g(q, p)", "g(p)(q)", "g(*p)", "g(**p)", "g(a=p)", "g(b=p)", "g(g(p), q)"),
    *("g(g(p, q))", "p.a", "p.b", "p().a", "p.a()", "p.a = 1", "del p.a", "{**p}", "{p: p}"),
    *("f'{p}'", "f'{p!r}'", "f'{p:>3}'", "f'{p=}'", "raise p", "raise p from q", "assert p"),
    *("x = y = 1\nreturn x", "x = y = 1\nreturn y", "x = 1", "global x\nx = 1", "p += 1"),
    *("if p:\n  a()\n  b()", "if p:\n  a()\nb()", "if p:\n  a()\nelse:\n  b()"),
    *("try: a()\nfinally: b()", "try: a()\nexcept E: b()", "try: a()\nexcept* E: b()"),
    *("try:\n  import x\n  x.f()\nexcept E: ...", "import x\ntry: x.f()\nexcept E: ..."),
    *("import x", "import y", "import x.y", "for x in p: a()", "async for x in p: a()"),
    *("[x for x in p]", "[x async for x in p]", "[x for x in p if x]", "(x for x in p)"),
    *("match p:\n  case None: a()", "match p:\n  case False: a()", "match p:\n  case _: a()"),
    *("lambda a, b: a", "lambda a, b: b", "lambda a, *b: a", "lambda a, **b: a"),
    *("lambda a, b=1: a", "lambda a, *, b: a", "lambda a, *, c: a", "lambda a, /, b: a"),
    *("def g(a): a\ng(a=1)", "def g(b): b\ng(a=1)", "@d\ndef g(a): a", "@d\ndef g(b): b"),
    *("class A:\n  x = 1", "class A:\n  y = 1", "class B:\n  x = 1", "class A(B):\n  x = 1"),
    *("x = 1\nreturn locals()", "y = 1\nreturn locals()"),
]


def test_different_programs_have_different_versions():
    seen = {}
    for body in DISTINCT:
        assert seen.setdefault(version(body), body) == body


def test_a_very_long_expression_is_read():
    assert version("return " + " + ".join(["p"] * 900)) != version("return p")


SAMPLE = b'''\
"""Caf\xc3\xa9."""
import os.path
from typing import overload

LIMIT: int = 0x10
_NAMES = {"\xc3\xa9\\U0001fae8": 1.5, **os.environ}
_NAMES["x"] = b"\\0"

def _pad(text, /, width=LIMIT, *rest, fill=" ", **options):
    return f"{text!r:{fill}>{width}} {width=} {{}}" "tail" f"{_NAMES['x']:.2f}"

class Queue(list, metaclass=type):
    SIZE = 3
    def __init__(self): super().__init__([None] * self.SIZE)
    @overload
    async def put(self, item: "int") -> None: ...
    async def put(self, item):
        async with self._lock as held, os.path.thing():
            match item:
                case {"a": [1, *more], **others} | Queue(more, x=others) if more: del self[0], held
                case None: raise ValueError(_pad(item)) from None
        try:
            return [y async for x in item if (y := x[1:, ...]) is not None]
        except* OSError as error:
            print(lambda a, b=2: -a**b, error)
'''
SAMPLE_TEST = b"""\
import pytest
from sample import Queue

@pytest.fixture(params=[1, pytest.param(2, id="two")])
def size(request): return request.param

class TestQueue:
    def setup_method(self): self.queue = Queue()
    @pytest.mark.verifies("put")
    @pytest.mark.parametrize("item", ["a", b"b"])
    def test_put(self, size, item): assert self.queue.put(item) == size
"""
SAMPLES = {"sample.py": SAMPLE, "tests/test_sample.py": SAMPLE_TEST}
VECTORS = {
    "sample": "42a621338ed12933",
    "sample.LIMIT": "0d1d42d045d1306f",
    "sample.Queue": "d4b938e5a30eac19",
    "sample.Queue.put": "54702ffd18c99f11",
    "tests/test_sample.py::TestQueue::test_put": "d8e03d3f05a6dcb0",
}


@pytest.mark.verifies("python-versions")
def test_the_scheme_gives_its_fixed_vectors():
    """Logs hold these. If this fails, the change needs a new scheme number."""
    assert versions(SAMPLES) == VECTORS


@pytest.mark.skipif(sys.version_info < (3, 12), reason="the syntax is newer")
def test_type_parameters_give_their_fixed_vectors():
    source = "type Pair[T] = tuple[T, T]\ndef first[T: int, *U](pair: Pair[T]) -> T: return pair[0]"
    assert versions({"m.py": source}) == {
        "m": "5d82efe53ecc557b",
        "m.Pair": "23495c0c6df3f383",
        "m.first": "8528d5ed38b23f05",
    }


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SAMPLE,
        SAMPLE.replace(b"\n", b"\r\n"),
        SAMPLE.replace(b"\n", b"\r"),
        SAMPLE.replace(b"    ", b"\t").rstrip(),
        b"# -*- coding: latin-1 -*-\n" + SAMPLE.decode().encode("latin-1"),
    ],
    ids=["bom", "crlf", "cr", "tabs", "coding"],
)
def test_how_a_file_is_saved_changes_nothing(saved):
    assert versions({**SAMPLES, "sample.py": saved}) == VECTORS


@pytest.mark.parametrize("width", ["30", "200"])
def test_a_formatter_changes_nothing(width, tmp_path):
    for path, source in SAMPLES.items():
        (tmp_path / Path(path).name).write_bytes(source)
    command = [sys.executable, "-m", "ruff", "format", "--no-cache", "--line-length", width]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    formatted = {path: (tmp_path / Path(path).name).read_bytes() for path in SAMPLES}
    assert formatted != SAMPLES
    assert versions(formatted) == VECTORS
