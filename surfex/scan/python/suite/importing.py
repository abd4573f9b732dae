"""The import part of a test file. It is narrow, so that a new test leaves its neighbours alone."""

from surfex.model.errors import SurfexError
from surfex.scan.digest import digest
from surfex.scan.python.import_graph import ImportGraph
from surfex.scan.python.part_versions import UnlinkedParts, import_fragments
from surfex.scan.python.program import PythonProgram


class SuiteImports:
    def __init__(self, program: PythonProgram, imports: ImportGraph) -> None:
        self._program = program
        self._names = program.names
        self._imports = imports
        self._import_effects = program.tracker.query(self._import_effects_in)

    def version(self, files: list[str]) -> str:
        """Of what importing these test-side files does, beyond what tests' versions cover."""
        loaded = self._imports.outside_code(files)
        return digest(*sorted(each for path in loaded for each in self._import_effects(path)))

    def _import_effects_in(self, path: str) -> list[str]:
        if not self._program.files.is_readable(path):
            return [f"unreadable {path}"]
        return [*self._missing(path), *self._imported_for_effect(path), *self._calls(path)]

    def _missing(self, path: str) -> set[str]:
        """The names of ours that it needs at import, and that are not there."""
        facts = self._program.files.facts(path)
        refs = {*facts.loading.links.refs, *facts.loading.needs}
        refs.update(ref for fragment in import_fragments(facts) for ref in fragment.refs)
        names = (self._if_missing(path, ref) for ref in refs if ref[0] not in "@^")
        return {name for name in names if name and not name.endswith("*")}

    def _if_missing(self, path: str, ref: str) -> str:
        try:
            target = self._names.entered(self._names.resolve(path, ref)[0])
        except SurfexError:
            return ""  # it leads through a file that can't be read, which counts by itself
        if target.role in ("module", "class") and target.rest:
            return self._names.spelled(target)
        package = self._program.layout.find_code(target.name.partition(".")[0])
        return target.name if target.role == "outside" and package.kind == "package" else ""

    def _imported_for_effect(self, path: str) -> set[str]:
        """The project's modules that it imports and then never names."""
        facts = self._program.files.facts(path)
        refs = [facts.imports[name] for name in facts.passed_on]
        refs += [f"{module}:" for module in facts.submodules]
        modules = (
            ref.replace(":", "" if ref.partition(":")[0].endswith(".") else ".") for ref in refs
        )
        files = (self._program.layout.find_anywhere(path, each.rstrip(".")) for each in modules)
        return set(filter(None, files))

    def _calls(self, path: str) -> list[str]:
        """Its assignments such as `mocked = patcher.start()`, with the constants that they read."""
        facts = self._program.files.facts(path)
        parts = UnlinkedParts(facts)
        versions = []
        for name in facts.definitions.keys() & facts.loading.results:
            targets = [parts.target(ref) for ref in facts.definitions[name].body.refs]
            if not any(target.name.startswith("pytest.") for target in targets):
                read = [target.name for target in targets if target.role == "constant"]
                versions.append(digest(*map(parts.version, [name, *read])))
        return versions
