"""A maintainer who commits, and when that is blocked does only what Surfex prints."""

import re
import shlex
import subprocess
from dataclasses import dataclass, field

from tests.real.replay.growth import log_tip
from tests.real.replay.questions import covered

NOTE = "answered yes by the replay"
ROUNDS = 6


class Stuck(Exception):
    """Obeying Surfex did not get the commit through."""


@dataclass
class Maintainer:
    work: object
    variables: dict
    transcript: object  # a path
    commands: list = field(default_factory=list)  # those that Surfex asked for
    questions: list = field(default_factory=list)  # one for each command that takes a note

    def run(self, *command, check=False):
        done = subprocess.run(
            command,
            cwd=self.work,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        with self.transcript.open("a") as file:
            file.write(f"$ {shlex.join(command)}\n{done.stdout}[exit {done.returncode}]\n\n")
        if "Traceback (most recent call last)" in done.stdout or (check and done.returncode):
            raise Stuck(f"{shlex.join(command)} failed")
        return done

    def commit(self, subject):
        seen = set()
        for _ in range(ROUNDS):
            self.run("git", "add", "-A", check=True)
            attempt = self.run("git", "commit", "-q", "--allow-empty", "-m", subject)
            if attempt.returncode == 0:
                return
            if attempt.stdout in seen:
                raise Stuck("the advice repeats itself")
            seen.add(attempt.stdout)
            if not (steps := next_steps(attempt.stdout)):
                raise Stuck("the commit is blocked, and no command is offered")
            self.obey(steps[0])
        raise Stuck(f"still blocked after {ROUNDS} rounds")

    def obey(self, step):
        """Run one command, and answer yes to each question that it asks."""
        self.commands.append(step)
        tip = log_tip(self.work)
        output = self.run(*shlex.split(step.replace("…", NOTE))).stdout
        if "--note" in step:
            self.questions.append({"command": step} | covered(self.work, tip, log_tip(self.work)))
        for answer in answers(output):
            self.obey(answer)


def answers(output):
    """The first command under each question. Questions that share one may print it only once."""
    questions = re.split(r"^(?=Questions? \d.* of \d)", output, flags=re.M)[1:]
    return dict.fromkeys(steps[0] for steps in map(next_steps, questions) if steps)


def next_steps(output):
    return re.findall(r"^\s*next: (git surfex .+)$", output, re.M)
