"""Getting the database ready for use."""

from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from ink.errors import InputError


def migrate() -> None:
    """Create the tables, or bring them up to this version."""
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise InputError(f"the database cannot be opened: {' '.join(str(error).split())}") from None
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
