"""The verdict, and when and of which commit the page was made. They need no script to show."""

from html import escape

from surfex import __version__
from surfex.model.status import Status
from surfex.model.text import plain
from surfex.model.trace import ReportOrigin, Tone, Trace
from surfex.report.terminal import counted, unstyled
from surfex.report.text import verdict_text

_FILES_NAMED = 5


def header_fields(trace: Trace) -> dict[str, str]:
    origin = trace.origin
    verdict, _, summary = unstyled(verdict_text(trace.status)).partition(": ")
    edits = " with uncommitted edits" if origin.uncommitted else ""
    commit = f"commit {origin.commit[:12]}{edits}" if origin.commit else "no commit"
    return {
        "name": escape(plain(origin.name)),
        "verdict": verdict,
        "tone": _tone(trace.status),
        "summary": escape(summary),
        "origin": _origin(origin),
        "footer": escape(plain(f"{origin.name}: {verdict}; {commit}; {origin.made}")),
    }


def _tone(status: Status) -> Tone:
    if not status.ok:
        return "fail"
    return "good" if status.requirements.proven or status.requirements.inspected else "open"


def _origin(origin: ReportOrigin) -> str:
    made = f"Made {origin.made} by Surfex {__version__}"
    if not origin.commit:
        return f"{made}, <strong>before the first commit</strong>."
    made += f", of commit <code>{origin.commit}</code>"
    if not origin.uncommitted:
        return f"{made}, with no uncommitted edits."
    files = ", ".join(origin.uncommitted[:_FILES_NAMED])
    rest = len(origin.uncommitted) - _FILES_NAMED
    if rest > 0:
        files += f" and {counted(rest, 'other file')}"
    return f"{made}, <strong>with uncommitted edits</strong> to {escape(plain(files))}."
