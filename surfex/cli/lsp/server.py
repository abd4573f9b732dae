"""Keeps each project's editor in step with the client and the disk, and publishes diagnostics."""

import asyncio
import gc
import logging
import time
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

import surfex
from surfex.cli.lsp.documents import ProjectDocuments
from surfex.cli.lsp.protocol import AnsweringProtocol
from surfex.model.errors import SurfexError

_BURST_SECONDS = 0.002  # long enough to read the keystrokes that queued up during the last check
_POLL_SECONDS = 2.0
_POLL_SHARE = 0.02  # of the time, at most, goes to looking at the disk

_log = logging.getLogger(__name__)


class EditorServer(LanguageServer):
    protocol: AnsweringProtocol

    def __init__(self) -> None:
        # pygls applies a partial change at the wrong line in a text that has a form feed.
        whole_texts = types.TextDocumentSyncKind.Full
        super().__init__("surfex", surfex.__version__, whole_texts, protocol_cls=AnsweringProtocol)
        self.was_shut_down = False
        self.projects: dict[Path, ProjectDocuments] = {}
        self.documents: dict[str, tuple[ProjectDocuments, str]] = {}  # with the path, by URI
        self._edited: dict[ProjectDocuments, set[str]] = {}  # since diagnostics were published
        self._has_faulted = False
        self._timer: asyncio.TimerHandle | None = None

    def report_server_error(self, error: Exception, source: Any) -> None:
        if source is JsonRpcException:  # raised while reading a message, not by a handler
            self.protocol.refuse(error)
        else:
            super().report_server_error(error, source)

    def capability(self, capability: str) -> Any:
        """What the client said of a dotted name, such as `window.work_done_progress`."""
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def project_at(self, folder: Path) -> ProjectDocuments | None:
        existing = next((each for each in (folder, *folder.parents) if each.is_dir()), folder)
        try:
            found = ProjectDocuments(existing, self.workspace.position_codec)
        except (SurfexError, OSError) as error:  # editors start us for any file
            self.window_log_message(types.LogMessageParams(types.MessageType.Info, str(error)))
            return None
        project = self.projects.setdefault(found.editor.root, found)
        self._publish_soon(project)
        return project

    def open(self, uri: str) -> None:
        if uri not in self.documents and uri.startswith("file:") and (name := to_fs_path(uri)):
            file = Path(name).resolve()
            if project := self.project_at(file.parent):
                path = file.relative_to(project.editor.root).as_posix()
                project.open_uris[path] = uri
                self.documents[uri] = project, path
                self.refresh(project)
        self.change(uri)

    def change(self, uri: str) -> None:
        if uri in self.documents:
            project, path = self.documents[uri]
            document = self.workspace.get_text_document(uri)
            project.editor.edit(path, document.source)
            project.versions[path] = document.version or 0
            self._publish_soon(project, path)

    def save(self, uri: str) -> None:
        if uri in self.documents:
            self.refresh(self.documents[uri][0])
        elif uri in self.workspace.text_documents:
            self.open(uri)  # its project may have been set up since

    def close(self, uri: str) -> None:
        if uri in self.documents:
            project, path = self.documents.pop(uri)
            project.editor.close(path)
            project.versions.pop(path, None)
            self._send_diagnostics(project, path, [])
            project.open_uris.pop(path, None)
            project.published.pop(path, None)
            self._publish_soon(project)

    def refresh(self, project: ProjectDocuments) -> None:
        try:
            if project.editor.refresh():
                self._publish_soon(project)
        except (SurfexError, OSError) as error:  # such as in the middle of a checkout
            _log.warning("%s", error)

    def poll(self) -> None:
        """Not every editor watches files, and none watches the log."""
        start = time.monotonic()
        for project in self.projects.values():
            self.refresh(project)
        delay = max(_POLL_SECONDS, (time.monotonic() - start) / _POLL_SHARE)
        asyncio.get_running_loop().call_later(delay, self.poll)

    def _publish_soon(self, project: ProjectDocuments, *edited: str) -> None:
        self._edited.setdefault(project, set()).update(edited)
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_BURST_SECONDS, self._publish)

    def _publish(self) -> None:
        while self._edited:
            project, edited = self._edited.popitem()
            try:
                self._publish_changes(project, edited)
            except Exception:
                self._report_fault()
        if self.capability("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)
        gc.collect()  # automatic collection is off, as it would slow each check down

    def _report_fault(self) -> None:
        """The user is told once, as the next keystroke is likely to meet it again."""
        _log.exception("this is a fault in Surfex")
        if not self._has_faulted:
            self._has_faulted = True
            message = "Surfex's diagnostics may be out of date, by a fault in it: see its log"
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))

    def _publish_changes(self, project: ProjectDocuments, edited: set[str]) -> None:
        before, now = project.published, project.editor.diagnostics()
        changed = {path for path in before.keys() | now.keys() if before.get(path) != now.get(path)}
        for path in (*sorted(changed - edited), *sorted(edited)):
            self._send_diagnostics(project, path, list(map(project.diagnostic, now.get(path, ()))))
        project.published = now

    def _send_diagnostics(
        self, project: ProjectDocuments, path: str, diagnostics: list[types.Diagnostic]
    ) -> None:
        uri, version = project.uri(path), project.versions.get(path)
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, version)
        )
