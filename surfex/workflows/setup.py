"""Setting a clone up: its config, key, hooks and log."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from surfex.engine.flags.sources import broken_citations
from surfex.engine.record.inspections import record_backlog
from surfex.engine.requirements import Requirements
from surfex.git import committing, log, remotes, signers
from surfex.git.repo import Repo
from surfex.model.config import CONFIG_FILE, GATE, PYPROJECT
from surfex.model.errors import SurfexError
from surfex.model.team import SetupStep
from surfex.report.sharing import transfer_text
from surfex.report.terminal import counted
from surfex.runs.python.markers import register_markers
from surfex.workflows import hook_setup
from surfex.workflows.first_config import STARTER_SPEC, STARTER_TEXT, FirstConfig
from surfex.workflows.recording import recording
from surfex.workflows.sharing import Sharing
from surfex.workspace.workspace import Workspace

_PACKAGING_FILES = (PYPROJECT, "setup.py", "setup.cfg")
_SPEC_FOLDERS = ("doc", "docs", "spec", "specs")
_WHY_KNOWN_EXTERNAL = (
    "`known_external` lists what the docs name and the project lacks\n"
    "Remove from it any name that is a mistake, or that you have yet to write."
)
_FEW_TESTS = 3
_HOW_TO_TRUST = (
    "Tests of code that is already committed each take a review.\n"
    'To trust them all instead, first add `adoption = "trust"` above `sources` in the config.'
)
_HOW_TO_ADD_THE_GATE = (
    "Text that no test tags blocks nothing. To require a test for each new requirement,\n"
    f'add `{GATE} = ["verifies"]` under `[require]`, and run `git surfex init` again.'
)


class Setup:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._repo = Repo.discover(folder)

    def init(self, root: Path | None = None) -> Iterator[SetupStep]:
        """Do whatever is not yet done, a step at a time. `root` names the project's folder."""
        workspaces = [self._workspace_at(root)] if root else self._workspaces_here()
        for workspace in workspaces:
            yield from _configure(workspace)
            yield _enrol(workspace)
        yield from hook_setup.install_hooks(self._repo)
        yield from self._fetch()
        problems = list(_problems(self._repo, workspaces))
        yield from problems
        if not problems:
            for workspace in workspaces:
                yield from _register_markers(workspace)
                yield from _count_requirements(workspace)
            yield _next_step(workspaces[0])

    def install_hooks(self) -> list[SetupStep]:
        return hook_setup.add_to_husky(self._repo) or hook_setup.install_hooks(self._repo)

    def uninstall_hooks(self) -> list[SetupStep]:
        return hook_setup.uninstall_hooks(self._repo)

    def doctor(self) -> list[SetupStep]:
        """Check the set-up, changing nothing. Each problem comes with its repair."""
        from surfex.workflows.doctor import examine

        return list(examine(self._repo, self._projects_here()))

    def _projects_here(self) -> list[Workspace]:
        """The project around the folder, and those under it."""
        around = Workspace.find(self._folder)
        here = self._folder.resolve()
        under = [each for each in Workspace.every(self._repo) if each.root.is_relative_to(here)]
        return list({each.prefix: each for each in (around, *under) if each}.values())

    def _workspaces_here(self) -> list[Workspace]:
        if found := self._projects_here():
            return found
        here = self._folder.resolve()
        above = (each for each in (here, *here.parents) if each.is_relative_to(self._repo.top))
        return [self._workspace_at(next(filter(_looks_like_a_root, above), self._repo.top))]

    def _workspace_at(self, root: Path) -> Workspace:
        root = (self._folder / root).resolve()
        if Repo.discover(root).top != self._repo.top:
            raise SurfexError(f"{root} is in another repository: run `git surfex init` there")
        parts = root.relative_to(self._repo.top).parts
        return Workspace(self._repo, "".join(f"{part}/" for part in parts))

    def _fetch(self) -> Iterator[SetupStep]:
        if not remotes.names(self._repo):
            return
        try:
            exchange = Sharing(self._folder).fetch()
        except SurfexError as error:
            yield SetupStep("log", str(error), "note", "git surfex fetch")
            return
        for transfer in exchange.transfers:
            text = transfer_text(transfer, "fetched")
            yield SetupStep("log", text, "note" if transfer.failure else "ok")


def _looks_like_a_root(folder: Path) -> bool:
    has_spec = folder.name not in _SPEC_FOLDERS and (folder / STARTER_SPEC).is_file()
    return has_spec or any((folder / name).is_file() for name in _PACKAGING_FILES)


def _configure(workspace: Workspace) -> Iterator[SetupStep]:
    snapshot = workspace.worktree()
    if snapshot.is_project:
        yield SetupStep("config", f"{workspace.prefix or 'this project'} has one")
        return

    def read(path: str) -> str:
        return snapshot.contents.read(path).decode("utf-8-sig", errors="replace")

    layout = FirstConfig.of(snapshot.contents.files, _projects_within(workspace), read)
    if layout.needs_starter:
        _create(workspace, STARTER_SPEC, STARTER_TEXT)
        starter = f"found none, so wrote a starter {workspace.prefix}{STARTER_SPEC}"
        yield SetupStep("spec", f"{starter}\nTo use another file, list it in `sources`.")
    _create(workspace, CONFIG_FILE, layout.config())
    missing = _missing_from_project(workspace) if layout.is_for_general_docs else set()
    if missing:
        (workspace.root / CONFIG_FILE).unlink()
        _create(workspace, CONFIG_FILE, layout.config(missing))
    keys = layout.config(missing).partition("\n\n")[0]
    yield SetupStep("config", f"wrote and staged {workspace.prefix}{CONFIG_FILE}\n{keys}")
    if missing:
        yield SetupStep("config", _WHY_KNOWN_EXTERNAL, "note")
    if _is_scanned_from_above(workspace):
        advice = "list this folder under `exclude` in its config"
        yield SetupStep("config", f"the project around this one scans it too: {advice}", "problem")


