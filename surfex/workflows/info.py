"""The manual of the installed version. These are the pages under `docs/`."""

from importlib.resources import files

from surfex.model.errors import SurfexError

_FIRST = ("start", "adoption", "daily", "glossary")
# Other words for a page, and the pages of earlier releases that it has taken in.
_OTHER_NAMES = {
    "adoption": ("baseline", "deviations"),
    "commands": ("api", "completeness", "drafts", "found-work", "reports"),
    "config": ("classes", "limits"),
    "daily": ("process", "prove", "test-first"),
    "editors": ("lsp", "mcp"),
    "evidence": ("trials",),
    "log": ("reliability", "signing"),
    "model": ("status",),
    "requirements": ("lint", "markers", "marks", "tags", "writing-specs"),
    "teams": ("hooks",),
}
_ALIASES = {name: page for page, names in _OTHER_NAMES.items() for name in names}


def pages() -> dict[str, str]:
    """By topic, with a newcomer's pages first."""
    found = {
        page.name.removesuffix(".md"): page.read_text("utf-8")
        for page in (files("surfex_data") / "docs").iterdir()
        if page.name.endswith(".md")
    }
    return {name: found[name] for name in (*_FIRST, *sorted(found)) if name in found}


def info(topic: str | None) -> str:
    """One page, or the list of them."""
    manual = pages()
    if topic is None:
        titles = {name: text.partition("\n")[0].lstrip("# ") for name, text in manual.items()}
        rows = "".join(f"  {name:15}{title}\n" for name, title in titles.items())
        return (
            f"git surfex info TOPIC prints one of these pages. Agents start at `agent`.\n\n{rows}"
        )
    if (page := manual.get(_ALIASES.get(topic, topic))) is None:
        raise SurfexError(f"there is no page on {topic}. The topics: {', '.join(manual)}")
    return page
