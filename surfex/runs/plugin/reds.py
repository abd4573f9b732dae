"""Which failures are red: those that say something about the behaviour under test."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from surfex.model.items import Test
from surfex.runs.plugin.failures import Failure
from surfex.runs.plugin.packages import Packages, is_under
from surfex.runs.plugin.projects import Project


class Reds:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._scan = project.scan
        self._packages = Packages(project)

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
        if failure.stage == "setup" and failure.on_instance:
            return True  # the source can't tell whose method it is, but the test's fixture asked
        names = self._project.python.names(test.id)
        if any(is_under(name, asked) for name in names for asked in (missing, failure.name)):
            return True
        # An import stops at the first name that is missing, and there may be more.
        return failure.stage == "collect" and any(map(self._is_missing, names))

    def named(self, test: Test, failures: Iterable[Failure]) -> tuple[str, ...]:
        """The code that a red test names, and the project's names that it lacks."""
        names = self._project.python.names(test.id)
        named = {id for name in names for id in self._code_behind(name)}
        named.update(filter(self._is_missing, names))
        for failure in failures:
            missing = self._found_missing(failure)
            its_own = failure.stage != "collect"  # or else it may be a neighbour's
            if missing and (its_own or any(is_under(name, missing) for name in names)):
                named.add(missing)
        return tuple(sorted(named))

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