def _missing_from_project(workspace: Workspace) -> set[str]:
    """Docs also name files and removed code, and that should not block the first commit."""
    with suppress(SurfexError):  # the scan is reported later
        graph = workspace.worktree().graph()
        includes = [each for unit in graph.scan.units.values() for each in unit.broken_includes]
        return {*(each.id for each in broken_citations(graph)), *(each.name for each in includes)}
    return set()


def _projects_within(workspace: Workspace) -> list[str]:
    prefixes = (each.prefix for each in Workspace.every(workspace.repo))
    within = (each for each in prefixes if each.startswith(workspace.prefix))
    return [inner for each in within if (inner := each.removeprefix(workspace.prefix))]


def _is_scanned_from_above(workspace: Workspace) -> bool:
    """If so, the outer project reports the inner one's tags and citations as broken."""
    with suppress(SurfexError):  # that project's own status reports it
        if outer := workspace.prefix and Workspace.find(workspace.root.parent):
            chosen = outer.worktree().tree.selection
            paths = (*chosen.sources, *chosen.code, *chosen.tests)
            return any((outer.prefix + path).startswith(workspace.prefix) for path in paths)
    return False


def _create(workspace: Workspace, name: str, text: str) -> None:
    try:
        with (workspace.root / name).open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise SurfexError(
            f"{workspace.prefix}{name} exists, but git ignores it or it is not a plain file: "
            "make it one that git can track, and run `git surfex init` again"
        ) from None
    committing.stage(workspace.repo, workspace.prefix + name)


def _enrol(workspace: Workspace) -> SetupStep:
    file = workspace.prefix + signers.FILE
    if signers.enrol(workspace.repo, workspace.prefix):
        return SetupStep("key", f"added yours to {file}, and staged that")
    return SetupStep("key", f"yours is in {file}")


def _problems(repo: Repo, workspaces: list[Workspace]) -> Iterator[SetupStep]:
    if lacking := remotes.missing(repo):
        yield SetupStep("log", str(log.MissingRecordings(lacking)), "problem", "git surfex fetch")
        return
    for workspace in workspaces:
        try:
            workspace.worktree().graph()
        except SurfexError as error:  # such as a repeated id, or an extra that is not installed
            yield SetupStep("scan", f"{workspace.prefix}{error}", "problem", "git surfex init")


def _register_markers(workspace: Workspace) -> Iterator[SetupStep]:
    """So that the suite runs without Surfex, under `--strict-markers` too."""
    chosen = workspace.worktree().tree.selection
    if not any(path.endswith(".py") for path in (*chosen.code, *chosen.tests)):
        return
    repo = workspace.repo
    if file := register_markers(workspace.root, repo.top):
        path = file.relative_to(repo.top).as_posix()
        # Not staged, as the file may hold other edits of the user's.
        yield SetupStep(
            "pytest", f"registered `verifies` and `deviation` in {path}: commit that too"
        )


def _count_requirements(workspace: Workspace) -> Iterator[SetupStep]:
    """Say what the spec holds. When the gate is new, what has no test becomes the backlog."""
    snapshot = workspace.worktree()
    graph = snapshot.graph()
    if GATE not in snapshot.config.require:
        files = len(snapshot.tree.selection.sources)
        found = f"{counted(len(graph.scan.units), 'unit')} in {counted(files, 'file')}"
        yield SetupStep("spec", f"{found}\n{_HOW_TO_ADD_THE_GATE}")
        return
    standings = Requirements(graph).standings
    units = [graph.scan.units[id] for id in standings if standings[id] != "classed"]
    tested = {unit.id for unit in graph.with_enclosing(list(graph.tagging))}
    count = sum(unit.id in tested for unit in units)
    how_many = f"{count:,} with a test" if count else "none has a test yet"
    found = (
        f"{counted(len(units), 'requirement')} in {counted(len({u.file for u in units}), 'file')}"
    )
    yield SetupStep("spec", f"{found}; {how_many}" if units else "it has no requirements yet")
    if _is_gate_new(workspace) and not any(graph.tips_of("backlog")):
        with recording(workspace, "init") as (_, recorder):
            record_backlog(recorder)
            count = len(recorder.entries)
        if count:
            message = (
                f"put {count:,} without a test in the backlog: they block nothing until edited"
            )
            yield SetupStep("backlog", message)


def _is_gate_new(workspace: Workspace) -> bool:
    if not workspace.repo.head():
        return True
    head = workspace.at("HEAD")
    with suppress(SurfexError):
        return not (head.signers and GATE in head.config.require)
    return True


def _next_step(workspace: Workspace) -> SetupStep:
    graph = workspace.worktree().graph()
    if graph.links:
        return SetupStep("ready", "commit anything that was staged", repair="git surfex status")
    if graph.declared:
        message = "prove the tagged tests, then commit"
        if len(graph.declared) > _FEW_TESTS and not graph.trusted_files:
            message += f"\n{_HOW_TO_TRUST}"
        return SetupStep("ready", message, repair="git surfex prove")
    message = "commit these files with your spec. Then tag a test with what it verifies, and run"
    return SetupStep("ready", message, repair="git surfex prove")
