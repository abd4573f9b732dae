"""After any edits, renames and merges, doing what `next:` says leads out."""

import re
import shlex
from collections import Counter
from random import Random

import pytest

from tests.engine.program import CODE, LEAVES, TEST_FILE, UNITS, Program
from tests.faults.size import scaled

SCAFFOLD = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "machine.py": "ELSEWHERE = False\n",
}
RENAMES = {
    "function": [
        (CODE, "def fee", "def charge"),
        *((f, "shop.fee", "shop.charge") for f in (TEST_FILE, "spec.md")),
    ],
    "heading": [("spec.md", "{#tax}", "{#duty}"), (TEST_FILE, "'tax'", "'duty'")],
    "helper": [(CODE, "callee", "helper")],
}


def adopted_program(repo):
    repo.write({**SCAFFOLD, **Program().files})
    repo.surfex("init")
    repo.surfex("hooks", "uninstall")
    repo.pytest()
    repo.surfex("baseline", "--note", "trusted")
    repo.commit()


class Walk:
    def __init__(self, repo, random):
        self.repo, self.random = repo, random
        self.program, self.renamed, self.commands = Program(), set(), Counter()

    def write(self):
        files = {path: text for path, text in self.program.files.items() if path != ".surfex.toml"}
        for path, old, new in (edit for name in self.renamed for edit in RENAMES[name]):
            files[path] = files[path].replace(old, new)
        self.repo.write(files)

    def edit(self):
        program, choose = self.program, self.random.choice
        leaf, name, unit = choose([*LEAVES]), choose([*program.checks]), choose(UNITS)
        (value, style), check = program.values[leaf], program.checks[name]
        self.program = choose(
            [
                program.with_("values", leaf, (value, style + 1)),
                program.with_("values", leaf, (3 - value, style)),
                program.with_("uses", check.calls, (leaf, choose([*LEAVES]))),
                program.with_("texts", unit, program.texts[unit] + 1),
                program.with_check(name, style=check.style + 1),
                program.with_check(name, renamed=not check.renamed),
                program.with_check(name, present=not check.present),
                program.with_check(name, tags=(unit,)),
            ]
        )
        if self.random.random() < 0.25:
            self.renamed ^= {choose([*RENAMES])}

    def make_the_tests_pass(self):
        for name, check in self.program.checks.items():
            total = sum(self.program.values[leaf][0] for leaf in self.program.uses[check.calls])
            self.program = self.program.with_check(name, expects=total)

    def change(self):
        for _ in range(self.random.randint(1, 3)):
            self.edit()
        self.settle()

    def settle(self):
        self.write()
        if not self.follow():
            self.make_the_tests_pass()
            self.write()
            assert self.follow()
        self.repo.commit()

    def merge(self):
        repo, fork, names = self.repo, self.program, set(self.renamed)
        repo.git("switch", "-C", "side")
        self.change()
        theirs, self.program, self.renamed = self.program, fork, names
        repo.git("switch", "main")
        self.change()
        repo.git("merge", "--no-commit", "-X", "ours", "side")
        self.program = self.program.merged(theirs, fork)
        self.settle()

    def follow(self):
        """Whether it ends green. If not, it has ended at a test that really fails."""
        first, tried = self._problems(), set()
        while problems := self._problems():
            assert len(problems) <= len(first), (first, problems)
            said = self.repo.surfex("status", "--all", code=1)
            if "fix that first" in said:
                present = [name for name, check in self.program.checks.items() if check.present]
                assert not all(map(self.program.passes, present)), said
                return False
            found = re.search(r"(?:keep it|next): git surfex (.*)", said)
            assert found, said
            assert (found[1], *problems) not in tried, said
            tried.add((found[1], *problems))
            arguments = shlex.split(found[1].replace("…", "it still holds"))
            self.repo.surfex(*arguments, code=None if arguments[0] == "prove" else 0)
            self.commands[arguments[0]] += 1
        return True

    def _problems(self):
        status = self.repo.json("status")
        relations = [
            (it["state"], it["type"], *(e["id"] for e in it["ends"]))
            for it in status["relations"]
            if it["fails"]
        ]
        return sorted(
            [*relations, *((it["flag"], it["id"]) for it in status["findings"] if it["fails"])]
        )


@pytest.mark.verifies("next")
@pytest.mark.parametrize("seed", range(scaled(2, 40)))
def test_following_next_ends_green_or_at_a_failing_test(copy_of, seed):
    walk = Walk(copy_of(adopted_program), Random(seed))
    for _ in range(scaled(1, 2)):
        walk.change()
        walk.merge()
    walk.repo.surfex("status", "--verify")
    assert walk.commands["prove"]
