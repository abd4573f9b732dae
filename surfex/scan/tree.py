"""Runs every scanner over one snapshot and joins what they find."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property
from typing import TypeVar

from surfex.model.config import Config
from surfex.model.errors import error_at
from surfex.model.items import Code, Item, Kind, Named, Test, Unit
from surfex.model.pages import Page
from surfex.model.ports import Cache, Snapshot, Workers
from surfex.model.scan import Scan
from surfex.scan.classes import read_classes
from surfex.scan.files import decode_text, parse_each
from surfex.scan.language import FileItems, Scanner, Sources
from surfex.scan.languages import language_of, scanner_class
from surfex.scan.parts import PartVersions
from surfex.scan.selection import select
from surfex.scan.spec import SpecScanner
from surfex.scan.whole_files import FileScanner

T = TypeVar("T")
ItemT = TypeVar("ItemT", bound=Item)


class TreeScanner:
    def __init__(
        self, snapshot: Snapshot, config_file: str, config: Config, cache: Cache, workers: Workers
    ) -> None:
        self._config_file, self._config = config_file, config
        self._snapshot, self._cache, self._workers = snapshot, cache, workers
        self.selection = select(snapshot.files, config, config_file, cache)
        self.spec = SpecScanner(snapshot, config, cache, workers)

    @cached_property
    def scanners(self) -> dict[str, Scanner]:
        code = self._by_language("code", self.selection.code, self._config.code)
        tests = self._by_language("tests", self.selection.tests, self._config.tests)
        ports = (self._cache, self._workers, self.selection.excluded)
        return {
            language: scanner_class(language)(
                Sources(self._snapshot, code[language], tests[language], *ports)
            )
            for language in sorted({"python", *code, *tests})
        }

    def units(self) -> dict[str, Unit]:
        return self._units

    @cached_property
    def _units(self) -> dict[str, Unit]:
        return _by_id([self.spec.units(self._pages)])

    @cached_property
    def _pages(self) -> dict[str, Page]:
        return self.spec.pages(self.selection.sources)

    def items_by_file(self) -> dict[tuple[Kind, str], FileItems]:
        """For comparing two scans that have one config. OpenSpec's open changes are not applied."""
        found: dict[tuple[Kind, str], FileItems] = {}
        for path, page in self._pages.items():
            by_blob = FileItems(page.units, self._snapshot.files[path])
            found["spec", path] = FileItems.of(page.units) if page.includes else by_blob
        rest: dict[tuple[Kind, str], list[Item]] = defaultdict(list)
        for name, scanner in (*self.scanners.items(), ("files", self.whole_files)):
            if stamped := getattr(scanner, "items_by_file", None):
                found |= {
                    (it.items[0].kind, path): it for path, it in stamped().items() if it.items
                }
            else:
                for item in (*scanner.code(), *scanner.tests()):
                    rest[item.kind, f"{name} {item.file}"].append(item)
        return found | {key: FileItems.of(items) for key, items in rest.items()}

    def read_sources(
        self, parse: Callable[[str, bytes], T], shape: type[T], name: str
    ) -> dict[str, T]:
        """The spec's files as another parser reads them, cached under `name`."""
        ports = (self._snapshot, self._cache, self._workers)
        return parse_each(self.selection.sources, parse, shape, name, *ports)

    @cached_property
    def code(self) -> dict[str, Code]:
        return _by_id(scanner.code() for scanner in (*self.scanners.values(), self.whole_files))

    @cached_property
    def _tests(self) -> dict[str, Test]:
        return _by_id(scanner.tests() for scanner in self.scanners.values())

    @cached_property
    def whole_files(self) -> FileScanner:
        return FileScanner(self._snapshot, self.selection.files, self._config.files, self._cache)

    @cached_property
    def parts(self) -> PartVersions:
        return PartVersions(self._snapshot, self.scanners, self.selection.code)

    def scan(self, tied_to: Callable[[Test], Collection[str]] = lambda _: ()) -> Scan:
        config_text = decode_text(self._config_file, self._snapshot.read(self._config_file))
        return Scan(
            units=self.units(),
            code=self.code,
            tests=self._tests,
            classes=read_classes(self._config, self._config_file, config_text),
            lookup=cache(self._lookup),
            part_version=self.parts.version,
            tied_to=tied_to,
            unreadable=self._unreadable(),
        )

    def _unreadable(self) -> dict[str, tuple[int, str]]:
        found: dict[str, tuple[int, str]] = {}
        for scanner in self.scanners.values():
            found |= getattr(scanner, "unreadable", dict)()  # a scanner may raise instead
        return found

    def _lookup(self, name: str) -> Named:
        if self.whole_files.owns(name):
            return self.whole_files.lookup(name)
        answers = [scanner.lookup(name) for scanner in self.scanners.values()]
        ids = tuple(id for answer in answers for id in answer.ids)
        return Named(ids, missing=not ids and any(answer.missing for answer in answers))

    def _by_language(
        self, key: str, paths: list[str], patterns: Sequence[str]
    ) -> dict[str, list[str]]:
        """`src/**` may match data files, which are skipped. `*.rs` with no scanner is an error."""
        asked_for = {pattern.rpartition(".")[2] for pattern in patterns}
        groups = defaultdict(list)
        for path in paths:
            if language := language_of(path):
                groups[language].append(path)
            elif path.rpartition(".")[2] in asked_for:
                raise error_at(
                    self._config_file, None, f"`{key}` names {path}: no scanner reads it"
                )
        return groups


def _by_id(groups: Iterable[Iterable[ItemT]]) -> dict[str, ItemT]:
    items = [item for group in groups for item in group]
    by_id = {item.id: item for item in items}
    if len(by_id) < len(items):
        first = next(item for item in items if by_id[item.id] is not item)
        second = by_id[first.id].location
        raise error_at(second.file, second.line, f"{first.id} is also at {first.location}")
    return by_id
