import pytest

from tests.team.clones import Team, project


@pytest.fixture
def solo(tmp_path):
    return project(tmp_path / "solo")


@pytest.fixture
def team(tmp_path):
    return Team.create(tmp_path)
