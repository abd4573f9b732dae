"""Rename, and the code actions."""

import pytest

from surfex.model.errors import SurfexError
from tests.editor.desk import Desk
from tests.recipes import CODE, CONFIG, MODULE, SCAFFOLD, SPEC, TEST_FILE, TESTS

CLOSING = "## Closing {#closing}\n\nIt closes.\n\n## Limits"
RULES = """\
# Fees

- **FR-001**: An order under 100 pays a fee.
- **FR-0011**: Unlike in FR-001, a member pays none.

| Id | Rule |
|---|---|
| FR-003 | A fee is never negative. |
"""
RULE_TEST = 'import pytest\n\n\n@pytest.mark.verifies("FR-001")\ndef test_fee(): ...\n'


@pytest.fixture
def rules(repo):
    config = CONFIG + "[requirements]\nids = ['FR-\\d+']\n"
    repo.write({".surfex.toml": config, "spec.md": RULES, TEST_FILE: RULE_TEST})
    return Desk(repo)


def test_a_rename_changes_the_id_its_tags_and_its_links_and_nothing_else(desk):
    link = "See [sending](#sending), [its hint](spec.md#sending-queues) and [a site](//x/#sending)."
    desk.type("spec.md", "# Messaging\n", f"# Messaging\n\n{link}\n")
    desk.type(TEST_FILE, '"receiving"', '"receiving", "spec.md#sending"')
    spec, tests = desk.text("spec.md"), desk.text(TEST_FILE)
    desk.rename("spec.md", "Sending", "posting")
    assert desk.text("spec.md") == spec.replace("{#sending}", "{#posting}").replace(
        "(#sending)", "(#posting)"
    )
    assert desk.text(TEST_FILE) == tests.replace("#sending", "#posting")


def test_a_rename_from_a_tag_anchors_a_plain_heading_and_its_proofs_can_follow(desk):
    desk.rename(TEST_FILE, "Messaging/Limits", "limits")
    assert desk.text("spec.md") == SPEC.replace("## Limits", "## Limits {#limits}")
    assert desk.text(TEST_FILE) == TESTS.replace("Messaging/Limits", "limits")
    desk.save()
    desk.repo.surfex("suggest", "--accept")
    desk.repo.surfex("status")


def test_a_name_that_another_file_has_keeps_both_files_tags_apart(repo):
    tests = RULE_TEST.replace('"FR-001"', '"old", "taken"')
    files = {"a.md": "# A {#old}\n\nOne.\n", "b.md": "# B {#taken}\n\nTwo.\n", TEST_FILE: tests}
    repo.write({".surfex.toml": CONFIG.replace("spec.md", "*.md"), **files})
    desk = Desk(repo)
    desk.rename("a.md", "old", "taken")
    assert '("a.md#taken", "b.md#taken")' in desk.text(TEST_FILE)


@pytest.mark.parametrize(
    ("name", "cause"), [("sending", "already used"), ('a"b', "is not a valid id")]
)
def test_a_bad_name_is_refused(desk, name, cause):
    with pytest.raises(SurfexError, match=cause):
        desk.rename("spec.md", "Receiving", name)
    assert desk.said() == set()


def test_a_rename_waits_for_a_half_typed_file(desk):
    desk.type(TEST_FILE, "def test_recv(", "def test_recv((")
    with pytest.raises(SurfexError, match="until this is fixed"):
        desk.rename("spec.md", "Receiving", "taking")


def test_a_rule_is_renamed_in_prose_too_but_only_to_an_id_of_the_specs_form(rules):
    with pytest.raises(SurfexError, match="would not read 'fee'"):
        rules.rename(TEST_FILE, "FR-001", "fee")
    rules.rename(TEST_FILE, "FR-001", "FR-002")
    assert rules.text("spec.md") == RULES.replace("001*", "002*").replace("001,", "002,")
    assert rules.text(TEST_FILE) == RULE_TEST.replace("FR-001", "FR-002")


def test_an_openspec_requirement_is_renamed_in_its_heading_and_its_scenarios_follow(repo):
    path = "openspec/specs/auth/spec.md"
    spec = (
        "# Auth\n\nSee [it](#requirement-log-in).\n\n### Requirement: Log in\nIt SHALL.\n\n"
        "#### Scenario: Bad password\n- **THEN** it refuses\n"
    )
    tests = RULE_TEST.replace('"FR-001"', '"Log in", "Log in/Bad password", "Bad password"')
    config = CONFIG.replace("spec.md", path) + "[requirements]\nforms = ['openspec']\n"
    repo.write({".surfex.toml": config, path: spec, TEST_FILE: tests})
    desk = Desk(repo)
    desk.rename(path, "Requirement:", "Sign on")
    assert desk.text(path) == spec.replace("Log in", "Sign on").replace("log-in", "sign-on")
    assert desk.text(TEST_FILE) == tests.replace("Log in", "Sign on")


def test_a_new_test_has_the_tag_and_fails_and_a_second_has_a_name_of_its_own(desk):
    desk.type("spec.md", "## Limits", CLOSING)
    for _ in range(2):
        desk.act("spec.md", "It closes", f"Add a test for closing to {TEST_FILE}")
    desk.save()
    assert "2 failed, 3 passed" in desk.repo.pytest(code=1)
    assert desk.lenses("spec.md")["spec.md#closing"].endswith("2 tests")


def test_the_first_test_starts_a_file_that_the_config_matches(repo):
    repo.write({**SCAFFOLD, ".surfex.toml": CONFIG, "spec.md": SPEC, MODULE: CODE})
    desk = Desk(repo)
    assert desk.act("spec.md", "Receiving", "Add a test").new_file == TEST_FILE
    desk.save()
    assert "1 failed" in repo.pytest(code=1)


def test_a_section_is_deferred_unless_it_is_proven(desk):
    desk.type("spec.md", "## Limits", CLOSING)
    desk.act("spec.md", "It closes", "Defer")
    assert desk.lenses("spec.md")["spec.md#closing"] == "deferred"
    for text in ("It closes", "Receiving"):
        assert not any("Defer" in title for title in desk.actions("spec.md", text))


@pytest.mark.parametrize(("text", "id"), [("a member", "FR-0011"), ("negative", "FR-003")])
def test_a_list_item_or_a_row_is_deferred_alone(rules, text, id):
    rules.act("spec.md", text, "Defer")
    deferred = [unit for unit, title in rules.lenses("spec.md").items() if title == "deferred"]
    assert deferred == [f"spec.md#{id}"]


def test_a_broken_citation_or_tag_is_fixed_with_the_nearest_id(desk):
    desk.type("spec.md", "`wren.recv`", "`wren.rcv`")
    desk.type(TEST_FILE, '"receiving"', '"recieving"')
    desk.act("spec.md", "wren.rcv", "Cite wren.recv")
    desk.act(TEST_FILE, "recieving", "Tag receiving")
    assert (desk.text("spec.md"), desk.text(TEST_FILE)) == (SPEC, TESTS)


def test_the_first_fix_of_a_citation_follows_a_rename(desk):
    desk.type(MODULE, "def recv", "def take_oldest")
    assert next(iter(desk.actions("spec.md", "wren.recv"))) == "Cite wren.take_oldest"
