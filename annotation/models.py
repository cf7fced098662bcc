from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from collection.models import Sample


class Annotation(models.Model):
    """One version of a sample's tags. Annotations are only ever added."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="annotations")
    pass_number = models.PositiveSmallIntegerField(default=1)
    version = models.PositiveIntegerField(default=1)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    tags = models.JSONField()  # See `ink.tags.plain_tags`.
    suggested = models.BooleanField(default=False)
    cancelled = models.CharField(max_length=200, blank=True)
    created = models.DateTimeField(default=timezone.now)


class Standing(models.Model):
    """Where a sample's tagging stands, and the annotation that readers take."""

    class State(models.TextChoices):
        UNTAGGED = "untagged", _("Not tagged")
        CONFIRMED = "confirmed", _("Tagged")
        DISPUTED = "disputed", _("Disputed")
        CANCELLED = "cancelled", _("Cancelled")

    sample = models.OneToOneField(Sample, models.CASCADE, primary_key=True)
    state = models.CharField(max_length=10, choices=State, default=State.UNTAGGED)
    annotation = models.ForeignKey(Annotation, models.CASCADE, null=True, related_name="+")
