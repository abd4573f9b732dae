"""A test's footprint: all that its source may run or read. Where that is unknown, all the code."""

from collections.abc import Iterable, Iterator
from functools import cache
from posixpath import basename
from typing import Any, NamedTuple

from surfex.model.footprints import ALL_CODE, definition_part, file_part
from surfex.scan.languages import language_of
from surfex.scan.treesitter.data_files import NamedFiles, is_test_data
from surfex.scan.treesitter.facts import Definition
from surfex.scan.treesitter.parts import LISTING, part_of, snapshots_part
from surfex.scan.treesitter.runtime import BLIND, Runtime, RuntimeStep

_MOCKS = "/__mocks__/"


class SourceFootprint(NamedTuple):
    parts: tuple[str, ...]
    expected: tuple[str, ...]  # the parts that hold what the test compares with


class FootprintFinder:
    def __init__(self, runtime: Runtime[Any]) -> None:
        self._runtime, self._names = runtime, runtime.names
        self._code = set(self._names.sources.code)
        self._after = cache(lambda step: frozenset(self._steps_after(step)))
        self._part = cache(self._part_for)
        self._set_up_scripts = cache(self._scripts_run_by)

    def of(self, in_version: list[str]) -> SourceFootprint:
        """The footprint of the test `in_version[0]`.

        The other keys are the helpers and set-up that its version covers. They get no part, since
        editing one already changes the test.
        """
        test = self._names[in_version[0]]
        settings = [RuntimeStep("settings", path) for path in self._runtime.settings(test.path)]
        steps = self._reached({RuntimeStep("run", test.key), *settings})
        steps -= {RuntimeStep("run", key) for key in in_version}
        expected = {file_part(path) for path in self._expected_files(in_version, steps)}
        expected.update(map(file_part, self._set_up_scripts(tuple(settings))))
        mocks = (step.name for step in steps if step.kind == "script" and _MOCKS in f"/{step.name}")
        expected.update(map(file_part, mocks))
        for step in steps:
            if step.kind == "run" and self._runtime.is_test_library(self._names[step.name].path):
                expected.add(part_of(self._names[step.name]))
        if self._runtime.uses_snapshots(in_version):
            expected.add(snapshots_part(test))
        # `ALL_CODE` covers each definition of the code, so those need no parts of their own.
        if BLIND in steps:
            steps = {step for step in steps if not self._is_in_code(step)}
        parts = set(filter(None, map(self._part, steps))) - expected
        return SourceFootprint(tuple(sorted(parts)), tuple(sorted(expected)))

    def _scripts_run_by(self, settings: tuple[RuntimeStep, ...]) -> list[str]:
        """What the runner runs before each test. It can mock the code, so it counts as test."""
        sources = self._names.sources
        others = {*sources.code, *sources.tests, *(step.name for step in settings)}
        paths = [step.name for step in settings if basename(step.name) == "test_helper.exs"]
        for step in self._reached(set(settings)):
            if step.kind == "script" and language_of(step.name) and step.name not in others:
                paths.append(step.name)
        return paths

    def _reached(self, pending: set[RuntimeStep]) -> set[RuntimeStep]:
        reached = set(pending)
        while pending:
            pending = set[RuntimeStep]().union(*map(self._after, pending)) - reached
            reached |= pending
        return reached

    def _steps_after(self, step: RuntimeStep) -> Iterable[RuntimeStep]:
        match step.kind:
            case "run":
                return self._run(step.name)
            case "load":
                return self._load(step.name)
            case "script":
                return self._script(step.name)
            case "settings":
                return self._runtime.on_settings(step.name)
            case "blind":
                return [RuntimeStep("script", path) for path in self._code]
        return [BLIND] if step.name.endswith(self._runtime.templates) else []

    def _run(self, key: str) -> Iterator[RuntimeStep]:
        for piece in self._names.pieces[key]:
            yield RuntimeStep("load", piece.path)
            yield from self._uses(piece)
        yield from self._runtime.on_run(key)

    def _load(self, path: str) -> Iterator[RuntimeStep]:
        for piece in self._names.files[path].definitions:
            if piece.runs_on_load and self._runtime.is_kept_on_load(piece):
                yield RuntimeStep("run", piece.key)
            elif piece.runs_on_load:
                yield from self._uses(piece)
        yield from self._runtime.on_load(path)
        if path in self._names.unreadable:
            yield BLIND

    def _script(self, path: str) -> Iterable[RuntimeStep]:
        if path not in self._names.files:
            return self._runtime.on_script(path)
        pieces = self._names.files[path].definitions
        return [
            RuntimeStep("load", path),
            *(RuntimeStep("run", it.key) for it in pieces if it.role != "test"),
        ]

    def _uses(self, piece: Definition) -> Iterator[RuntimeStep]:
        runtime = self._runtime
        for target in self._names.targets_of(piece):
            yield from (RuntimeStep("run", key) for key in target.keys)
        if piece.runs_unknown_code or runtime.uses(runtime.runs_unknown_code, [piece.key]):
            yield BLIND
        for named in runtime.files_named_by(piece):
            yield from (RuntimeStep("open", file) for file in named.files)
            if named.is_folder:
                yield RuntimeStep("list", piece.path)
        for literal in piece.literals:
            yield from runtime.on_literal(literal, piece.path)

    def _part_for(self, step: RuntimeStep) -> str | None:
        path = self._names[step.name].path if step.kind == "run" else step.name
        if step.kind in ("run", "load") and language_of(path) is None:
            return file_part(path)  # imported JSON
        match step.kind:
            case "run":
                return part_of(self._names[step.name])
            case "load":
                return definition_part(step.name, "")
            case "list":
                return definition_part(step.name, LISTING)
            case "open":
                return file_part(step.name)
        return ALL_CODE if step == BLIND else None

    def _is_in_code(self, step: RuntimeStep) -> bool:
        if step.kind == "run":
            return self._names[step.name].path in self._code
        return step.kind in ("load", "list") and step.name in self._code

    def _expected_files(self, in_version: list[str], steps: set[RuntimeStep]) -> set[str]:
        """The test data that the test names, and the files that only the test reads."""
        runtime = self._runtime
        pieces = [piece for key in in_version for piece in self._names.pieces[key]]
        found = [named for piece in pieces for named in runtime.files_named_by(piece)]
        exact = [named for named in found if not named.is_folder]
        files = {file for file in _files(exact) if is_test_data(file)}
        files.update(runtime.found_by_name(in_version[0]))
        in_folders = {file for file in _files(found) if is_test_data(file)}
        # A test that names a folder and also one file in it expects only that file.
        if not runtime.uses(runtime.lists_files, in_version):
            stems = {_stem(literal) for piece in pieces for literal in piece.literals} - {""}
            singled_out = {file for file in in_folders if file in files or _stem(file) in stems}
            in_folders = singled_out or in_folders
        files |= in_folders
        if runtime.uses(runtime.uses_files, in_version):
            beside = _files(named for named in exact if not named.is_guess) - files
            others = set[RuntimeStep]().union(*map(self._after, steps)) if beside else ()
            files.update(
                file for file in beside if _may_be_fixture(file) and ("open", file) not in others
            )
        return files


def _files(found: Iterable[NamedFiles]) -> set[str]:
    return {file for named in found for file in named.files}


def _stem(path: str) -> str:
    return basename(path).partition(".")[0]


def _may_be_fixture(path: str) -> bool:
    """A test that names a README or a dotfile most likely writes one, in a temporary folder."""
    name = basename(path)
    return not (name.endswith(".md") or name.startswith(".") or name.isupper())
