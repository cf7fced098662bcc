import pytest

from tests.servers import wait_for


@pytest.fixture
def serve(new_server):
    """A real site with one worker, whose dead jobs are noticed within seconds."""
    return lambda **env: new_server("--workers", "1", **{"MASHQ_JOB_TIMEOUT": "4"} | env)


@pytest.fixture
def ended():
    """Waits for a job to end, and returns it."""

    def wait(job):
        wait_for(lambda: job.refresh_from_db() or not job.active, 120)
        return job

    return wait
