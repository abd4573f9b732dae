"""Three clones doing anything at all: nothing is lost, nothing leaks, and all agree."""

import shutil

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)

from tests.faults.size import scaled
from tests.team.clones import Team

clones = st.sampled_from(range(3))
pairs = st.sampled_from(["ab", "cd"])


class Teamwork(RuleBasedStateMachine):
    """Each clone works on a branch of its own, and on one that it never pushes."""

    def __init__(self, folder):
        super().__init__()
        shutil.rmtree(folder, ignore_errors=True)
        self.team = Team.create(folder)
        self.remote = self.team.remote
        self.clones = [self.team.ours, self.team.clone("one"), self.team.clone("two")]
        self.held = [set() for _ in self.clones]  # what each clone has ever had
        self.includes = {}  # for each recording, itself and the uncommitted ones that it replaced
        self.public = set()
        self.pushed = []
        for number, clone in enumerate(self.clones):
            clone.switch("--create", f"work{number}")

    def _record(self, number, pair, retire):
        clone, before = self.clones[number], self.clones[number].pins()
        command = "retire" if retire else "relate"
        ends = [f"spec.md#{end}" for end in pair]
        clone.surfex(command, *ends, "--type=depends_on", f"--note={len(self.includes)}", code=None)
        after = clone.pins()
        for recording in after - before:  # a refusal, as of a conflicted relation, adds none
            self.includes[recording] = {recording}.union(
                *(self.includes[id] for id in before - after)
            )
            self.held[number].add(recording)

    @rule(number=clones, pair=pairs, retire=st.booleans())
    def record(self, number, pair, retire):
        self._record(number, pair, retire)

    @rule(number=clones)
    def commit(self, number):
        self.clones[number].commit()

    @rule(number=clones)
    def work_in_private(self, number):
        clone = self.clones[number]
        clone.commit()
        clone.switch("--force-create", "private")
        self._record(number, "ef", retire=False)
        clone.commit("Private")
        clone.surfex("hooks", "run", "post-commit")
        clone.switch("-")

    @rule(number=clones, by_hook=st.booleans())
    def push(self, number, by_hook):
        clone, ref = self.clones[number], f"refs/heads/work{number}"
        clone.commit()
        if by_hook:
            old = self.remote.git("rev-parse", "--quiet", "--verify", ref, code=None) or "0" * 40
            url, line = self.remote.path.as_uri(), f"{ref} {clone.head()} {ref} {old}\n"
            clone.surfex("hooks", "run", "pre-push", "origin", url, input=line)
        else:
            clone.surfex("push")
        clone.git("push", "--force", "origin", ref)
        self.pushed.append(clone.head())
        pins = clone.git("log", "-m", "--format=", "--name-only", "--", ".surfex/pins").split()
        self.public = self.public.union(*(self.includes[path[-40:]] for path in pins))

    @rule(number=clones)
    def fetch(self, number):
        self.clones[number].git("fetch")
        self.clones[number].surfex("fetch")
        self.held[number] |= self.public

    @rule(number=clones, other=clones, how=st.sampled_from(["merge", "rebase", "merge --squash"]))
    def join(self, number, other, how):
        """No way of joining gives a text conflict, so git must succeed."""
        clone = self.clones[number]
        self.push(other, by_hook=True)
        self.fetch(number)
        clone.commit()
        clone.git(*how.split(), f"origin/work{other}")
        clone.commit()

    @rule(number=clones)
    def revert(self, number):
        clone = self.clones[number]
        clone.commit()
        if latest := clone.git("rev-list", "-1", "--no-merges", "HEAD", "--", ".surfex/pins"):
            clone.git("revert", "--no-commit", latest)
            clone.commit("Revert")

    @rule(number=clones)
    def collect_garbage(self, number):
        self.clones[number].git("reflog", "expire", "--expire=now", "--all")
        self.clones[number].git("gc", "--prune=now")
        self.remote.git("gc", "--prune=now")

    @invariant()
    def the_remote_has_what_was_pushed_and_no_more(self):
        assert self.remote.kept() == self.public
        private = "\n".join(self.includes.keys() - self.public)
        answers = self.remote.git("cat-file", "--batch-check", input=private).splitlines()
        assert all(answer.endswith("missing") for answer in answers)

    @invariant()
    def no_clone_loses_a_recording(self):
        assert all(held <= clone.kept() for held, clone in zip(self.held, self.clones, strict=True))

    def teardown(self):
        """A pushed commit has one status and one note, on every clone."""
        branches = self.remote.git("for-each-ref", "--format=%(objectname)", "refs/heads/work*")
        for number in range(len(self.clones)):
            self.fetch(number)
        for commit in branches.split():
            views = [
                (
                    clone.json("status", "--all", "--rev", commit),
                    clone.git("log", "--notes=surfex", commit),
                )
                for clone in self.clones
            ]
            assert views[0] == views[1] == views[2]
        assert "Private" not in self.remote.git("log", "--all", "--format=%s")


@pytest.mark.timeout(scaled(300, 3600))
def test_any_sequence_of_teamwork_keeps_the_promises(tmp_path):
    examples, steps = scaled((4, 14), (30, 30))
    brief = settings(max_examples=examples, stateful_step_count=steps, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Teamwork(tmp_path / "team"), settings=brief)
