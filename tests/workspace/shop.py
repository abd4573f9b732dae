"""A project in parts that share a little code, and the edits that may be made to it."""

import re

from surfex.workspace.reach import last_verdict

PARTS = range(6)
CONFIG = """\
sources = ["spec/*.md"]
code = ["shop/*.py"]
tests = ["tests/test_*.py"]
adoption = "trust"

[require]
requirement = ["verifies"]

[classes]
plumbing = "It only connects things."

[[rules]]
class = "plumbing"
name = "^wire"
"""
SPEC = """\
# Part {n} {{#part-{n}}}

## Fee {n} {{#cost-{n}}}

`shop.part{n}.fee` is {n}, unlike `shop.part{n}.alias`.

```test hint-{n}
it is {n} for all
```

## Later {{#later-{n}}}

Part {n} will have refunds.
"""
CODE = """\
from pathlib import Path

from shop import shared


def fee():
    assert Path(__file__).with_suffix(".txt").read_text()
    return shared._same({n})


def spare():
    return {n}


def wire():
    return -{n}


alias = spare
"""
SHARED = """\
def _same(value):
    return value


def cents(value):
    return int(value)


def once():
    return 0
"""
TESTS = """\
from pathlib import Path

import pytest

from shop import part{n}, shared


@pytest.mark.verifies("fee-{n}")
def test_fee():
    assert part{n}.fee() == shared.cents(Path("tests/fee{n}.txt").read_text())


@pytest.mark.verifies("hint-{n}")
def test_hint():
    assert part{n}.fee() == {n}
"""
LONE_TEST = """\
import pytest

from shop import shared


@pytest.mark.verifies("free")
def test_free():
    assert shared.once() == 0


@pytest.mark.verifies("free")
def test_still_free():
    assert shared.cents("0") == 0
"""
MOVED_FEE = "\n## Moved\n\n" + "\n\n".join(SPEC.split("\n\n")[2:3]).replace("{n}", "{m}")
DEVIATION = """
@pytest.mark.deviation("#2")
@pytest.mark.verifies("cost-{m}")
def test_other():
    assert part{n}.fee() == {m}
"""
# Each is a file, a pattern and its replacement. `m` is another part than `n`.
EDITS = [
    ("spec/part{n}.md", r"is \d", "is 99"),
    ("spec/part{n}.md", r"\A", "\n"),
    ("spec/part{n}.md", r"#cost-\d", "#fee-{m}"),
    ("spec/part{n}.md", r"#later-\d", "#soon-{n}"),
    ("spec/part{n}.md", r"Part \d will", "Part {m} will"),
    ("spec/part{n}.md", r"Part \d will", "<!-- surfex: deferred -->\nIt will"),
    ("spec/part{n}.md", r"\Z", "\n## Twin {{#hint-{m}}}\n\nMore.\n"),
    ("spec/part{n}.md", r"(?s)## Fee.*?(?=## Later)", ""),
    ("spec/part{n}.md", r"(?s)## Later.*", ""),
    ("spec/part{n}.md", r"\Z", MOVED_FEE),
    ("spec/part{n}.md", r"\Z", "\nSee `shop.part{m}.spare` and `shop.shared.gone`.\n"),
    ("spec/part{n}.md", r"(?s).*", "# Empty"),
    ("spec/new{n}.md", r"(?s).*", "# Again\n\nPart {m} will have refunds.\n"),
    ("spec/free.md", r"nothing", "nought"),
    ("spec/audit.md", r"plain", "clear"),
    ("spec/tour.md", r"See", "Read"),
    ("shop/part{n}.py", r"_same\(", "_same(0 + "),
    ("shop/part{n}.py", r"\A", "\n"),
    ("shop/part{n}.py", r"def fee", "def charge"),
    ("shop/part{n}.py", r"def wire", "def cable"),
    ("shop/part{n}.py", r"return -", "return +"),
    ("shop/part{n}.py", r"return \d", "return 99"),
    ("shop/part{n}.py", r"alias = spare", ""),
    ("shop/part{n}.py", r"(?s)def spare.*", ""),
    ("shop/new{n}.py", r"(?s).*", CODE.replace("{n}", "{m}")),
    ("shop/shared.py", r"return value", "return +value"),
    ("shop/shared.py", r"int\(", "+int("),
    ("shop/shared.py", r"return 0", "return -0"),
    ("shop/shared.py", r"\Z", "\n\ndef gone():\n    return 1\n"),
    ("shop/part{n}.txt", r"open", "shut"),
    ("tests/fee{n}.txt", r"\d", "99"),
    ("tests/test_part{n}.py", r"hint-\d", "later-{m}"),
    ("tests/test_part{n}.py", r"def test_fee", "def test_charge"),
    ("tests/test_part{n}.py", r"def test_fee", "@pytest.mark.skip\ndef test_fee"),
    ("tests/test_part{n}.py", r"def test_hint", "@pytest.mark.deviation('#1')\ndef test_hint"),
    ("tests/test_part{n}.py", r"\Z", DEVIATION),
    ("tests/test_part{n}.py", r"== (\d)", r"== +\1"),
    ("tests/test_part{n}.py", r"(?s)@pytest.mark.verifies..hint.*", ""),
    ("tests/test_free.py", r"(?s)@pytest.*?(?=@pytest)", ""),
    ("tests/test_free.py", r'@pytest.mark.verifies\("free"\)', ""),
    ("tests/conftest.py", r"(?s).*", "import pytest\n@pytest.fixture(autouse=True)\ndef f(): ..."),
]
# Each of these edits matters only once the other has been made.
PAIRS = [
    (
        ("spec/part{m}.md", r"(?s)## Later.*", ""),
        ("spec/new{n}.md", r"(?s).*", "# Again\n\nPart {m} will have refunds.\n"),
    ),
    (
        (".surfex.toml", r"requirement =", 'code = ["implements", "excuses"]\nrequirement ='),
        ("spec/part{m}.md", r"(?s).*", "# Empty"),
    ),
]


