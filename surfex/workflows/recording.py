"""The frame around every command that records: whole, or not at all."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from surfex.engine.recorder import Recorder
from surfex.git import identity, log, pins
from surfex.model.entries import Entry, Stamp
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.view import load_ledger
from surfex.workspace.workspace import Workspace


@contextmanager
def recording(
    workspace: Workspace, summary: str, note: str | None = None, dry_run: bool = False
) -> Iterator[tuple[ProjectSnapshot, Recorder]]:
    """Append what the body adds to the recorder, unless it raises."""
    if dry_run:
        state = workspace.worktree()
        yield state, Recorder(state.graph(), Stamp("", "", None), note)
        return
    repo = workspace.repo
    with pins.lock(repo):
        state = _with_whole_view(workspace)
        with state.recorder(identity.stamp(repo), note) as recorder:
            if missing := state.workspace.ignored_pins:
                recorder.result.remarks.append(str(log.MissingRecordings(missing)))
            yield state, recorder
        if recorder.entries:
            _warn_of_unlisted_key(state, recorder)
            append(state.workspace, recorder, summary)


def append(workspace: Workspace, recorder: Recorder, summary: str) -> None:
    """Sign and keep the recorder's entries, and stage their pin."""
    repo, prefix = workspace.repo, workspace.prefix
    message = f"{summary}: {tally(recorder.entries)}"
    recorder.result.recording = log.append(repo, prefix, recorder.entries, message)
    # Verified now, while cryptography is loaded, so that the commit's hook need not.
    staged = pins.staged(repo, prefix).difference(workspace.ignored_pins)
    load_ledger(repo, staged, log.tip(repo), workspace.cache)


def _with_whole_view(workspace: Workspace) -> ProjectSnapshot:
    state = workspace.worktree()
    try:
        state.ledger  # noqa: B018 (reading it finds what is missing)
    except log.MissingRecordings:
        from surfex.git import remotes

        remotes.fetch(workspace.repo)
        return workspace.without_unavailable().worktree()
    return state


def _warn_of_unlisted_key(state: ProjectSnapshot, recorder: Recorder) -> None:
    from surfex.git import keys

    if keys.signing_key(state.workspace.repo).public not in state.signers:
        recorder.result.remarks.append(
            "This is untrusted until your key is in .surfex/allowed_signers: run `git surfex init`"
        )


def tally(entries: list[Entry]) -> str:
    counts = Counter(
        entry.type if entry.op != "retire" else f"retired {entry.type}" for entry in entries
    )
    return ", ".join(f"{count} {what}" for what, count in sorted(counts.items()))
