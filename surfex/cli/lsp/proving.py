"""Runs `prove` for a lens, in a process of its own: it forks, and it runs the project's tests."""

import asyncio
import sys
from asyncio.subprocess import DEVNULL, PIPE, STDOUT
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from surfex.cli.lsp.server import EditorServer
from surfex.model.commands import command

PROVE = "surfex.prove"

_LINES_SHOWN = 15  # the whole output goes to the editor's log


def prove_command(server: EditorServer) -> Callable[[str, str], Awaitable[bool]]:
    """The handler of `PROVE`. Its result is whether the status then passes."""
    one_at_a_time = asyncio.Lock()

    async def prove(uri: str, unit: str) -> bool:
        if uri not in server.documents:
            raise JsonRpcInvalidParams(f"{uri} is not an open file of a project")
        project, _ = server.documents[uri]
        async with one_at_a_time:
            server.refresh(project)
            if unsaved := project.editor.unsaved():
                message = f"save {', '.join(unsaved)} first: `prove` runs the files on disk"
                raise JsonRpcException(message, types.LSPErrorCodes.RequestFailed)
            async with _progress(server, f"Proving {unit}"):
                passed, output = await _run(project.editor.root, unit)
            server.refresh(project)
        _show(server, unit, passed, output)
        return passed

    return prove


async def _run(root: Path, unit: str) -> tuple[bool, str]:
    # -P keeps the project's own modules from shadowing ours. With no terminal, nothing prompts.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-X", "utf8", "-m", "surfex", "prove", "--", unit),
        cwd=root,
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=STDOUT,
        start_new_session=True,
    )
    try:
        output, _ = await process.communicate()
    except asyncio.CancelledError:  # by the client, or by its leaving
        process.terminate()
        raise
    return process.returncode == 0, output.decode(errors="replace")


@asynccontextmanager
async def _progress(server: EditorServer, title: str) -> AsyncIterator[None]:
    if not server.capability("window.work_done_progress"):
        yield
        return
    token, progress = str(uuid4()), server.work_done_progress
    await progress.create_async(token)
    progress.begin(token, types.WorkDoneProgressBegin(title))
    try:
        yield
    finally:
        progress.end(token, types.WorkDoneProgressEnd())


def _show(server: EditorServer, unit: str, passed: bool, output: str) -> None:
    server.window_log_message(types.LogMessageParams(types.MessageType.Info, output))
    lines = output.strip().splitlines()[-1 if passed else -_LINES_SHOWN :]
    level = types.MessageType.Info if passed else types.MessageType.Warning
    message = "\n".join([f"{command('prove', unit)}:", *lines])
    server.window_show_message(types.ShowMessageParams(level, message))
