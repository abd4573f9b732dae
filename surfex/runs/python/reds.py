"""Which failures are red: those that say something about the behaviour under test."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from surfex.model.items import Test
from surfex.runs.observe.failures import Failure
from surfex.runs.python.packages import OwnPackages, is_under
from surfex.runs.python.paths import PythonProject


class RedFailures:
    def __init__(self, project: PythonProject) -> None:
        self._project = project
        self._scan = project.scan
        self._packages = OwnPackages(project)

    def is_red(self, test: Test, failure: Failure) -> bool:
        crashed = any(map(self._project.is_code, failure.importing))
        if crashed or failure.stage in ("teardown", "elsewhere"):
            return False
        missing = self._found_missing(failure)
        if failure.stage == "call":
            return bool(missing) or not failure.is_module
        if not missing or self._project.is_code(failure.raised_in):
            return False
        return self._uses(test, missing, failure)

    def _uses(self, test: Test, missing: str, failure: Failure) -> bool:
        if failure.stage == "setup" and (failure.on_instance or failure.by_patch):
            return True  # the source doesn't spell the name out, but the test's fixture asked
        names = self._project.python.names(test.id)
        if any(is_under(name, asked) for name in names for asked in (missing, failure.name)):
            return True
        # An import stops at the first name that is missing, and there may be more.
        return failure.stage == "collect" and any(map(self._is_missing, names))

    def named(self, test: Test) -> set[str]:
        """The code that a test names, and the project's names that its source shows it to lack."""
        names = self._project.python.names(test.id)
        named = {id for name in names for id in self._code_behind(name)}
        return named.union(filter(self._is_missing, names))

    def lacking(self, test: Test, failures: Iterable[Failure]) -> set[str]:
        """The project's names that a red test failed for want of."""
        names, lacking = self._project.python.names(test.id), set[str]()
        for failure in failures:
            missing = self._found_missing(failure)
            if missing and failure.stage == "collect":  # that name may be a neighbour's
                lacking.update(filter(self._is_missing, names))
                is_used = any(
                    is_under(name, each) for name in names for each in (missing, failure.name)
                )
                if is_used:
                    lacking.add(missing)
            elif missing:
                lacking.add(missing)
        return lacking

    def _found_missing(self, failure: Failure) -> str | None:
        """The project's name that a failure asked for, if the project does not have it yet."""
        if not failure.missing or failure.name in self._project.python.modules:
            return None  # a module that is there, but not on the path, is a fault of the set-up
        if not self._packages.own(failure.name) or self._scan.code_named(failure.name):
            return None
        # A class from a private module goes by its public name.
        owners = self._scan.code_named(failure.owner) if failure.owner else ()
        return f"{owners[0]}.{failure.missing}" if owners else failure.name

    def _is_missing(self, name: str) -> bool:
        if name.partition(".")[0] not in self._project.packages:
            return self._packages.own(name)
        return name not in self._scan.code and self._scan.lookup(name).missing

    def _code_behind(self, name: str) -> Iterator[str]:
        """The definition that a name ends in, such as the class of `wren.Mode.FAST`."""
        for prefix in reversed(list(accumulate(name.split("."), "{}.{}".format))):
            if ids := self._scan.code_named(prefix):
                yield from (id for id in ids if self._scan.code[id].role != "module")
                return
