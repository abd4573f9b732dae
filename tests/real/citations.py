"""Whether each citation reported as broken in a project's own docs names nothing at run time."""

from tests.real.projects import run

RESOLVE = """
import pkgutil, sys
for name in sys.stdin.read().split():
    try:
        pkgutil.resolve_name(name)
        print(name)
    except (ImportError, AttributeError):
        pass
"""


def broken_citations(project):
    from surfex.scan.markdown import read_units

    pages = [path for path in project.files if path.startswith("docs/") and path.endswith(".md")]
    units = [unit for path in pages for unit in read_units(path, project.files[path])]
    scanner = project.scanner()
    citations = [each for unit in units for each in unit.citations]
    cited = {each.name: scanner.lookup(each.name) for each in citations}
    broken = sorted({c.name for c in citations if cited[c.name].missing and not c.guessed})
    yield "names cited in the docs that are items", sum(bool(each.ids) for each in cited.values())
    yield "cited names reported broken", broken
    yield (
        "of those, real at run time",
        run(project.python, "-c", RESOLVE, input=" ".join(broken)).split(),
    )
