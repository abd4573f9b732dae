"""Judging only what has changed says just what judging the whole project does."""

from collections import Counter
from random import Random

import pytest

from surfex.engine.recorder import Recorder
from surfex.engine.status import assess, judge
from surfex.model.entries import Stamp
from surfex.model.status import Checks
from surfex.workflows.editor.overlay import MemoryCache, Overlay
from surfex.workflows.run_recording import last_run, record_runs_for_commit
from surfex.workflows.runs import gather
from surfex.workspace.judging import judge_snapshot, judge_unsigned
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.reach import last_verdict
from surfex.workspace.reach.keeping import keep_verdict
from surfex.workspace.workspace import Workspace
from tests.faults.size import scaled
from tests.workspace.shop import EDITS, PAIRS, PARTS, edited, judge_in_parts, shop_in_parts
from tests.workspace.test_cache import MOVES, NOTE


@pytest.fixture
def shop(copy_of, monkeypatch):
    repo = copy_of(shop_in_parts)
    judge_in_parts(monkeypatch)
    snapshot = Workspace.open(repo.path).worktree()
    judge_snapshot(snapshot, may_keep=True)
    return repo


def lines(status):
    """So that a failure shows the line that differs."""
    summary = status.ok, status.counts, status.items, status.requirements
    return [repr(each) for each in (*status.relations, *status.findings, *summary)]


def judged_alike(snapshot):
    """The ids of the units that had to be judged."""
    graph, status = judge_snapshot(snapshot, may_keep=False)
    assert lines(status) == lines(judge(snapshot.graph(), Checks()))
    return set(graph.scan.units)


class Unsaved:
    """Edits that stay in memory, which is much quicker."""

    def __init__(self, repo):
        self.committed = Workspace.open(repo.path).worktree()

    def start_again(self):
        self.texts, self.cache = {}, MemoryCache(self.committed.cache)

    def read(self, path):
        disk = self.committed.contents
        return self.texts.get(path, disk.read(path) if path in disk else b"").decode()

    def edit(self, template, n, m):
        path, text = edited(self.read, template, n, m)
        self.texts[path] = text.encode()

    def snapshot(self):
        overlay = Overlay(self.committed.contents, self.texts)
        snapshot = ProjectSnapshot(self.committed.workspace, overlay, self.cache)
        snapshot.log_tip = self.committed.log_tip
        return snapshot

    def keep_verdict(self):
        snapshot = self.snapshot()
        graph = snapshot.graph()
        keep_verdict(snapshot, graph, assess(graph, Checks()))


def test_each_kind_of_edit_and_its_undoing_are_judged_alike(shop):
    unsaved = Unsaved(shop)
    for template in EDITS:
        unsaved.start_again()
        unsaved.edit(template, 3, 4)
        judged = judged_alike(unsaved.snapshot())
        assert "spec/tour.md#Tour" not in judged or "spec/part0.md#cost-0" not in judged, template
        unsaved.keep_verdict()
        unsaved.texts.clear()
        judged_alike(unsaved.snapshot())


def test_edits_that_matter_only_together_are_judged_alike(shop):
    unsaved = Unsaved(shop)
    for first, second in PAIRS:
        unsaved.start_again()
        for template in (first, second):
            unsaved.edit(template, 0, 1)
            judged_alike(unsaved.snapshot())
            unsaved.keep_verdict()
        del unsaved.texts[first[0].format(m=1)]
        judged_alike(unsaved.snapshot())


def test_edits_that_add_up_are_judged_alike_from_any_earlier_verdict(shop):
    random, unsaved = Random(0), Unsaved(shop)
    for _ in range(scaled(8, 600)):
        unsaved.start_again()
        for _ in range(6):
            if unsaved.texts and random.random() < 0.2:
                del unsaved.texts[random.choice(list(unsaved.texts))]
            else:
                unsaved.edit(random.choice(EDITS), *random.sample(PARTS, 2))
            judged_alike(unsaved.snapshot())
            if random.random() < 0.3:
                unsaved.keep_verdict()


def test_a_function_that_every_test_calls_does_not_bring_them_all_into_reach(shop):
    shop.edit("shop/part0.py", "_same(", "_same(0 + ")

    judged = judged_alike(Workspace.open(shop.path).worktree())

    assert {id.partition("#")[0] for id in judged} == {"spec/part0.md", "spec/audit.md"}


def test_with_too_much_in_reach_the_whole_project_is_judged(shop, monkeypatch):
    monkeypatch.setattr(last_verdict, "most_reached", lambda scan: 20)
    shop.edit("shop/shared.py", "int(", "+int(")
    snapshot = Workspace.open(shop.path).worktree()

    assert judged_alike(snapshot) == snapshot.scan.units.keys()


@pytest.mark.parametrize("piece", ["0", "units"])
def test_a_lost_piece_of_the_last_verdict_costs_only_time(shop, piece):
    workspace = Workspace.open(shop.path)
    (workspace.cache.folder / f"verdict-{piece}").unlink()
    shop.edit("spec/part0.md", "is 0", "is 9")

    assert judged_alike(workspace.worktree()) == workspace.worktree().scan.units.keys()
    shop.surfex("status", code=1)
    assert judged_alike(workspace.worktree()) < workspace.worktree().scan.units.keys()


