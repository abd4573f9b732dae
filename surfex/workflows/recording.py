"""What every recording command shares: it appends all of its entries, or none."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from surfex.engine.recorder import Recorder
from surfex.git import identity, log, pins
from surfex.model.entries import Entry, Stamp
from surfex.workspace.project_snapshot import ProjectSnapshot
from surfex.workspace.view import load_ledger
from surfex.workspace.workspace import Workspace


@contextmanager
def recording(
    workspace: Workspace,
    summary: str,
    note: str | None = None,
    dry_run: bool = False,
    only_tests: Collection[str] | None = None,
) -> Iterator[tuple[ProjectSnapshot, Recorder]]:
    """Append what the body adds to the recorder, unless it raises.

    `only_tests` is as for `ProjectSnapshot.recorder`.
    """
    if dry_run:
        snapshot = workspace.worktree()
        yield snapshot, Recorder(snapshot.graph(), Stamp("", "", None), note)
        return
    repo = workspace.repo
    with pins.lock(repo):
        snapshot = _with_whole_view(workspace, may_be_in_reach=only_tests is not None)
        with snapshot.recorder(identity.stamp(repo), note, only_tests) as recorder:
            if missing := snapshot.workspace.ignored_pins:
                recorder.result.remarks.append(str(log.MissingRecordings(missing)))
            yield snapshot, recorder
        if recorder.entries:
            _warn_of_unlisted_key(snapshot, recorder)
            append(snapshot.workspace, recorder, summary)
            if only_tests is None:  # or else a status follows at once
                _verify_new_recording(snapshot.workspace)


def append(workspace: Workspace, recorder: Recorder, summary: str) -> None:
    """Sign and keep the recorder's entries, and stage their pin."""
    message = f"{summary}: {_tally(recorder.entries)}"
    recorder.result.recording = log.append(
        workspace.repo, workspace.prefix, recorder.entries, message
    )


def _verify_new_recording(workspace: Workspace) -> None:
    """Now, while cryptography is loaded, so that the commit's hook finds it in the cache."""
    repo = workspace.repo
    staged = pins.staged(repo, workspace.prefix).difference(workspace.ignored_pins)
    load_ledger(repo, staged, log.tip(repo), workspace.cache)


def _with_whole_view(workspace: Workspace, may_be_in_reach: bool) -> ProjectSnapshot:
    """The worktree, after a fetch if a pinned recording is missing."""
    snapshot = workspace.worktree()
    try:
        if not (may_be_in_reach and snapshot.reach):
            snapshot.ledger  # noqa: B018 (reading either finds what is missing)
    except log.MissingRecordings:
        from surfex.git import remotes

        remotes.fetch(workspace.repo)
        return workspace.without_unavailable().worktree()
    return snapshot


def _warn_of_unlisted_key(snapshot: ProjectSnapshot, recorder: Recorder) -> None:
    from surfex.git import keys

    if keys.signing_key(snapshot.workspace.repo).public not in snapshot.signers:
        recorder.result.remarks.append(
            "This is untrusted until your key is in .surfex/allowed_signers: run `git surfex init`"
        )


def _tally(entries: list[Entry]) -> str:
    counts = Counter(
        entry.type if entry.op != "retire" else f"retired {entry.type}" for entry in entries
    )
    return ", ".join(f"{count} {what}" for what, count in sorted(counts.items()))
