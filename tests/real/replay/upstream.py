"""The upstream repository: its commits, and what each did to the labelled tests and texts."""

import re
import subprocess

from tests.real.replay.tags import labels_of, sections, tests_in


def git(folder, *arguments, input=None):
    command = ["git", "-C", folder, *arguments]
    return subprocess.run(command, input=input, stdout=subprocess.PIPE, check=True).stdout


class Upstream:
    def __init__(self, project, source, folder):
        self.project, self.folder = project, folder
        if not folder.exists():
            subprocess.run(["git", "clone", "-q", "--bare", "--shared", source, folder], check=True)

    def commits(self):
        """The id and subject of each commit to replay, oldest first."""
        span = f"{self.project.base}..{self.project.last}"
        options = ("--first-parent", "--reverse", "--format=%H %s")
        listed = git(self.folder, "log", *options, span, "--", *self.project.watched)
        return [line.split(" ", 1) for line in listed.decode().splitlines()]

    def text(self, commit, path):
        if not git(self.folder, "ls-tree", commit, path):
            return ""
        return git(self.folder, "show", f"{commit}:{path}").decode()

    def changed(self, old, new, kinds):
        options = ("--name-only", "--no-renames", "-z", f"--diff-filter={kinds}")
        return git(self.folder, "diff", *options, old, new).decode().split("\0")[:-1]

    def copy(self, commit, paths, work):
        if paths:
            git(self.folder, f"--work-tree={work}", "checkout", "-q", commit, "--", *paths)

    def causes(self, old, new, spellings):
        """What could make a question fair: the labelled texts and tests that differ."""
        touched, causes = self.changed(old, new, "AMD"), []
        labels = [label for labels in self.project.labels.values() for label in labels]
        used = {re.split("[#/]", spellings.get(label, label))[-1] for label in labels} - {""}
        for path in set(touched) & set(self.project.docs):
            before, after = (sections(self.text(commit, path)) for commit in (old, new))
            causes += [f"text: {name}" for name in used if before.get(name) != after.get(name)]
        for path in set(touched) & set(self.project.labels):
            before, after = (self._labelled(commit, path) for commit in (old, new))
            causes += [f"new test: {name}" for name in after.keys() - before.keys()]
            causes += [f"test gone: {name}" for name in before.keys() - after.keys()]
            kept = before.keys() & after.keys()
            causes += [f"test edited: {name}" for name in kept if before[name] != after[name]]
        return sorted(causes)

    def _labelled(self, commit, path):
        tests = tests_in(path, self.text(commit, path))
        return {name: code for name, _, code in tests if labels_of(name, self.project.labels[path])}
