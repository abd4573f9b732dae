"""What the hooks say of a commit, a push or a merge."""

from collections.abc import Iterator

from msgspec.structs import replace

from surfex.model.commands import command, word
from surfex.model.team import NOT_ON_THE_REMOTE, HookVerdict
from surfex.model.text import plain, plain_lines
from surfex.report.sharing import pinned_by
from surfex.report.terminal import SHOWN, next_step, style, warning
from surfex.report.text import status_text


def commit_text(verdict: HookVerdict) -> str:
    """What pre-commit says of one project, which is nothing if all is well."""
    warnings = [*_loose_pin_lines(verdict.loose_pins), *_unavailable_lines(verdict.unavailable)]
    return "\n".join([*_commit_lines(verdict), *warnings])


def merge_text(verdict: HookVerdict) -> str:
    """What the hooks say of one project after a merge or a rebase."""
    if verdict.error:
        cause = plain_lines(verdict.error)
        return warning(f"cannot work out the new status{_in_project(verdict)}: {cause}")
    if not verdict.status:
        return ""
    title = warning(f"the status now fails{_in_project(verdict)}")
    lines = [title, "", status_text(verdict.status)]
    if any(relation.state == "conflicted" for relation in verdict.status.relations):
        lines.append(f"`{command('resolve')}` takes you through the conflicts.")
    return "\n".join(lines)


def _commit_lines(verdict: HookVerdict) -> Iterator[str]:
    where = _in_project(verdict)
    if verdict.left_out:
        yield _blocked("it leaves out a staged pin, so what you recorded would be lost")
        yield from (f"  {plain(path)}" for path in verdict.left_out)
        yield "Include the pin in the paths that you commit, or stage everything and give no paths."
        yield next_step(f"git commit PATH... {' '.join(map(word, verdict.left_out))}")
    elif verdict.status and verdict.pushed:
        yield _blocked(f"the status of {plain(verdict.pushed)} fails{where}", "push")
        yield from ("", status_text(verdict.status))
    elif verdict.status and verdict.why_not_recorded:
        yield _blocked(f"the stored runs prove it{where}, but the hook could not record them")
        yield from (plain_lines(verdict.why_not_recorded), next_step(verdict.repair))
    elif verdict.status and verdict.proved:
        from surfex.model.work import Recorded
        from surfex.report.proved import proved_text

        unrecorded = replace(verdict.proved, recorded=Recorded([], [], []))
        yield from (_blocked(f"`prove` could not settle it{where}"), "", proved_text(unrecorded))
    elif verdict.status:
        yield from (_blocked(f"its status fails{where}"), "", status_text(verdict.status))
        if verdict.unstaged:
            yield f"Not staged, so not judged: {plain(', '.join(verdict.unstaged[:SHOWN]))}"
    else:
        yield from _passing_lines(verdict)


def _passing_lines(verdict: HookVerdict) -> Iterator[str]:
    where = _in_project(verdict)
    if verdict.recorded:
        yield f"surfex: recorded with this commit{where}: {verdict.recorded}"
    if verdict.why_not_recorded:
        yield warning(f"what the test runs show{where} is not recorded")
        yield from (plain_lines(verdict.why_not_recorded), next_step(verdict.repair))
    if verdict.inherited:
        yield warning(f"earlier commits left these problems{where}; they do not block this one")
        yield from ("", status_text(verdict.inherited))
    if verdict.warning:
        yield warning(f"this commit passes{where}, but the unstaged edits would not")
        yield from ("", status_text(verdict.warning))
    elif verdict.error:
        yield warning(f"this commit passes{where}, but the unstaged edits cannot be judged")
        yield plain_lines(verdict.error)


def _loose_pin_lines(paths: list[str]) -> Iterator[str]:
    if paths:
        yield warning("what you recorded is left out, as these pins are not staged:")
        yield from (f"  {plain(path)}" for path in paths[:SHOWN])
        yield "`git add` them to keep it, or delete them to give it up."


def _unavailable_lines(authors: dict[str, str]) -> Iterator[str]:
    if authors:
        yield warning("judged without these recordings, which the last fetch did not bring:")
        yield from (pinned_by(id, author) for id, author in authors.items())
        yield f"`git surfex status` and CI fail until they come. {NOT_ON_THE_REMOTE}"


def _in_project(verdict: HookVerdict) -> str:
    return verdict.project and f" in {plain(verdict.project)}"


def _blocked(reason: str, what: str = "commit") -> str:
    return f"{style(f'surfex: {what} blocked:', fg='red', bold=True)} {reason}"
