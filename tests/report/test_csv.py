"""The traceability matrix as CSV."""

import csv
from io import StringIO

from tests.recipes import HINT, MODULE, RECEIVING, SEND, SENDING


def matrix(repo):
    return {
        row["id"]: row for row in csv.DictReader(StringIO(repo.surfex("report", "--format=csv")))
    }


def test_each_item_has_its_state_and_what_it_is_tied_to(wren):
    wren.edit(MODULE, "queue.pop(0)", "queue.pop()")
    rows = matrix(wren)
    ties = {id: (row["state"], row["spec"], row["code"], row["tests"]) for id, row in rows.items()}
    assert ties[SENDING] == ties[HINT] == ("current", "", "wren.send", SEND)
    assert ties["wren.send"] == ("current", SENDING, "", SEND)
    assert ties[SEND] == ("current", HINT, "wren.send", "")
    assert (rows[RECEIVING]["state"], rows["wren"]["state"]) == ("dangling", "incomplete")
    assert rows[RECEIVING]["lacks"] == "wren.recv is not validated"


def test_a_section_shows_its_claims_trouble_and_a_failure_outranks_a_mark(wren):
    wren.surfex("mark", SENDING, "--needs-update", "--note", "vague")
    assert matrix(wren)[SENDING]["state"] == "mark"
    wren.edit("spec.md", "the queue holds it", "the queue has it")
    assert matrix(wren)[SENDING]["state"] == "dangling"


def test_no_cell_can_become_a_formula(repo):
    pages = dict.fromkeys(("=1.md", "+1.md", "-1.md", "@1.md", " =1.md"), "# a;=1+1\n\nText.\n")
    repo.write({".surfex.toml": 'sources = ["*.md"]\n', **pages})
    assert set(matrix(repo)) == {f"'{name}#a;'=1+1" for name in pages}


def test_a_file_named_csv_gets_the_matrix_and_a_failure_leaves_it_as_it_was(wren):
    wren.surfex("report", "-o", "out/matrix.csv")
    wren.append("spec.md", "\n```\n")
    wren.surfex("report", "-o", "out/matrix.csv", code=2)
    assert wren.read("out/matrix.csv").startswith("kind,id,")
