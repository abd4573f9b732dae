"""Finds the files that hold a project's requirements, and how those are written."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from wcmatch import glob

from surfex.scan.markdown.rules import BADGE, PLAIN_HYPHENS
from surfex.scan.selection import matching

Read = Callable[[str], str]

_PAGES = "{,doc/,docs/}{spec,SPEC,Spec,specification,SPECIFICATION}.md"
# In order of preference: a project that has a spec does not mean its manual as one.
_SPEC_PLACES = (
    (_PAGES, "{,doc/,docs/}spec{,s}/"),
    ("{,doc/,docs/}{requirements,Requirements,REQUIREMENTS}.md", "{,doc/,docs/}requirements/"),
)
_NOT_OURS = re.compile(
    r"(?:^|/)(?:node_modules|vendor|deps|third_party|tests?|testdata|fixtures|examples?|templates?"
    r"|archived?)/",
    re.IGNORECASE,
)
_SPEC_NAME = re.compile(
    r"(?<![a-z])(?:spec(?:s|ifications?)?|requirements?|srs|prd)(?![a-z])", re.I
)
_FENCE = re.compile(r"^[ \t>]*(```+|~~~+).*?^[ \t>]*\1", re.MULTILINE | re.DOTALL)
_NOT_A_HEADING = re.compile(r"^[ \t]*[^#\s]", re.MULTILINE)
_TRACEY = re.compile(r"^(?:> ?)?r\\?\[[\w.+-]+\\?\](?![(\[])", re.MULTILINE)
_ID_COMMENT = re.compile(r"^[ \t*-]*<!-- *surfex *:", re.MULTILINE)
_SPEC_KIT = re.compile(r"\bFR-\d|User Stor|Acceptance Scenario")
_REST_OF_ID = r"([-_.][A-Z][A-Za-z0-9]*)*[-_.]?\d+[A-Za-z]?([-.]\d+[a-z]?)*"
_STARTS_WITH_ID = re.compile(
    r"^[ \t>]*+(?:\|(?: *\d+ *\|)?|#+(?: [\d.]+)?|[-*+]|\d+[.)])? *+(?:\[[ xX]\] )?"
    rf"(?:{BADGE})*?"
    rf"(?>(?:<a [^<>]*>|</a>|[*_`\[])*)(?P<id>(?P<prefix>[A-Z]++){_REST_OF_ID})(?![A-Za-z0-9])",
    re.MULTILINE,
)
# Matches `SEC-001` with any prefix, so new prefixes work. A standard's number has no leading 0.
_PADDED_ID = r"(?!ADR)[A-Z]+(-[A-Z]+)*-0\d+[a-z]?(\.\d+)*"
_STANDARDS = re.compile(r"ADR|AES|CVE|EC|ES|HTML|HTTP|IEC|IEEE|ISO|PEP|RFC|SHA|TLS|UTF|WCAG")
_REQUIREMENT_PREFIX = re.compile(r"N?FR|REQ|SRS|RN?F")
_USUAL_PREFIXES = ("FR", "NFR", "REQ")
_FEWEST_IDS = 2
_MOST_FILES_READ = 2_000


@dataclass
class FoundSpec:
    sources: list[str] = field(default_factory=list)  # empty if the project has no spec yet
    forms: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    is_manual: bool = False  # general docs, in which not every section is a requirement


def find_spec(files: Collection[str], read: Read) -> FoundSpec:
    pages = sorted(path for path in files if path.endswith((".md", ".mdx")))

    def prose(path: str) -> str:
        return _FENCE.sub("", read(path)).translate(PLAIN_HYPHENS)

    found = FoundSpec()
    for form, globs in _tool_layouts(files, pages, prose):
        found.sources += globs
        found.forms += [form] * (form not in found.forms)
    by_tools = set(matching(pages, found.sources))
    found.sources += sorted(matching(pages, [_PAGES])) if by_tools else _usual_places(pages)
    found.sources += _other_pages_with_rules(pages, found.sources, prose)
    if not matching(pages, found.sources) and not found.forms:
        manual = _readme(pages, prose) + _in_folders(pages, "doc{,s}/")
        # With no pages at all, the spec is yet to be written, so the usual ids should work in it.
        return FoundSpec(manual, ids=[] if manual else _patterns(_USUAL_PREFIXES), is_manual=True)
    texts = [prose(path) for path in matching(pages, found.sources) if "openspec/" not in path]
    if any(map(_TRACEY.search, texts)):
        found.forms.append("tracey")
    found.ids = _id_patterns(texts, is_spec_kit="spec-kit" in found.forms)
    return found


def _tool_layouts(
    files: Collection[str], pages: list[str], prose: Read
) -> Iterator[tuple[str, list[str]]]:
    """Each spec tool's form and globs. A tool that is set up counts, even with no spec yet."""
    ours = [path for path in pages if "openspec/" not in path and ".kiro/" not in path]
    for folder in _folders_of(ours, "specs/"):
        specs = matching(ours, [f"{folder}specs/*/**/spec.md"])
        if any(_SPEC_KIT.search(prose(path)) for path in specs):
            is_flat = len(specs) == len(matching(specs, [f"{folder}specs/*/spec.md"]))
            yield "spec-kit", [f"{folder}specs/{'*' if is_flat else '**'}/spec.md"]
    if ".specify/templates/spec-template.md" in files and not matching(ours, ["specs/**/spec.md"]):
        yield "spec-kit", ["specs/*/spec.md"]
    for folder in _folders_of(pages, ".kiro/specs/"):
        yield "kiro", [f"{folder}.kiro/specs/**/{{requirements,bugfix}}.md"]
    for folder in _folders_of(files, "openspec/"):
        specs = [f"{folder}openspec/{each}specs/**/spec.md" for each in ("", "changes/*/")]
        yield "openspec", [*specs, f"!{folder}openspec/changes/archive/**"]


