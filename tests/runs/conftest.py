import pytest

from tests.runs.harness import BASE


@pytest.fixture
def project(repo):
    repo.write(BASE)
    return repo
