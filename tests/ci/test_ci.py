"""`ci`, against bare repositories on this disk and the variables that forges set."""

import json

import pytest

from surfex.workflows.recording import recording
from surfex.workspace.workspace import Workspace
from tests import recipes
from tests.ci.conftest import Host
from tests.fees import a_test
from tests.recipes import LIMIT, MODULE, RECEIVING, TEST_FILE


def add_peeking(author):
    author.append("spec.md", "\n## Peeking {#peeking}\n\n`wren.peek` shows the next message.\n")
    author.append(TEST_FILE, a_test("test_peek", 'assert wren.peek(["a"]) == "a"', tag="peeking"))
    author.pytest(code=1)
    author.append(MODULE, "\n\ndef peek(queue):\n    return queue[0]\n")
    author.loop()


def fake_a_red(author):
    """The code is broken for one commit, so that a test of old behaviour is seen to fail."""
    author.append(TEST_FILE, a_test("test_one", 'assert wren.recv(["a"]) == "a"', tag="receiving"))
    author.edit(MODULE, "queue.pop(0)", "None")
    author.commit()
    author.pytest(code=1)
    author.edit(MODULE, "return None", "return queue.pop(0)")
    author.loop()


def review_a_test(author, note):
    author.append(TEST_FILE, a_test("test_two", 'assert wren.recv(["b"]) == "b"', tag="receiving"))
    author.pytest()
    author.surfex("validate", f"{TEST_FILE}::test_two", RECEIVING, "--note", note)


def failing(result):
    return {(each["flag"], each["id"]) for each in result["status"]["findings"] if each["fails"]}


def test_a_newcomers_pull_request_from_a_fork_passes_on_what_ci_sees_for_itself(host, home):
    host.become_a_newcomer(home)
    add_peeking(host.author)
    for _ in range(20):  # more than the first deepening brings
        host.author.commit()
    fork = host.fork()
    host.push(fork)
    host.upstream.git("fetch", "-q", str(fork.path), "change:pull")  # the forge takes no log along
    pull = {
        "base": {"ref": "main"},
        "head": {"ref": "change", "repo": {"clone_url": str(fork.path)}},
    }
    host.on_github(pull_request=pull)
    job = host.job(branch="pull")
    shown = job.surfex("ci")
    assert "reproduced 1 validation" in shown
    assert "::warning file=.surfex/allowed_signers,line=" in shown
    summary = (host.folder / "summary.md").read_text()
    assert summary.index("### Signers (1)") < summary.index("### Validated")
    assert job.git("status", "--porcelain") == ""


@pytest.mark.verifies("ci-newcomers")
def test_a_newcomers_review_and_faked_red_need_a_listed_key(host, home):
    host.become_a_newcomer(home)
    fake_a_red(host.author)
    review_a_test(host.author, "looks right")
    result = host.proposed().json("ci")
    assert {("untrusted", f"{TEST_FILE}::test_{n}") for n in ("one", "two")} <= failing(result)


def test_a_newcomers_edit_keeps_its_basis_but_a_thinned_footprint_is_not_believed(
    copy_of, monkeypatch, home
):
    host = Host(copy_of(recipes.adopted_wren), monkeypatch)
    host.become_a_newcomer(home)
    host.author.edit(TEST_FILE, 'assert wren.recv(queue) == "a"', 'assert "a" == wren.recv(queue)')
    host.author.surfex("prove")
    with recording(Workspace.open(host.author.path), "by hand") as (_, recorder):
        part = f"{MODULE}::max_len"
        parents = [each.entry for each in recorder.graph.footprints.table.records(part)]
        details = {"parents": parents, "tests": (LIMIT,), "parts": ((part, None, "0"),)}
        recorder.add("observe", "footprint", [], "evidence", None, **details)
    [(flag, id)] = failing(host.proposed().json("ci"))
    assert (flag, id[:7]) == ("untrusted", "SHA256:")


def test_a_listed_keys_word_passes_and_leads_the_summary(host):
    fake_a_red(host.author)
    review_a_test(host.author, "100% <b>\n::error::x")
    job = host.proposed()
    host.on_github(repository={"default_branch": "main"})
    host.set(GITHUB_REF_TYPE="branch", GITHUB_REF_NAME="change")
    shown = job.surfex("ci")
    headings = [
        line
        for line in (host.folder / "summary.md").read_text().split("\n")
        if line.startswith("###")
    ]
    assert headings[:2] == [
        "### Evidence that was not reproduced (1)",
        "### Judgements and reviews (1)",
    ]
    assert "it runs no code that this change touched" in shown
    assert "note: 100%25 <b>" in shown
    assert not [line for line in shown.split("\n") if line.strip().startswith("::error")]


