import json

import pytest

from surfex.review.related_items import RelatedItems
from surfex.review.units_file import UnitsFile
from surfex.workspace.workspace import Workspace
from tests.recipes import LIMITS, MODULE, RECEIVING, SENDING, TEST_FILE
from tests.review.projects import BEHAVIORS, listed, reviewed, unit

SPEC = """\
```
## Retry
```
## Retry policy
## Retry
One.
```
# not a heading
```
### Inside
Two.
## Next
Three.
"""


def input_for(project, name):
    related = RelatedItems(Workspace.open(project.path).worktree())
    return related.input_for(*related.units_named(name))


def names(project, *args):
    return [result["name"] for result in reviewed(project, "--dry-run", *args, code=0)]


def test_a_logged_unit_has_its_sentences_and_hints_and_only_its_own_code_and_tests(wren):
    inputs = input_for(wren, "sending")
    assert inputs.behaviors == [
        "`wren.send` queues a message for a peer.",
        "given an empty queue, when a message is sent, the queue holds it",
    ]
    assert [*map(str, inputs.code)] == ["def send(queue, message):\n    queue.append(message)"]
    assert inputs.test_ids == [f"{TEST_FILE}::test_send"]
    tests = "".join(map(str, inputs.tests))
    assert "def queue" in tests
    assert "test_recv" not in tests


def test_naming_a_parent_a_hint_or_nothing(wren):
    assert names(wren) == names(wren, "Messaging") == [SENDING, RECEIVING, LIMITS]
    assert names(wren, "sending-queues", "--only", "receiving")[1] == RECEIVING
    assert "did you mean" in wren.refused("review", "spec.md#sendin")
    wren.append("spec.md", "\n## Loose\n\nNothing yet.\n")
    assert "no code implements" in wren.refused("review", "Messaging/Loose")


def test_changed_finds_what_a_branch_touched_and_not_what_main_did_since(wren):
    wren.git("branch", "topic")
    wren.edit("spec.md", "next message", "oldest message")
    wren.commit()
    wren.git("switch", "topic")
    assert names(wren, "--changed", "main") == []
    wren.edit(MODULE, "512", "256")
    wren.commit()
    wren.edit(TEST_FILE, '["a"]', '["a"] * 1')
    assert names(wren, "--changed", "main") == [SENDING, LIMITS]
    assert "not a commit" in wren.refused("review", "--changed", "nowhere")


def test_a_section_runs_from_its_exact_heading_to_the_next_as_high(tmp_path):
    listed(tmp_path, files={"spec.md": b"\xef\xbb\xbf" + SPEC.replace("\n", "\r\n").encode()})
    file = UnitsFile(tmp_path / "jev-review.json")
    section = SPEC[SPEC.index("## Retry\nOne") : SPEC.index("\n## Next")]
    assert str(file.input_for(file.units[0]).spec) == section


def test_paths_are_relative_to_the_units_file(tmp_path):
    project = listed(tmp_path)
    entry = unit(spec="../spec.md", implementation=["../retry.py"], tests=None)
    project.write({"ci/units.json": json.dumps({"units": [entry]})})
    assert "retry: loaded" in project.surfex("review", "--units", "ci/units.json", "--dry-run")


def test_a_unit_that_cannot_load_is_an_error_and_the_others_go_on(tmp_path):
    units = unit(spec_heading="### Retry"), unit(name="b", tests=["gone.py"]), unit(name="c")
    first, second, third = reviewed(listed(tmp_path, *units), "--dry-run", code=2)
    assert first["error"] == "spec.md has no heading '### Retry': did you mean '## Retry'?"
    assert "gone.py: paths start from" in second["error"]
    assert [each["failing"] for each in (first, second, third)] == [True, True, False]


