"""Rules, in each form that people write them, and the markers."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surfex.model.config import RequirementsTable
from surfex.model.errors import SurfexError
from surfex.model.names import UnitNames
from surfex.scan.markdown import read_units
from tests.faults.size import scaled

CONFIG = RequirementsTable((r"(FR|SC)-\d+[a-z]?",), ("spec-kit", "kiro", "openspec", "tracey"))
KIRO, OPENSPEC = ".kiro/specs/a/requirements.md", "openspec/specs/auth/spec.md"


def units(text, path="s.md", config=CONFIG):
    return {unit.name: unit for unit in read_units(path, text.encode(), config)}


def rules(text, path="s.md"):
    return {name: unit for name, unit in units(text, path).items() if unit.role == "rule"}


def changed(before, after, path="s.md"):
    old, new = ({k: v.version for k, v in units(it, path).items()} for it in (before, after))
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))


FORMS = {
    "items": "- **FR-1**: Five.\n- **FR-2:** Other.",
    "ticked items": "1. [x] FR-1 - Five.\n2. [ ] `FR-2` Other.",
    "badges": "- \u2705 **FR-1**: Five.\n- [ ] **[NEW]** \u26a0\ufe0f FR-2: Other.",
    "badged headings": "## \U0001f512 FR-1: Five\n\n## [P1] FR-2: Other",
    "non-breaking hyphen": "- **FR-1**: Five.\n- **FR\u20112**: Other.",
    "nested": "- **FR-2**: Other.\n  - **FR-1**: Five.",
    "item with a list": "- **FR-1**: These:\n  - Five.\n- **FR-2**: Other.",
    "paragraphs": "FR-1: Five.\n\n[FR-2] Other.",
    "lines": "**FR-1**: Five\n**FR-2**: Other",
    "paragraph with a list": "**FR-1: Title**\n- Five.\n\n**FR-2**: Other.",
    "paragraph with a fence": "FR-1: This:\n\n```\nFive\n```\n\nFR-2: Other.",
    "rows": "| ID | Text |\n|-|-|\n| FR-1 | Five. |\n| **FR-2** | Other. |",
    "second column": "| # | Req. ID | Text |\n|-|-|-|\n| a | FR-1 | Five. |\n| b | FR-2 | Other. |",
    "headings": "## FR-1: Title\n\n### Detail\n\nFive.\n\n## 2.1 FR-2 Other",
    "heading that is the rule": "## FR-1: Five\n\n## FR-2: Other",
    "in an admonition": "!!! note\n    - **FR-1**: Five.\n    - **FR-2**: Other.",
    "tracey": "r[FR-1]\nFive.\n\nr\\[FR-2+3\\] Other.",
    "tracey quotes": "> r[FR-1]\n> One.\n>\n> Five.\n\nr[FR-2]\n\nOther.",
    "comments": "Intro.\n\n<!-- surfex: FR-1 -->\nFive.\n\n- <!-- surfex: FR-2 --> Other.",
    "before items": "x\n\n<!-- surfex: FR-1 -->\n- Five.\n<!-- surfex: FR-2 -->\n- Other.",
    "under headings": "## B\n<!-- surfex: FR-1 -->\nx\n\nFive\n## C\n<!-- surfex: FR-2 -->\ny",
}


@pytest.mark.verifies("spec-units")
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_rule_has_its_own_id_and_version(form):
    page = f"# A\n\n{form}\n"
    assert sorted(rules(page)) == ["FR-1", "FR-2"]
    assert changed(page, page.replace("Five", "Seven")) == ["FR-1"]
    assert rules(page.replace("FR-1", "FR-9"))["FR-9"].version == rules(page)["FR-1"].version
    rule = rules(page)["FR-1"]
    assert "Five" in "\n".join(page.split("\n")[rule.line - 1 : rule.end_line])


def test_without_patterns_a_projects_units_stay_as_they_were():
    assert list(units("# A\n- **FR-1**: x\n\nr[b] y", config=RequirementsTable())) == ["A"]


def test_adding_a_rule_or_ticking_one_changes_no_other_version():
    page = "# A\nIntro.\n"
    assert changed(page, page + "\n- [ ] FR-1: x\n") == ["FR-1"]
    assert changed(page + "- [ ] FR-1: x\n", page + "- [x] FR-1: x\n") == []


@pytest.mark.parametrize(
    "text",
    [
        "FR-1 and FR-2 matter.",
        "- FR-1, FR-2",
        "- [FR-1](#fr-1) Again",
        "- ~~FR-1~~ Withdrawn",
        "- FR-1x2 Other",
        "As it says in\nFR-1: it does.",
        "```\n- FR-1: Quoted\n```",
    ],
)
def test_a_mention_of_an_id_is_no_rule(text):
    assert rules(f"# A\n\n{text}\n") == {}


def test_a_list_of_statuses_only_refers_to_rules_and_only_a_label_is_part_of_one():
    assert rules("# A\n- \u2705 FR-1: done\n- FR-1: x")["FR-1"].line == 3
    assert changed("- \u274c FR-1: x", "- \u2705 FR-1: x") == []
    assert changed("- [MUST] FR-1: x", "- [MAY] FR-1: x") == ["FR-1"]


def test_a_table_that_repeats_the_ids_only_refers_to_them():
    table = "| ID | {} |\n|-|-|\n| FR-1 | x |\n\n"
    assert rules(f"# A\n\n{table.format('Test')}- **FR-1**: y")["FR-1"].line == 7
    assert rules(f"# A\n\n{table.format('Text')}{table.format('Test')}")["FR-1"].line == 5


@pytest.mark.verifies("unreadable-specs")
@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("# A\n- **FR-1**: x\n\nFR-1: y", "s.md:4: the id 'FR-1' is already used on line 2"),
        ("|ID|a|\n|-|-|\n|FR-1|x|\n|FR-1|y|", "s.md:4: the id 'FR-1' is already used on line 3"),
        ("# A\n<!-- surfex: defered #1 -->", "s.md:2: a marker is `<!-- surfex: ID -->`"),
        ("# A\n<!-- surfex: deferred -->\n<!-- surfex: class x -->", "s.md:3: .* on line 2"),
        ("# A\nx\n\n<!-- surfex: a -->\n<!-- surfex: b -->\ny", "s.md:5: .* already has an id"),
    ],
)
def test_what_would_hide_a_rule_is_an_error_with_its_lines(page, message):
    with pytest.raises(SurfexError, match=message):
        units(page)


def test_an_id_pattern_that_takes_too_long_is_named(monkeypatch):
    monkeypatch.setattr("surfex.model.limits.RULE_SECONDS", 0.01)
    with pytest.raises(SurfexError, match=r"the id pattern .* takes too long"):
        units("a" * 200 + "b", config=RequirementsTable((r"(a|aa)+(a|aa)+\d",)))


@pytest.mark.verifies("spec-forms")
def test_spec_kit_scenarios_are_named_by_their_story():
    story = "### {}\n\n1. A step\n\n**Acceptance Scenarios**:\n\n1. **Given** a\n1. **Given** b\n\n"
    page = story.format("User Story 1 - Add") + story.format("Historia 2 (Prioridad: P2)")
    found = rules(page + "### Edge Cases\n\n1. What if?\n")
    assert {name: rule.line for name, rule in found.items()} == {
        "US1-1": 7,
        "US1-2": 8,
        "US2-1": 16,
        "US2-2": 17,
    }
    assert list(rules("## Acceptance Scenarios\n1. a\n2. b\n## Other\n1. c")) == ["US1-1", "US1-2"]


@pytest.mark.verifies("spec-forms")
def test_kiro_criteria_have_kiros_names():
    page = (
        "## Introduction\n1. no\n### Requirement 1\n#### Acceptance Criteria\n"
        "1. a\n   1. part\n2. b\n### Requirement 2: Title\n2.1 WHEN c\n2.2 WHEN d\n"
        "### Requirement 3\n1. e\n### NFR 1\n1. f\n"
    )
    assert list(rules(page, KIRO)) == ["1.1", "1.2", "2.1", "2.2", "3.1", "nfr-1.1"]


@pytest.mark.verifies("spec-forms")
def test_openspec_has_requirements_with_scenarios_in_them():
    page = (
        "## Requirements\n### Requirement: Log in\nIt SHALL.\n#### Scenario: Good\n- x\n"
        "#### Scenario: Good\n- y\n### Requirement: Log in\n"
        "## REMOVED Requirements\n### Requirement: Old\nWhy.\n"
    )
    assert {
        name: rule.within.partition("#")[2] for name, rule in rules(page, OPENSPEC).items()
    } == {
        "Log in": "Requirements",
        "Log in/Good": "Log in",
        "Log in/Good~2": "Log in",
        "Log in~2": "Requirements",
    }


@pytest.mark.parametrize(
    ("page", "marked"),
    [
        ("@\n# A\n- FR-1: x\n## B\ny", "A FR-1 A/B"),
        ("# A\n@\n- FR-1: x\n## B\ny\n# C", "A FR-1 A/B"),
        ("# A {#a} @\nx", "a"),
        ("# A\n\n@\n- FR-1: x\n- FR-2: y", "FR-1"),
        ("# A\n- FR-1: x @\n- FR-2: y", "FR-1"),
        ("# A\n- FR-1: x\n  @\n- FR-2: y", "FR-1"),
        ("# A\n- FR-1: x\n- @ FR-2: y", "FR-2"),
        ("# A\n- FR-1: x\n@\n- FR-2: y", "FR-2"),
        ("# A\nFR-1: x\n@\n\nFR-2: y", "FR-1"),
        ("# A\n**FR-1**: x @\n**FR-2**: y", "FR-1"),
        ("# A\n|ID|a|\n|-|-|\n|FR-1|x @|\n|FR-2|y|", "FR-1"),
        ("# A\nx\n\n@\n# B\ny", "B"),
        ("# A\nx\n\n<!-- surfex: b -->\n@\ny\n<!-- /surfex -->", "b"),
        ("# A\nx\n\n<!-- surfex: b -->\n@\ny", "b"),
    ],
)
def test_a_marker_is_for_the_unit_that_it_touches_and_changes_no_version(page, marked):
    with_marker = page.replace("@", "<!-- surfex: deferred #12 -->")
    found = {name: str(unit.marker) for name, unit in units(with_marker).items() if unit.marker}
    assert found == dict.fromkeys(marked.split(), "deferred #12")
    assert changed(page.replace("@", ""), with_marker) == []


def test_a_class_excuses_a_sections_rules_but_not_its_blocks_or_subsections():
    page = "# A\n<!-- surfex: class goals: not ours -->\n- SC-1: x\n\n```test b\ny\n```\n## C\nz"
    found = {name: str(unit.marker) for name, unit in units(page).items() if unit.marker}
    assert found == dict.fromkeys(("A", "SC-1"), "class goals: not ours")


PAGES = {
    "specs/001-todo/spec.md": "# Todo\n- FR-1: a\n- FR-2: b\n\n"
    "(lists)=\n## 2. Input/Output\n## Errors",
    "specs/002-tags/spec.md": "# Tags\n- FR-1: c\n## Errors {#wrong}\n# More\n## Errors",
    OPENSPEC: "### Requirement: Log in\nx\n#### Scenario: Bad key\ny",
}
NAMES = UnitNames({u.id: u for path, page in PAGES.items() for u in units(page, path).values()})


@pytest.mark.parametrize(
    ("tag", "names"),
    [
        ("FR-2", ["FR-2"]),
        ("FR-1", ["FR-1", "FR-1"]),
        ("001-todo#FR-1", ["FR-1"]),
        ("specs/001-todo/spec#FR-1", ["FR-1"]),
        ("todo#FR-1", []),
        *((tag, ["Todo/2. Input/Output"]) for tag in ("lists", "2-inputoutput", "Input/Output")),
        ("001-todo#Errors", ["Todo/Errors"]),
        ("errors-1", ["More/Errors"]),
        *((tag, ["Log in"]) for tag in ("auth#Log in", "Requirement: Log in", "log-in")),
        *((tag, ["Log in/Bad key"]) for tag in ("Bad key", "auth#scenario-bad-key")),
    ],
)
@pytest.mark.verifies("tag-names")
def test_a_tag_is_a_name_after_any_run_of_path_segments(tag, names):
    assert [id.partition("#")[2] for id in NAMES.find(tag)] == names


PIECES = ["# ", "## Story 1", "\n", "\n\n", "```", "> ", "- ", "1. ", "|", "-|-", "    ", "x", ":"]
PIECES += ["FR-1", "FR-2: ", "r[a]", "1.2 ", "!!! a\n", ":::", "{note}", "<details>", "[^a]: "]
PIECES += ["<!-- surfex: a -->", "<!-- /surfex -->", "<!-- surfex: deferred -->", '--8<-- "a"']
PIECES += ["### Requirement: A", "#### B", "{/* surfex: b */}", "<Tab>", "\n===\n", "test c"]


@settings(max_examples=scaled(300, 30_000))
@given(
    st.lists(st.sampled_from(PIECES), max_size=20).map("".join),
    st.sampled_from(["s.md", "s.mdx", KIRO, OPENSPEC]),
)
def test_any_page_gives_sound_rules_or_a_message_with_a_place(page, path):
    try:
        found = units(page, path).values()
    except SurfexError as error:
        found, message = [], str(error)
        assert message.startswith(f"{path}:")
    ids = {None, *(unit.id for unit in found)}
    assert all({unit.within, unit.parent} <= ids and unit.line <= unit.end_line for unit in found)
