"""Runs one language's tests between two scans, and stores the run."""

from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from surfex.model.items import Test
from surfex.model.runs import Run
from surfex.runs import summary
from surfex.runs.edits import edits
from surfex.runs.runners.judge import Judge
from surfex.runs.runners.process import show
from surfex.runs.runners.runner import Runner
from surfex.runs.store import RunStore
from surfex.scan.languages import language_of
from surfex.scan.treesitter.namespace import folder_with
from surfex.workspace.state import State

_RUNNERS = {
    "elixir": ("elixir", "ElixirRunner"),
    "go": ("go", "GoRunner"),
    "typescript": ("javascript", "JavaScriptRunner"),
}


class Session:
    def __init__(self, state: State, scanned_at: int, is_selection: bool, deviations: bool) -> None:
        self._state, self._scanned_at = state, scanned_at
        self._choice = is_selection, deviations

    def run(self, language: str, tests: list[Test]) -> bool:
        """Whether they passed."""
        state, judges = self._state, list(self._judges(language, tests))
        sources = [path for path in state.snapshot.seen if language_of(path) == language]
        void = min(edits(state, sources, self._scanned_at), default="")
        results = [result for judge in judges for result in judge.results]
        run = Run(state.scan.code_versions, results, void, state.scan.code_fingerprint)
        RunStore(state.workspace.data / "runs").add(run)
        for remark in _remarks(run, judges):
            show(f"{summary.line(remark, language)}\n")
        return not void and all(judge.passed for judge in judges)

    def _judges(self, language: str, tests: list[Test]) -> Iterator[Judge]:
        module, name = _RUNNERS.get(language, ("junit", "JUnitRunner"))
        kind: type[Runner] = getattr(import_module(f"{__package__}.{module}"), name)
        by_folder = defaultdict(list)
        for test in tests:
            folder = kind.manifest and folder_with(kind.manifest, test.file, self._state.snapshot)
            by_folder[folder or ""].append(test)
        for folder, found in sorted(by_folder.items()):
            with TemporaryDirectory(prefix="surfex-") as scratch:
                runner = kind(self._state, language, folder, found, *self._choice, Path(scratch))
                yield Judge(runner, runner.run())


def _remarks(run: Run, judges: list[Judge]) -> Iterator[str]:
    yield summary.stored(run)
    if any(result.exercised for result in run.results):
        yield "what these tests exercise is read off the source, not observed"
    if ids := [test.id for judge in judges for test in judge.unreported]:
        yield f"not green, as the runner did not report them: {summary.some(ids)}"
    strangers = (case for judge in judges for case in judge.strangers if case.outcome != "skipped")
    yield from summary.unscanned({case.id: False for case in strangers})