def test_a_test_that_was_dropped_before_the_code_broke_it_leads_the_summary(host):
    author, tests = host.author, host.author.read(TEST_FILE)
    author.append(TEST_FILE, a_test("test_z", 'assert wren.recv(["z"]) == "z"', tag="receiving"))
    author.pytest()
    author.surfex("validate", f"{TEST_FILE}::test_z", RECEIVING, "--note", "it does")
    author.commit()
    host.push(host.upstream, "main")
    author.write({TEST_FILE: tests.encode()})
    author.surfex("prove")
    author.commit()
    author.edit(MODULE, "queue.pop(0)", 'queue.pop(0).strip("z")')

    [dropped] = host.proposed().json("ci")["unreproduced"]

    assert dropped["test"] == f"{TEST_FILE}::test_z"
    assert dropped["why"].startswith("it was retired, but")


def test_a_test_that_now_accepts_more_is_shown_and_one_that_only_adds_is_not(wren):
    check = 'assert wren.recv(queue) == "a"'
    wren.edit(TEST_FILE, check, f"{check}\n    assert queue is not None")
    wren.surfex("prove")
    assert wren.json("diff", "HEAD")["edited"] == []

    wren.edit(TEST_FILE, check, 'assert wren.recv(queue) in ("a", "z")')
    wren.surfex("prove")

    shown = wren.surfex("diff", "HEAD")
    assert shown.startswith("Edited tests (1)")
    assert '+    assert wren.recv(queue) in ("a", "z")' in shown


def test_a_renamed_test_rests_on_no_ones_word(wren):
    wren.edit(TEST_FILE, f"def {LIMIT.rpartition('::')[2]}(", "def test_renamed(")
    wren.surfex("prove")

    assert wren.surfex("diff", "HEAD").startswith("Validated")


def test_a_removed_proof_and_pytests_settings_lead_and_a_test_follows_its_text(host):
    author = host.author
    add_peeking(author)
    author.commit()
    author.edit("spec.md", "shows the next", "shows the last")
    author.edit(TEST_FILE, 'peek(["a"]) == "a"', 'peek(["a", "z"]) == "z"')
    author.pytest(code=1)
    author.edit(MODULE, "queue[0]", "queue[-1]")
    author.loop()

    reworded = author.surfex("diff", "HEAD").split("\n\n")[0]
    assert reworded.startswith("Reworded (1)")
    assert f"@@ {TEST_FILE}::test_peek" in reworded

    author.edit("spec.md", "## Peeking {#peeking}", "**Peeking**")
    author.write({"tests/pytest.ini": "[pytest]\naddopts = -p quiet\n"})
    removed, config = author.surfex("diff", "HEAD").split("\n\n")[:2]
    assert removed.startswith("Removed, though proven (1)\n  spec.md#peeking")
    assert config.endswith("pytest's addopts, in tests/pytest.ini: added\n    now: -p quiet")


@pytest.mark.verifies("ci-base")
def test_a_looser_config_fails_unless_allowed_and_a_wider_one_passes(host):
    author = host.author
    author.write({"more.md": "# More\n\nText.\n"})
    author.edit(".surfex.toml", '["spec.md"]', '["spec.md", "more.md"]')
    assert host.proposed().json("ci")["ok"]

    author.append("more.md", "\n```test untested\nsomething\n```\n")
    author.edit(".surfex.toml", 'test_hint = ["verifies"]', "")
    job = host.proposed()
    assert failing(job.json("ci", "--base", "origin/main")) == {("looser", "more.md#untested")}
    assert "require.test_hint: removed" in job.surfex("ci", "--allow-looser")


def test_a_refactor_without_surfex_passes_and_any_failing_test_fails(host):
    host.author.edit(MODULE, "queue.append(message)", "queue += [message]")
    assert host.proposed().json("ci")["ok"]
    host.author.append(TEST_FILE, "\n\ndef test_untagged():\n    assert False\n")
    assert failing(host.proposed().json("ci")) == {("failed", f"{TEST_FILE}::test_untagged")}


def test_shards_are_merged_and_a_test_that_no_job_ran_fails(host, tmp_path):
    host.author.edit(".surfex.toml", "\n[require]", f'ci_only = ["{LIMIT}"]\n[require]')
    job, files = host.proposed(), []
    for number, selection in enumerate(("not limit", "limit")):
        shard = host.job()
        shard.pytest("-k", selection)
        files += ["--merge", str(tmp_path / f"{number}.json")]
        shard.surfex("runs", "--export", files[-1])
    job.pytest()  # what a reused checkout holds does not count
    assert LIMIT in {id for _, id in failing(job.json("ci", *files[:2]))}
    assert job.json("ci", "--partial", *files[:2])["ok"]
    assert job.json("ci", *files)["ok"]


