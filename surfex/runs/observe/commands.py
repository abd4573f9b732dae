"""Whether a child process will report what it runs, as its command and environment tell."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SPAN_VARIABLE = "SURFEX_PERIOD"  # the file that tells a child whose work it is doing
BOOT = os.path.join(os.path.dirname(__file__), "boot")

_IS_INSTALLED = __name__.startswith("surfex.")  # and so is the `.pth` file
_SHELLS = ("sh", "bash", "dash", "zsh", "cmd", "powershell", "pwsh")
_LAUNCHERS = ("make", "just", "tox", "nox", "docker", "podman", "sudo", "ssh")
_PUNCTUATION = str.maketrans(dict.fromkeys("\"';&|()<>`", " "))
_SHEBANG_BYTES = 512


class Command:
    def __init__(self, words: list[str], folder: str, env: dict[str, str]) -> None:
        self._is_shell = _name(words[0]) in _SHELLS
        self._words = " ".join(words).translate(_PUNCTUATION).split() if self._is_shell else words
        self._folder, self._env = folder, env

    def files(self) -> list[str]:
        """The files that it names. A Python that is followed reports its own script."""
        paths = (os.path.join(self._folder, word.rpartition("=")[2]) for word in self._words)
        is_python = _is_python(self._words[0]) and not self.why_unseen(False)
        return [p for p in paths if os.path.isfile(p) and not (is_python and p.endswith(".py"))]

    def why_unseen(self, is_users: bool) -> str:
        """Why it may run the project's code unobserved, if it may."""
        words = self._words
        emptied = any(_name(one) == "env" and two == "-i" for one, two in zip(words, words[1:]))
        has_variable = SPAN_VARIABLE in self._env and not emptied
        for index, word in enumerate(words):
            rest = words[index:]
            if not _is_python(word) and (self._is_shell or not index):
                rest = self._as_started(word) + words[index + 1 :]
            if _is_python(rest[0]):
                if not (has_variable and self._follows(rest)):
                    return "a child Python could not be followed"
                if not self._is_shell:
                    return ""
            elif _name(word) in _LAUNCHERS or (rest[0] != word and _name(rest[0]) in _SHELLS):
                return f"they start {os.path.basename(word)}"
        if self._is_shell and any(word.endswith((".sh", ".bat", ".ps1")) for word in words):
            return "they start a shell script"
        # Libraries run system tools in a bare environment, as `ctypes` does `ldconfig`.
        return "a child process had its own environment" if is_users and not has_variable else ""

    def _as_started(self, word: str) -> list[str]:
        """The words that the system puts in place of a script: its interpreter comes first."""
        try:
            with open(self._find(word), "rb") as file:
                line = file.readline(_SHEBANG_BYTES)
        except (OSError, ValueError):
            return [word]
        words = os.fsdecode(line[2:]).split() if line.startswith(b"#!") else []
        if words and _name(words[0]) == "env":
            words = [each for each in words[1:] if each != "-S"]
        return [*words, word]

    def _follows(self, words: list[str]) -> bool:
        flags = _flags(words[1:])
        if "S" in flags:
            return False
        if BOOT in self._env.get("PYTHONPATH", "").split(os.pathsep) and not {"I", "E"} & flags:
            return True
        folder = os.path.dirname(os.path.abspath(self._find(words[0])))
        return _IS_INSTALLED and folder == os.path.dirname(sys.executable)

    def _find(self, program: str) -> str:
        if os.path.dirname(program):
            return os.path.join(self._folder, program)
        paths = (os.path.join(folder, program) for folder in os.get_exec_path(self._env))
        return next((p for p in paths if os.path.isfile(p) or os.path.isfile(f"{p}.exe")), "")


def command_of(event: str, arguments: tuple[Any, ...], here: str) -> Command:
    """From the arguments of an audit event."""
    folder, env = None, None
    if event == "os.system":
        program, words = "sh", ["sh", arguments[0]]
    elif event == "subprocess.Popen":
        program, words, folder, env = arguments
    else:
        program, words, env = arguments[-3:]
    if isinstance(words, str):  # Windows has made one line of them
        words = words.translate(_PUNCTUATION).split()
    texts = [os.fsdecode(word) for word in (program or words[0], *words[1:])]
    pairs = (os.environ if env is None else env).items()
    variables = {os.fsdecode(name): os.fsdecode(value) for name, value in pairs}
    return Command(texts, os.path.join(here, os.fsdecode(folder or "")), variables)


def _name(word: str) -> str:
    return os.path.basename(word).lower().removesuffix(".exe")


def _is_python(word: str) -> bool:
    return _name(word).rstrip("0123456789.tw") in ("python", "pypy")


def _flags(arguments: list[str]) -> set[str]:
    """The one-letter options that Python itself takes from these arguments."""
    flags: set[str] = set()
    words = iter(arguments)
    for word in words:
        if not word.startswith("-"):
            break
        for index, letter in enumerate(word[1:], 2):
            if letter in "cm":
                return flags
            if letter in "XW-":
                if index == len(word):
                    next(words, None)  # its value
                break
            flags.add(letter)
    return flags
