"""What `go test` runs beside a test: each package that it imports, whole."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, join

from surfex.scan.treesitter.data_files import is_data_folder
from surfex.scan.treesitter.go.packages import MANIFEST, GoPackages
from surfex.scan.treesitter.go.testing import is_test_file
from surfex.scan.treesitter.runtime import Runtime, RuntimeStep

_SETTINGS = (MANIFEST, "go.sum", "go.work")
_COMPILED = (".c", ".cc", ".cpp", ".h", ".hpp", ".m", ".s", ".S", ".syso")
_FAILS = r"\.(Errorf?|Fatalf?|Fail|FailNow) \*?testing\.\w+$"


class GoRuntime(Runtime[GoPackages]):
    manifest = MANIFEST
    runs_unknown_code = re.compile(
        r"(?m)^(os/exec\.Command|os\.StartProcess|syscall\.(Fork)?Exec|plugin\.Open)"
        r"|/(gexec|icmd|execabs|testscript|go/packages)\."
    )
    uses_files = re.compile(r"(?m)^(os|io/fs|io/ioutil|embed|path|path/filepath|net/http)\.")
    lists_files = re.compile(r"(?m)\.(ReadDir|Glob|Walk|WalkDir|DirFS)\b")
    checks = re.compile(
        rf"(?m){_FAILS}|^(panic|Expect|Eventually|So)\b|(^|/)(assert|require|is|qt|quicktest)\."
        r"|^\.(Assert\w*|Require|Check|\w*Equal\w*|True|False|Nil|NotNil|NoError|Len|Contains) "
    )
    may_skip = re.compile(r"(?m)^\.Skip(f|Now)? (\*?testing\.\w+)?$")

    def settings(self, test_file: str) -> list[str]:
        return self.files_above(test_file, lambda name: name in _SETTINGS)

    def on_load(self, path: str) -> Iterator[RuntimeStep]:
        folder, file = dirname(path), self.names.files[path]
        packages = {folder, *(self.names.folder_of(imported) for _, imported in file.imports)}
        for package in packages:
            yield from (RuntimeStep("load", each) for each in self._files.get((package, False), ()))
        if is_test_file(path):
            yield from (RuntimeStep("load", each) for each in self._files[folder, True])
        yield from (RuntimeStep("open", each) for each in self._compiled_with(path))
        yield from (RuntimeStep("open", each) for each in self.files_above(path, MANIFEST.__eq__))
        if any(imported == "C" for _, imported in file.imports):
            yield RuntimeStep("open", path)  # its C is in a comment

    def load_text(self, path: str) -> Iterator[str]:
        """A package's first file also lists the others that act on load, so a new one counts."""
        yield from self._imports(path)
        package = self._files[dirname(path), is_test_file(path)]
        if path == package[0]:
            yield from ("", *filter(self._acts_on_load, package), *self._compiled_with(path))

    def on_run(self, key: str) -> Iterator[RuntimeStep]:
        yield from super().on_run(key)
        yield from (RuntimeStep("run", runner) for runner in self.names.suite_runners(key))

    def is_test_library(self, path: str) -> bool:
        """Packages can share test helpers only through ordinary files, as in `testutil/`."""
        if is_test_file(path) or "test" not in basename(dirname(path)):
            return False
        file = self.names.files.get(path)
        return file is not None and any(imported == "testing" for _, imported in file.imports)

    def found_by_name(self, test: str) -> Iterator[str]:
        folder, name = dirname(self.names[test].path), self.names[test].name.rpartition(".")[2]
        has_name = re.compile(rf"\b{name}(?![^\W_])")
        for file in self.data.below(folder):
            inner, _, rest = file.removeprefix(join(folder, "")).partition("/")
            if is_data_folder(inner) and has_name.search(rest):
                yield file

    def makes_a_check(self, in_version: list[str]) -> bool:
        """An example's output is a check. A package of test helpers may be among the code."""
        is_example = self.names[in_version[0]].name.startswith("Example")
        helpers_fail = self.uses(re.compile(f"(?m){_FAILS}"), self.names.used_by(*in_version))
        return is_example or helpers_fail or super().makes_a_check(in_version)

    def _imports(self, path: str) -> list[str]:
        """A file's imports that may run code on load: all but plain standard-library ones."""
        found = []
        for alias, imported in self.names.files[path].imports:
            is_ours = self.names.folder_of(imported) is not None
            if is_ours or alias == "_" or imported == "C" or "." in imported.partition("/")[0]:
                found.append(imported)
        return sorted(set(found))

    def _acts_on_load(self, path: str) -> bool:
        runs = any(piece.runs_on_load for piece in self.names.files[path].definitions)
        return runs or bool(self._imports(path)) or path in self.names.unreadable

    def _compiled_with(self, path: str) -> list[str]:
        found = self.files_above(path, lambda name: name.endswith(_COMPILED))
        return [each for each in found if dirname(each) == dirname(path)]

    @cached_property
    def _files(self) -> dict[tuple[str | None, bool], list[str]]:
        """By folder, and by whether they are test files."""
        files: dict[tuple[str | None, bool], list[str]] = defaultdict(list)
        for path in sorted(self.names.files):
            files[dirname(path), is_test_file(path)].append(path)
        return dict(files)