def test_a_revert_may_drop_its_pin_and_a_deletion_of_the_pin_alone_may_not(host):
    author = host.author
    author.edit(MODULE, "queue.append(message)", "queue += [message]")
    pin = f".surfex/pins/{author.json('prove')['recorded']['recording']}"
    author.commit()
    author.commit("Later")  # so that a job has to fetch the reverted commit
    host.push(host.upstream, "main")

    author.git("revert", "--no-edit", "HEAD~")
    assert "the change reverts the commit that added" in host.proposed().surfex("ci")

    author.git("reset", "--hard", "HEAD~2")
    author.git("rm", pin)
    assert "the change drops it" in host.proposed().surfex("ci", code=1)


def test_on_gitlab_a_forks_pipeline_reads_the_base_upstream_and_leaves_artifacts(host):
    host.author.surfex("mark", RECEIVING, "--needs-update", "--note", "unclear")
    host.author.commit()
    host.push(host.upstream, "main")
    host.author.git("revert", "--no-edit", "HEAD")
    fork = host.fork()
    host.push(fork)
    job = host.job(fork)
    host.set(GITLAB_CI="true", CI_PROJECT_DIR=job.path, CI_REPOSITORY_URL=fork.path)
    host.set(CI_PROJECT_PATH="newcomer/wren", CI_MERGE_REQUEST_SOURCE_PROJECT_PATH="newcomer/wren")
    host.set(CI_MERGE_REQUEST_PROJECT_PATH="team/wren", CI_MERGE_REQUEST_TARGET_BRANCH_NAME="main")
    assert "the change drops it" in job.surfex("ci", code=1)
    [annotation] = json.loads(job.read("surfex-code-quality.json"))
    assert (annotation["check_name"], annotation["severity"]) == ("Removed", "major")
    assert job.read("surfex-summary.md").startswith("## Surfex: not aligned")


def test_the_change_that_adopts_surfex_passes_and_so_does_its_merge(copy_of, monkeypatch):
    host = Host(copy_of(recipes.adopted_wren), monkeypatch)
    author = host.author
    author.git("rm", "-rq", "--cached", ".surfex", ".surfex.toml")
    before = author.git("commit-tree", "-m", "Before", author.git("write-tree"))
    author.git("reset", "-q", "--hard")
    author.git("push", "-qf", str(host.upstream.path), f"{before}:refs/heads/main")
    author.git("reset", "-q", "--soft", before)
    assert "Taken on trust by the baseline (3)" in host.proposed().surfex("ci")
    host.push(host.upstream, "main")
    result = host.job(branch="main").json("ci")
    assert (result["ok"], result["changes"]) == (True, None)


def test_a_base_that_cannot_be_found_is_an_error(host):
    job = host.proposed()
    assert "cannot fetch the base, nowhere" in job.surfex("ci", "--base", "nowhere", code=2)
    host.set(GITHUB_ACTIONS="true", GITHUB_EVENT_PATH=job.path / "spec.md")
    assert "cannot read GitHub's event" in job.surfex("ci", code=2)


def test_it_neither_reads_nor_leaves_a_cache_that_another_job_could_forge(host):
    add_peeking(host.author)
    job = host.proposed()
    assert "reproduced 1 validation" in job.surfex("ci", "--base", "origin/main")
    assert list((job.path / ".git/surfex").glob("*/cache*/*")) == []


def test_a_trusted_test_that_was_loosened_before_the_code_broke_it_leads_the_summary(
    copy_of, monkeypatch
):
    host = Host(copy_of(recipes.adopted_wren), monkeypatch)
    host.author.edit(TEST_FILE, 'wren.recv(queue) == "a"', 'wren.recv(queue) in ("a", "A")')
    host.author.surfex("prove")
    host.author.commit()
    host.author.edit(MODULE, "queue.pop(0)", "queue.pop(0).upper()")

    [loosened] = host.proposed().json("ci")["unreproduced"]

    assert loosened["why"] == "its validated version fails on today's code"


def test_an_edit_that_tests_share_is_shown_once(wren):
    wren.edit("tests/conftest.py", "    return []", "    return list()")
    wren.surfex("prove")

    shown = wren.surfex("diff", "HEAD")

    assert "Edited tests (1)" in shown
    assert "by the same edit" in shown


def test_new_text_is_shown_with_the_test_that_proved_it(wren):
    add_peeking(wren)

    added = wren.surfex("diff", "HEAD").partition("Added (1)")[2].partition("Validated")[0]

    assert "shows the next message" in added
    assert '+    assert wren.peek(["a"]) == "a"' in added