def shop_in_parts(repo):
    files = {
        ".gitignore": "__pycache__/\n.pytest_cache/\n",
        "pytest.ini": "[pytest]\npythonpath = .\n",
        ".surfex.toml": CONFIG,
        "shop/__init__.py": "",
        "shop/shared.py": SHARED,
        "spec/free.md": "# Free {#free}\n\nThe first visit costs nothing.\n",
        "tests/test_free.py": LONE_TEST,
        "spec/audit.md": "# Audit {#audit}\n\n<!-- surfex: by inspection -->\n\nIt is plain.\n",
        # No relation leads to these two.
        "spec/tour.md": "# Tour\n\n<!-- surfex: class overview -->\n\n"
        "See `shop.part3.alias` and `shop.part3.wire`.\n",
        "shop/twin.py": CODE.format(n=3),
    }
    for n in PARTS:
        files[f"shop/part{n}.txt"] = "open"
        files[f"spec/part{n}.md"], files[f"shop/part{n}.py"] = SPEC.format(n=n), CODE.format(n=n)
        files[f"tests/test_part{n}.py"], files[f"tests/fee{n}.txt"] = TESTS.format(n=n), f"{n}"
    repo.write(files)
    repo.git("add", "--all")
    repo.surfex("init")
    repo.surfex("hooks", "uninstall")
    repo.pytest()
    repo.surfex("baseline", "--note", "trusted")
    repo.surfex("suggest", "--accept")
    repo.surfex("validate", "--inspection", "audit", "shop.part1.spare", "--note", "read it")
    repo.surfex("relate", "cost-2", "cost-3", "--type", "depends_on", "--note", "builds on it")
    repo.surfex("relate", "cost-5", "shop.part4.fee", "--type", "depends_on", "--note", "uses it")
    repo.surfex("relate", "shop.shared.gone", "later-0", "--type", "implements", "--planned")
    repo.surfex("retire", "shop.shared.gone", "later-0", "--type", "implements", "--note", "no")
    repo.commit("Adopt Surfex")


def edited(read, template, n, m):
    """The path and its new text. `read` gives a file's text, which is empty if it is missing."""
    path, pattern, new = (each.format(n=n, m=m) for each in template)
    return path, re.sub(pattern, new, read(path), count=1)


def judge_in_parts(monkeypatch):
    """Treat any project as large, and any number of its items as few."""
    monkeypatch.setattr(last_verdict, "FEWEST_ITEMS", 0)
    monkeypatch.setattr(last_verdict, "most_reached", lambda scan: 10_000)
