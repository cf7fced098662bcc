import os
import shutil
from contextlib import ExitStack
from itertools import count

import pytest
from django.conf import settings as django_settings
from django.utils import translation
from hypothesis import settings

from tests.servers import Server, empty_site, site_environment

settings.register_profile("quick", max_examples=50, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in this thread.


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Each test process has a database of its own already, under the name that servers use."""


@pytest.fixture(autouse=True)
def _clean_slate():
    yield
    translation.deactivate()
    for folder in (django_settings.MEDIA_ROOT, django_settings.BACKUP_DIR):
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def researcher(db):
    """The site's owner."""
    from tests.factories import make_user

    return make_user("researcher", owns_site=True)


@pytest.fixture
def study(researcher):
    """An open study that asks for طاولة twice and ثور once."""
    from tests.factories import make_study

    return make_study(researcher)


@pytest.fixture
def annotator(study):
    from tests.factories import make_user

    return make_user("annotator", study, "annotator")


@pytest.fixture
def staff(client, researcher):
    """A Django client signed in as the researcher."""
    from tests.factories import signed_in

    return signed_in(researcher, client)


@pytest.fixture
def new_site(tmp_path):
    """Makes the environment of an empty site, on the stack under test or on the embedded one."""
    with ExitStack() as stack:
        numbers = count()
        yield lambda **how: stack.enter_context(
            empty_site(tmp_path / f"site{next(numbers)}", **how)
        )


@pytest.fixture
def new_server(transactional_db, tmp_path):
    """Starts `mashq serve` with any options, on this test's database and data folder."""
    started = []

    def start(*arguments, **env):
        started.append(Server(tmp_path, *arguments, env=site_environment() | env).start())
        return started[-1]

    yield start
    for server in started:
        server.__exit__()
