"""Any edits, runs, commands and merges: whatever is current was earned, in any order of entries."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from surfex.engine import ids
from surfex.engine.ledger import fold
from surfex.engine.record import adoption, by_hand, conflicts, renames, reviews, suggest
from surfex.engine.status import judge
from surfex.model.errors import SurfexError
from surfex.model.status import Checks
from tests.engine.world import CODE, NAMES, TESTS, UNITS, World
from tests.faults.size import scaled

STEPS = 60


class Diary:
    """The oracle: what was really done, by version. It never reads the log."""

    def __init__(self):
        self.reds = []  # (test, all the code)
        self.passed = set()  # tests
        self.greens = set()  # (test, code that it exercised)
        self.words = set()  # (basis, test, a unit's version and those around it)
        self.reviewed = set()  # (code, unit)
        self.proven = set()  # (basis, test)

    def ran(self, run):
        for result in run.results:
            test, exercised = result.version, {id: run.code[id] for id in result.exercised}
            if result.outcome == "failed":
                self.reds.append((test, run.code))
                self.words |= {("evidence", test, lineage) for lineage in result.units.values()}
            elif result.outcome == "passed":
                self.passed.add(test)
                self.greens |= {(test, code) for code in exercised.values()}
                if any(red == test and exercised.items() - then.items() for red, then in self.reds):
                    self.proven.add(("evidence", test))

    def review(self, test, lineage, code):
        self.words.add(("review", test, lineage))
        exercised = [each for each in code if (test, each) in self.greens]
        self.reviewed |= {(each, unit) for each in exercised for unit in lineage}

    def judgement(self, test, lineage):
        """It counts only for a test that was validated against some text of that unit."""
        unit = _name(lineage[0])
        if any(by == test and _name(seen[0]) == unit for _, by, seen in self.words):
            self.words.add(("judgement", test, lineage))

    def baseline(self, test, lineages):
        if test in self.passed:
            self.proven.add(("baseline", test))
            self.words |= {("baseline", test, lineage) for lineage in lineages}

    def bears_out(self, type, basis, source, unit):
        if type == "verifies":
            bases = {given for given, by, seen in self.words if (by, seen[0]) == (source, unit)}
            left_baseline = "baseline" in bases and ("evidence", source) in self.proven
            return basis in bases or (basis == "evidence" and left_baseline)
        if basis == "review":
            return (source, unit) in self.reviewed
        return any(
            unit in seen and (basis, test) in self.proven and (test, source) in self.greens
            for _, test, seen in self.words
        )


def _name(version):
    return version.partition(":")[0]


class Developer:
    """Does anything at all. A refused command raises `SurfexError`."""

    def __init__(self, random):
        self.random, self.world, self.diary = random, World(), Diary()
        self.other_branch = {}

    def _any(self, choices):
        choices = list(choices)
        if not choices:
            raise SurfexError("there is none")
        choice = self.random.choice(choices)
        note(f"  {choice}")
        return choice

    def _source(self, names=NAMES):
        return self.world.sources[self._any(names)]

    def _link(self):
        links = self.world.graph().links
        return links[self._any(sorted(links))]

    def _record(self, command, *arguments):
        recorded = self.world.record(command, *arguments)
        assert _states(recorded.graph) == _states(self.world.graph())
        return recorded.entries

    def edit(self):
        self._source().draft = self._any(range(3))

    def edit_code(self):
        self._source(CODE).draft = self._any(range(3))

    def reword(self):
        self._source(UNITS).draft = self._any(range(3))
        self.loop()

    def rename(self):
        self._source().renamed ^= True

    def delete(self):
        self._source().present = False

    def restore(self):
        for source in self.world.sources.values():
            source.present = True
        self.world.deviating.clear()

    def retag(self):
        self.world.tags[self._any(TESTS)] ^= {self._any(UNITS)}

    def deviate(self):
        self.world.deviating.add(self._any(TESTS))

    def _run(self, outcomes):
        self.world.run(outcomes)
        self.diary.ran(self.world.runs[-1])

    def run_all(self):
        self._run(dict.fromkeys(TESTS, "passed"))

    def run_one(self):
        self._run({self._any(TESTS): self._any(["failed", "failed", "passed", "error", "skipped"])})

    def lose_runs(self):
        self.world.runs = []

    def loop(self):
        self.run_all()
        self.confirm_evidence()

    def go_from_red_to_green(self):
        self._run(dict.fromkeys(TESTS, "failed"))
        self.edit_code()
        self.loop()

    def confirm_evidence(self):
        self._record(suggest.confirm_evidence)
        assert self._record(suggest.confirm_evidence) == []

    def suggest(self):
        self._record(suggest.suggest)
        assert self._record(suggest.suggest) == []

    def validate(self):
        scan = self.world.scan()
        test, unit = ids.test(scan, self._source(TESTS).id), ids.unit(scan, self._source(UNITS).id)
        self._record(reviews.validate, test, unit)
        self.diary.review(test.version, scan.lineage(unit), scan.code_versions.values())

    def confirm(self):
        link, scan = self._link(), self.world.scan()
        by_hand.refuse_code_by_hand(link.type)
        self._record(by_hand.confirm, link)
        if link.type == "verifies":
            lineage = scan.lineage(scan.units[link.target])
            self.diary.judgement(scan.tests[link.source].version, lineage)

    def baseline(self):
        self._record(adoption.baseline, False, self._any([False, True]))
        scan = self.world.scan()
        for test in scan.tests.values():
            lineages = [scan.lineage(scan.units[id]) for id in scan.declared(test)]
            self.diary.baseline(test.version, lineages)

    def migrate(self):
        self._record(adoption.migrate, None)

    def relate(self):
        type, sources = self._any([("implements", CODE), ("verifies", list(TESTS))])
        pair = self._source(sources).id, self._source(UNITS).id
        self._record(by_hand.relate, type, *ids.new_ends(self.world.scan(), *pair, type, True))

    def retire(self):
        type, *pair = self._link().key
        self._record(lambda recorder, _: by_hand.retire(recorder, *pair, type))

    def move(self):
        """Rename an item, then move it onto any of its kind, not only the one that it became."""
        source = self._source()
        old = ids.logged_end(self.world.graph(), source.id)
        source.renamed ^= True
        items = self.world.scan().by_kind[old.kind]
        moves = renames.with_members(self.world.graph(), old, items[self._any(items)])
        self._record(lambda recorder, _: renames.move(recorder, moves))

    def resolve(self):
        link = self._any(conflicts.conflicts(self.world.graph()))
        tip = self._any(link.tips)
        self._record(lambda recorder, _: conflicts.settle(recorder, tip))

    def switch(self):
        view, self.other_branch = self.other_branch, self.world.view
        self.world.see(view)

    def merge(self):
        self.world.see(self.world.view | self.other_branch)
        self.other_branch = self.world.view

    def revert(self):
        gone = self._any(self.world.view)
        self.world.see({id: kept for id, kept in self.world.view.items() if id != gone})


ACTIONS = [
    *[name for name in vars(Developer) if not name.startswith("_")],
    *["loop", "run_one", "edit_code", "reword", "validate", "confirm", "restore"] * 2,
]


def _states(graph):
    return {key: (link.state, link.basis) for key, link in graph.links.items()}


def _earned(world, diary):
    """The type and basis of each current claim, which the diary must bear out."""
    graph = world.graph()
    for link in (*graph.of_type("implements"), *graph.of_type("verifies")):
        if link.state == "current":
            today = [graph.item(end).version for end in link.tip.ends]
            assert diary.bears_out(link.type, link.basis, *today), link.tip
            yield link.type, link.basis


def _shuffled(recordings, random):
    mixed = [replace(r, entries=random.sample(r.entries, len(r.entries))) for r in recordings]
    return random.sample(mixed, len(mixed))


def _verdict(world, ledger):
    return judge(world.graph(ledger), Checks(all=True, evidence=True), [world.runs])


@pytest.mark.timeout(scaled(300, 3600))
def test_whatever_is_current_was_earned_and_no_order_or_repetition_matters():
    seen = Counter()

    @settings(max_examples=scaled(60, 1_000))
    @given(st.integers())
    def work(seed):
        random = Random(seed)
        developer = Developer(random)
        world = developer.world
        for action in random.choices(ACTIONS, k=STEPS):
            note(action)
            with suppress(SurfexError):
                getattr(developer, action)()
                seen[action] += 1
            seen.update(_earned(world, developer.diary))
            afresh = fold(_shuffled(world.view.values(), random))
            assert _verdict(world, world.ledger) == _verdict(world, afresh)

    work()
    print(dict(seen))  # how far the walks went, shown by `pytest -s`
    assert seen.keys() >= {*ACTIONS}, "some command was always refused"
    assert seen.keys() >= {("implements", basis) for basis in ("evidence", "review", "baseline")}