def _folders_of(paths: Collection[str], name: str) -> list[str]:
    """The folders near the top that hold one of this name, as globs: "" or "a/b/"."""
    above = {f"/{path}".partition(f"/{name}")[0] for path in paths if f"/{name}" in f"/{path}"}
    folders = [f"{each}/".removeprefix("/") for each in sorted(above) if each.count("/") <= 2]
    is_ours = [each for each in folders if not _NOT_OURS.search(each)]
    visible = [each for each in is_ours if not each.startswith(".") or each == ".specify/"]
    return [glob.escape(folder, unix=True) for folder in visible]


def _usual_places(pages: list[str]) -> list[str]:
    for page, folder in _SPEC_PLACES:
        if globs := sorted(matching(pages, [page])) + _in_folders(pages, folder):
            return globs
    return []


def _readme(pages: list[str], prose: Read) -> list[str]:
    """The README, unless it is empty or only a title, as `uv init` and forges write it."""
    readmes = matching(pages, ["{README,Readme,readme}.md"])
    return [path for path in readmes if _NOT_A_HEADING.search(prose(path))]


def _in_folders(pages: list[str], pattern: str) -> list[str]:
    tops = {"/".join(path.split("/")[:-1][:depth]) + "/" for path in pages for depth in (1, 2)}
    globs = []
    for folder in sorted(matching(tops, [pattern])):
        has_mdx = matching(pages, [f"{folder}**/*.mdx"])
        globs.append(f"{folder}**/*.{'{md,mdx}' if has_mdx else 'md'}")
    return globs


def _other_pages_with_rules(pages: list[str], sources: list[str], prose: Read) -> list[str]:
    """Other pages that define rules. Beside a spec, only those that are named like one."""
    taken = set(matching(pages, sources))
    tool_folders = tuple(each.partition("*")[0] for each in sources if "*" in each)
    found = []
    for path in pages[:_MOST_FILES_READ]:
        is_excluded = path.startswith((".", "openspec/", *tool_folders)) or _NOT_OURS.search(path)
        is_named = _SPEC_NAME.search(path.rpartition("/")[2] if taken else path)
        if path not in taken and not is_excluded and (is_named or not taken):
            text = prose(path)
            prefixes = _prefixes([text])
            has_ids = prefixes if is_named else any(map(_REQUIREMENT_PREFIX.fullmatch, prefixes))
            if has_ids or _TRACEY.search(text) or _ID_COMMENT.search(text):
                found.append((bool(is_named), glob.escape(path, unix=True)))
    # A plan or a report repeats the spec's ids, so pages that are named like a spec win.
    return [path for is_named, path in found if is_named] or [path for _, path in found]


def _prefixes(texts: list[str]) -> list[str]:
    """The prefixes of the ids that start lines. An unusual one must occur in two ids."""
    ids: dict[str, set[str]] = defaultdict(set)
    for text in texts:
        for found in _STARTS_WITH_ID.finditer(text):
            prefix, id = found["prefix"], found["id"]
            # P1 and V2 are a priority and a version, but R1 is a requirement.
            is_label = len(prefix) == 1 and prefix != "R" and "-" not in id
            if not (is_label or _STANDARDS.fullmatch(prefix)):
                ids[prefix].add(id)
    return [
        prefix
        for prefix in sorted(ids)
        if len(ids[prefix]) >= _FEWEST_IDS or _REQUIREMENT_PREFIX.fullmatch(prefix)
    ]


def _id_patterns(texts: list[str], is_spec_kit: bool) -> list[str]:
    prefixes = set(_prefixes(texts))
    if is_spec_kit:  # its scenarios take their ids from their story
        prefixes = (prefixes | {"FR", "NFR", "SC"}) - {"US"}
    return _patterns(prefixes)


def _patterns(prefixes: Collection[str]) -> list[str]:
    return [f"({'|'.join(sorted(prefixes))}){_REST_OF_ID}", _PADDED_ID] if prefixes else []
