"""What the other apps need to know about tags."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.dispatch import receiver

from annotation.models import Annotation, Standing
from collection.models import Sample
from collection.signals import samples_saved
from ink.sample import Sample as InkSample
from ink.tags import plain_tags, read_tags


@receiver(samples_saved)
def _enter(samples: Sequence[Sample], **kwargs: Any) -> None:
    Standing.objects.bulk_create(Standing(sample=sample) for sample in samples)


def tag_fields(sample_ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    """For each sample that has any: `tags`, `suggested` and `cancelled`, as an ink sample's."""
    rows = Standing.objects.filter(sample__in=sample_ids, annotation__isnull=False).values_list(
        "sample", "state", "annotation__tags", "annotation__suggested", "annotation__cancelled"
    )
    return {
        pk: {"tags": read_tags(tags), "suggested": suggested, "cancelled": cancelled}
        for pk, state, tags, suggested, cancelled in rows
        if state != Standing.State.DISPUTED
    }


def record_imported(pairs: Iterable[tuple[int, InkSample]]) -> None:
    """Keep the tags that a file gives to stored samples, each named by its primary key."""
    standings = []
    for pk, sample in pairs:
        if sample.tags or sample.cancelled:
            annotation = Annotation(
                sample_id=pk,
                tags=plain_tags(sample.tags),
                suggested=sample.suggested,
                cancelled=sample.cancelled,
            )
            state = Standing.State.CONFIRMED if sample.confirmed else Standing.State.UNTAGGED
            state = Standing.State.CANCELLED if sample.cancelled else state
            standings.append(Standing(sample_id=pk, state=state, annotation=annotation))
    Annotation.objects.bulk_create(s.annotation for s in standings if s.annotation)
    Standing.objects.bulk_create(
        standings,
        update_conflicts=True,
        update_fields=["state", "annotation"],
        unique_fields=["sample"],
    )
