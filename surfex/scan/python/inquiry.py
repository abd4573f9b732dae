"""Questions about a finished scan. They read only the files they need, and store nothing."""

from surfex.model.items import Item, Part
from surfex.scan.language import Sources
from surfex.scan.python.exercise import Exercise, targets_of
from surfex.scan.python.linker import Linker
from surfex.scan.python.lookup import Lookup
from surfex.scan.python.parts import parts_of
from surfex.scan.python.store import Store
from surfex.scan.python.suite.collection import Case


class Inquiry:
    def __init__(self, sources: Sources, store: Store) -> None:
        self._linker = Linker(sources, Store(records=dict(store.records)))
        self._cases: dict[str, dict[str, Case]] = {}
        self.program = self._linker.program
        self.lookup = Lookup(self.program)
        self.exercise = Exercise(self.program)

    def parts(self, item: Item) -> dict[str, Part]:
        if item.kind == "test":
            case = self._cases_in(item.file)[item.id]
            return parts_of(self._linker, item.id, case.node, case.roots)
        names = self.program.files.facts(item.file).definitions
        name = next(name for name in names if self.program.index.id(item.file, name) == item.id)
        return parts_of(self._linker, item.id, (item.file, name, ""), [])

    def names(self, test_id: str) -> tuple[str, ...]:
        case = self._cases_in(test_id.partition("::")[0]).get(test_id)
        roots = [case.node, *(node for _, node in case.roots)] if case else []
        reached = self._linker.graph.reach(roots)
        targets = (each for node in reached for each in targets_of(self.program, *node[:2]))
        imported = (each for each in targets if each.role in ("outside", "package"))
        return tuple(sorted(set(map(self.program.names.spelled, imported))))

    def _cases_in(self, path: str) -> dict[str, Case]:
        if path not in self._cases:
            cases = self._linker.collection.cases(path) if path in self.program.layout.tests else ()
            self._cases[path] = {case.id: case for case in cases}
        return self._cases[path]
