"""Trusting an established suite, and leaving that trust behind."""

import pytest

from tests import recipes
from tests.recipes import HINT, LIMIT, MODULE, RECEIVING, RECV, SEND, SENDING, TEST_FILE

BASELINE = ("baseline", "--note", "kept honest for years")
LEGACY = 'import pytest\nimport wren\n\n@pytest.mark.verifies("receiving")\ndef test_old():\n'
LEGACY += "    assert wren.recv([1]) == 1\n"


@pytest.fixture
def established(copy_of):
    return copy_of(recipes.established_wren)


@pytest.fixture
def adopted(copy_of):
    return copy_of(recipes.adopted_wren)


@pytest.mark.verifies("baseline")
def test_the_baseline_reports_what_it_adopted_and_what_it_left(established):
    established.append("spec.md", "\n## Why {#why}\n\nMemory is finite.\n")
    established.append(
        TEST_FILE,
        "\n\ndef test_plain(): assert 1\n\n@pytest.mark.skip\ndef test_skipped(): assert 0\n"
        '\n@pytest.mark.deviation("#7")\ndef test_wrong(): assert 0\n',
    )
    established.pytest()
    report = established.surfex(*BASELINE)
    for line in (
        "Trusted test versions: 4",
        "Adopted verifies relations: 3",
        "Units that no trusted test verifies: 1\n  spec.md#why",
        "test_skipped: left out: it was skipped",
        "test_wrong: left out: a deviation (#7)",
    ):
        assert line in report


@pytest.mark.verifies("baseline")
def test_an_adopted_suite_is_green_and_counted_apart(adopted):
    assert {*adopted.bases("verifies").values(), *adopted.bases("implements").values()} == {
        "baseline"
    }
    assert "on the baseline: 6 (adoption: trust)" in adopted.surfex(
        "status", "--evidence", "--validated"
    )
    adopted.surfex("status", "--no-baseline", code=1)
    adopted.edit(".surfex.toml", "code =", 'baseline = "fail"\ncode =')
    assert len(adopted.flagged("baseline")) == 6
    adopted.surfex("status", code=1)
    assert "only once" in adopted.refused(*BASELINE)


@pytest.mark.verifies("baseline")
@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (".surfex.toml", '"trust"', '"reevaluate"', "trusts no test"),
        (MODULE, "pop(0)", "pop(0 * 1)", "test_recv has not run since the code changed"),
        (TEST_FILE, "== 512", "> 0", "test_limit has not run"),
        (TEST_FILE, '"receiving"', '"recieving"', "test_recv has a tag that names no unit"),
    ],
)
def test_the_baseline_refuses(established, file, old, new, message):
    established.edit(file, old, new)
    assert message in established.refused(*BASELINE)


def test_the_baseline_refuses_a_failing_test_and_a_missing_note(established):
    assert "--note" in established.refused("baseline")
    established.edit(MODULE, "512", "513")
    established.pytest(code=1)
    assert "test_limit failed" in established.refused(*BASELINE)


def test_tests_that_never_run_here_are_left_out_only_on_request(established):
    established.append(TEST_FILE, "\n\ndef test_stress():\n    assert wren.max_len()\n")
    assert "--partial" in established.refused(*BASELINE)
    assert [each["kind"] for each in established.json("prove")["questions"]] == ["baseline"]
    assert "git surfex baseline --note" in established.surfex("status", code=1)
    assert "test_stress: left out" in established.surfex(*BASELINE, "--partial")


def test_without_tags_it_adopts_versions_only_when_told_to(established):
    established.edit(TEST_FILE, "@pytest.mark", "# @pytest.mark")
    assert "--no-tags" in established.refused(*BASELINE)
    established.surfex(*BASELINE, "--no-tags")
    established.write({TEST_FILE: recipes.TESTS})
    established.surfex("suggest", "--accept")
    assert set(established.bases("verifies").values()) == {"proposed"}


def test_areas_trust_only_their_own_tests_and_widening_later_trusts_nothing(established):
    established.write({"tests/legacy/test_old.py": LEGACY})
    areas = '{ trust = ["tests/test_*.py"], reevaluate = ["tests/legacy/**"] }'
    established.edit(".surfex.toml", '"trust"', areas)
    established.pytest()
    established.surfex(*BASELINE)
    established.edit(".surfex.toml", areas, '"trust"')
    established.surfex("confirm", "--evidence")
    assert established.flagged("unrecorded") == ["tests/legacy/test_old.py::test_old"]


