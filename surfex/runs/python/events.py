"""What the processes of one pytest run have reported so far, gathered without judging it."""

import marshal
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple

from surfex.runs.observe.failures import Failure
from surfex.runs.observe.stream import LENGTH_BYTES, SPAN_SUFFIX, SUFFIX, CodeStart

_NONE: frozenset[Any] = frozenset()


class Use(NamedTuple):
    """A file or a folder that was used, or a module that was imported by a computed name."""

    kind: str  # "read", "write", "list", "exists", "run" or "import"
    what: str
    by: CodeStart | None  # the user's innermost function
    library: str  # the third party's function that did it for them, if any


class Leak(NamedTuple):
    """A value of the code that a test found changed."""

    file: str
    name: str
    owner: str  # of the activity that changed it


@dataclass(slots=True)
class Activity:
    """What a test, a shared fixture or the import of a module did."""

    ran: tuple[CodeStart, ...] = ()
    entered: tuple[CodeStart, ...] = ()  # code that ran with no other code around it
    # Most activities have none of these, and share one empty set.
    loaded: frozenset[str] = _NONE  # files whose top level ran
    crashed: frozenset[str] = _NONE  # files whose import failed
    leaks: frozenset[Leak] = _NONE
    uses: set[Use] | frozenset[Use] = _NONE
    blind: str = ""  # why some of it was not seen
    revision: int = 0  # grows with each event


class Phase(NamedTuple):
    when: str
    status: str  # "passed", "skipped", "failed", or "excused" by an ordinary xfail
    failure: Failure | None = None
    skipped_through: tuple[str, ...] = ()  # the files on the traceback of a skip


PLAIN_PASS = [Phase(when, "passed") for when in ("setup", "call", "teardown")]


@dataclass(slots=True)
class Attempt:
    """One run of one parameter of a test."""

    case: str
    is_marked: bool
    owner: str  # of the test's own activity
    fixtures: tuple[str, ...] = ()  # the owners of its shared fixtures' activities
    phases: list[Phase] | None = None  # none if its process died


@dataclass(slots=True)
class ReportedTest:
    file: str
    name: str  # in that file
    attempts: dict[tuple[str, str], Attempt] = field(default_factory=dict)  # by process and case
    activities: list[Activity] = field(default_factory=list)  # of all its attempts, ever
    changes: int = 0

    @property
    def revision(self) -> int:
        """Grows with each event that concerns it."""
        return self.changes + sum([activity.revision for activity in self.activities])


class Uncollected(NamedTuple):
    path: str
    classes: tuple[str, ...]
    failure: Failure | None  # without one, it was skipped


class Events:
    def __init__(self, folder: Path) -> None:
        self.activities: dict[str, Activity] = defaultdict(Activity)  # by owner
        self.with_uses: dict[str, Activity] = {}  # the few that have any
        self.loaded: set[str] = set()  # every file whose top level ran
        self.tests: dict[tuple[str, str], ReportedTest] = {}  # by file and name
        self.ended: list[ReportedTest] = []  # each time that a process went on from a test
        self.names_of_owners: dict[str, ReportedTest | str] = {}  # a test, or a collected file
        self.uncollected: list[Uncollected] = []
        self.case_counts: dict[tuple[str, str], int] = {}
        self.collected: list[tuple[str, str]] = []  # its keys
        self.names: dict[CodeStart, tuple[str, ...]] = {}  # those that each function uses
        self.modules: set[tuple[str, str]] = set()  # the user's, by name and file
        self.early: set[str] = set()  # files that were imported before the observer started
        self.stale: dict[str, tuple[str, bool]] = {}  # a source's .pyc, and whether it was removed
        self.settings = self.void = ""
        self.started = self.finished = False
        self._folder = folder
        self._readers: dict[str, _StreamReader] = {}

    def read_all(self) -> bool:
        """Take in what is new, and say whether there was any."""
        return self._read(SUFFIX)

    def read_pytests(self) -> bool:
        """The same, less the children of tests, of which there may be thousands."""
        return self._read(SPAN_SUFFIX)

    def _read(self, suffix: str) -> bool:
        has_news = False
        for file in sorted(os.listdir(self._folder)):
            if file.endswith(suffix):
                process = file.removesuffix(suffix)
                if process not in self._readers:
                    self._readers[process] = _StreamReader(self, self._folder / (process + SUFFIX))
                has_news |= self._readers[process].read()
        return has_news


