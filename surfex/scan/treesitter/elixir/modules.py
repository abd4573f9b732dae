"""What Elixir's names refer to: modules, their functions, and what is imported from them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import basename

from surfex.scan.files import decode_text
from surfex.scan.languages import ELIXIR
from surfex.scan.treesitter.elixir.reader import ElixirFile, read
from surfex.scan.treesitter.elixir.scope import USED
from surfex.scan.treesitter.elixir.writer import USING
from surfex.scan.treesitter.facts import Definition, Reference
from surfex.scan.treesitter.namespace import Namespace, Target

MANIFEST = ELIXIR.manifest

_SUPPORT = re.compile(r"(apps/[^/]+/)?(lib/.*\.ex|test/(support/.*|[^/]*)(?<!_test)\.exs?)")
_CITED = re.compile(r"((?:[A-Z]\w*\.)*[A-Z]\w*)(?:\.([a-z_]\w*[?!]?)(/\d+)?)?")
_PROJECT = re.compile(r"defmodule\s+([A-Z]\w*)")
_PROCESSES = ("Agent", "Application", "DynamicSupervisor", "GenServer", "Supervisor", "Task")
# What the compiler, `defexception` and the usual behaviours add to a module.
_GENERATED = re.compile(r"__\w+__|module_info|exception|message|child_spec|impl_for!?")


class ElixirModules(Namespace[ElixirFile]):
    language, file_type, read = ELIXIR.name, ElixirFile, staticmethod(read)

    def files_needed(self, paths: Sequence[str]) -> Iterator[str]:
        """A module may be in any file that Mix compiles, so these are all read."""
        folders = ["", *(manifest.removesuffix(MANIFEST) for manifest in self._manifests)]
        for path in self.sources.snapshot.files:
            if path.endswith((".ex", ".exs")):
                inner = [path.removeprefix(each) for each in folders if path.startswith(each)]
                if any(map(_SUPPORT.fullmatch, inner)):
                    yield path

    def id_of(self, definition: Definition) -> str:
        return definition.key

    def cited(self, name: str) -> Target:
        found = _CITED.fullmatch(name)
        if not found or name in self.pieces:
            return Target(name, (name,) * bool(found))
        module, function, arity = found.groups()
        if not function:
            is_prefix = any(other.startswith(f"{module}.") for other in self.members)
            return Target(name, missing=self._is_ours(module) and not is_prefix)
        members = self.members.get(module, {})
        matching = [each for each in members if each.rpartition("/")[0] == function]
        keys = [members[each] for each in matching if not arity or each == function + arity]
        if keys or f"{module}.{function}" in self._types:
            return Target(name, tuple(dict.fromkeys(keys)))
        return Target(name, missing=self._lacks(module, function))

    def find(self, path: str, reference: Reference) -> Target:
        module, *sources = reference.via
        if reference.kind == "module":
            return Target(module)
        if reference.kind == "member":
            return self._unqualified(reference.name, module, sources)
        written = ".".join(filter(None, (module, reference.name)))
        if reference.kind == "maybe":
            return Target(written, self._with_more_arguments(module, reference.name))
        key = self._function_key(module, reference.name) if reference.name else module
        if key in self.pieces and key:
            return Target(written, (key,))
        if self._lacks(module, reference.name.rpartition("/")[0]):
            return Target(written, wanted_id=written, missing=True)
        is_generated = module in self.extended_by_macros and reference.name != USING
        return Target(written, (module,) * is_generated, exact=False)

    def _function_key(self, module: str, function: str) -> str | None:
        return self.members.get(module, {}).get(function)

    def _with_more_arguments(self, module: str, function: str) -> tuple[str, ...]:
        """The function in `{Module, :name, args}`. A library often adds arguments of its own."""
        name, _, arity = function.rpartition("/")
        members = self.members.get(module, {})
        keys = (members.get(f"{name}/{int(arity) + more}") for more in range(4))
        return tuple(filter(None, keys))[:1]

    def _unqualified(self, function: str, module: str, sources: list[str]) -> Target:
        """A call with no module: the module's own function, an imported one, or a macro's."""
        used = [each.removeprefix(USED) for each in sources if each.startswith(USED)]
        imported = [each for each in sources if not each.startswith(USED)]
        written = " or ".join(f"{each}.{function}" for each in imported) or function
        macros = tuple(filter(None, (self._function_key(each, USING) for each in used)))
        if key := self._function_key(module, function):
            return Target(written, (key,))
        for owner in (*imported, *self._imported_by(macros)):
            if key := self._function_key(owner, function):
                # Until this function exists, the test's version has its template's macros. They
                # stay in it, so that writing the function does not change the test.
                return Target(written, (key, *(m for m in macros if m not in self.in_code)))
        lacking = [each for each in imported if self._lacks(each, function.rpartition("/")[0])]
        wanted_id = f"{lacking[0]}.{function}" if lacking else ""
        # If the module exists, the name may still be one that its macros understand.
        is_missing = any(each not in self.pieces for each in lacking)
        return Target(written, macros, (), wanted_id, is_missing, exact=False, runs=False)

    def _imported_by(self, macros: tuple[str, ...]) -> Iterator[str]:
        for piece in (piece for key in macros for piece in self.pieces[key]):
            yield from (each.via[0] for each in piece.references if each.name == "import")

    def _lacks(self, module: str, function: str) -> bool:
        """Whether a function would be the project's, and no macro can have defined it."""
        if module not in self.pieces:
            outer = module.rpartition(".")[0]
            is_generated = outer in self.extended_by_macros and outer not in self.in_code
            return self._is_ours(module) and not is_generated
        return module not in self.extended_by_macros and not _GENERATED.fullmatch(function)

    def _is_ours(self, module: str) -> bool:
        return module.partition(".")[0] in self._roots

    @cached_property
    def extended_by_macros(self) -> set[str]:
        """The modules that macros may give more functions than the source shows."""
        modules = set()
        for key, pieces in self.pieces.items():
            references = (reference for piece in pieces for reference in piece.references)
            if pieces[0].role == "module" and any(map(_may_define, references)):
                modules.add(key)
        return modules

    @cached_property
    def _roots(self) -> set[str]:
        """The first names of the project's modules, and its own name if it has no code yet."""
        snapshot = self.sources.snapshot
        texts = (decode_text(path, snapshot.read(path)) for path in self._manifests)
        roots = {found[1] for found in map(_PROJECT.search, texts) if found}
        modules = (key for key in self.in_code if self[key].role == "module")
        foreign = {each for file in self.files.values() for each in file.implementations}
        return (roots | {key.partition(".")[0] for key in modules if key not in foreign}) - {"Mix"}

    @cached_property
    def _manifests(self) -> list[str]:
        paths = (path for path in self.sources.snapshot.files if basename(path) == MANIFEST)
        return [path for path in paths if {"deps", "priv", "test"}.isdisjoint(path.split("/"))]

    @cached_property
    def _types(self) -> set[str]:
        return {name for file in self.files.values() for name in file.types}


def _may_define(reference: Reference) -> bool:
    """Whether a statement of a module calls what could be a macro that defines functions."""
    if reference.name == USING:
        return reference.via[0] not in _PROCESSES
    is_imported = reference.kind == "member" and len(reference.via) > 1
    return is_imported or reference.name.startswith(("unquote/", "defrecord"))
