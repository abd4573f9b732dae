"""Edits that break a tagged test must be blocked, and must make each test that they break due."""

import json
import statistics
from collections import Counter

from tests.real.seeded.changes import seeded

WHOLE_SUITE_EVERY = 10


class Results:
    """What has been found for each edit. It is kept in a file, so that a later run goes on."""

    def __init__(self, path):
        self._path = path
        path.touch()
        self._found = dict(map(json.loads, path.read_text().splitlines()))

    def of(self, edit, find):
        key = f"{edit.path}:{edit.what}"
        if key not in self._found:
            self._found[key] = find()
            with self._path.open("a") as file:
                print(json.dumps([key, self._found[key]]), file=file)
        return self._found[key]


def breaking_edits(clone, count):
    """Each with the first test, or file, that fails under plain pytest."""
    project, found = clone.suite.project, []
    results = Results(project.home / f"{project.name}.failures")
    for edit in seeded(clone.suite):
        if len(found) == count:
            break
        if (failing := results.of(edit, lambda edit=edit: _first_failure(clone, edit))) is not None:
            found.append((edit, failing))
            yield found[-1]


def _first_failure(clone, edit):
    with clone.edited(edit.path, edit.content):
        ran = clone.pytest("-x", *clone.suite.files, only=clone.tagged)
    if not ran or ran["code"] == 0:
        return None
    return ran["failed"][0] if ran["failed"] else ""  # conftest.py could not be imported


def check_edits(clone, edits):
    assert not _blocks_a_comment(clone), "the hook blocks a commit that changes nothing"
    results, verdicts = Results(clone.root.with_suffix(".verdicts")), []
    for number, (edit, failing) in enumerate(edits):
        trial = Trial(clone, edit, failing, whole=number % WHOLE_SUITE_EVERY == 0)
        verdicts.append({"edit": edit, "failing": failing} | results.of(edit, trial.verdict))
    return verdicts


def _blocks_a_comment(clone):
    path = clone.suite.project.code_files[0]
    with clone.edited(path, clone.suite.project.files[path] + b"# A comment.\n"):
        blocked = clone.is_commit_blocked()
    clone.reset()
    return blocked


class Trial:
    def __init__(self, clone, edit, failing, whole):
        self._clone, self._edit, self._failing, self._whole = clone, edit, failing, whole

    def verdict(self):
        clone, verdict = self._clone, {}
        with clone.edited(self._edit.path, self._edit.content):
            if clone.install.has_footprints:
                verdict = self._due()
            verdict["before"] = clone.is_commit_blocked()
            verdict["after"] = verdict["before"] and self._is_blocked_after_a_run()
            if clone.install.has_footprints:
                verdict["cleared"] = self._failing in clone.tagged - clone.due()
        if verdict.get("missed"):  # the control: those that also fail without the edit
            verdict["flaky"] = clone.pytest(*clone.suite.files, only=verdict["others"])["failed"]
        verdict.pop("others", None)
        clone.reset()
        return verdict

    def _due(self):
        """Run the tests that are not due. A file that can't be collected fails all of its own."""
        clone, due = self._clone, self._clone.due()
        others, missed = sorted(clone.tagged - due), set()
        if others:
            ran = clone.pytest(*sorted({id.partition("::")[0] for id in others}), only=others)
            missed = set(others) if not ran or ran["code"] > 1 else set(ran["failed"])
        missed |= {self._failing}.intersection(others)
        return {"share": len(due) / len(clone.tagged), "missed": sorted(missed), "others": others}

    def _is_blocked_after_a_run(self):
        clone, file = self._clone, self._failing.partition("::")[0]
        chosen = clone.suite.files if self._whole or not file else ["-x", file]
        ran = clone.pytest("-p", "surfex", *chosen)
        assert ran["code"] != 0, f"{self._edit[:3]} no longer fails:\n{ran['output']}"
        if clone.install.has_footprints:
            assert "surfex: stored" in ran["output"], (self._edit[:3], ran["output"])
        clone.surfex("confirm", "--evidence")
        return clone.is_commit_blocked()


def figures(verdicts):
    yield "edits that break a tagged test", dict(Counter(v["edit"].place for v in verdicts))
    yield "of those, at collection", sum("::" not in each["failing"] for each in verdicts)
    yield "blocked before any run", sum(each["before"] for each in verdicts)
    yield "blocked again after confirm --evidence", sum(each["after"] for each in verdicts)
    if "share" not in verdicts[0]:
        return
    yield "FAULT: let through", [each["edit"][:3] for each in verdicts if not each["after"]]
    missed = [
        (*each["edit"][:3], tests)
        for each in verdicts
        if (tests := sorted({*each["missed"]} - {*each.get("flaky", ())}))
    ]
    yield "FAULT: a failing test was not due", missed
    yield "FAULT: it was not due after its run", [v["edit"][:3] for v in verdicts if v["cleared"]]
    yield "a test failed without the edit too", [v["flaky"] for v in verdicts if v.get("flaky")]
    yield "share of tests due, median", f"{statistics.median(v['share'] for v in verdicts):.0%}"
    yield "edits that made every test due", sum(each["share"] == 1 for each in verdicts)
