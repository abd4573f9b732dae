"""Files that one test opened and a memo kept, which later tests use without opening them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from surfex.runs.observe.stream import SESSION, CodeStart
from surfex.runs.python.events import Activity, Events, Use
from surfex.runs.python.files import UsedFiles, is_template
from surfex.runs.python.paths import PythonProject
from surfex.scan.python.footprints import RunFootprints

# A test client's methods, beneath which a framework renders with none of the code on the stack.
_REQUESTS = ("get", "post", "put", "patch", "delete", "request", "open")


class SavedUses:
    def __init__(
        self, project: PythonProject, events: Events, files: UsedFiles, footprints: RunFootprints
    ) -> None:
        self._project, self._events, self._files = project, events, files
        self._by_part: dict[str, set[Use]] = defaultdict(set)
        for _, use in self._uses():
            for place in project.places_of([use.by] if use.by else []):
                self._by_part[footprints.part_at(place) or ""].add(use)
        self._by_caller: dict[CodeStart, set[Use]] = defaultdict(set)
        kept = self._kept_by_libraries()
        for place, names in events.names.items() if kept else ():
            for name in kept.keys() & names:
                self._by_caller[place] |= kept[name]
        # A framework imports a module by name once and keeps it, as Django does with the URLs.
        self.for_every_test: set[Use] = set()
        for owner, use in self._uses():
            if use.kind == "import" and use.library and owner != SESSION:
                self.for_every_test.add(use)
        # Such a module's functions may run only as a template is compiled, as a custom tag does.
        imported = {use.what for use in self.for_every_test}
        modules = {file for name, file in events.modules if name in imported}
        places = project.places_of(p for p in events.names if p[0] in modules) if modules else ()
        self.compile_templates = {place for place in places if place[0] in project.code_paths}

    def of_parts(self, saved: Iterable[str]) -> Iterator[Use]:
        """What the project's own memos hold: the uses of the parts whose work they saved."""
        for part in self._by_part.keys() & saved:
            yield from self._by_part[part]

    def of_callers(self, activities: Iterable[Activity]) -> frozenset[Use]:
        """What a library holds, for each function that calls it by the same name."""
        uses: set[Use] = set()
        for activity in activities if self._by_caller else ():
            for place in self._by_caller.keys() & activity.ran:
                uses |= self._by_caller[place]
        return frozenset(uses)

    def _uses(self) -> Iterator[tuple[str, Use]]:
        for owner, activity in self._events.with_uses.items():
            for use in activity.uses:
                if use.kind == "import" or self._files.part(use):
                    yield owner, use

    def _kept_by_libraries(self) -> dict[str, set[Use]]:
        """The files that a library may have kept, by the names that lead to them."""
        kept: dict[str, set[Use]] = defaultdict(set)
        templates: set[Use] = set()
        tests: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        for owner, use in self._uses():
            path = use.kind != "import" and self._project.path_of(use.what)
            if not (use.library and path) or self._files.is_among_tests(path):
                continue
            if is_template(path):
                templates.add(use)
            else:
                kept[use.library].add(use)
                process = owner.partition(".")[0]
                tests[use.library, path, process].add(owner)
        # A library that opened one file for two tests of one process keeps nothing.
        for (library, _, _), openers in tests.items():
            if len(openers) > 1:
                kept.pop(library, None)
        # Templates include each other, so whatever renders one may have needed any.
        for name in {*_REQUESTS, *(use.library for use in templates)} if templates else ():
            kept[name] |= templates
        return kept
