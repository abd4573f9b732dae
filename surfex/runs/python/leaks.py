"""Whether a pass may rest on a value of the code that another test left changed."""

from surfex.engine import support
from surfex.model.errors import SurfexError
from surfex.model.footprints import definition_part
from surfex.model.items import Test
from surfex.model.runs import Result
from surfex.runs.python.coverage import OwnEvents
from surfex.runs.python.events import Events, ReportedTest
from surfex.runs.python.paths import PythonProject


def leaks_behind(
    project: PythonProject, events: Events, test: Test, own: OwnEvents, result: Result
) -> str:
    """Why the pass does not count, if it does not."""
    if not own.leaks or result.outcome != "passed":
        return ""
    footprint = set(result.footprint)
    for file, name, owner in sorted(own.leaks):
        path = project.path_of(file) or ""
        changer = _changer(project, events, test, footprint, owner)
        if changer and definition_part(path, "") in footprint and _needs_a_pass(project, test):
            return f"{changer} had left `{name}` in {path} changed"
    return ""


def _changer(
    project: PythonProject, events: Events, test: Test, footprint: set[str], owner: str
) -> str:
    """Nothing for the test itself, or for a file that is imported whenever the test runs."""
    named = events.names_of_owners.get(owner, owner)
    if isinstance(named, ReportedTest):
        id = project.id_of(named.file, named.name)
        return "" if id == test.id else id
    if named not in events.loaded:
        return "another test's fixture"
    path = project.path_of(named) or ""
    is_own = path in project.python.footprints().imports(test.id)
    return "" if is_own or definition_part(path, "") in footprint else path


def _needs_a_pass(project: PythonProject, test: Test) -> bool:
    """A test that the log has as green on this same code gains nothing from one more pass."""
    try:
        graph = project.graph
    except SurfexError:  # the log can't be read, and the status says why
        return True
    return test.id in graph.footprints.outdated or not support.is_validated(graph, test)
