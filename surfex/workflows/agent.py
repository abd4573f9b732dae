"""Sets a coding agent up: a passage in AGENTS.md, and the MCP server's entry in .mcp.json."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from surfex.model.errors import SurfexError, install_extra
from surfex.model.team import SetupStep
from surfex.workspace.workspace import Workspace

_BEGIN, _END = "<!-- BEGIN surfex -->", "<!-- END surfex -->"
# The `class` marker keeps this from being a requirement where `sources` matches AGENTS.md.
_PASSAGE = f"""\
{_BEGIN}
## Surfex

<!-- surfex: class instructions -->

Surfex keeps this project's spec, tests and code aligned, and checks every commit. For each change:

1. Write or update the requirement in the spec.
2. Write its test from the spec's words, and the code. Tag the test with the requirement's id:
   `@pytest.mark.verifies("ID")` in Python, `// surfex: verifies ID` in Go and TypeScript,
   `@tag verifies: "ID"` in Elixir.
3. Run `git surfex prove`. It runs the tests that need it and records what they show.
4. Answer its questions honestly, one at a time, after reading the diff that it shows. Each answer
   is signed. If the spec, the test and the code disagree, fix them instead.
5. Commit, with the pin that it staged.

Never weaken a test, loosen the config, edit `.surfex/` or use `--no-verify` to get a pass.
`git surfex status` lists what is left, and `git surfex info agent` says more.
{_END}"""

_SERVERS = "mcpServers"
_ENTRY = {"surfex": {"command": "git", "args": ["surfex", "mcp"]}}
_BOM = "\ufeff"
_BETWEEN_VALUES = re.compile(r"[\s:,]*")


class AgentSetup:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def install(self) -> list[SetupStep]:
        """Add what is missing. If either file is refused, neither is written."""
        changes = []
        for name, what, change in (
            ("AGENTS.md", "the passage on Surfex", _with_passage),
            (".mcp.json", "the MCP server", _with_server),
        ):
            shown = self._workspace.prefix + name
            file = self._real_file(name)
            old = _read(file, shown)
            text = old.removeprefix(_BOM)
            changes.append((file, shown, what, old, old.removesuffix(text) + change(text, shown)))
        steps = []
        for file, shown, what, old, new in changes:
            if new == old:
                steps.append(SetupStep("agent", f"{shown} has {what} already"))
            else:
                _write(file, new)
                steps.append(SetupStep("agent", f"wrote {what} in {shown}: commit it to share it"))
        if find_spec("mcp") is None:
            install = install_extra("mcp")
            steps.append(SetupStep("agent", "the MCP server needs an extra", "note", install))
        return steps

    def _real_file(self, name: str) -> Path:
        """Follows a link, say to CLAUDE.md, unless it leads out of the worktree or into `.git`."""
        workspace, top = self._workspace, self._workspace.repo.top
        try:
            file = (workspace.root / name).resolve()
        except RuntimeError:  # before Python 3.13; since then, reading it fails
            raise SurfexError(f"{workspace.prefix}{name} is a link to itself: remove it") from None
        if not file.is_relative_to(top) or ".git" in file.relative_to(top).parts:
            raise SurfexError(
                f"{workspace.prefix}{name} is a link to {file}, outside the worktree: "
                "replace the link with a file"
            )
        return file


def _read(file: Path, shown: str) -> str:
    """Bytes that are not UTF-8 are kept as they are, to be written back."""
    try:
        text = file.read_bytes().decode(errors="surrogateescape")
    except FileNotFoundError:
        return ""
    if "\0" in text:
        raise SurfexError(f"{shown}: has NUL bytes: save it as UTF-8 text")
    return text


def _write(file: Path, text: str) -> None:
    """Writes a copy and renames it, so that a full disk cannot lose the user's text."""
    partial = file.with_name(f"{file.name}.surfex-partial")
    partial.unlink(missing_ok=True)
    try:
        partial.write_bytes(text.encode(errors="surrogateescape"))
        if file.exists():
            shutil.copymode(file, partial)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _with_passage(text: str, shown: str) -> str:
    line_end = _line_end(text)
    passage = _PASSAGE.replace("\n", line_end)
    marks = list(re.finditer(rf"^(?:{_BEGIN}|{_END})(?=[ \t\r]*$)", text, re.MULTILINE))
    if not marks:
        if text and not text.endswith("\n"):
            text += line_end
        if text and not text.endswith(line_end * 2):
            text += line_end
        return text + passage + line_end
    if [mark[0] for mark in marks] != [_BEGIN, _END]:
        raise SurfexError(f"{shown}: it needs one `{_BEGIN}` and then one `{_END}`, or neither")
    return text[: marks[0].start()] + passage + text[marks[1].end() :]


def _with_server(text: str, shown: str) -> str:
    """Inserts the entry as text, which keeps the file's layout. An existing entry is kept."""
    text = text if text.strip() else "{}\n"
    try:
        settings = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SurfexError(f"{shown}: not valid JSON: {error}") from None
    if not isinstance(settings, dict) or not isinstance(settings.get(_SERVERS, {}), dict):
        raise SurfexError(f'{shown}: it must be a JSON object, and so must its "{_SERVERS}"')
    top = text.index("{")
    if _SERVERS not in settings:
        return _with_member(text, top, {_SERVERS: _ENTRY}, depth=0)
    if "surfex" in settings[_SERVERS]:
        return text
    starts = {key: start for key, start, _ in _members(text, top)}
    return _with_member(text, starts[_SERVERS], _ENTRY, depth=1)


def _members(text: str, brace: int) -> Iterator[tuple[str, int, int]]:
    """Each key of the valid JSON object that opens here, and where its value starts and ends."""
    decode, end = json.JSONDecoder().raw_decode, brace + 1
    while text[start := _next_value(text, end)] != "}":
        key, end = decode(text, start)
        _, end = decode(text, start := _next_value(text, end))
        yield key, start, end


def _next_value(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def _with_member(text: str, brace: int, member: object, depth: int) -> str:
    """Add the one member of a dict to the end of an object, indented as the file is."""
    indented = re.search(r"^[ \t]+", text, re.MULTILINE)
    indent = indented[0] if indented else "  "
    new_line = _line_end(text) + indent * depth
    *lines, _ = json.dumps(member, indent=indent).split("\n")[1:]
    added = new_line + new_line.join(lines)
    if ends := [end for _, _, end in _members(text, brace)]:
        return f"{text[: ends[-1]]},{added}{text[ends[-1] :]}"
    return text[: brace + 1] + added + new_line + text[text.index("}", brace) :]
