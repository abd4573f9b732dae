"""Renumbering and OpenSpec's changes keep their proofs, and the tags follow."""

import shutil

import pytest

from surfex.scan.tags import spelling, tags_in
from surfex.workflows.tags import rewrite_outdated
from surfex.workspace.workspace import Workspace
from tests.specs.shop import TESTS, add_feature, adopt, build, tally, verified

KIRO = ".kiro/specs/shop/requirements.md"
CRITERIA = "### Requirement 1\n\n#### Acceptance Criteria\n\n1. A.\n1. B.\n1. C.\n"
MAIN, CHANGE = "openspec/specs/shop/spec.md", "openspec/changes/next/specs/shop/spec.md"


def prove(repo):
    proved = repo.json("prove")
    assert proved["questions"] == []
    assert proved["ok"], repo.surfex("status", code=None)
    repo.commit()


@pytest.fixture
def kiro(repo):
    adopt(repo, {KIRO: CRITERIA})
    build(repo, a="1.1", b="shop#1.2", c=f"{KIRO}#1.3")
    return repo


def tags(repo):
    return [span.tag for span in tags_in(TESTS, repo.read(TESTS))]


def test_a_new_criterion_shifts_the_others_and_a_new_test_keeps_its_tag(kiro):
    kiro.edit(KIRO, "1. A.", "1. New.\n1. A.")
    add_feature(kiro, "new", "1.1")

    # Only `prove` may edit the tests, so the moves wait for it.
    assert "must become '1.2'" in kiro.surfex("confirm", "--evidence")
    prove(kiro)

    assert tags(kiro) == ["1.2", "shop#1.3", f"{KIRO}#1.4", "1.1"]
    assert verified(kiro) == {"new": "1.1", "a": "1.2", "b": "1.3", "c": "1.4"}


def test_criteria_that_swap_places_with_their_tags_need_no_run(kiro):
    kiro.edit(KIRO, "1. A.\n1. B.", "1. B.\n1. A.")
    kiro.edit(TESTS, '"1.1"', '"1.2"')
    kiro.edit(TESTS, "shop#1.2", "1.1")

    kiro.surfex("confirm", "--evidence")

    kiro.surfex("status")
    assert verified(kiro) == {"a": "1.2", "b": "1.1", "c": "1.3"}


def test_deleting_a_criterion_with_its_test_and_code_shifts_the_others_back(kiro):
    kiro.edit(KIRO, "1. A.\n", "")
    kiro.edit(TESTS, '@pytest.mark.verifies("1.1")\ndef test_a():\n    assert shop.a() == 0\n', "")
    kiro.edit("shop.py", "def a():\n    return 0\n", "")

    prove(kiro)

    assert verified(kiro) == {"b": "1.1", "c": "1.2"}


def test_a_reworded_criterion_does_not_hand_its_proof_to_an_untested_twin(repo):
    adopt(repo, {KIRO: CRITERIA.replace("B.", "A.")})
    build(repo, a="1.1")
    repo.edit(KIRO, "1. A.\n1. A.", "1. Seven.\n1. A.")

    assert [each["kind"] for each in repo.json("prove")["questions"]] == ["judgement"]
    assert tags(repo) == ["1.1"]


def test_move_takes_short_names_and_rewrites_the_tags(kiro):
    kiro.edit(KIRO, "1. C.", "1. Other. <!-- surfex: deferred -->\n1. C, reworded.")

    kiro.surfex("move", "1.3", "1.4")

    assert tags(kiro)[2] == f"{KIRO}#1.4"
    assert kiro.unsettled()["verifies", f"{TESTS}::test_c", f"{KIRO}#1.4"] == "dangling"


def requirement(name, **scenarios):
    lines = [f"#### Scenario: {title}\n- {text}\n" for title, text in scenarios.items()]
    return f"### Requirement: {name}\nThe shop SHALL do it.\n\n" + "\n".join(lines) + "\n"


def archive(repo, *requirements):
    repo.write({MAIN: "# Shop\n\n## Requirements\n\n" + "".join(requirements)})
    (repo.path / "openspec/changes/archive").mkdir(exist_ok=True)
    shutil.move(repo.path / "openspec/changes/next", repo.path / "openspec/changes/archive/next")


