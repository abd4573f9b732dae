"""`explain`: what changed under a relation, who validated it, and what comes next."""

import pytest

from tests import recipes
from tests.cli.test_diff import parallel_branches
from tests.recipes import HINT, LIMIT, LIMITS, MODULE, RECEIVING, RECV, SEND, SENDING
from tests.sandbox import Sandbox


def edits(repo, id):
    """The changed lines of each definition, by the item whose version it is in."""
    return {
        (change["id"], edit["name"]): [line for line in edit["diff"] if line[0] in "+-"]
        for change in repo.json("explain", id)["changes"]
        for edit in change["edits"]
    }


@pytest.mark.verifies("explain")
def test_a_changed_constant_is_named_with_its_diff_the_validator_and_the_next_command(wren):
    commit = wren.git("rev-parse", "--short=12", "HEAD")
    wren.edit(MODULE, "512", "1024")
    wren.commit("Raise the limit")
    wren.edit(MODULE, "queue.pop(0)", "queue.pop()")
    shown = wren.surfex("explain", LIMITS)
    assert (
        f"wren.max_len changed since commit {commit}\n"
        "  wren/__init__.py:1  wren._LIMIT, which it uses\n"
        "    @@ -1 +1 @@\n    -_LIMIT = 512\n    +_LIMIT = 1024\n\n"
        f"dangling  wren.max_len implements {LIMITS}\n"
        "  validated by evidence: Tester <tester@example.invalid>"
    ) in shown
    assert f"by the test {LIMIT}" in shown
    assert shown.endswith("next: git surfex prove\n")
    assert "pop" not in shown


def test_a_settled_item_shows_its_claims_relations_and_no_change(wren):
    explained = wren.json("explain", "sending")
    assert explained["changes"] == []
    assert {each["type"] for each in explained["relations"]} == {
        "implements",
        "refines",
        "verifies",
    }
    assert {each["commit"] for each in explained["relations"]} == {wren.git("rev-parse", "HEAD")}
    assert "given an empty queue" in explained["item"]["text"]


@pytest.mark.verifies("explain")
def test_a_weakened_fixture_is_named(wren):
    wren.edit("tests/conftest.py", "return []", "return list()")
    assert edits(wren, RECV) == {
        (RECV, "tests/conftest.py::queue"): ["-    return []", "+    return list()"]
    }


def test_a_helper_whose_file_is_gone_is_found_in_the_whole_old_commit(wren):
    wren.write({"wren/_limits.py": "LIMIT = 512\n"})
    wren.edit(MODULE, "_LIMIT = 512", "from wren._limits import LIMIT as _LIMIT")
    wren.loop()
    wren.commit()
    (wren.path / "wren/_limits.py").unlink()
    wren.edit(MODULE, "from wren._limits import LIMIT as _LIMIT", "_LIMIT = 9")
    found = edits(wren, "wren.max_len")
    assert ["-LIMIT = 512"] in found.values()
    assert found["wren.max_len", "wren._LIMIT"] == ["+_LIMIT = 9"]


def test_a_sections_diff_leaves_out_its_claims_and_reaches_their_tests(wren):
    wren.edit("spec.md", "holds it\n```\n", "has it\n```\n\nIt never blocks.\n")
    assert edits(wren, SEND) == {
        (SENDING, SENDING): ["+", "+", "+It never blocks."],
        (HINT, HINT): [
            "-given an empty queue, when a message is sent, the queue holds it",
            "+given an empty queue, when a message is sent, the queue has it",
        ],
    }


def test_a_moved_relation_is_compared_with_the_text_under_the_old_id(wren):
    wren.edit("spec.md", "## Limits\n\nA message is at most", "## Sizes\n\nA message is under")
    wren.commit("Rename and reword")
    wren.surfex("move", LIMITS, "spec.md#Messaging/Sizes")
    wren.commit("Move the relations")
    [lines] = edits(wren, "spec.md#Messaging/Sizes").values()
    assert "-A message is at most 512 bytes, which `wren.max_len` returns." in lines


def test_an_item_that_is_gone_shows_what_it_was(wren):
    wren.edit(MODULE, "def recv(queue):\n    return queue.pop(0)\n", "")
    assert wren.json("explain", "wren.recv")["item"] is None
    assert edits(wren, "wren.recv") == {
        ("wren.recv", "wren.recv"): ["-def recv(queue):", "-    return queue.pop(0)"]
    }


@pytest.mark.parametrize("staged", [True, False])
def test_before_a_commit_the_old_text_is_the_indexs_or_is_said_to_be_lost(wren, staged):
    wren.edit("spec.md", "takes the next", "takes the oldest")
    wren.surfex("confirm", RECV, RECEIVING, "--type", "verifies", "--note", "same \x1b[2Jorder")
    if staged:
        wren.git("add", "spec.md")
    wren.edit("spec.md", "takes the oldest", "takes the newest")
    shown = wren.surfex("explain", RECV)
    assert ("since the index" in shown) == ("-`wren.recv` takes the oldest" in shown) == staged
    assert ("neither the index nor" in shown) != staged
    assert "note: same \\x1b[2Jorder" in shown


