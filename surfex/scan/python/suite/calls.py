"""The full names of the code that a test refers to, which need not exist yet."""

import builtins
import sys

from surfex.scan.python.facts import last
from surfex.scan.python.program import PythonProgram


def imported_as(program: PythonProgram, path: str, name: str) -> list[str]:
    """The full names that an unresolved one may have, given the file's star imports."""
    head = name.partition(".")[0]
    stars = program.names.stars(path)
    places = [program.layout.find(path, module) for module in stars]
    if stars and not hasattr(builtins, head) and not _is_imported(program, path, head):
        return [f"{place.name}.{name}" for place in places if place.kind != "file"]
    return [name] if "." in name or not hasattr(builtins, name) else []


def _is_imported(program: PythonProgram, path: str, package: str) -> bool:
    refs = program.files.facts(path).imports.values()
    return any(ref.replace(":", ".").partition(".")[0] == package for ref in refs)


class Calls:
    def __init__(self, program: PythonProgram) -> None:
        self._program = program
        self.calling = program.tracker.query(self._calling)
        self.reading = program.tracker.query(self._reading)

    def _calling(self, path: str, name: str) -> list[str]:
        """The names that a call of this one stands for."""
        return [*self._candidates(path, name), *self.reading(path, name)]

    def _reading(self, path: str, name: str) -> list[str]:
        """The constants in a name: those that exist, and those that look like one."""
        found = []
        for full in self._candidates(path, name):
            target = self._program.names.in_code(full)[0]
            if target.role == "constant":
                found.append(full.removesuffix(f".{target.rest}"))
            if last(full).isupper():
                found.append(full)
        return found

    def _candidates(self, path: str, name: str) -> list[str]:
        return list(filter(self._may_be_code, imported_as(self._program, path, name)))

    def _may_be_code(self, name: str) -> bool:
        package = name.partition(".")[0]
        foreign = package in ("pytest", name) or package in sys.stdlib_module_names
        return not foreign or self._program.layout.find_code(package).kind != "outside"