def test_an_openspec_change_is_built_and_archived_with_no_question(repo):
    old = [requirement("Fee", Small="0", Large="1"), requirement("Tax", Due="2")]
    old.append(requirement("Tip", Given="3"))
    adopt(repo, {MAIN: "# Shop\n\n## Requirements\n\n" + "".join(old)})
    build(repo, small="Small", large="shop#Fee/Large", due="Tax/Due", given="Given")

    fee, refund = requirement("Fee", Small="0", Large="7"), requirement("Refund", Late="9")
    deltas = {
        "ADDED": refund,
        "MODIFIED": fee,
        "REMOVED": "### Requirement: Tip\n**Reason**: unused\n",
        "RENAMED": "- FROM: `### Requirement: Tax`\n- TO: `### Requirement: Duty`\n",
    }
    change = "".join(f"## {kind} Requirements\n\n{text}\n" for kind, text in deltas.items())
    repo.write({CHANGE: f"<!-- surfex: deferred -->\n{change}"})
    repo.surfex("status")  # only proposed, it replaces nothing
    repo.commit()

    repo.write({CHANGE: change})
    repo.edit("shop.py", "return 1", "return 7")
    repo.edit(TESTS, "== 1", "== 7")
    repo.edit("shop.py", "def given():\n    return 3\n", "")
    repo.write({TESTS: repo.read(TESTS).partition('@pytest.mark.verifies("Given")')[0]})
    add_feature(repo, "late", "next#Late", 9)
    prove(repo)
    assert tally(repo) == {"total": 7, "proven": 7}

    archive(repo, fee, requirement("Duty", Due="2"), refund)
    prove(repo)

    assert tally(repo) == {"total": 7, "proven": 7}
    assert tags(repo) == ["Small", "shop#Fee/Large", "Duty/Due", "shop#Late"]


def test_rewording_a_requirement_that_only_its_scenarios_test_asks_once(repo):
    adopt(repo, {MAIN: requirement("Fee", Small="0", Large="1")})
    build(repo, small="Small", large="Large")

    repo.edit(MAIN, "SHALL do it", "SHALL NOT do it")

    assert repo.flagged("reworded") == [f"{MAIN}#Fee"]
    assert tally(repo) == {"total": 3, "proven": 2}
    repo.surfex("confirm", "Fee", "--note", "the same rule")
    repo.surfex("status")


SUITES = {
    "test_a.py": """
        import pytest

        SHARED = "FR-2"

        @pytest.mark.verifies("FR-1")
        class TestOne:
            def test_a(self): ...

            def test_b(self): ...

        @pytest.mark.verifies(SHARED)
        def test_c(): ...
        """,
    "a_test.go": """
        package a

        import "testing"

        // surfex: verifies FR-1
        func TestA(t *testing.T) {}

        // surfex: verifies FR-2
        func TestB(t *testing.T) {}
        """,
    "a.test.ts": """
        // surfex: verifies FR-1
        describe("one", () => {
          it("a", () => {});
          // surfex: verifies FR-2
          it("b", () => {});
        });
        """,
    "a_test.exs": """
        defmodule ATest do
          use ExUnit.Case
          @moduletag verifies: "FR-1"

          test "a", do: :ok

          @tag verifies: ["FR-2"]
          test "b", do: :ok
        end
        """,
}


@pytest.mark.parametrize("path", SUITES)
def test_renumbering_rewrites_the_tags_of_every_language_and_nothing_else(repo, path):
    config = f'sources = ["spec.md"]\ntests = ["{path}"]\n[requirements]\nids = ["FR-[0-9]"]\n'
    repo.write({".surfex.toml": config, "spec.md": "- FR-1: A.\n- FR-2: B.\n", path: SUITES[path]})
    repo.write({"go.mod": "module a\n", path: repo.read(path).replace("\n", "\r\n").encode()})
    repo.surfex("init")
    repo.surfex("suggest", "--accept")
    before = (repo.path / path).read_bytes()
    repo.write({"spec.md": "- FR-1: New.\n- FR-2: A.\n- FR-3: B.\n"})

    state = Workspace.open(repo.path).worktree()
    assert rewrite_outdated(state, state.graph()) == [path]

    after = before.replace(b"FR-2", b"FR-3").replace(b"FR-1", b"FR-2")
    assert (repo.path / path).read_bytes() == after
    repo.surfex("suggest", "--accept")
    assert set(repo.unsettled().values()) == {"proposed"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "@pytest.mark.verifies('x', \"OLD\")  # 'OLD?'\r\ndef test_a(): 'OLD?'"),
        ("a.py", 'pytestmark = [mark.verifies(\n    ["x",  # why\n     "OLD"],\n)]'),
        ("a_test.go", "// surfex: verifies x\n// surfex: verifies OLD\r\nfunc TestA() {}"),
        ("a.test.ts", "// surfex: verifies x\n/* surfex: verifies OLD */ it('OLD?')"),
        ("a_test.exs", '@moduletag verifies: "x"\n@tag verifies: ["OLD"], skip: "OLD?"'),
        ("a_test.exs", "@tag verifies: ~w(x OLD)"),
    ],
)
def test_tags_are_found_in_every_language(path, text):
    first, span = tags_in(path, text)

    assert (first.tag, span.tag, text[span.start : span.end]) == ("x", "OLD", "OLD")


@pytest.mark.parametrize("path", ["a.py", "a_test.exs"])
def test_a_new_tag_stays_inside_its_string(path):
    text, tag = 'verifies("a") verifies: "a"', 'It\'s "#{raise 1}" \\'
    [span] = tags_in(path, text)

    rewritten = text[: span.start] + spelling(path, text, span, tag) + text[span.end :]

    assert [each.tag for each in tags_in(path, rewritten)] == [tag]
