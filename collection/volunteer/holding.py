"""Keeping a write from racing a withdrawal or a merge."""

from collection.models import Writer


class Withdrawn(Exception):
    """The writer has withdrawn, so nothing more of theirs may be stored."""


def hold(writer: int) -> Writer:
    """Lock a writer, or the one that they were merged into, until the transaction ends."""
    try:
        held = Writer.stored.select_for_update().get(pk=writer)
    except Writer.DoesNotExist:  # Their study has been deleted.
        raise Withdrawn from None
    if held.withdrawn:
        raise Withdrawn
    return hold(held.merged_into_id) if held.merged_into_id else held
