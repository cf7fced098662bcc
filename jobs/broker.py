"""The Celery app. A message says only "there may be work": the job rows say what it is.

So a lost message delays a job until a worker next looks, and a second delivery does no harm.
"""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings

TASK = "jobs.work"
_SQLITE = "sqla+sqlite:///"

app = Celery("mashq", broker=settings.BROKER_URL, fixups=[])
app.conf.update(
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_connection_timeout=2,
    task_acks_late=True,  # With a prefetch of one, a busy worker holds no message back.
    task_default_queue="mashq",
    task_ignore_result=True,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,
)


def send(count: int) -> None:
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        for _ in range(count):
            app.send_task(TASK, connection=connection, retry=False, ignore_result=True)


def prune() -> None:
    """The embedded broker keeps delivered messages for ever unless they are deleted."""
    if settings.BROKER_URL.startswith(_SQLITE):
        with closing(sqlite3.connect(settings.BROKER_URL.removeprefix(_SQLITE))) as db, db:
            db.execute("DELETE FROM kombu_message WHERE NOT visible")
