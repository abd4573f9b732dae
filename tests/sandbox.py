"""A real repository in a temporary folder, driven as a user would."""

import json
import os
import subprocess
import sys
import textwrap
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner


@dataclass
class Sandbox:
    path: Path

    @classmethod
    def create(cls, path, *options):
        path.mkdir(parents=True)
        sandbox = cls(path)
        sandbox.git("init", "--quiet", *options)
        return sandbox

    def clone(self, path, *options):
        self.git("clone", "--quiet", *options, self.path.as_uri(), str(path))
        return Sandbox(path)

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(content)

    def read(self, name):
        return (self.path / name).read_text()

    def append(self, name, text):
        (self.path / name).write_text(self.read(name) + text)

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text, f"{old!r} is not in {name}"
        (self.path / name).write_text(text.replace(old, new))

    def run(self, *command, code=0, env=None, input=None):
        """Run a program and return all it printed. `code=None` accepts any exit code."""
        result = subprocess.run(
            command,
            cwd=self.path,
            env={**os.environ, **(env or {})},
            input=input or "",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert code in (None, result.returncode), f"exit {result.returncode}:\n{result.stdout}"
        return result.stdout

    def git(self, *args, **options):
        return self.run("git", *args, **options).strip()

    def commit(self, message="Change", *args, code=0):
        self.git("add", "--all")
        return self.git("commit", "--allow-empty", "--message", message, *args, code=code)

    def pytest(self, *args, code=0, env=None):
        """Real pytest with our plugin alone, which starts much sooner than with all of them."""
        env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "", **(env or {})}
        command = (sys.executable, "-m", "pytest", "-q", "-p", "surfex", *args)
        return self.run(*command, code=code, env=env)

    def loop(self, *args, code=0):
        """The daily loop: run the tests, then record what they prove."""
        self.pytest(*args, code=code)
        return self.surfex("confirm", "--evidence")

    def invoke(self, *args, input=None):
        """The real command line, in this process to spare the start-up."""
        from surfex.cli.group import cli

        with chdir(self.path):
            return CliRunner().invoke(cli, args, input=input, catch_exceptions=False)

    def surfex(self, *args, code=0, input=None):
        result = self.invoke(*args, input=input)
        assert code in (None, result.exit_code), f"exit {result.exit_code}:\n{result.output}"
        return result.output

    def json(self, *args):
        result = self.invoke(*args, "--format", "json")
        assert result.exit_code in (0, 1), result.output
        return json.loads(result.stdout)

    def states(self, *args):
        """The state of every relation, by (type, from, to)."""
        return {
            (relation["type"], *(end["id"] for end in relation["ends"])): relation["state"]
            for relation in self.json("status", "--all", *args)["relations"]
        }

    def unsettled(self, *args):
        """The states of the relations that are neither current nor retired."""
        states = self.states(*args).items()
        return {key: state for key, state in states if state not in ("current", "retired")}

    def bases(self, type):
        relations = self.json("status", "--all")["relations"]
        return {
            tuple(end["id"] for end in relation["ends"]): relation["basis"]
            for relation in relations
            if relation["type"] == type and relation["state"] != "retired"
        }

    def log_state(self):
        """All that a recording would change."""
        return self.git("for-each-ref", "refs/surfex"), self.git("ls-files", ".surfex/pins")

    def refused(self, *args):
        """The message of a command that must exit 2 and record nothing."""
        before = self.log_state()
        message = self.surfex(*args, code=2)
        assert self.log_state() == before
        return message

    def flagged(self, flag, *args):
        findings = self.json("status", *args)["findings"]
        return sorted(finding["id"] for finding in findings if finding["flag"] == flag)
