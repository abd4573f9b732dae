"""The requests and notifications that the server takes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from surfex.cli.lsp.documents import ProjectDocuments
from surfex.cli.lsp.proving import PROVE, prove_command
from surfex.cli.lsp.server import EditorServer
from surfex.model.errors import SurfexError

Request = Callable[[ProjectDocuments, str, Any], object]

_COMPLETES_AFTER = ['"', "'", "`", ".", "#", "/", " "]


def add_features(server: EditorServer) -> None:
    _add_notifications(server)
    server.command(PROVE)(prove_command(server))

    def add(method: str, answer: Request, options: object = None) -> None:
        server.feature(method, options)(_about_a_document(server, answer))

    def actions(project: ProjectDocuments, path: str, params: types.CodeActionParams) -> object:
        operations = server.capability("workspace.workspace_edit.resource_operations") or ()
        return _actions(project, path, params, types.ResourceOperationKind.Create in operations)

    add(types.TEXT_DOCUMENT_HOVER, _hover)
    add(types.TEXT_DOCUMENT_DEFINITION, _definition)
    add(types.TEXT_DOCUMENT_REFERENCES, _references)
    add(types.TEXT_DOCUMENT_COMPLETION, _completion, types.CompletionOptions(_COMPLETES_AFTER))
    add(types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename)
    add(types.TEXT_DOCUMENT_RENAME, _rename)
    add(types.TEXT_DOCUMENT_CODE_LENS, _lenses)
    add(types.TEXT_DOCUMENT_CODE_ACTION, actions)


def _add_notifications(server: EditorServer) -> None:
    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        workspace = server.workspace
        for uri in {*workspace.folders, workspace.root_uri}:
            if uri and (folder := to_fs_path(uri)):
                server.project_at(Path(folder))
        server.poll()

    @server.feature(types.SHUTDOWN)
    def shutdown(_: None) -> None:
        server.was_shut_down = True

    def on_document(handle: Callable[[str], None]) -> Callable[[Any], None]:
        return lambda params: handle(params.text_document.uri)

    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(on_document(server.open))
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(on_document(server.change))
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(on_document(server.save))
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(on_document(server.close))


def _about_a_document(server: EditorServer, answer: Request) -> Callable[[Any], object]:
    """A file that is in no project has no answers. A refusal keeps its own words."""

    def handle(params: Any) -> object:
        document = server.documents.get(params.text_document.uri)
        try:
            return answer(*document, params) if document else None
        except SurfexError as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None

    return handle


def _hover(project: ProjectDocuments, path: str, params: types.HoverParams) -> types.Hover | None:
    tooltip = project.editor.hover(project.cursor(path, params.position))
    if tooltip is None:
        return None
    content = types.MarkupContent(types.MarkupKind.Markdown, tooltip.markdown)
    return types.Hover(content, project.range(tooltip.span))


def _definition(
    project: ProjectDocuments, path: str, params: types.DefinitionParams
) -> list[types.Location] | None:
    spans = project.editor.definitions(project.cursor(path, params.position))
    return list(map(project.location, spans)) or None


def _references(
    project: ProjectDocuments, path: str, params: types.ReferenceParams
) -> list[types.Location] | None:
    cursor = project.cursor(path, params.position)
    spans = project.editor.references(cursor, params.context.include_declaration)
    return list(map(project.location, spans)) or None


def _completion(
    project: ProjectDocuments, path: str, params: types.CompletionParams
) -> types.CompletionList | None:
    items = [
        types.CompletionItem(
            each.text,
            kind=types.CompletionItemKind.Reference,
            detail=each.detail,
            text_edit=types.TextEdit(project.range(each.span), each.text),
        )
        for each in project.editor.completions(project.cursor(path, params.position))
    ]
    # Only the best are sent, so the client must ask again as the word grows.
    return types.CompletionList(is_incomplete=True, items=items) if items else None


def _prepare_rename(
    project: ProjectDocuments, path: str, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    found = project.editor.renamable(project.cursor(path, params.position))
    return types.PrepareRenamePlaceholder(project.range(found.span), found.text) if found else None


def _rename(
    project: ProjectDocuments, path: str, params: types.RenameParams
) -> types.WorkspaceEdit | None:
    replacements = project.editor.rename(project.cursor(path, params.position), params.new_name)
    return project.edit(replacements) if replacements else None


def _lenses(project: ProjectDocuments, path: str, _: object) -> list[types.CodeLens]:
    return [
        types.CodeLens(project.range(lens.span), _prove(project, path, lens.title, lens.unit))
        for lens in project.editor.lenses(path)
    ]


def _actions(
    project: ProjectDocuments, path: str, params: types.CodeActionParams, creates_files: bool
) -> list[types.CodeAction]:
    kind = types.CodeActionKind.QuickFix
    if params.context.only and kind not in params.context.only:
        return []
    actions = []
    for each in project.editor.actions(project.cursor(path, params.range.start)):
        if each.proves:
            command = _prove(project, path, each.title, each.proves)
            actions.append(types.CodeAction(each.title, kind, command=command))
        elif creates_files or each.new_file is None:
            edit = project.edit(each.replacements, each.new_file)
            actions.append(types.CodeAction(each.title, kind, edit=edit))
    return actions


def _prove(project: ProjectDocuments, path: str, title: str, unit: str) -> types.Command:
    return types.Command(title, PROVE, arguments=[project.uri(path), unit])
