"""`init` and `doctor`."""

import os
import tomllib

import pytest

from tests.team.clones import LOG, SPEC, Clone

BLOCKING_HINT = "## Sending\n\n```test sending-queues\nit is queued\n```\n"


@pytest.mark.verifies("init")
def test_init_in_an_empty_repository_gives_a_project_that_commits_and_requires_hints(repo):
    assert "starter spec.md" in repo.surfex("init")
    assert repo.git("commit", "--quiet", "--message", "Adopt") == ""

    repo.write({"spec.md": repo.read("spec.md") + BLOCKING_HINT})

    assert repo.flagged("unmet") == ["spec.md#sending-queues"]


@pytest.mark.verifies("init")
def test_init_again_changes_nothing(team):
    team.ours.surfex("init")
    config = team.ours.read(".git/config")

    assert "git surfex prove" in team.ours.surfex("init")
    assert team.ours.git("status", "--porcelain") == ""
    assert team.ours.read(".git/config") == config


def test_init_keeps_a_config_in_pyproject(repo):
    repo.write({"pyproject.toml": '[tool.surfex]\nsources = ["a.md"]\n', "a.md": SPEC})

    repo.surfex("init")

    assert sorted(os.listdir(repo.path)) == [".git", ".surfex", "a.md", "pyproject.toml"]


def test_init_with_a_broken_config_names_it_and_keeps_it(repo):
    repo.write({".surfex.toml": "sauces = []\n"})

    assert "sauces" in repo.surfex("init", code=2)
    assert repo.read(".surfex.toml") == "sauces = []\n"


def test_init_is_not_ready_over_a_spec_that_cannot_be_read_and_then_takes_the_backlog(repo):
    repo.write({"spec.md": "# A\n\n- **FR-1**: x\n- **FR-1**: y\n"})

    output = repo.surfex("init", code=1)

    assert "spec.md:4: the id 'FR-1' is already used on line 3" in output
    assert "ok      ready" not in output
    repo.edit("spec.md", "1**: y", "2**: y")
    assert "put 2 without a test in the backlog" in repo.surfex("init")


def test_init_does_not_overwrite_a_spec_that_git_ignores(repo):
    repo.write({".gitignore": "spec.md\n", "spec.md": "Mine\n"})

    assert "git ignores it" in repo.surfex("init", code=2)
    assert repo.read("spec.md") == "Mine\n"


@pytest.mark.parametrize(
    ("start", "arguments", "root"),
    [("docs", [], "."), ("lib/src", [], "lib"), (".", ["plain"], "plain")],
)
def test_init_chooses_the_projects_root(repo, start, arguments, root):
    repo.write({"docs/spec.md": SPEC, "lib/setup.py": "", "lib/src/a.py": "", "plain/b.py": ""})

    Clone(repo.path / start).surfex("init", *arguments)

    (config,) = repo.path.rglob(".surfex.toml")
    assert config.parent == repo.path / root
    assert tomllib.loads(config.read_text())["require"] == {"requirement": ["verifies"]}


def test_init_above_several_projects_enrols_in_each_and_makes_no_new_one(repo, monkeypatch, home):
    for name in ("one", "two"):
        repo.write({f"{name}/spec.md": SPEC})
        repo.surfex("init", name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "teammate"))

    repo.surfex("init")

    assert not (repo.path / ".surfex.toml").exists()
    for name in ("one", "two"):
        assert repo.read(f"{name}/.surfex/allowed_signers").count("ssh-ed25519") == 2


def test_init_keeps_nested_projects_out_of_each_others_files(repo):
    repo.write({"first/a.py": "", "second/b.py": "", "c.py": ""})
    assert "problem" not in repo.surfex("init", "first")

    assert 'exclude = ["first/**"]' in repo.surfex("init", ".")
    assert "under `exclude`" in repo.surfex("init", "second", code=1)


def test_init_in_a_fork_without_the_log_says_to_fetch_from_upstream(team):
    team.ours.land("ab")
    team.ours.git("push")

    assert "its upstream: `git surfex fetch URL`" in team.clone().surfex("init", code=1)


