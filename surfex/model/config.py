"""The project's configuration: data, checked when it is read."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from surfex.model.entries import RELATION_TYPES
from surfex.model.errors import SurfexError, error_at
from surfex.model.grammar import END_KINDS
from surfex.model.items import KINDS, SPEC_ROLES
from surfex.model.ports import Snapshot

CONFIG_FILE = ".surfex.toml"
PYPROJECT = "pyproject.toml"
GATE = "requirement"  # the key of `require` that asks for a test of each requirement
GOLDEN_FILES = {"status": "RELATIONS.md", "completeness": "COMPLETENESS.md"}

Words = tuple[Annotated[str, Meta(min_length=1)], ...]
Policy = Literal["report", "fail"]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Areas(Table, frozen=True):
    trust: Words = ()
    reevaluate: Words = ()


class CompletenessTable(Table, frozen=True):
    min: Annotated[float, Meta(ge=0, le=100)] = 0


class Hooks(Table, frozen=True):
    block: Literal["all", "new", "push"] = "all"


class Prove(Table, frozen=True):
    faults: bool = True
    seconds: Annotated[float, Meta(gt=0)] = 300


class Lint(Table, frozen=True):
    disable: Words = ()


class RequirementsTable(Table, frozen=True):
    """How the spec writes its rules."""

    ids: Words = ()  # patterns for the id that starts a list item, a row, a paragraph or a heading
    forms: tuple[Literal["spec-kit", "kiro", "openspec", "tracey"], ...] = ()


class ClassRule(Table, frozen=True):
    class_: str = msgspec.field(name="class")
    kinds: Words = ()
    name: str | None = None
    parent: str | None = None


class Config(Table, frozen=True):
    sources: Annotated[Words, Meta(min_length=1)]
    code: Words = ()
    tests: Words = ()
    files: Words = ()
    exclude: Words = ()
    requirements: RequirementsTable = RequirementsTable()
    known_external: Words = ()
    adoption: Literal["reevaluate", "trust"] | Areas = "reevaluate"
    baseline: Policy = "report"
    triangle: Policy = "report"
    goldens: tuple[Literal["status", "completeness"], ...] = ()
    process: tuple[str, ...] = ()
    require: dict[str, Annotated[Words, Meta(min_length=1)]] = {}
    completeness: CompletenessTable = CompletenessTable()
    ci_only: Words = ()
    hooks: Hooks = Hooks()
    share: Literal["refs", "branches"] = "refs"
    prove: Prove = Prove()
    lint: Lint = Lint()
    runners: dict[str, Annotated[Words, Meta(min_length=1)]] = {}
    classes: dict[str, Annotated[str, Meta(min_length=1)]] = {}
    rules: tuple[ClassRule, ...] = ()


def config_table(file: str, data: bytes) -> dict[str, Any] | None:
    """Surfex's table in a `.surfex.toml` or a `pyproject.toml`, if it has one."""
    shared = file.endswith(PYPROJECT)
    if shared and b"surfex" not in data:
        return None  # another tool's syntax error is not ours to report
    import tomllib

    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise error_at(file, None, f"not valid TOML in UTF-8: {error}") from None
    if not shared:
        return table
    tools = table.get("tool")
    return tools.get("surfex") if isinstance(tools, dict) else None


def read_config(snapshot: Snapshot) -> tuple[str, Config] | None:
    """The file that configures the project at this snapshot's root, and what it says."""
    tables = {
        file: table
        for file in (CONFIG_FILE, PYPROJECT)
        if file in snapshot.files and (table := config_table(file, snapshot.read(file))) is not None
    }
    if len(tables) > 1:
        raise SurfexError(f"both {CONFIG_FILE} and {PYPROJECT} configure Surfex: keep one")
    for file, table in tables.items():
        try:
            config = msgspec.convert(table, Config)
            _check_require(config)
            _check_rules(config)
        except (ValueError, msgspec.ValidationError) as error:
            raise error_at(file, None, _in_toml_terms(str(error))) from None
        return file, config
    return None


def _in_toml_terms(message: str) -> str:
    for ours, theirs in (
        ("unknown key", "Object contains unknown field"),
        ("missing key", "Object missing required field"),
        ("invalid value", "Invalid enum value"),
        ("`table`", "`object`"),
        (" in `", " - at `$."),
    ):
        message = message.replace(theirs, ours)
    return message


def _check_require(config: Config) -> None:
    for key, types in config.require.items():
        if key not in (keys := (*KINDS, *SPEC_ROLES, GATE)):
            raise ValueError(f"unknown key `require.{key}`: use {', '.join(keys)}")
        kind = "spec" if key in SPEC_ROLES else key
        possible = [t for t in RELATION_TYPES if any(kind in ends for ends in END_KINDS[t])]
        if key == GATE:
            possible = ["verifies"]
        for type in types:
            if type not in possible:
                raise ValueError(f"`require.{key}` names {type!r}: use {', '.join(possible)}")


def _check_rules(config: Config) -> None:
    roles = ("module", "class", "function", "method", "constant", "macro", "type", "field", "file")
    for number, rule in enumerate(config.rules):
        if rule.class_ not in config.classes:
            raise ValueError(f"`rules[{number}].class` names {rule.class_!r}, not in [classes]")
        for role in rule.kinds:
            if role not in roles:
                raise ValueError(f"`rules[{number}].kinds` names {role!r}: use {', '.join(roles)}")


def check_patterns(file: str, config: Config) -> None:
    """Apart from the other checks, because importing `regex` would slow every status."""
    patterns = {f"requirements.ids[{n}]": each for n, each in enumerate(config.requirements.ids)}
    for number, rule in enumerate(config.rules):
        patterns[f"rules[{number}].name"] = rule.name or ""
        patterns[f"rules[{number}].parent"] = rule.parent or ""
    if not patterns:
        return
    import regex  # it runs the patterns, as it can be given a time limit

    for key, pattern in patterns.items():
        try:
            regex.compile(pattern)
        except (regex.error, RecursionError, OverflowError) as error:
            raise error_at(file, None, f"`{key}` is not a pattern: {pattern!r}: {error}") from None
