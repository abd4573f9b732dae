"""What is timed. Each case yields rows of the table."""

import re
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tests.bench.lab import COMMIT, TESTMON
from tests.bench.long_history import REQUIREMENTS, long_history
from tests.bench.rows import Row, faster, within
from tests.bench.trial_faults import trial_faults

SMALL, LARGE = 1_000, 10_000
STATUS, HOOK, PROVE = "git surfex status", "git hook run pre-commit", "git surfex prove"
STRICTDOC = "strictdoc export . --formats json --no-parallelization"
ONE_TEST = "pytest -q tests/test_mod_0002.py::test_fn_00040"
REAL = "click", "humanize"
FAILS = (1,)


def cold(place):
    return place.after(lambda: place.remove(".git/surfex/*/cache*"), STATUS)


def cold_export(peer):
    return peer.after(lambda: peer.remove("output"), STRICTDOC)


def edited(place, command=STATUS, codes=FAILS):
    return place.after(place.edit, command, codes)


def warm(place, command):
    place.run(command)
    return partial(place.run, command)


def hook(place, first):
    """The hook, once one function has been edited, this command run, and all staged."""
    return place.after(lambda: (place.edit(), place.run(f"{first} && git add -A")), HOOK)


def status(lab):
    for count, (if_cold, if_warm, if_edited) in {
        SMALL: ("", "", "3×; 5×"),
        LARGE: ("7×; 10×", "20×; 30×", "10×; 15×"),
    }.items():
        size, peer = f"N = {count:,}", lab.strictdoc(count)
        ours, hooked = lab.copy(count, f"status-{count}"), lab.copy(count, f"hooked-{count}")
        first, theirs = lab.by_turns(
            cold(ours), cold_export(peer), rounds=1 if count == LARGE else 3
        )
        lab.strictdoc_megabytes[count] = theirs.megabytes
        yield faster(f"`status`, cold, {size}", first, theirs, "StrictDoc", if_cold)
        *costs, theirs = lab.by_turns(warm(ours, STATUS), warm(ours, HOOK), warm(peer, STRICTDOC))
        for work, cost in zip(("`status`", "pre-commit"), costs, strict=True):
            yield faster(f"{work}, warm, {size}", cost, theirs, "StrictDoc", if_warm)
        *costs, theirs = lab.by_turns(
            edited(ours), hook(hooked, PROVE), hook(hooked, ONE_TEST), edited(peer, STRICTDOC, (0,))
        )
        works = "`status`", "pre-commit after `prove`", "pre-commit that records a run"
        for work, cost in zip(works, costs, strict=True):
            yield faster(f"{work}, one edit, {size}", cost, theirs, "StrictDoc", if_edited)


def prove(lab):
    for project in (LARGE, *REAL):
        if project == LARGE:
            name, ours = f"N = {LARGE:,}", lab.copy(LARGE, "prove")
        else:
            name, ours = project, lab.real(project, f"prove-{project}")
        peer = lab.testmon(project)
        rounds = edited(ours, PROVE, (0,)), edited(peer, TESTMON, (0,))
        for first in rounds:  # which compiles the tests
            first()
        cost, theirs = lab.by_turns(*rounds)
        row = faster(f"`prove`, one edit, {name}", cost, theirs, "testmon", "1×; 2×")
        tests = re.search(r"Ran ([\d,]+) test", cost.output)[1]
        cases = re.search(r"(\d+) passed", theirs.output)[1]
        yield row._replace(result=f"{row.result}; tests: {tests}, against its {cases} cases")


def observer(lab):
    for number, python in enumerate(lab.pythons):
        place = lab.real("click", f"observed-{number}", python)
        version = place.run("python --version").output.strip()
        yield from _whole_suite(lab, f"click, {version}", place, rounds=3)
    yield from _whole_suite(lab, f"N = {LARGE:,}", lab.copy(LARGE, "observed"), rounds=1)


def _whole_suite(lab, name, place, rounds):
    """Each run comes after an edit, so that no cache is wholly warm."""
    place.run("pytest -q")  # which compiles the tests, and fills the caches
    commands = "pytest -q", "git surfex test"
    measures = [edited(place, command, (0,)) for command in (*commands, "pytest -q -p no:surfex")]
    *costs, plain = lab.by_turns(*measures, rounds=rounds)
    for command, cost in zip(commands, costs, strict=True):
        yield within(f"`{command}`, {name}", cost, plain, "a plain run", "1.2×; 1.1×")


