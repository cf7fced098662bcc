"""Consent, by which a visitor becomes a writer."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from collection.models import Consent, Profile, Study, Writer
from collection.volunteer.holding import hold
from collection.writers import enrol, writer_by_token

# Counted for each study, never for an address: none is kept, and a whole school may share one.
MAX_JOINS, JOIN_WINDOW = 300, timedelta(minutes=10)


class Crowded(Exception):
    """Too many people have joined this study in the last minutes."""


def has_consented(writer: Writer) -> bool:
    """Whether they agreed to the study's text as it now stands."""
    return writer.consents.filter(text=writer.study.consent_text).exists()


@transaction.atomic
def join(study: Study, nonce: str, consent: Consent) -> str:
    """Make a writer and return their token. The same form sent twice makes one writer."""
    Study.stored.select_for_update().get(pk=study.pk)
    token = salted_hmac("join", f"{study.uuid} {nonce}", algorithm="sha256").hexdigest()[:32]
    if not writer_by_token(token):
        since = timezone.now() - JOIN_WINDOW
        recent = Consent.objects.filter(writer__study=study, writer__created__gt=since)
        if recent.count() >= MAX_JOINS:
            raise Crowded
        consent.writer, _ = enrol(study, token)
        consent.save()
    return token


@transaction.atomic
def agree(writer: Writer, consent: Consent) -> None:
    """Log the consent of an invited writer, or of one who is shown a new version."""
    consent.writer = hold(writer.pk)
    if not consent.writer.consents.filter(text=consent.text).exists():
        consent.save()


@transaction.atomic
def save_profile(writer: Writer, profile: Profile) -> None:
    profile.writer = hold(writer.pk)
    profile.save()