def test_an_import_that_points_elsewhere_is_said_to(wren):
    wren.edit(MODULE, "_LIMIT = 512", "from math import floor as _round")
    wren.edit(MODULE, "return _LIMIT", "return _round(512.0)")
    wren.loop()
    wren.commit()
    wren.edit(MODULE, "floor", "ceil")
    assert "reads the same, but a name in it now refers" in wren.surfex("explain", "wren.max_len")


def test_a_coding_line_and_crlf_give_the_same_diff_as_a_clean_file(wren):
    source = "# coding: latin-1\n" + recipes.CODE.replace("512", 'len("é")')
    wren.write({MODULE: source.replace("\n", "\r\n").encode("latin-1")})
    assert edits(wren, "wren.max_len") == {
        ("wren.max_len", "wren._LIMIT"): ["-_LIMIT = 512", '+_LIMIT = len("é")']
    }


def test_a_shallow_clone_explains_what_it_can(wren, tmp_path):
    wren.edit(MODULE, "512", "1024")
    wren.commit()
    clone = wren.clone(tmp_path / "shallow", "--depth=1")
    clone.surfex("fetch")
    assert "this clone is shallow" in clone.surfex("explain", "wren.max_len")


def test_an_item_with_no_log_and_no_commit_has_its_findings(repo):
    repo.write({".surfex.toml": 'sources = ["spec.md"]\n', "spec.md": "# One\n\nText.\n"})
    assert "new  spec.md#One: it is in no relation" in repo.surfex("explain", "One")
    assert "did you mean spec.md#One" in repo.surfex("explain", "spec.md#Once", code=2)


def test_a_class_of_code_shows_its_new_reason_and_every_changed_member(repo):
    rule = '[classes]\nplumbing = "wiring"\n[[rules]]\nclass = "plumbing"\n'
    modules = {f"sub/app/m{n}.py": f"class A:\n    size = {n}\n" for n in range(7)}
    config = f'sources = ["spec.md"]\ncode = ["app/*.py"]\n{rule}'
    repo.write({"sub/.surfex.toml": config, "sub/spec.md": "# One\n", **modules})
    project = Sandbox(repo.path / "sub")
    project.surfex("init")
    project.surfex("suggest", "--accept")
    repo.commit("Excuse it all", "--no-verify")
    project.edit(".surfex.toml", "wiring", "glue")
    for path in modules:
        repo.edit(path, "size", "length")
    project.append("app/m0.py", "print(A)\n")
    found = edits(project, "class:plumbing")
    assert found["plumbing", "plumbing"] == ['-plumbing = "wiring"', '+plumbing = "glue"']
    assert "+print(A)" in found["app.m0", "app.m0"]
    for n in range(7):
        assert found[(f"app.m{n}.A",) * 2] == [f"-    size = {n}", f"+    length = {n}"]


def test_a_conflict_shows_each_side_and_how_to_keep_it(copy_of):
    repo = copy_of(parallel_branches)
    repo.git("merge", "--no-edit", "other")
    shown = repo.surfex("explain", RECEIVING).partition("conflicted")[2]
    assert shown.count("keep it: git surfex resolve") == 2
    assert "note: independent after all" in shown


def wren_with_a_callee_and_data(repo):
    recipes.validated_wren(repo)
    repo.write({"wren/limit.json": "512\n"})
    loading = (
        "def load():\n    with open('wren/limit.json') as file:\n        return int(file.read())"
    )
    repo.edit(MODULE, "return _LIMIT", f"return load()\n\n\n{loading}")
    repo.git("add", "--all")
    repo.loop()
    repo.commit()


def test_a_due_test_shows_its_footprint_and_what_changed_in_it(copy_of):
    wren = copy_of(wren_with_a_callee_and_data)
    wren.edit(MODULE, "int(file.read())", "int(file.read()) + 1")
    wren.write({"wren/limit.json": "511\n"})
    callee, data = f"{MODULE}::load", "file:wren/limit.json"

    assert {callee, data} <= wren.json("explain", recipes.LIMIT)["footprint"].keys()
    found = edits(wren, LIMITS)
    assert found[data, data] == ["-512", "+511"]
    assert "+        return int(file.read()) + 1" in found[callee, callee]
    shown = wren.surfex("explain", recipes.LIMIT)
    assert "wren/limit.json changed since commit" in shown
    assert shown.count("+        return int(file.read()) + 1") == 1
    assert "observe footprint tests: " in wren.git("log", "--format=%B", "refs/surfex/log")


def test_a_marker_that_stands_in_for_tests_is_shown(repo):
    spec = "# One\n\n<!-- surfex: deferred #12 -->\n\nText.\n"
    repo.write({".surfex.toml": 'sources = ["spec.md"]\n', "spec.md": spec})
    assert "it has the marker `deferred #12`" in repo.surfex("explain", "One")
