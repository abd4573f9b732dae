"""What differs between two revisions, and what merging them would conflict on."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from surfex.engine import comparison, declarations
from surfex.engine.advice import Advisor
from surfex.engine.graph import Graph, Link
from surfex.engine.ledger import fold
from surfex.engine.status import SCHEMA, beyond, describe, judge
from surfex.git import pins, signers, snapshots, sshkeys
from surfex.model.basis import is_shown_by_runs
from surfex.model.changes import WORKTREE, Judged
from surfex.model.comparison import Comparison, Declaration, EditedTest, UnitChange
from surfex.model.errors import SurfexError
from surfex.model.items import Location, Named, Test
from surfex.model.scan import Scan
from surfex.model.status import Checks, Relation
from surfex.scan.python.settings import written_settings
from surfex.scan.python.store import PYTEST_FILES
from surfex.workflows.edits import edits_between
from surfex.workflows.texts import Texts, diff
from surfex.workspace.cache import ReadOnlyCache
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.view import load_ledger
from surfex.workspace.workspace import Workspace

_NEW_TESTS_SHOWN, _LINES_OF_A_NEW_TEST = 3, 30  # forges limit the size of a summary
_RUNNER_CONFIG = re.compile(r"(^|/)((jest|vitest|vite)\.config\.\w+|config/(config|test)\.exs)$")


class ComparedRevision(NamedTuple):
    name: str
    snapshot: ProjectSnapshot
    graph: Graph


def compare(workspace: Workspace, first: str, second: str | None) -> Comparison:
    """From one revision to another, or to the worktree. `A...B` starts at their merge base."""
    first, second, from_fork = _sides(first, second)
    repo = workspace.repo
    ours, theirs = repo.commit(second or "HEAD"), repo.commit(first)
    fork = repo.merge_base(ours, theirs)
    start = repo.merge_bases(first, second)[0] if from_fork else theirs
    before, after = _at(workspace, start), _at(workspace, ours) if second else workspace.worktree()
    names = f"where {first} forked" if from_fork else first, second or WORKTREE
    with _reading(names[1]):
        new = after.graph()
    with _reading(names[0]):
        old = before.graph() if before.is_project else empty_graph(new)
    status = judge(new, Checks())
    compared = between(
        ComparedRevision(names[0], before, old),
        ComparedRevision(names[1], after, new),
        status.ok,
        theirs,
        fork,
    )
    compared.diverged = not from_fork and fork not in (ours, theirs)
    compared.findings = [
        each for each in beyond(status, judge(old, Checks())).findings if each.fails
    ]
    return compared


def between(
    before: ComparedRevision, after: ComparedRevision, ok: bool, other: str, fork: str | None
) -> Comparison:
    """`other` is the commit that a merge would bring in, and `fork` the merge base with it."""
    old, new = before.graph, after.graph
    links = comparison.link_changes(old, new)
    differ = _differ(before.snapshot, after.snapshot)
    units = [*comparison.unit_changes(old.scan.units, new.scan.units, differ)]
    was_configured = None if old.config is new.config else old.config  # see `empty_graph`
    return Comparison(
        SCHEMA,
        before.name,
        after.name,
        ok=ok,
        diverged=False,
        units=units,
        validated=_judged(new, links["validated"]),
        retired=_judged(new, links["retired"]),
        open=_judged(new, links["open"]),
        undone=_judged(old, links["undone"]),
        remarks=[
            comparison.event(entry, in_force=True) for entry in comparison.new_remarks(old, new)
        ],
        findings=[],
        conflicts=_conflicts(after.snapshot, new, other, fork),
        declarations=[
            *declarations.deviation_changes(old.scan.tests, new.scan.tests),
            *declarations.marker_changes(old.scan.units, new.scan.units),
            *declarations.config_changes(was_configured, new.config, after.snapshot.config_file),
            *_pytest_changes(before.snapshot, after.snapshot),
            *_runner_changes(before.snapshot, after.snapshot),
            *_signer_changes(before.snapshot, after.snapshot),
        ],
        inspections=[*comparison.new_inspections(old, new)],
        edited=[*_edited_tests(before, after, links["validated"])],
        new_tests=_new_tests(before, after, links["validated"], units),
        withdrawn=comparison.withdrawn(old, units),
        backlog=comparison.new_backlog(old, new),
        ungated=comparison.ungated(new, units),
        retitled=comparison.retitled(old, new, units),
    )


def _edited_tests(
    before: ComparedRevision, after: ComparedRevision, validated: list[Link]
) -> Iterator[EditedTest]:
    """Trial faults can miss that a test now accepts more, so a reviewer is shown the edit."""
    for id, unit, parts in comparison.edited_tests(before.graph, validated):
        was, now = before.graph.scan.tests[id], after.graph.scan.tests[id]
        only_adds = getattr(after.snapshot.scanner_of(now), "only_adds", None)
        if (
            unit
            or parts
            or not (only_adds and only_adds(now, before.snapshot.scanner_of(was), was))
        ):
            edits = edits_between(before.snapshot, was, after.snapshot, now)
            lines = [line for edit in edits for line in edit.diff]  # with those of its helpers
            yield EditedTest(id, now.location, lines, parts, unit)


def _new_tests(
    before: ComparedRevision,
    after: ComparedRevision,
    validated: list[Link],
    units: list[UnitChange],
) -> dict[str, list[str]]:
    """No run shows that a test checks all of its text, so a reviewer is shown the two together."""
    changed = {unit.id for unit in units if unit.change in ("added", "reworded")}
    tests: dict[str, list[Test]] = {}
    for link in validated:
        is_new = link.type == "verifies" and link.key not in before.graph.links
        if is_new and link.target in changed and is_shown_by_runs(link.basis):
            tests.setdefault(link.target, []).append(after.graph.scan.tests[link.source])
    texts, found = Texts(after.snapshot), dict[str, list[str]]()
    for unit, own in tests.items():
        for test in own[:_NEW_TESTS_SHOWN]:
            head, *lines = diff([], texts.at(test.location)[-_LINES_OF_A_NEW_TEST:])
            found.setdefault(unit, []).extend([f"{head} {test.id}", *lines])
    return found


def _runner_changes(before: ProjectSnapshot, after: ProjectSnapshot) -> Iterator[Declaration]:
    """These can put other code or values in the place of what a test checks."""
    for path in sorted(filter(_RUNNER_CONFIG.search, {*before.contents, *after.contents})):
        if before.contents.get(path) != after.contents.get(path):
            was, now = ("" if path in each.contents else None for each in (before, after))
            yield Declaration(
                "config", path, was, now, None if now is None else Location(path, 1, 1)
            )


def _pytest_changes(before: ProjectSnapshot, after: ProjectSnapshot) -> Iterator[Declaration]:
    """pytest's settings are shown because `addopts` can load a plugin that hides failures."""
    paths = {*before.contents, *after.contents}
    for path in sorted(path for path in paths if path.rpartition("/")[2] in PYTEST_FILES):
        was, now = (written_settings(each.contents, path) for each in (before, after))
        place = Location(path, 1, 1) if path in after.contents else None
        for key in sorted({*was, *now} - {"markers"}):
            if was.get(key) != now.get(key):
                id = f"pytest's {key}, in {path}"
                yield Declaration("config", id, was.get(key), now.get(key), place)