class _StreamReader:
    """Of the events of one process. It has a method for each kind."""

    def __init__(self, events: Events, file: Path) -> None:
        self._events, self._file = events, file
        self._position = 0
        self._places: dict[int, CodeStart] = {}
        self._test: ReportedTest | None = None
        self._owner = ""
        self._attempt: Attempt | None = None

    def read(self) -> bool:
        start = self._position
        try:
            file = self._file.open("rb")
        except FileNotFoundError:
            return False
        with file:
            file.seek(start)
            while size := int.from_bytes(file.read(LENGTH_BYTES)):
                batch = file.read(size)
                if len(batch) < size:
                    break  # it is being written, or its process was killed as it wrote
                self._position += LENGTH_BYTES + size
                for kind, *fields in marshal.loads(batch):
                    _HANDLERS[kind](self, *fields)
        return self._position > start

    def _changed(self, owner: str) -> Activity:
        activity = self._events.activities[owner]
        activity.revision += 1
        return activity

    def on_place(self, number: int, place: CodeStart, names: tuple[str, ...]) -> None:
        self._places[number] = place = intern(place[0]), place[1]
        self._events.names[place] = (*self._events.names.get(place, ()), *map(intern, names))

    def on_ran(self, owner: str, ran: list[int], entered: list[int]) -> None:
        activity, place = self._changed(owner), self._places.__getitem__
        activity.ran += tuple(map(place, ran))
        activity.entered += tuple(map(place, entered))

    def on_loaded(self, owner: str, file: str) -> None:
        self._changed(owner).loaded |= {file}
        self._events.loaded.add(file)

    def on_crashed(self, owner: str, file: str) -> None:
        self._changed(owner).crashed |= {file}

    def on_leaks(self, owner: str, leaks: list[tuple[str, str, str]]) -> None:
        self._changed(owner).leaks |= {Leak(*each) for each in leaks}

    def on_use(self, owner: str, kind: str, what: str, by: int, library: str) -> None:
        self._add_uses(owner, {Use(kind, what, self._places.get(by), library)})

    def _add_uses(self, owner: str, uses: set[Use]) -> None:
        self._events.with_uses[owner] = activity = self._changed(owner)
        activity.uses = activity.uses or set()
        activity.uses |= uses

    def on_blind(self, owner: str, why: str) -> None:
        self._changed(owner).blind = why

    def on_collecting(self, owner: str, file: str) -> None:
        """What happens while a file's tests are collected counts as a part of its import."""
        by_children = self._events.activities[owner]
        self._events.activities[owner] = activity = self._changed(file)
        self._events.names_of_owners[owner] = file
        activity.ran += by_children.ran
        activity.loaded |= by_children.loaded
        if by_children.uses:
            self._add_uses(owner, set(by_children.uses))

    def on_module(self, name: str, file: str) -> None:
        self._events.modules.add((name, file))

    def on_early(self, file: str) -> None:
        self._events.early.add(file)

    def on_stale(self, file: str, pyc: str, is_removed: bool) -> None:
        self._events.stale[file] = pyc, is_removed

    def on_settings(self, file: str) -> None:
        self._events.settings = file

    def on_void(self, why: str) -> None:
        self._events.void = why

    def on_started(self) -> None:
        self._events.started = True

    def on_finished(self) -> None:
        self._events.finished = True

    def on_cases(self, counts: dict[tuple[str, str], int]) -> None:
        for (file, name), count in counts.items():
            self._events.collected.append((intern(file), name))
            self._events.case_counts[self._events.collected[-1]] = count

    def on_uncollected(self, path: str, classes: tuple[str, ...], failure: Any) -> None:
        self._events.uncollected.append(Uncollected(path, classes, failure and Failure(**failure)))

    def on_test(self, owner: str, identity: tuple[str, str] | None) -> None:
        """An item that is no function, such as a doctest, has no identity."""
        if self._test:
            self._events.ended.append(self._test)
        self._owner, self._test = owner, self._test_named(*identity) if identity else None
        if self._test:
            self._test.activities.append(self._events.activities[owner])
            self._events.names_of_owners[owner] = self._test

    def on_case(self, case: str, is_marked: bool) -> None:
        self._attempt = Attempt(case, is_marked, self._owner)
        if self._test:
            self._add_attempt(self._test, self._attempt)

    def on_ended(self, phases: list[Any] | None, fixtures: list[str]) -> None:
        test, attempt = self._test, self._attempt
        if not (test and attempt):
            return
        test.changes += 1
        attempt.phases = PLAIN_PASS if phases is None else [_phase(*each) for each in phases]
        if fixtures:
            attempt.fixtures = tuple(fixtures)
            known = set(map(id, test.activities))
            activities = map(self._events.activities.__getitem__, fixtures)
            test.activities += [each for each in activities if id(each) not in known]

    def on_died(self, file: str, name: str, case: str) -> None:
        self._add_attempt(self._test_named(file, name), Attempt(case, False, ""))

    def _test_named(self, file: str, name: str) -> ReportedTest:
        file = intern(file)
        if (file, name) not in self._events.tests:
            self._events.tests[file, name] = ReportedTest(file, name)
        return self._events.tests[file, name]

    def _add_attempt(self, test: ReportedTest, attempt: Attempt) -> None:
        """A rerun replaces the attempt before it."""
        test.attempts[self._file.name, attempt.case] = attempt
        test.changes += 1


_HANDLERS: dict[str, Callable[..., None]] = {
    name.removeprefix("on_"): method
    for name, method in vars(_StreamReader).items()
    if name.startswith("on_")
}


def _phase(when: str, status: str, failure: Any, skipped_through: list[str]) -> Phase:
    return Phase(when, status, failure and Failure(**failure), tuple(skipped_through))