def ci(lab):
    for count in (SMALL, LARGE):
        place = lab.copy(count, f"ci-{count}")
        place.run("git branch base")
        place.edit()
        place.run(f"{PROVE} && {COMMIT}")

        def as_a_new_clone(place=place):
            place.remove(".git/surfex/*/cache*", ".git/surfex/*/runs", "**/__pycache__")

        commands = "git surfex ci --base base", "pytest -q -p no:surfex"
        rounds = (place.after(as_a_new_clone, command) for command in commands)
        cost, plain = lab.by_turns(*rounds, rounds=1)
        yield within(f"`ci`, cold, N = {count:,}", cost, plain, "a plain run")


def table(lab):
    rows, sections = lab.copy(LARGE, "rows", "table"), lab.copy(LARGE, "sections")
    size = f"a table of {LARGE:,} rows"
    costs = lab.by_turns(cold(rows), cold(sections), rounds=1)
    yield within(f"`status`, cold, {size}", *costs, "the same in sections")

    def reworded(place, path):
        file = place.root / path
        reword = lambda: file.write_text(file.read_text().replace("` returns", "` returns a", 1))  # noqa: E731
        return place.after(reword, STATUS, FAILS)

    costs = lab.by_turns(reworded(rows, "spec/table.md"), reworded(sections, "spec/spec_0002.md"))
    yield within(f"`status`, one reworded, {size}", *costs, "the same in sections")


def memory(lab):
    place = lab.copy(LARGE, "wide", "wide")
    place.edited = "shop/start.py"  # which every test runs
    peak = lab.strictdoc_megabytes.get(LARGE) or cold_export(lab.strictdoc(LARGE))().megabytes
    for work, measure in (
        ("`status`, cold", cold(place)),
        ("`status`, every test due", edited(place)),
        ("`prove`, every test due", partial(place.run, PROVE)),
    ):
        cost = measure()
        result = (
            f"{cost.megabytes / peak:.2f}× StrictDoc: {cost.megabytes:.0f} MB against {peak:.0f}"
        )
        work = f"Peak memory of {work}, N = {LARGE:,}, wide footprints"
        yield Row(work, cost.seconds, result, "1×; 0.5×")


def language_server(lab):
    from tests.bench.editor import keystrokes

    yield from keystrokes(lab.copy(LARGE, "typed"), lab.copy(LARGE, "saved"), lab.is_quick)


class Case(NamedTuple):
    rows: Callable
    projects: Callable  # gives those that it uses, for `Lab.prepare`


def _corpora(lab, *counts, form="surfex"):
    return [(lab.kept_corpus, count, form) for count in counts]


def _for_status(lab):
    peers = [(lab.kept_for_strictdoc, count) for count in (LARGE, SMALL)]
    return [*_corpora(lab, LARGE, SMALL), *peers]


def _for_prove(lab):
    ours = [(lab.kept_real, name, sys.executable) for name in REAL]
    peers = [(lab.kept_for_testmon, project) for project in (LARGE, *REAL)]
    return [*_corpora(lab, LARGE), *ours, *peers]


def _for_observer(lab):
    return [*_corpora(lab, LARGE), *((lab.kept_real, "click", each) for each in lab.pythons)]


# Those with a target come first.
CASES = {
    "status": Case(status, _for_status),
    "memory": Case(memory, lambda lab: _corpora(lab, LARGE, form="wide")),
    "prove": Case(prove, _for_prove),
    "observer": Case(observer, _for_observer),
    "trial-faults": Case(trial_faults, lambda lab: [(lab.kept_real, "humanize", sys.executable)]),
    "long-history": Case(long_history, lambda lab: _corpora(lab, REQUIREMENTS)),
    "table": Case(table, lambda lab: _corpora(lab, LARGE) + _corpora(lab, LARGE, form="table")),
    "ci": Case(ci, lambda lab: _corpora(lab, LARGE, SMALL)),
    "language-server": Case(language_server, lambda lab: _corpora(lab, LARGE)),
}
