"""The default gate, the backlog, the three markers, inspections and whole files."""

import pytest

from tests.specs.shop import TESTS, adopt, build, tally

SPEC = "specs/001-shop/spec.md"
RULES = "# Shop\n\n## Requirements\n\nIntro.\n\n- **FR-001**: One.\n- **FR-002**: Two.\n"


@pytest.fixture
def shop(repo):
    assert "2 requirements in 1 file; none has a test yet" in adopt(repo, {SPEC: RULES})
    return repo


@pytest.mark.verifies("gate")
def test_the_backlog_is_shown_and_blocks_nothing(shop):
    assert "Aligned" not in shop.surfex("status")
    assert tally(shop) == {"total": 2, "backlog": 2}
    assert "(in the backlog)" in shop.surfex("completeness")


@pytest.mark.parametrize(
    ("old", "new", "blocked"),
    [
        ("Two.\n", "Two.\n- **FR-003**: Three.\n", ["FR-003"]),
        ("Two.\n", "Two.\n- **SEC-001**: Three.\n", ["SEC-001"]),
        ("Two.\n", "Two.\n- **FR-003**: Two.\n", ["FR-003"]),
        ("Two.", "Seven.", ["FR-002"]),
        ("One.\n- **FR-002**", "New.\n- **FR-002**: One.\n- **FR-003**", ["FR-001"]),
        ("Intro.", "Other prose.", []),
    ],
)
@pytest.mark.verifies("gate")
def test_a_new_or_edited_requirement_without_a_test_blocks(shop, old, new, blocked):
    shop.edit(SPEC, old, new)

    assert shop.flagged("unmet") == [f"{SPEC}#{name}" for name in blocked]
    shop.surfex("status", code=len(blocked))


def test_a_later_init_adds_nothing_to_the_backlog(repo):
    adopt(repo, {"spec.md": "# Shop\n"})
    repo.append("spec.md", "\n## Fee\n\nFive.\n")

    repo.surfex("init")

    assert repo.flagged("unmet") == ["spec.md#Shop/Fee"]


def test_without_rules_the_leaf_sections_and_claims_are_the_requirements(repo):
    adopt(repo, {"spec.md": "# Shop\n"})
    repo.write({"spec.md": "Status: draft\n# Shop\nx\n## A\ny\n## B\n```test hint\nz\n```\n"})

    assert repo.flagged("unmet") == ["spec.md#Shop/A", "spec.md#hint"]


@pytest.mark.parametrize(
    ("below", "blocked"),
    [
        ("### Notes\n", "Shop/Refund"),
        ("### Notes\n<!-- surfex: class aside -->\nWhy.\n", "Shop/Refund"),
        ("### Notes\n#### Late\n```test late\nz\n```\n", "late"),
    ],
)
def test_a_subsection_that_states_nothing_takes_no_text_out_of_the_gate(repo, below, blocked):
    config = 'sources = ["spec.md"]\n[require]\nrequirement = ["verifies"]\n'
    repo.write({".surfex.toml": config, "spec.md": f"# Shop\n## Refund\nIn full.\n{below}"})

    assert repo.flagged("unmet") == [f"spec.md#{blocked}"]


def test_an_id_comment_takes_no_section_out_of_the_gate(repo):
    adopt(repo, {"spec.md": "# Shop\n\n## Fee\n\nIntro.\n\n<!-- surfex: small -->\nIt is 0.\n"})
    build(repo, small="small")
    assert tally(repo) == {"total": 2, "proven": 2}

    repo.append("spec.md", "\n## Duty\n\nIt is 7.\n")
    repo.edit("spec.md", "Intro.", "It is never waived.")

    assert repo.flagged("unmet") == ["spec.md#Shop/Duty"]
    assert repo.flagged("reworded") == ["spec.md#Shop/Fee"]
    repo.surfex("confirm", "Fee", "--note", "the same rule")
    assert repo.flagged("reworded") == []


def test_general_docs_are_not_gated(repo):
    adopt(repo, {"docs/guide.md": "# Guide\nx\n"})
    repo.append("docs/guide.md", "## More\ny\n")

    repo.surfex("status")


@pytest.mark.verifies("deferral")
def test_a_deferral_holds_until_all_that_it_covers_has_a_test(shop):
    shop.write({"specs/002-later/spec.md": "<!-- surfex: deferred #12 -->\n" + RULES})
    assert "deferred #12, with 2 of 2 still to build" in shop.surfex("status")
    shop.commit()

    build(shop, one="002-later#FR-001")
    assert tally(shop) == {"total": 4, "proven": 1, "backlog": 2, "deferred": 1}

    shop.edit("specs/002-later/spec.md", "Two.", "Two. <!-- surfex: class goal -->")
    assert shop.flagged("stale_deferral") == ["specs/002-later/spec.md#Shop"]
    assert tally(shop) == {"total": 3, "proven": 1, "backlog": 2, "classed": 1}
    shop.surfex("status", code=1)


