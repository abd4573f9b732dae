"""Runs the tests of any language, in the worktree or in a copy, and judges them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from surfex.model.errors import SurfexError
from surfex.model.items import Test
from surfex.model.runs import Result, Run
from surfex.runs import summary
from surfex.runs.judge import JudgedRun
from surfex.runs.python.standby import StandbyPytest
from surfex.runs.setting import LaunchSetting
from surfex.runs.store import RunStore
from surfex.scan.languages import is_known, language_of
from surfex.workspace.project_snapshot import ProjectSnapshot


@dataclass
class Finished:
    runs: list[Run] = field(default_factory=list)  # one for each language, and any reruns
    passed: bool = False  # some test ran, and none failed but deviations
    timed_out: bool = False
    output: str = ""  # of a quiet launch
    messages: dict[str, str] = field(default_factory=dict)  # why each test failed

    @property
    def void(self) -> str:
        return next((run.void for run in self.runs if run.void), "")

    def __post_init__(self) -> None:
        sound = (run for run in self.runs if not run.void)
        self.results: dict[str, Result] = {r.test: r for run in sound for r in run.results}


def run_tests(
    snapshot: ProjectSnapshot,
    ids: Collection[str] | None,
    *,
    folder: Path | None = None,
    quiet: bool = False,
    store: bool = True,
    seconds: float | None = None,
    variables: Mapping[str, str] | None = None,
    deviations: bool = False,
    standby: StandbyPytest | None = None,
) -> Finished:
    """Run these tests, or all. A `folder` holds the snapshot's files in place of the worktree.

    A test that the time limit cuts off is in error.
    """
    for language in snapshot.config.runners:
        if not is_known(language):
            raise SurfexError(
                f"`runners.{language}` is no language: see `git surfex info languages`"
            )
    chosen = _by_language(snapshot, ids)
    setting = LaunchSetting(
        snapshot,
        folder or snapshot.workspace.root,
        quiet,
        deviations,
        seconds,
        variables or {},
        standby,
    )
    judged = []
    messages: dict[str, str] = {}
    for language, each in _judged(setting, chosen, is_selection=ids is not None):
        judged.append(each)
        for result in each.run.results if messages else ():
            messages.pop(result.test, None)  # a rerun has the last word
        messages |= each.messages
        if store and each.run.results:
            RunStore.of(snapshot.workspace).add(each.run)
        label = language if language != "python" else ""
        for remark in (summary.stored(each.run), *each.remarks):
            setting.show(f"{summary.line(remark, label)}\n")
    if not chosen:
        setting.show(f"{summary.line('no test was found to run')}\n")
    return Finished(
        [each.run for each in judged],
        bool(judged) and all(each.passed and not each.run.void for each in judged),
        setting.timed_out,
        setting.output,
        messages,
    )


def _by_language(snapshot: ProjectSnapshot, ids: Collection[str] | None) -> dict[str, list[Test]]:
    selection = snapshot.tree.selection
    if ids is None and set(map(language_of, selection.tests or selection.code)) <= {"python", None}:
        return {"python": []}  # pytest finds them itself, so it can start before the scan
    tests = snapshot.scan.tests
    chosen: dict[str, list[Test]] = defaultdict(list)
    for id in tests if ids is None else ids:
        if id not in tests:
            raise SurfexError(f"there is no test {id}")
        chosen[language_of(tests[id].file) or ""].append(tests[id])
    return chosen


def _judged(
    setting: LaunchSetting, chosen: Mapping[str, list[Test]], is_selection: bool
) -> Iterator[tuple[str, JudgedRun]]:
    for language in sorted(chosen, key=lambda name: (name == "python", name)):
        if setting.timed_out:
            return
        if language == "python":
            for each in _pytest_runs(setting, chosen[language] if is_selection else None):
                yield language, each
        else:
            from surfex.runs.runners.session import run_language

            yield language, run_language(setting, language, chosen[language], is_selection)


def _pytest_runs(setting: LaunchSetting, tests: list[Test] | None) -> Iterator[JudgedRun]:
    """A test that passed after another had changed a value of the code is run again without it."""
    from surfex.runs.python.runner import run_pytest

    pending = [tests]
    for batch in pending:
        judged = run_pytest(setting, batch)
        yield judged
        again = [setting.snapshot.scan.tests[id] for id in judged.order_dependent]
        if not again or judged.run.void or setting.timed_out:
            continue
        files = sorted({test.file for test in again})
        if batch is None or len(again) < len(batch):
            pending.append(again)
        elif len(files) > 1:  # importing one of their own files changes the value
            pending += [[test for test in again if test.file == file] for file in files]
