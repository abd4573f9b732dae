"""Tests that are right while the code is wrong."""

import pytest

from tests.recipes import MODULE, RECEIVING, TEST_FILE

EMPTY = f"{TEST_FILE}::test_empty"
MARKER = '@pytest.mark.deviation("#119")\n'
TEST = f'\n\n@pytest.mark.verifies("empty")\n{MARKER}def test_empty():\n'
TEST += "    assert wren.recv([]) is None\n"


@pytest.fixture
def deviating(wren):
    wren.edit("spec.md", "## Limits", "```test empty\nan empty queue gives None\n```\n\n## Limits")
    wren.append(TEST_FILE, TEST)
    wren.loop()
    return wren


def test_a_deviation_is_listed_and_fails_only_on_request(deviating):
    assert deviating.bases("verifies")[EMPTY, "spec.md#empty"] == "evidence"
    report = deviating.surfex("status", "--evidence")
    assert "Deviating (1)" in report
    assert "spec.md#empty: the code deviates (#119)" in report
    deviating.surfex("status", "--no-deviations", code=1)
    lacks = {each["id"]: each["lacks"] for each in deviating.json("completeness")["incomplete"]}
    assert lacks["spec.md#empty"] == lacks[RECEIVING] == ["deviates (#119)"]
    deviating.edit(".surfex.toml", "code =", 'goldens = ["status"]\ncode =')
    deviating.surfex("goldens", "--write")
    assert "119" in deviating.read("RELATIONS.md")


@pytest.mark.verifies("deviations")
def test_the_sections_code_is_held_back_until_the_fix_and_the_marker_is_dropped(deviating):
    deviating.edit(MODULE, "pop(0)", "pop(0 * 1)")
    assert "held back: the code deviates (#119)" in deviating.loop()
    assert deviating.unsettled() == {("implements", "wren.recv", RECEIVING): "dangling"}
    deviating.surfex("status", "--evidence")

    deviating.edit(MODULE, "pop(0 * 1)", "pop(0) if queue else None")
    deviating.edit(TEST_FILE, MARKER, f"{MARKER}@pytest.mark.skip\n")
    deviating.surfex("test", "--deviations")
    assert deviating.flagged("stale_deviation", "--evidence") == [EMPTY]

    deviating.edit(TEST_FILE, f"{MARKER}@pytest.mark.skip\n", "")
    deviating.surfex("status", code=1)
    deviating.loop()
    deviating.surfex("status", "--evidence", "--no-deviations")


def test_a_deviating_units_proposed_relations_do_not_fail(wren):
    wren.append("spec.md", "\n## Empty {#empty}\n\n`wren.recv` gives None when there is none.\n")
    wren.append(TEST_FILE, TEST)
    wren.surfex("suggest", "--accept")
    assert list(wren.unsettled().values()) == ["proposed", "proposed"]
    wren.surfex("status")
    wren.edit(TEST_FILE, MARKER, "")
    wren.surfex("status", code=1)
