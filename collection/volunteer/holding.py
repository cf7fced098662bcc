"""Keeping a write from racing a withdrawal or a merge."""

from collection.models import Writer


class Withdrawn(Exception):
    """The writer has withdrawn, so nothing more of theirs may be stored."""


def hold(writer: int) -> Writer:
    """Lock a writer, or the one that they were merged into, until the transaction ends."""
    held = Writer.stored.select_for_update().filter(pk=writer).first()
    if not held or held.withdrawn:
        raise Withdrawn
    return hold(held.merged_into_id) if held.merged_into_id else held
