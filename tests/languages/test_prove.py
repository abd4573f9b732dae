"""`prove` through the ordinary changes of a project, with each language's real runner."""

import pytest

from tests.languages.projects import ELIXIR, GO, JEST
from tests.languages.toolchains import needs_elixir, needs_go, needs_jest

SECTION, EMPTY = "spec.md#limits", "spec.md#empty"
NO_TIME = "[prove]\nseconds = 0.001\n"


@pytest.mark.parametrize(
    ("project", "fix", "regression", "addition"),
    [
        pytest.param(
            GO,
            ("return len", "return len(message) > 0 && len"),
            "// surfex: verifies empty\nfunc TestEmpty(t *testing.T) { if wren.Fits(nil) { t.Fail() } }",  # noqa: E501
            ("    if !wren", "    if !wren.Fits([]byte{1}) { t.Fail() }\n    if !wren"),
            marks=needs_go,
            id="go",
        ),
        pytest.param(
            JEST,
            ("=> message", "=> message.length > 0 && message"),
            "// surfex: verifies empty\nit('empty', () => expect(fits('')).toBe(false))",
            (".toBe(true)", ".toBe(true)\nexpect(fits('a')).toBe(true)"),
            marks=needs_jest,
            id="jest",
        ),
        pytest.param(
            ELIXIR,
            ("do: byte_size", 'do: message != "" and byte_size'),
            'defmodule EmptyTest do\nuse ExUnit.Case\n@tag verifies: "empty"\ntest "empty", do: refute(Wren.fits?(""))\nend',  # noqa: E501
            ("refute Wren.fits?(S", 'assert Wren.fits?("a")\nrefute Wren.fits?(S'),
            marks=needs_elixir,
            id="mix",
        ),
    ],
)
def test_a_fix_an_added_check_and_a_refactor_ask_nothing(repo, project, fix, regression, addition):
    # Without time for faults, a new test is judged by reading it. Go's are quick enough to try.
    config = "" if project is GO else NO_TIME
    project.start(repo, {project.test_file: project.test}, config).surfex("init")
    repo.surfex("test", code=1)
    repo.write({project.code_file: project.code})
    repo.surfex("prove")
    repo.commit("Write it, test first")

    repo.edit(project.code_file, *fix)
    assert repo.flagged("due") == [project.test_id]
    repo.append("spec.md", "\n# Empty {#empty}\n\nAn empty message does not fit.\n")
    repo.append(project.test_file, f"\n{regression}\n")
    repo.surfex("prove")
    assert repo.bases("implements") == dict.fromkeys(
        [(project.code_id, SECTION), (project.code_id, EMPTY)], "evidence"
    )
    repo.commit("Fix it, then test it")

    repo.edit(project.test_file, *addition)
    repo.edit(project.code_file, "<= ", "< 1 + ")
    assert "git surfex prove" in repo.commit("Check more, and refactor", code=1)
    repo.surfex("prove")
    repo.commit("Check more, and refactor")

    if project is GO:  # the cheapest of the three, and `ci` makes the trials that `prove` did
        checked = repo.json("ci", "--base", "HEAD~2")
        assert (checked["ok"], checked["reproduced"], checked["unreproduced"]) == (True, 2, [])


def go_with_a_plain_limit(repo):
    code = GO.code.replace("<= limit", "<= 512").replace("const limit = 512", "")
    GO.start(repo, {GO.test_file: GO.test}).surfex("init")
    repo.commit("Test it", "--no-verify")
    repo.write({GO.code_file: code})
    repo.surfex("prove")
    repo.commit("Write it")


@needs_go
@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (("make([]byte, 512+1)", "make([]byte, 1+512)"), None),
        (("!wren.Fits(make([]byte, 512))", "len(make([]byte, 512)) == 0"), "no longer notices"),
        (("512+1", "512+2"), "it has lost the value `1`"),
        (("    if !wren", "    if len(t.Name()) < 5 { return; t.Fail() }\n    if !wren"), "branch"),
    ],
    ids=["tidied", "weakened", "another input", "a way out"],
)
def test_trial_faults_tell_a_tidied_go_test_from_a_weakened_one(copy_of, edit, why):
    repo = copy_of(go_with_a_plain_limit)
    repo.edit(GO.test_file, *edit)
    reasons = [each["doubts"][0]["why"] for each in repo.json("prove")["questions"]]
    assert [why in reason for reason in reasons] == ([True] if why else [])


@needs_go
def test_a_go_test_that_would_pass_on_any_code_proves_none(repo):
    test = GO.test.replace("if !wren", "if false && !wren").replace("|| wren", "&& wren")
    GO.start(repo, {GO.test_file: test}).surfex("init")
    repo.commit("Test it", "--no-verify")
    repo.write({GO.code_file: GO.code})
    [question] = repo.json("prove")["questions"]
    assert "it still passes with" in question["doubts"][0]["why"]


@needs_jest
def test_a_snapshot_that_is_regenerated_over_other_code_asks_for_a_review(repo):
    test = JEST.test.replace("+ 1))).toBe(false)", "+ 1))).toMatchSnapshot()")
    stored = "__tests__/__snapshots__/wren.js.snap"
    header = "// Jest Snapshot v1, https://goo.gl/fbAQLP\n"
    files = {JEST.test_file: test, stored: header + "exports[`limits one too many 1`] = `false`;\n"}
    JEST.start(repo, files).surfex("init")
    repo.surfex("test", code=1)
    repo.write({JEST.code_file: JEST.code})
    repo.surfex("prove")  # which tries a fault
    repo.commit("Write it, test first")

    repo.edit(JEST.code_file, "512", "999")
    repo.edit(stored, "false", "true")
    assert "git surfex validate" in repo.surfex("prove", code=1)


@needs_jest
def test_a_set_up_file_that_mocks_the_code_is_an_edit_to_the_test(repo):
    JEST.start(repo, {JEST.test_file: JEST.test, JEST.code_file: JEST.code}).surfex("init")
    repo.surfex("test")
    repo.surfex("validate", JEST.test_id, "too-long", "--note", "512 fits, and 513 does not")
    repo.commit()
    mock = "jest.mock('./src/wren', () => ({fits: (message) => message.length <= 512}))\n"
    config = "module.exports = {setupFiles: ['./before.js']}\n"
    repo.write({"before.js": mock, "jest.config.js": config})
    repo.edit(JEST.code_file, "512", "999")
    assert "git surfex validate" in repo.surfex("prove", code=1)
    assert "Config (1)\n  jest.config.js: added" in repo.surfex("diff", "HEAD", code=None)
