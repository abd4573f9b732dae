"""The items that a test called in order to check them, rather than to set itself up."""

from collections.abc import Iterable
from functools import cache, partial

from surfex.scan.python.bodies import FunctionBodies
from surfex.scan.python.facts import is_special, last, owner_of
from surfex.scan.python.files import CodeStart
from surfex.scan.python.program import PythonProgram
from surfex.scan.python.reach import PartName
from surfex.scan.python.suite.calls import imported_as
from surfex.scan.python.suite.reach import SuiteReach

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


class EntryPoints:
    def __init__(self, program: PythonProgram, suite: SuiteReach, bodies: FunctionBodies) -> None:
        self._program = program
        self._suite = suite
        self._bodies = bodies

    def of(self, test_id: str, called: Iterable[CodeStart]) -> set[str]:
        files, code = self._program.files, self._program.layout.code
        found = {(path, files.definition_at(path, line)) for path, line in called if path in code}
        sites = {site for site in found if site[1]}
        case = self._suite.case(test_id)
        if case and len(sites) > 1:
            sites = sites - self._preparing(case.node[0], case.node[1], sites) or sites
        return {id for site in sites if (id := self._id(*site))}

    def _id(self, path: str, name: str) -> str | None:
        """A special method stands for its class."""
        return self._program.index.id(path, owner_of(name) if is_special(last(name)) else name)

    def _preparing(self, path: str, name: str, called: set[PartName]) -> set[PartName]:
        """The functions whose results the test only passes to other functions of the code."""
        callees = cache(partial(self._callees, path, called))
        preparing: set[PartName] = set()
        others: set[PartName] = set()
        for call in self._bodies.calls(path, name):
            if sites := callees(call.callee):
                is_input = call.takers is not None and None not in map(callees, call.takers)
                (preparing if is_input else others).update(sites)
        return preparing - others

    def _callees(self, path: str, called: set[PartName], name: str) -> set[PartName] | None:
        """Those of the called functions that a call may have started; None if it is not ours."""
        names = self._program.names
        if name[:1].isidentifier():
            target = names.resolve(path, name)[0]
            spellings = imported_as(self._program, path, target.name) if not target.path else []
            for role, file, found, rest in (names.in_code(each)[0] for each in spellings):
                if role == "class" and not rest:
                    lineage = {(cls.path, cls.name) for cls in names.lineage(file, found)}
                    made = {site for site in called if last(site[1]) in _CONSTRUCTORS}
                    return {site for site in made if (site[0], owner_of(site[1])) in lineage}
                if role == "function" and not rest:
                    return {(file, found)}
        # Otherwise it is a method of some object, or was imported in the test itself.
        is_method, short = "." in name, last(name)
        matching = {s for s in called if last(s[1]) == short and ("." in s[1]) <= is_method}
        return matching or None
