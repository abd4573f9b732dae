"""The test-first loop by `test` and `confirm --evidence`, outside Python."""

import pytest

from tests import recipes
from tests.languages.projects import GO, NODE, VITEST, outcomes
from tests.languages.toolchains import needs_node, needs_vitest

HINT, SECTION = "spec.md#too-long", "spec.md#limits"


def loop(repo, code=0):
    output = repo.surfex("test", code=code)
    repo.surfex("confirm", "--evidence", code=None)
    return output


@pytest.mark.parametrize(
    "project",
    [
        pytest.param(NODE, marks=needs_node, id="node"),
        pytest.param(VITEST, marks=needs_vitest, id="vitest"),
    ],
)
def test_from_an_unmet_hint_to_a_changed_spec(repo, project):
    implements = ("implements", project.code_id, SECTION)
    verifies = ("verifies", project.test_id, HINT)
    project.start(repo, config=recipes.REQUIRE_HINTS).surfex("init")
    assert repo.flagged("unmet") == [HINT]

    repo.write({project.test_file: project.test})
    assert "tagged: 1 red" in loop(repo, code=1)
    assert repo.states()[verifies] == "current"

    repo.write({project.code_file: project.code})
    assert "footprints are worked out" in loop(repo)
    assert repo.bases("implements") == {implements[1:]: "evidence"}
    repo.surfex("status", "--evidence", "--validated")
    repo.commit("Write it, test first")

    repo.edit(project.code_file, "<= ", "< 1 + ")
    assert repo.unsettled()[implements] == "dangling"
    assert "git surfex prove" in repo.commit("Refactor", code=1)
    loop(repo)
    assert repo.unsettled() == {}

    repo.edit("spec.md", "512", "640")
    repo.edit(project.test_file, "512", "640")
    loop(repo, code=1)
    assert repo.states()[verifies] == "current"
    assert repo.unsettled()[implements] == "dangling"
    repo.edit(project.code_file, "512", "640")
    loop(repo)
    repo.surfex("status", "--evidence")
    repo.commit("Raise the limit")


@needs_node
def test_one_review_carries_a_changed_helper_and_a_renamed_function(repo):
    test = NODE.test.replace("'a'", "letter()") + "const letter = () => 'a'\n"
    NODE.start(repo, {NODE.test_file: test}).surfex("init")
    repo.surfex("hooks", "uninstall")
    loop(repo, code=1)
    repo.write({NODE.code_file: NODE.code})
    loop(repo)
    repo.commit("Write it, test first")

    repo.edit(NODE.test_file, "=> 'a'", "=> 'b'")
    loop(repo)
    assert repo.unsettled()["verifies", NODE.test_id, HINT] == "dangling"
    repo.surfex("validate", "--helper", "letter", "--note", "any letter will do")
    assert repo.unsettled() == {}

    for file in ("spec.md", NODE.code_file, NODE.test_file):
        repo.edit(file, "fits", "isShort")
    repo.surfex("test")
    repo.surfex("move", "wren.fits", "wren.isShort", "--note", "renamed only")
    repo.surfex("confirm", "--evidence")
    repo.surfex("status", "--evidence", "--validated")


def test_a_file_that_cannot_be_read_fails_the_status_and_hides_no_other(repo):
    GO.start(repo, {GO.code_file: GO.code, "other/a.go": "package other\n\nfunc F( {"})
    assert repo.flagged("unreadable") == ["other/a.go"]
    assert "other/a.go:3: syntax error" in repo.surfex("status", code=1)
    assert GO.code_id in repo.surfex("scan", code=None)


@needs_vitest
def test_python_and_typescript_share_one_status_and_one_command(wren):
    spec = wren.read("spec.md") + "\n## Fitting {#too-long}\n\n`fitting.fits` says so.\n"
    config = wren.read(".surfex.toml").replace('.py"]', '.py", "src/*.ts"]', 1)
    config = config.replace('test_*.py"]', 'test_*.py", "test/*.test.ts"]')
    test = VITEST.test.replace("wren.js", "fitting.js")
    VITEST.start(wren, {"spec.md": spec, ".surfex.toml": config, VITEST.test_file: test})
    wren.append(".gitignore", recipes.SCAFFOLD[".gitignore"])
    wren.surfex("test", "too-long", code=1)
    wren.write({"src/fitting.ts": VITEST.code})
    loop(wren)
    wren.surfex("status", "--evidence")
    assert set(outcomes(wren).values()) == {"passed"}

    wren.edit("src/fitting.ts", "512", "1")
    wren.edit(recipes.MODULE, "512", "1")
    dangling = {key[1] for key in wren.unsettled() if key[0] == "implements"}
    assert dangling == {"fitting.fits", "wren.max_len"}
