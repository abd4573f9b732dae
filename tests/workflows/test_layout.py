import tomllib

import msgspec
import pytest

from surfex.model.config import Config
from surfex.model.ports import NoCache
from surfex.scan.selection import select
from surfex.workflows.layout import Layout


def selected(present, added=""):
    """What the config that suits some files picks, once others have been added."""
    text = Layout.of(present.split()).config()
    files = {"spec.md", *present.split(), *added.split()}
    return select(files, msgspec.convert(tomllib.loads(text), Config), ".surfex.toml", NoCache())


@pytest.mark.parametrize(
    ("present", "added", "sources"),
    [
        ("spec.md README.md docs/guide.md", "", "spec.md"),
        ("docs/SPEC.md docs/guide.md", "", "docs/SPEC.md"),
        ("docs/spec/a.md docs/guide.md", "docs/spec/b/c.md", "docs/spec/a.md docs/spec/b/c.md"),
        ("spec.md specs/a.md spec/helper.rb", "", "spec.md specs/a.md"),
        ("docs/a.md docs/changes.md", "docs/b/c.md", "docs/a.md docs/b/c.md"),
        ("README.md docs/index.rst docs/CHANGELOG.md", "", "spec.md"),
    ],
)
def test_the_spec_is_found(present, added, sources):
    assert selected(present, added).sources == sources.split()


@pytest.mark.parametrize(
    ("present", "added", "code", "tests"),
    [
        pytest.param(
            "wren/__init__.py tests/test_a.py tests/helpers.py docs/conf.py setup.py",
            "lark/new.py tests/unit/b_test.py",
            "lark/new.py wren/__init__.py",
            "tests/test_a.py tests/unit/b_test.py",
            id="flat",
        ),
        pytest.param(
            "src/wren/a.py tests/test_a.py examples/test_demo.py noxfile.py",
            "src/lark/b.py",
            "src/lark/b.py src/wren/a.py",
            "tests/test_a.py",
            id="src layout",
        ),
        pytest.param(
            "wren.py test_wren.py conftest.py",
            "tests/test_more.py",
            "wren.py",
            "test_wren.py tests/test_more.py",
            id="one module",
        ),
        pytest.param(
            "wren/a.py wren/test/client.py wren/tests/util.py wren/tests/test_a.py wren/b/tests.py",
            "tests/test_b.py",
            "wren/a.py wren/test/client.py",
            "tests/test_b.py wren/b/tests.py wren/tests/test_a.py",
            id="tests in the package",
        ),
        pytest.param(
            "",
            "src/wren/a.py lark.py tests/test_a.py tests/helpers.py",
            "lark.py src/wren/a.py",
            "tests/test_a.py",
            id="empty",
        ),
        pytest.param(
            "mix.exs lib/a.ex test/a_test.exs deps/b/mix.exs deps/b/lib/b.ex",
            "later.py",
            "lib/a.ex",
            "test/a_test.exs",
            id="Elixir",
        ),
        pytest.param(
            "a.py test_a.py s[1]/go.mod s[1]/a.go s[1]/a_test.go s[1]/vendor/b/b_test.go",
            "",
            "a.py s[1]/a.go",
            "s[1]/a_test.go test_a.py",
            id="Go beside Python",
        ),
        pytest.param(
            "package.json index.ts vite.config.ts",
            "index.test.ts",
            "index.ts",
            "index.test.ts",
            id="TypeScript",
        ),
        pytest.param(
            "a.py test_a.py package.json Gruntfile.js js/a.test.js web/package.json web/src/a.js",
            "",
            "a.py",
            "test_a.py",
            id="a Python project's JavaScript tooling",
        ),
    ],
)
def test_the_code_and_tests_are_found_and_so_are_later_ones(present, added, code, tests):
    selection = selected(present, added)
    assert (selection.code, selection.tests) == (code.split(), tests.split())