@pytest.mark.parametrize(
    ("areas", "message"),
    [
        ('{ trust = ["wren/**"] }', "not within `tests`"),
        (
            '{ trust = ["tests/**"], reevaluate = ["tests/test_w*"] }',
            "both trusts and re-evaluates",
        ),
    ],
)
def test_areas_lie_within_the_tests_and_do_not_overlap(established, areas, message):
    established.edit(".surfex.toml", '"trust"', areas)
    assert message in established.refused("status")


def test_a_refactor_under_trusted_tests_needs_no_review(adopted):
    adopted.edit(MODULE, "pop(0)", "pop(0 * 1)")
    adopted.loop()
    adopted.surfex("status")
    assert adopted.bases("implements")["wren.recv", RECEIVING] == "baseline"


def test_a_refactor_under_a_reviewed_test_needs_only_a_green_run(established):
    established.surfex("validate", RECV, RECEIVING, "--note", "asserts the order")
    established.edit(MODULE, "pop(0)", "pop(0 * 1)")
    established.loop()
    assert established.states()["implements", "wren.recv", RECEIVING] == "current"
    assert established.bases("implements")["wren.recv", RECEIVING] == "review"


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [(TEST_FILE, '== "a"', '!= "b"'), ("spec.md", "the next message", "the last message")],
    ids=["test", "spec"],
)
def test_trust_does_not_cover_an_edit_to_the_test_or_the_spec(adopted, file, old, new):
    adopted.edit(file, old, new)
    adopted.loop()
    assert adopted.states()["verifies", RECV, RECEIVING] == "dangling"


def test_a_test_added_later_is_not_trusted(adopted):
    adopted.write({"tests/test_old.py": LEGACY})
    adopted.loop()
    assert adopted.flagged("unrecorded") == ["tests/test_old.py::test_old"]


def test_a_first_red_then_green_moves_a_tests_relations_to_evidence(adopted):
    adopted.edit(MODULE, "pop(0)", "pop()")
    adopted.loop(code=1)
    assert adopted.bases("verifies")[RECV, RECEIVING] == "baseline"
    adopted.edit(MODULE, "pop()", "pop(0)")
    adopted.loop()
    assert adopted.bases("verifies")[RECV, RECEIVING] == "evidence"
    assert adopted.bases("implements")["wren.recv", RECEIVING] == "evidence"
    assert len(adopted.flagged("baseline", "--no-baseline")) == 4


def test_narrowing_adoption_leaves_a_backlog_to_review(adopted):
    adopted.edit(".surfex.toml", '"trust"', '"reevaluate"')
    adopted.surfex("status")
    adopted.surfex("status", "--validated", code=1)
    assert len(adopted.flagged("unvalidated")) == 6
    adopted.surfex("validate", RECV, RECEIVING, "--note", "asserts the order")
    assert adopted.flagged("unvalidated") == [LIMIT, SEND, "wren.max_len", "wren.send"]


@pytest.mark.verifies("migration")
def test_migrate_carries_the_baseline_to_the_claim_that_the_same_test_verifies(adopted):
    before = adopted.log_state()
    assert "migrate --accept" in adopted.surfex("migrate")
    assert adopted.log_state() == before
    adopted.surfex("migrate", "--accept")
    assert adopted.bases("implements")["wren.send", HINT] == "baseline"
    assert ("wren.send", SENDING) not in adopted.bases("implements")
    adopted.surfex("status", "--evidence")
    assert "Nothing to record" in adopted.surfex("suggest")


@pytest.mark.verifies("migration")
def test_migrate_waits_for_the_claims_own_validation_and_stays_green(wren):
    block = "<!-- surfex: oldest -->\n`wren.recv` takes the oldest.\n<!-- /surfex -->\n"
    wren.edit("spec.md", "## Limits", f"{block}\n## Limits")
    assert "keeps its own" in wren.surfex("migrate", RECEIVING, "--accept")
    wren.surfex("status")
    wren.edit(TEST_FILE, '"receiving"', '"receiving", "oldest"')
    wren.pytest()
    wren.surfex("validate", RECV, "oldest", "--note", "asserts the oldest comes first")
    wren.surfex("migrate", RECEIVING, "--accept")
    assert [unit for code, unit in wren.bases("implements") if code == "wren.recv"] == [
        "spec.md#oldest"
    ]
    wren.surfex("status")
