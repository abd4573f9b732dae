"""One snapshot's Python files, and the queries that code and tests both ask of them."""

from surfex.scan.language import Sources
from surfex.scan.linking.tracker import DependencyTracker
from surfex.scan.python.files import Files
from surfex.scan.python.index import Index
from surfex.scan.python.layout import ImportLayout
from surfex.scan.python.names import Names
from surfex.scan.python.store import Store


class PythonProgram:
    def __init__(self, sources: Sources, store: Store, tracker: DependencyTracker) -> None:
        self.sources = sources
        self.tracker = tracker
        self.layout = ImportLayout(sources, self.tracker)
        self.files = Files(sources, store.records, self.tracker)
        self.names = Names(self.files, self.layout, self.tracker)
        self.index = Index(self.files, self.layout, self.names, self.tracker)
