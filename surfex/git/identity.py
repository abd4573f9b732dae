"""Who is recording, and when."""

import os
import time

from surfex.git.repo import Repo
from surfex.model.entries import Stamp


def ident(repo: Repo) -> str:
    """Git's "NAME <EMAIL> SECONDS ZONE". The key says who signed, so a stand-in name will do."""
    if known := repo.ask("var", "GIT_COMMITTER_IDENT"):
        return os.fsencode(known).decode(errors="replace")
    name = repo.ask("config", "user.name") or "unknown"
    stand_in = {"GIT_COMMITTER_NAME": name, "GIT_COMMITTER_EMAIL": "unknown@localhost"}
    return repo.git("var", "GIT_COMMITTER_IDENT", env=stand_in).decode(errors="replace").strip()


def email(repo: Repo) -> str:
    return ident(repo).partition("<")[2].partition(">")[0]


def stamp(repo: Repo) -> Stamp:
    by, seconds, _zone = ident(repo).rsplit(" ", 2)
    return Stamp(by, utc(int(seconds)), repo.head())


def utc(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
