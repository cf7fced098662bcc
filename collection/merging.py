"""Making one writer of a person who joined twice."""

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.models import User
from collection.models import AuditEntry, Profile, Sample, Source, Writer
from ink.errors import InputError


@transaction.atomic
def merge(duplicate: Writer, number: int, by: User) -> None:
    """Move everything to writer `number`. Where both wrote a trial, the later one is current."""
    both = Writer.objects.filter(study=duplicate.study_id, number__in=[duplicate.number, number])
    locked = {writer.number: writer for writer in both.order_by("pk").select_for_update()}
    if len(locked) != 2:
        raise InputError(_("Choose another writer of this study."))
    into = locked[number]
    if Source.objects.filter(study=into.study_id, published=False).exists():
        raise InputError(_("Wait for the import to finish first."))
    _move_sittings(duplicate, into)
    _move_samples(duplicate, into)
    duplicate.consents.update(writer=into)
    answers: dict[str, object] = {}
    for writer in (duplicate, into):
        for profile in Profile.objects.filter(writer=writer):
            answers |= profile.answers()
    Profile.objects.filter(writer=duplicate).delete()
    if answers:
        Profile.objects.update_or_create(writer=into, defaults=Profile.columns(answers))
    Writer.stored.filter(merged_into=duplicate).update(merged_into=into)
    Writer.stored.filter(pk=duplicate.pk).update(merged_into=into)
    into.study.record(by, AuditEntry.Action.MERGED, writer=duplicate.number, into=into.number)


def _move_sittings(duplicate: Writer, into: Writer) -> None:
    kept = dict(into.sittings.values_list("key", "pk"))
    for sitting in duplicate.sittings.filter(key__in=kept):
        Sample.stored.filter(sitting=sitting).update(sitting=kept[sitting.key])
        sitting.delete()
    duplicate.sittings.update(writer=into)


def _move_samples(duplicate: Writer, into: Writer) -> None:
    staying = list(Sample.stored.filter(writer=into))
    keys = {sample.key for sample in staying}
    current = {(s.prompt_id, s.trial, s.forged): s for s in staying if s.current}
    moving = Sample.stored.filter(writer=duplicate)
    replaced = []
    for sample in moving:
        if sample.key in keys:
            moving.filter(pk=sample.pk).update(key=f"{sample.key[:180]}~{duplicate.number}")
        rival = current.get((sample.prompt_id, sample.trial, sample.forged))
        if rival and sample.current:
            replaced.append(min(rival, sample, key=lambda s: (s.written, s.pk)).pk)
    Sample.stored.filter(pk__in=replaced).update(current=False)
    if duplicate.excluded:  # The exclusion was a judgement on these samples.
        moving.update(excluded=True)
    moving.update(writer=into)
