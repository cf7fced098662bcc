"""What a run reads: the study as it is now, or one of its exports."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from analysis.evaluation.models import Run
from analysis.samples import stream
from collection.models import Study
from ink.errors import InputError
from ink.sample import Sample
from jobs.running import Running


def exports(study: Study) -> dict[int, str]:
    """The names of the exports that can be evaluated, by primary key."""
    return {}


def export_name(study: Study, export: int) -> str:
    if name := exports(study).get(export):
        return name
    raise InputError(_("That export is not finished, or has been erased."))


def samples_of(run: Run, running: Running) -> Iterator[Sample]:
    samples = run.study.samples.usable().order_by("prompt", "pk")
    if run.options["prompts"] and not run.options["cut_digits"]:
        samples = samples.filter(prompt__text__in=run.options["prompts"])
    return running.track((sample for _pk, sample in stream(samples)), samples.count())