def test_a_remote_that_cannot_be_reached_does_not_undo_init(repo, tmp_path):
    repo.git("remote", "add", "origin", str(tmp_path / "gone.git"))

    output = repo.surfex("init")

    assert "cannot read the log of origin" in output
    assert "git surfex fetch" in output
    assert (repo.path / ".git/hooks/pre-push").exists()


def findings(clone):
    steps = clone.json("doctor")
    return [
        (step["level"], step["topic"], step["repair"]) for step in steps if step["level"] != "ok"
    ]


def test_doctor_finds_what_a_fresh_clone_lacks_and_init_repairs_it(team, monkeypatch, home):
    team.ours.land("ab")
    team.ours.share()
    theirs = team.clone()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "teammate"))

    assert [topic for _, topic, _ in findings(theirs)] == ["key", "hooks", "log"]
    theirs.surfex("init")
    assert "problem" not in theirs.surfex("doctor")

    theirs.git("reset", "--hard")
    theirs.write({".surfex.toml": 'sources = ["gone.md"]'})
    assert [topic for _, topic, _ in findings(theirs)] == ["config", "signer"]


def test_doctor_tells_work_not_yet_pushed_from_work_pushed_without_its_log(team):
    ours = team.ours
    pushed = ours.land("ab")
    assert findings(ours.hooked()) == [("note", "log", "")]

    ours.git("push", "--no-verify")
    ours.switch("--create", "private")
    ours.land("cd")
    ((level, _, repair),) = findings(ours)
    ours.run(*repair.split())

    assert level == "problem"
    assert team.remote.kept() == {pushed}


def test_doctor_notices_a_pin_that_is_unstaged_unkept_or_malformed(solo):
    solo.relate("ab")
    solo.hooked().git("reset")
    ((level, _, repair),) = findings(solo)
    assert level == "note"
    solo.run("sh", "-c", repair)

    solo.git("update-ref", "-d", LOG)
    assert "`git gc` would delete it" in solo.surfex("doctor", code=1)

    solo.write({".surfex/pins/stray": ""})
    solo.git("add", "--all")
    assert "is not a pin" in solo.surfex("doctor", code=1)


def test_doctor_wants_no_pytest_where_no_test_is_python(solo):
    solo.write(
        {
            ".surfex.toml": 'sources = ["spec.md"]\ntests = ["*_test.go"]',
            "go.mod": "module wren",
            "a_test.go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}',
        }
    )

    assert "pytest" not in {step["topic"] for step in solo.json("doctor")}


def test_a_rule_with_an_id_that_is_written_after_init_is_a_requirement(repo):
    repo.surfex("init")

    repo.append("spec.md", "\n- **FR-1**: An order under 100 pays a fee of 5.\n")

    assert repo.flagged("unmet") == ["spec.md#FR-1"]


README = "# wren\n\n## Sending\n\n`wren.send` queues. Translate `wren.pot`.\n"
SEND = "def send():\n    return 1\n"


def test_what_general_docs_name_and_the_project_lacks_blocks_only_when_it_is_new(repo):
    repo.write({"README.md": README, "docs/guide.md": '--8<-- "built.txt"\n', "wren.py": SEND})

    said = repo.surfex("init")

    assert 'known_external = ["built.txt", "wren.pot"]' in said
    assert 'add `requirement = ["verifies"]`' in said
    repo.commit()
    repo.append("README.md", "\nSee `wren.sned`.\n")
    assert repo.flagged("broken_citation") == ["wren.sned"]


@pytest.mark.parametrize(
    ("tag", "remedy"),
    [
        ("NOTES.md#Sending", "no file in the config's `sources` matches NOTES.md"),
        ("REQ-7", "set `ids = ['REQ-\\d+']` under `[requirements]`"),
        ("README.md#Sendng", "names no unit: correct or remove it\n"),
    ],
)
def test_a_tag_that_names_nothing_says_what_the_config_lacks(repo, tag, remedy):
    test = f"import pytest\n\n@pytest.mark.verifies({tag!r})\ndef test_send(): ...\n"
    repo.write({"README.md": README, "wren.py": SEND, "test_wren.py": test})
    repo.surfex("init")

    assert remedy in repo.surfex("status", code=1)