def test_acceptances_excuse_their_flags_and_go_stale(tmp_path):
    accepted = [*BEHAVIORS, "thoroughness", "contradicts_spec"]
    project = listed(tmp_path, unit(tests=[], accepted=accepted, notes=["no tests\x1b yet"]))
    [result] = reviewed(project, "--report", "out.json", code=0)
    assert [flag.endswith(" (accepted)") for flag in result["flags"]] == [True] * 6
    assert "stale_acceptances" not in result
    assert json.loads(project.read("out.json")) == [result]
    project.edit("spec.md", "3", "2")
    text = project.surfex("review", "--units", "jev-review.json")
    assert "stale acceptance: contradicts_spec" in text
    assert "note: no tests\\x1b yet" in text


def test_thresholds_can_be_moved(tmp_path):
    loose = ("--min-cover", "0", "--max-contradict", "1", "--min-thorough", "0")
    assert reviewed(listed(tmp_path, unit(tests=[])), *loose, code=0)[0]["flags"] == []


@pytest.mark.parametrize(
    ("units", "complaint"),
    [
        ([], "length >= 1"),
        ([unit(), unit()], "2 units are named 'retry'"),
        ([unit(behaviors=[])], "units[0].behaviors"),
        ([unit(name=" ")], "units[0].name"),
        ([unit(test=[])], "unknown field `test`"),
        ([unit(accepted=["covers_00"])], "give the behavior's text"),
        ([unit(accepted=["other"])], "accepts 'other'"),
    ],
)
def test_a_bad_units_file_is_refused(tmp_path, units, complaint):
    project = listed(tmp_path, files={"jev-review.json": json.dumps({"spec": "s", "units": units})})
    assert complaint in project.surfex("review", "--units", "jev-review.json", code=2)


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ("--only other", "has no unit 'other': it has retry"),
        ("--changed main", "leave out --units"),
        ("--min-cover nan", "give a number"),
        ("--unit-timeout soon", "give a duration"),
        ("--units retry.py", "retry.py: JSON is malformed"),
        ("--units absent.json", "`git surfex review init` writes one"),
    ],
)
def test_bad_options_are_refused(tmp_path, args, complaint):
    args = ("review", "--units", "jev-review.json", *args.split())
    assert complaint in listed(tmp_path).surfex(*args, code=2)


def test_init_writes_a_file_that_loads_and_never_overwrites(tmp_path):
    project = listed(tmp_path, files={"tests/test_retry.py": ""})
    project.surfex("review", "init", "--units", "new.json")
    assert "retry: loaded" in project.surfex("review", "--units", "new.json", "--dry-run")
    assert "exists" in project.surfex("review", "init", code=2)
    assert BEHAVIORS[0] in project.read("jev-review.json")


def test_a_section_is_still_reviewed_when_its_code_has_migrated_to_a_hint(wren):
    before = input_for(wren, "sending")
    assert "Recorded" in wren.surfex("migrate", "--accept")
    assert names(wren) == [SENDING, RECEIVING, LIMITS]
    assert input_for(wren, "sending") == before


def test_a_sentence_before_an_example_is_a_behavior_and_a_caption_is_not(wren):
    text = "It raises `IndexError`:\n\n    x\n\nFor example:\n\n    y\n\nIt has a `key`:\n\n- id"
    wren.edit("spec.md", "## Limits", f"{text}\n\n## Limits")
    behaviors = input_for(wren, "receiving").behaviors
    assert behaviors[1:] == ["It raises `IndexError`:", "It has a `key`: id"]


def test_a_branch_that_deletes_a_units_code_is_not_said_to_have_changed_nothing(wren):
    wren.edit(MODULE, "def recv(", "def _recv(")
    assert "No changed unit has code" in wren.surfex("review", "--changed", "HEAD")


def test_the_report_may_be_in_a_new_folder(tmp_path):
    project = listed(tmp_path, unit(tests=[]))
    printed = reviewed(project, "--report", "out/review.json", "--max-mutants", "1", code=1)
    assert json.loads(project.read("out/review.json")) == printed
