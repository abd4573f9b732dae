import tomllib

import msgspec
import pytest

from surfex.model.config import Config
from surfex.model.ports import NoCache
from surfex.scan.selection import select
from surfex.workflows.first_config import FirstConfig


def selected(present, added=""):
    """What the config that suits some files picks, once others have been added."""
    text = FirstConfig.of(present.split()).config()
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


TABLE = "| ID | Text |\n|-|-|\n| RF01 | a |\n| RF02 | b |\n"
SPEC_KIT = "- **FR-001**: a\n"


@pytest.mark.parametrize(
    ("files", "sources", "forms"),
    [
        (
            {
                f"specs/001-a/{name}.md": SPEC_KIT
                for name in ("spec", "plan", "checklists/requirements")
            },
            "specs/001-a/spec.md",
            ["spec-kit"],
        ),
        (
            {f".kiro/specs/a/{name}.md": "" for name in ("requirements", "design", "tasks")},
            ".kiro/specs/a/requirements.md",
            ["kiro"],
        ),
        (
            {
                f"openspec/{name}.md": ""
                for name in (
                    *("project", "specs/a/spec", "specs/a/design", "changes/b/proposal"),
                    *("changes/b/specs/a/spec", "changes/archive/c/specs/a/spec"),
                )
            },
            "openspec/changes/b/specs/a/spec.md openspec/specs/a/spec.md",
            ["openspec"],
        ),
        ({"docs/SRS.md": TABLE, "docs/plan.md": TABLE, "docs/guide.md": ""}, "docs/SRS.md", []),
        ({"docs/a.md": "r[a.b]\nx", "docs/b.md": "```\nr[c]\n```"}, "docs/a.md", ["tracey"]),
        ({"docs/a.mdx": "", "docs/b.md": "- UTF-8: a\n- UTF-16: b"}, "docs/a.mdx docs/b.md", []),
        ({"openspec/project.md": ""}, "spec.md", ["openspec"]),
    ],
)
def test_each_layout_of_spec_is_recognised(files, sources, forms):
    config = tomllib.loads(FirstConfig.of(files, read=files.get).config())
    config = msgspec.convert(config, Config)

    assert select({*files, "spec.md"}, config, "", NoCache()).sources == sources.split()
    assert list(config.requirements.forms) == forms


README = "# wren\n\n`wren.send` queues a message.\n"


@pytest.mark.parametrize(
    ("files", "sources", "required"),
    [
        ({"README.md": README, "CHANGELOG.md": README}, ["README.md"], "test_hint"),
        ({"Readme.md": README, "web/README.md": README}, ["Readme.md"], "test_hint"),
        ({"README.md": README, "docs/guide.md": ""}, ["README.md", "docs/**/*.md"], "test_hint"),
        ({"README.md": README, "spec.md": ""}, ["spec.md"], "requirement"),
        ({"README.md": "# wren\n\n"}, ["spec.md"], "requirement"),
    ],
)
def test_a_readme_is_taken_as_general_docs_if_there_is_no_spec(files, sources, required):
    config = tomllib.loads(FirstConfig.of(files, read=files.get).config())

    assert (config["sources"], list(config["require"])) == (sources, [required])
