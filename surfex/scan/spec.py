"""All the units of a snapshot's spec."""

from collections.abc import Mapping, Sequence
from functools import partial

from surfex.model.config import Config, RequirementsTable
from surfex.model.items import Unit
from surfex.model.pages import Page
from surfex.model.ports import Cache, Snapshot, Workers
from surfex.scan.files import parse_each
from surfex.scan.open_changes import with_open_changes

_Included = dict[str, tuple[list[str | None], Page]]  # each page, with the blobs that it read


class SpecScanner:
    def __init__(self, snapshot: Snapshot, config: Config, cache: Cache, workers: Workers) -> None:
        self._snapshot, self._cache, self._workers = snapshot, cache, workers
        self._rules, self._cites_paths = config.requirements, bool(config.files)
        self._settings = f"{self._rules} {self._cites_paths}"

    def pages(self, paths: Sequence[str]) -> dict[str, Page]:
        parse = partial(_read_page, self._rules, self._cites_paths, None)
        ports = (self._snapshot, self._cache, self._workers)
        pages = parse_each(paths, parse, Page, "spec", *ports, settings=self._settings)
        if including := {path: page for path, page in pages.items() if page.includes}:
            pages |= self._with_included(including)
        return pages

    def units(self, pages: Mapping[str, Page]) -> list[Unit]:
        if "openspec" in self._rules.forms:
            return with_open_changes(pages)
        return [unit for page in pages.values() for unit in page.units]

    def units_if(self, path: str, data: bytes) -> list[Unit]:
        """What one file's units would be, if it had this content."""
        return _read_page(self._rules, self._cites_paths, self._snapshot, path, data).units

    def _with_included(self, pages: dict[str, Page]) -> dict[str, Page]:
        """These depend on other files, so they are read again here, where the snapshot is."""
        known = self._cache.load("spec-includes", _Included) or {}
        found: _Included = {}
        for path in pages:
            if path in known and known[path][0] == self._blobs(path, known[path][1]):
                found[path] = known[path]
            else:
                data = self._snapshot.read(path)
                page = _read_page(self._rules, self._cites_paths, self._snapshot, path, data)
                found[path] = self._blobs(path, page), page
        if any(found[path] is not known.get(path) for path in found):
            self._cache.store("spec-includes", found)
        return {path: page for path, (_, page) in found.items()}

    def _blobs(self, path: str, page: Page) -> list[str | None]:
        return [self._settings, *map(self._snapshot.files.get, (path, *page.includes))]


def _read_page(
    rules: RequirementsTable, cites_paths: bool, snapshot: Snapshot | None, path: str, data: bytes
) -> Page:
    from surfex.scan.markdown import read_page

    return read_page(path, data, rules, snapshot, cites_paths)