def test_a_second_feature_with_the_same_ids_leaves_the_first_ones_tags_working(shop):
    build(shop, one="FR-001")
    shop.write({"specs/002-later/spec.md": "<!-- surfex: deferred -->\n" + RULES})

    shop.pytest()
    shop.surfex("status", "--evidence")

    shop.append(TESTS, '\n@pytest.mark.verifies("FR-001")\ndef test_new():\n    assert False\n')
    assert shop.flagged("broken") == [f"{TESTS}::test_new"]
    assert "could be" in shop.refused("explain", "FR-001")


@pytest.fixture
def inspected(shop):
    config = shop.read(".surfex.toml")
    shop.write({".surfex.toml": f'files = ["db/*.sql", "Dockerfile"]\n{config}'})
    shop.write({"Dockerfile": "USER shop\n", "db/001-init.sql": "create table a;\n"})
    shop.append(
        SPEC, "- **FR-003**: No root in `db/001-init.sql`. <!-- surfex: by inspection -->\n"
    )
    assert shop.flagged("uninspected") == [f"{SPEC}#FR-003"]
    shop.surfex("validate", "--inspection", "FR-003", "Dockerfile", "--note", "it has a USER")
    return shop


def test_an_inspection_is_counted_apart(inspected):
    inspected.surfex("status")

    assert tally(inspected) == {"total": 3, "inspected": 1, "backlog": 2}
    assert "FR-003" not in inspected.surfex("completeness")


@pytest.mark.parametrize(
    ("file", "old"), [(SPEC, "No root"), ("Dockerfile", "shop"), ("db/001-init.sql", "table")]
)
@pytest.mark.verifies("inspections")
def test_an_inspection_holds_until_its_unit_or_an_item_changes(inspected, file, old):
    inspected.edit(file, old, "other")
    assert inspected.flagged("uninspected") == [f"{SPEC}#FR-003"]

    inspected.surfex("validate", "--inspection", "FR-003", "--note", "still so")

    inspected.edit("Dockerfile", "USER", "# USER")  # it is still among the items
    assert inspected.flagged("uninspected") == [f"{SPEC}#FR-003"]


def test_an_inspection_follows_its_unit_to_a_new_id(inspected):
    inspected.edit(SPEC, "FR-003", "FR-004")

    inspected.surfex("confirm", "--evidence")

    inspected.surfex("status")
    assert "Nothing" in inspected.surfex("confirm", "--evidence")


def test_an_inspection_needs_the_marker_a_note_and_real_items(inspected):
    inspect = ("validate", "--inspection")
    assert "lacks the marker" in inspected.refused(*inspect, "FR-001", "--note", "x")
    assert "--note" in inspected.refused(*inspect, "FR-003")
    assert "Dockerfile" in inspected.refused(*inspect, "FR-003", "Dockerfil", "--note", "x")


def test_a_cited_file_that_is_gone_is_a_broken_citation(inspected):
    (inspected.path / "db/001-init.sql").unlink()

    assert inspected.flagged("broken_citation") == ["db/001-init.sql"]


def test_a_file_that_a_test_opens_implements_the_unit_that_cites_it(repo):
    config = 'sources = ["spec.md"]\nfiles = ["db/*.sql"]\ntests = ["tests/*.py"]\n'
    spec = "# Ids {#ids}\n\n`db/001-init.sql` makes ids unique.\n"
    adopt(repo, {".surfex.toml": config, "spec.md": spec, "db/001-init.sql": "id int\n"})
    check = 'assert "unique" in open("db/001-init.sql").read()'
    repo.append(TESTS, f'\n@pytest.mark.verifies("ids")\ndef test_ids():\n    {check}\n')
    repo.write({"db/001-init.sql": "id int unique\n"})

    repo.surfex("prove")

    assert repo.bases("implements") == {("db/001-init.sql", "spec.md#ids"): "evidence"}
    repo.write({"db/001-init.sql": "id int\n"})
    assert repo.flagged("due") == [f"{TESTS}::test_ids"]


def test_an_included_file_is_watched_and_must_be_there(repo):
    adopt(repo, {"spec.md": '# Fee\n\n--8<-- "parts/fee.md"\n', "parts/fee.md": "Five.\n"})
    repo.surfex("status")

    repo.write({"parts/fee.md": "Seven.\n"})
    assert repo.flagged("unmet") == ["spec.md#Fee"]

    (repo.path / "parts/fee.md").unlink()
    assert "includes parts/fee.md" in repo.surfex("status", code=1)


@pytest.mark.parametrize(
    "config",
    [
        '[classes]\na = "b"\n[[rules]]\nclass = "a"\nname = "[[:alpha:]"',
        '[requirements]\nids = ["[[:alpha:]"]',
    ],
)
def test_a_pattern_that_cannot_be_run_is_named(repo, config):
    repo.write({"spec.md": "# A\n", ".surfex.toml": f'sources = ["spec.md"]\n{config}\n'})

    assert "is not a pattern: '[[:alpha:]'" in repo.surfex("status", code=2)
