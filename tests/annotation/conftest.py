import pytest

from tests.factories import make_user
from tests.tagging import Desk


@pytest.fixture
def amal(study):
    return Desk(study, make_user("amal", study, "annotator"))


@pytest.fixture
def badr(study):
    return Desk(study, make_user("badr", study, "annotator"))


@pytest.fixture
def boss(study, researcher):
    return Desk(study, researcher)