def records_alike(repo):
    """Whether the commit hook could record from a part of the project."""
    snapshot, stamp = Workspace.open(repo.path).worktree(), Stamp("", "", None)
    jobs = gather(snapshot)
    whole = Recorder(snapshot.graph(), stamp)
    with snapshot.recorder(stamp, only_tests=last_run(jobs)) as part:
        assert record_runs_for_commit(snapshot, part, jobs) == record_runs_for_commit(
            snapshot, whole, jobs
        )
    assert (part.entries, part.result) == (whole.entries, whole.result)
    assert judge_unsigned(snapshot, part) == judge(whole.graph, Checks())
    return part.graph.scan is not snapshot.scan and bool(part.entries)


def test_a_run_is_recorded_alike_and_retires_the_excuse_of_code_that_it_now_shows_at_work(shop):
    shop.edit("spec/free.md", "nothing.", "nothing, by `shop.part2.wire`.")
    shop.surfex("confirm", "free", NOTE)
    shop.edit("shop/shared.py", "return 0", "from shop import part2\n    return 2 + part2.wire()")
    shop.pytest("tests/test_free.py")

    assert records_alike(shop)
    shop.surfex("prove")
    assert shop.states()["excuses", "plumbing", "shop.part2.wire"] == "retired"


def test_a_recording_by_an_unlisted_key_is_not_taken_on_trust(shop, home):
    for key in home.rglob("*surfex*/*"):
        key.unlink()
    signers = shop.read(".surfex/allowed_signers")
    shop.surfex("init")
    shop.surfex("retire", "shop.part0.fee", "cost-0", "--type=implements", NOTE)
    shop.write({".surfex/allowed_signers": signers})

    judged_alike(Workspace.open(shop.path).worktree())
    assert shop.flagged("untrusted")


RECORDINGS = [
    ("suggest", "--accept"),
    ("confirm", "--evidence"),
    ("confirm", "cost-{n}", NOTE),
    ("relate", "cost-{n}", "later-{m}", "--type=depends_on", NOTE),
    ("relate", "shop.shared.cents", "cost-{n}", "--type=implements"),
    ("relate", "shop.shared.gone", "later-{n}", "--type=implements", "--planned"),
    ("retire", "shop.part{n}.fee", "cost-{n}", "--type=implements", NOTE),
    ("retire", "tests/test_part{n}.py::test_hint", "hint-{n}", "--type=verifies", NOTE),
    ("retire", "tests/test_free.py::test_free", "shop.shared.once", "--type=tests", NOTE),
    ("validate", "--inspection", "audit", "shop.part{n}.spare", NOTE),
    ("mark", "cost-{n}", "--needs-update", NOTE),
    ("log", "--discard"),
]
GIT = [
    *MOVES,
    ("mv", "spec/part{n}.md", "spec/moved{n}.md"),
    ("mv", "tests/test_part{n}.py", "tests/test_moved{n}.py"),
    ("rm", "--force", "shop/twin.py", "tests/test_free.py"),
]
SETTINGS = [
    (".surfex.toml", '"trust"', '"reevaluate"'),
    (".surfex.toml", "requirement =", 'code = ["implements", "excuses"]\nrequirement ='),
    (".surfex.toml", "adoption", 'triangle = "fail"\nadoption'),
    (".surfex/allowed_signers", "tester@", "#ester@"),
]


def edit(repo, random, n, m):
    def read(path):
        return repo.read(path) if (repo.path / path).exists() else ""

    path, text = edited(read, random.choice(EDITS), n, m)
    repo.write({path: text.encode()})


def refactor_and_test(repo, random, n, m):
    repo.edit(f"shop/part{n}.py", "_same(", "_same(0 + ")
    repo.pytest("-k", f"part{n}", code=None)
    records_alike(repo)
    repo.surfex("confirm", "--evidence", code=None)


def record(repo, random, n, m):
    repo.surfex(*(word.format(n=n, m=m) for word in random.choice(RECORDINGS)), code=None)


def use_git(repo, random, n, m):
    repo.git(*(word.format(n=n) for word in random.choice(GIT)), code=None)


def commit(repo, random, n, m):
    repo.commit()


def configure(repo, random, n, m):
    file, *texts = random.choice(SETTINGS)
    repo.edit(file, *(texts[::-1] if texts[1] in repo.read(file) else texts))


WEIGHTS = {edit: 6, record: 6, use_git: 4, commit: 3, configure: 1, refactor_and_test: scaled(0, 3)}


@pytest.mark.parametrize("seed", range(scaled(1, 12)))
def test_the_worktree_and_the_index_are_judged_alike_after_recordings_and_merges(shop, seed):
    random, workspace, counts = Random(seed), Workspace.open(shop.path), Counter()
    shop.commit("Leave something to revert, other than the whole project")
    shop.git("branch", "side")
    for action in random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=scaled(20, 40)):
        action(shop, random, *random.sample(PARTS, 2))
        snapshot = random.choice([workspace.worktree, workspace.staged])()
        graph, status = judge_snapshot(snapshot, may_keep=True)
        assert status == judge(snapshot.graph(), Checks())
        counts["in part" if graph.scan is not snapshot.scan else "whole"] += 1
    assert counts["in part"], counts
