"""Which of the project's files importing a file runs, on the side of the code or of the tests."""

from collections.abc import Iterable
from posixpath import join

from surfex.scan.python.layout import INIT, folders_above, submodule
from surfex.scan.python.program import PythonProgram


class ImportGraph:
    def __init__(self, program: PythonProgram) -> None:
        self._program = program
        self._layout = program.layout
        self.imported_by = program.tracker.query(self._imported_by)

    def files_of(self, importer: str, ref: str) -> list[str]:
        """The files behind `module:name`, where the name may be that of a submodule."""
        module, _, name = ref.partition(":")
        modules = [module, submodule(module, name.partition(".")[0])] if name else [module]
        return [path for each in modules if (path := self._layout.find_anywhere(importer, each))]

    def _imported_by(self, path: str) -> list[str]:
        """Its packages, and what it imports outside its functions."""
        packages = (join(folder, INIT) for folder in folders_above(path))
        found = set(filter(self._layout.exists, packages))
        if self._program.files.is_readable(path):
            loading = self._program.files.facts(path).loading
            for ref in (*loading.imports, *(ref for ref in loading.code.refs if ":" in ref)):
                found.update(self.files_of(path, ref))
        return sorted(found - {path})

    def outside_code(self, files: Iterable[str]) -> list[str]:
        """These files, and those that they import without going through the code."""
        found = dict.fromkeys(files)
        pending = list(found)
        for path in pending:
            for imported in self.imported_by(path):
                if imported not in found and imported not in self._layout.code:
                    found[imported] = None
                    pending.append(imported)
        return pending
