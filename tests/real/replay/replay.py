"""Adopts a project, then takes its commits one by one. It goes on from where it last stopped."""

import json
import os
import shutil
import subprocess
import sys

from tests.real.replay.growth import footprint_sizes, growth, log_tip
from tests.real.replay.maintainer import Maintainer
from tests.real.replay.questions import own_causes
from tests.real.replay.tags import tagged, tags_in
from tests.real.replay.upstream import git

# Bytecode spares each run a compilation, and the rest would point at the caller's own project.
UNSET = ("PYTHONDONTWRITEBYTECODE", "PYTHONPATH", "VIRTUAL_ENV", "CI", "XDG_CONFIG_HOME")


def environment(folder, *packages):
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", *packages], check=True)
    return folder


class Replay:
    def __init__(self, project, upstream, folder, program, installed=None):
        self.project, self.upstream, self.folder = project, upstream, folder
        self.installed = installed  # the project's own packages: a venv, or a node_modules
        self.work, self.results = folder / "work", folder / "results.json"
        self.rows = json.loads(self.results.read_text()) if self.results.exists() else []
        self.variables = self._variables(program)

    def _variables(self, program):
        """A home of its own, and of Surfex's environment only the program, as pipx gives."""
        home, bin = self.folder / "home", self.folder / "bin"
        for each in (home, bin, self.folder / "transcripts"):
            each.mkdir(exist_ok=True)
        (home / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.invalid\n")
        (bin / "git-surfex").unlink(missing_ok=True)
        (bin / "git-surfex").symlink_to(program)
        variables = {name: value for name, value in os.environ.items() if name not in UNSET}
        variables |= {"HOME": str(home), "PATH": f"{bin}{os.pathsep}{os.environ['PATH']}"}
        if self.installed and self.installed.name != "node_modules":
            variables["VIRTUAL_ENV"] = str(self.installed)
        return variables | self.project.variables

    def steps(self, redo_from=None):
        """Yield the row of each commit as it goes through; the adoption is row 0."""
        del self.rows[len(self.rows) if redo_from is None else redo_from :]
        if self.rows:
            self._rewind(self.rows[-1])
        commits = [(self.project.base, "Adopt Surfex"), *self.upstream.commits()]
        for commit, subject in commits[len(self.rows) :]:
            self.rows.append(self._step(commit, subject))
            self.results.write_text(json.dumps(self.rows, indent=1))
            yield self.rows[-1]

    def _rewind(self, row):
        """Drop all that an attempt at a later commit left, its stored runs too."""
        if git(self.work, "status", "--porcelain") or self._head() != row["head"]:
            git(self.work, "reset", "-q", "--hard", row["head"])
            git(self.work, "clean", "-qfd")
            git(self.work, "update-ref", "refs/surfex/log", row["log"])
            shutil.rmtree(self.work / ".git/surfex/root/runs", ignore_errors=True)

    def _head(self):
        return git(self.work, "rev-parse", "HEAD").decode().strip()

    def _step(self, commit, subject):
        transcript = self.folder / f"transcripts/{len(self.rows):02}.txt"
        transcript.write_text(f"{commit} {subject}\n\n")
        maintainer, started = Maintainer(self.work, self.variables, transcript), cpu_seconds()
        first = {"log": "", "spellings": dict.fromkeys(self.project.postponed, "")}
        last = self.rows[-1] if self.rows else first
        spellings = last["spellings"] | self.project.retagged.get(commit, {})
        if self.rows:
            self._take(last["commit"], commit, spellings)
        else:
            self._adopt(maintainer, spellings)
        written = self._tags()
        maintainer.commit(subject)
        seconds = cpu_seconds() - started
        rewritten = {old: new for old, new in zip(written, self._tags(), strict=True) if old != new}
        earlier = {label: rewritten.get(tag, tag) for label, tag in spellings.items()}
        spellings = rewritten | earlier
        causes = self.upstream.causes(last["commit"], commit, spellings) if self.rows else []
        for question in maintainer.questions:
            question["causes"] = own_causes(question, causes)
        return {
            "number": len(self.rows),
            "commit": commit,
            "subject": subject,
            "causes": causes,
            "commands": maintainer.commands,
            "questions": maintainer.questions,
            "tags": len(written),
            "growth": growth(self.work, last["log"]),
            "footprints": footprint_sizes(self.work),
            "seconds": round(seconds, 1),
            "head": self._head(),
            "log": log_tip(self.work),
            "spellings": spellings,
        }

    def _adopt(self, maintainer, spellings):
        shutil.rmtree(self.work, ignore_errors=True)
        for name in ("", *self.project.folders):
            (self.work / name).mkdir(parents=True)
        self.upstream.copy(self.project.base, ["."], self.work)
        if self.installed and self.installed.name == "node_modules":
            shutil.copytree(self.installed, self.work / "node_modules", symlinks=True)
        for path, text in self.project.appended.items():
            (self.work / path).write_text((self.work / path).read_text() + text)
        maintainer.run("git", "init", "-q", "-b", "main", check=True)
        maintainer.commit("Upstream")
        self._tag(self.project.labels, spellings)
        config = self.work / ".surfex.toml"
        if self.project.config:
            config.write_text(self.project.config)
        maintainer.run("git", "surfex", "init", check=True)
        config.write_text(f'adoption = "trust"\n{config.read_text()}')
        only_tagged = self.variables | {"PYTEST_ADDOPTS": f"-m verifies {self._pytest_options()}"}
        Maintainer(self.work, only_tagged, maintainer.transcript).run("git", "surfex", "test")
        note = "an established suite"
        maintainer.run("git", "surfex", "baseline", "--partial", "--note", note, check=True)

    def _pytest_options(self):
        return self.project.variables.get("PYTEST_ADDOPTS", "")

    def _take(self, old, new, spellings):
        """Make upstream's change in the worktree, keeping the tags and what `init` wrote."""
        for path in self.upstream.changed(old, new, "D"):
            (self.work / path).unlink(missing_ok=True)
        changed = self.upstream.changed(old, new, "AMT")
        if new in self.project.retagged:
            changed = sorted({*changed, *self.project.labels})
        ours = ("pyproject.toml", "pytest.ini", *self.project.appended)
        settings = [path for path in changed if path in ours]
        for path in settings:
            self._merge(path, old, new)
        self.upstream.copy(new, [path for path in changed if path not in settings], self.work)
        self._tag([path for path in changed if path in self.project.labels], spellings)

    def _merge(self, path, old, new):
        sides = [self.folder / "old", self.folder / "new"]
        for side, commit in zip(sides, (old, new), strict=True):
            side.write_text(self.upstream.text(commit, path))
        git(self.work, "merge-file", "--union", path, *sides)

    def _tag(self, paths, spellings):
        for path in paths:
            if (file := self.work / path).exists():
                labels = self.project.labels[path]
                file.write_text(tagged(path, file.read_text(), labels, spellings))

    def _tags(self):
        files = [self.work / path for path in self.project.labels]
        return [tag for file in files if file.exists() for tag in tags_in(file.read_text())]


def cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system
