"""What a run reads: the study as it is now, or one of its exports."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from analysis.datasets.exporting import holds_withdrawn
from analysis.datasets.models import Export
from analysis.evaluation.models import Run
from analysis.samples import stream
from collection.models import Study
from ink import formats
from ink.errors import InputError
from ink.sample import Sample
from jobs.running import Running


def exports(study: Study) -> dict[int, str]:
    """The names of the exports that can be evaluated, by primary key, the latest first."""
    ready = study.exports.exclude(file="").only("study", "name", "version", "format")
    return {export.pk: _name(export) for export in ready.order_by("-pk")}


def _name(export: Export) -> str:
    return f"{export.title} ({export.get_format_display()}, v{export.version})"


def _export(study: Study, pk: int) -> Export:
    export = study.exports.exclude(file="").filter(pk=pk).first()
    if not export or holds_withdrawn(export) or not export.path.exists():
        raise InputError(_("That export is not finished, or has been erased."))
    return export


def export_name(study: Study, pk: int) -> str:
    return _name(_export(study, pk))


def samples_of(run: Run, running: Running) -> Iterator[Sample]:
    if run.export_id is not None:  # The file itself, so that whoever holds it gets these numbers.
        export = _export(run.study, run.export_id)
        return running.track(formats.read(export.path), export.n_samples)
    samples = run.study.samples.usable().order_by("prompt", "pk")
    if run.options["prompts"] and not run.options["cut_digits"]:
        samples = samples.filter(prompt__text__in=run.options["prompts"])
    return running.track((sample for _pk, sample in stream(samples)), samples.count())
