"""`review` and `lint`: chooses the units and the judge."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from surfex.model.errors import SurfexError
from surfex.model.items import Unit
from surfex.model.review import Advice, Settings, UnitReview
from surfex.review.inputs import Judge, Progress
from surfex.review.related_items import RelatedItems
from surfex.review.units_file import UnitsFile, write_starter
from surfex.review.verdict import review
from surfex.workspace.workspace import Workspace


def _quietly(name: str, done: int, total: int) -> None:
    return None


class Review:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def of_log(
        self,
        names: Sequence[str] = (),
        settings: Settings = Settings(),  # noqa: B008 (frozen)
        changed: str | None = None,
        progress: Progress = _quietly,
    ) -> list[UnitReview]:
        """Review the named units, or all that code implements."""
        related = RelatedItems(Workspace.open(self.folder).worktree())
        named = {unit.id: unit for name in names for unit in related.units_named(name)}
        units = list(named.values()) or related.implemented_units()
        if not units:
            raise SurfexError(
                "no code implements any unit yet: run `git surfex suggest --accept`, "
                "or list the units in a file and give it with --units"
            )
        if changed is not None:
            units = list(_changed_since(related, units, changed))
        judge = _judge(settings, related.snapshot.config.runners.get("python"), progress)
        return [
            review(unit.id, partial(related.input_for, unit), judge, settings) for unit in units
        ]

    def of_file(
        self,
        path: Path,
        names: Sequence[str] = (),
        settings: Settings = Settings(),  # noqa: B008 (frozen)
        progress: Progress = _quietly,
    ) -> list[UnitReview]:
        """Review the named units of a `jev-review.json`, or all of them."""
        file = UnitsFile(self.folder / path)
        known = [unit.name for unit in file.units]
        if unknown := [name for name in names if name not in known]:
            raise SurfexError(f"{path} has no unit {unknown[0]!r}: it has {', '.join(known)}")
        judge = _judge(settings, None, progress)
        return [
            review(unit.name, partial(file.input_for, unit), judge, settings, unit.notes or ())
            for unit in file.units
            if unit.name in (names or known)
        ]

    def init(self, path: Path) -> None:
        """Write a units file to start from."""
        write_starter(self.folder / path)

    def lint(self, disable: Sequence[str] = ()) -> list[Advice]:
        """Where the spec departs from the advice on writing one."""
        from surfex.review.lint import lint

        return lint(Workspace.open(self.folder).worktree(), disable)


def _judge(settings: Settings, runner: Sequence[str] | None, progress: Progress) -> Judge | None:
    if settings.dry_run:
        return None
    if settings.judge == "jev":
        from surfex.review.jev import JevJudge

        return JevJudge(settings)
    from surfex.review.local import LocalJudge

    return LocalJudge(settings, runner, progress)


def _changed_since(now: RelatedItems, units: Sequence[Unit], revision: str) -> Iterator[Unit]:
    """The units whose text, code or tests differ from those at the merge base with a revision."""
    workspace = now.snapshot.workspace
    base = workspace.at(workspace.repo.merge_bases(revision)[0])
    then = RelatedItems(base) if base.is_project else None
    for unit in units:
        before = then and then.scan.units.get(unit.id)
        if not (then and before) or then.version(before) != now.version(unit):
            yield unit