def _signer_changes(before: ProjectSnapshot, after: ProjectSnapshot) -> Iterator[Declaration]:
    for key in sorted(before.signers ^ after.signers):
        snapshot = after if key in after.signers else before
        number, line = _line_listing(snapshot, key)
        who, id = line.split()[0], sshkeys.fingerprint(key)
        if snapshot is after:
            yield Declaration("signer", id, None, who, Location(signers.FILE, number, number))
        else:
            yield Declaration("signer", id, who, None, None)


def _line_listing(snapshot: ProjectSnapshot, key: str) -> tuple[int, str]:
    """The number and the text of the line that lists a key in the signers file."""
    lines = snapshot.contents.read(signers.FILE).decode(errors="replace").split("\n")
    for number, line in enumerate(lines, 1):
        if key.split()[1] in line and not line.lstrip().startswith("#"):
            return number, line
    raise AssertionError(f"{key} is not listed")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except SurfexError as error:
        raise SurfexError(f"cannot read {name}: {error}") from None


def _differ(before: ProjectSnapshot, after: ProjectSnapshot) -> comparison.Differ:
    old, new = Texts(before), Texts(after)
    return lambda was, now: diff(old.own(was) if was else [], new.own(now) if now else [])


def _sides(first: str, second: str | None) -> tuple[str, str | None, bool]:
    """Ranges read as they do for `git diff`."""
    for dots in ("...", "..") if second is None else ():
        start, found, end = first.partition(dots)
        if found:
            return start or "HEAD", end or "HEAD", dots == "..."
    return first, second, False


def _at(workspace: Workspace, commit: str) -> ProjectSnapshot:
    snapshot = snapshots.at(workspace.repo, commit, workspace.prefix)
    return ProjectSnapshot(workspace, snapshot, ReadOnlyCache(workspace.cache))


def empty_graph(like: Graph) -> Graph:
    """A project before it had a config."""
    scan = Scan({}, {}, {}, {}, lambda _: Named())
    return Graph(scan, fold([]), like.config, frozenset(), frozenset())


def _judged(graph: Graph, links: Iterable[Link]) -> list[Judged]:
    advisor = Advisor(graph)
    ordered = sorted(links, key=lambda link: link.key)
    return [comparison.judged(describe(advisor, link, Checks()), link) for link in ordered]


def _conflicts(
    snapshot: ProjectSnapshot, graph: Graph, commit: str, fork: str | None
) -> list[Relation]:
    """The conflicts that merging a commit would bring."""
    workspace = snapshot.workspace
    repo, cache = workspace.repo, ReadOnlyCache(workspace.cache)
    theirs = pins.at(repo, commit, workspace.prefix)
    shared = pins.at(repo, fork, workspace.prefix) if fork else frozenset()
    removed = shared - (snapshot.pins & theirs)  # a merge keeps either side's deletion of a pin
    merged = (snapshot.pins | theirs) - removed
    if merged in (snapshot.pins, theirs):
        return []
    ledger = load_ledger(repo, merged, snapshot.log_tip, cache)
    joined = Graph(graph.scan, ledger, graph.config, snapshot.signers, graph.trusted_files)
    sides = graph.ledger, load_ledger(repo, theirs, snapshot.log_tip, cache)
    links = sorted(comparison.new_conflicts(joined, *sides), key=lambda link: link.key)
    advisor = Advisor(joined)
    return [describe(advisor, link, Checks()) for link in links]
