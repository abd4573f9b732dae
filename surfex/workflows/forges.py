"""Reads what GitHub Actions and GitLab CI say about a job."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from surfex.git.repo import branch_ref
from surfex.model.ci import Forge
from surfex.model.errors import SurfexError


class _Repository(Struct):
    clone_url: str | None = None
    default_branch: str = ""


class _Branch(Struct):
    ref: str
    repo: _Repository | None = None  # none once a fork is deleted


class _PullRequest(Struct):
    base: _Branch
    head: _Branch


class _MergeGroup(Struct):
    base_sha: str


class _GitHubEvent(Struct):
    repository: _Repository | None = None
    pull_request: _PullRequest | None = None
    merge_group: _MergeGroup | None = None


def detect(variables: Mapping[str, str]) -> Forge:
    if variables.get("GITHUB_ACTIONS") == "true":
        return _github(variables)
    return _gitlab(variables) if variables.get("GITLAB_CI") == "true" else Forge()


def _github(variables: Mapping[str, str]) -> Forge:
    path = variables.get("GITHUB_EVENT_PATH", "")
    try:
        event = msgspec.json.decode(Path(path).read_bytes(), type=_GitHubEvent)
    except (OSError, msgspec.DecodeError) as error:
        raise SurfexError(
            f"cannot read GitHub's event at GITHUB_EVENT_PATH={path}: {error}"
        ) from None
    if pull := event.pull_request:
        fork = pull.head.repo.clone_url if pull.head.repo else None
        return Forge(name="github", base=branch_ref(pull.base.ref), fork=fork)
    if event.merge_group:
        return Forge(name="github", base=event.merge_group.base_sha)
    branch = (
        variables.get("GITHUB_REF_NAME") if variables.get("GITHUB_REF_TYPE") == "branch" else None
    )
    if not event.repository:  # a scheduled run, which is of the default branch
        return Forge(name="github", has_base=False)
    return _of_branch(Forge(name="github"), branch, event.repository.default_branch)


def _gitlab(variables: Mapping[str, str]) -> Forge:
    target = variables.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    if not target:
        branch, default = variables.get("CI_COMMIT_BRANCH"), variables.get("CI_DEFAULT_BRANCH", "")
        return _of_branch(Forge(name="gitlab"), branch, default)

    def url_unless_ours(key: str) -> str | None:
        """A fork's pipeline may run in either project.

        The other's URL is made from the job's own, which holds the job's token.
        """
        ours, path = variables.get("CI_PROJECT_PATH"), variables.get(key)
        if not path or path == ours:
            return None
        return f"{variables.get('CI_REPOSITORY_URL', '').removesuffix(f'{ours}.git')}{path}.git"

    return Forge(
        name="gitlab",
        base=branch_ref(target),
        upstream=url_unless_ours("CI_MERGE_REQUEST_PROJECT_PATH"),
        fork=url_unless_ours("CI_MERGE_REQUEST_SOURCE_PROJECT_PATH"),
    )


def _of_branch(forge: Forge, branch: str | None, default: str) -> Forge:
    if not branch or branch == default:
        return msgspec.structs.replace(forge, has_base=False)
    return msgspec.structs.replace(forge, base=branch_ref(default) if default else None)
