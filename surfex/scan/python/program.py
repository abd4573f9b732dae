"""One snapshot's Python files, and the questions that code and tests both ask of them."""

from surfex.scan.language import Sources
from surfex.scan.linking.memory import Memory
from surfex.scan.python.files import Files
from surfex.scan.python.index import Index
from surfex.scan.python.layout import Layout
from surfex.scan.python.names import Names
from surfex.scan.python.store import Store


class Program:
    def __init__(self, sources: Sources, store: Store) -> None:
        self.sources = sources
        self.memory = Memory(store.answers)
        self.layout = Layout(sources, self.memory)
        self.files = Files(sources, store.records, self.memory)
        self.names = Names(self.files, self.layout, self.memory)
        self.index = Index(self.files, self.layout, self.names, self.memory)
