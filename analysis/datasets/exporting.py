"""Writing a release of a study, by a job or by a command."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from analysis.datasets import description, selection
from analysis.datasets.models import Export
from analysis.samples import stream
from collection.models import AuditEntry, Sample, Writer
from ink.errors import InputError
from ink.formats.datasheet import Summary
from ink.formats.sinks import destination
from ink.formats.writing import Plan, nothing_to_write, write_dataset
from ink.moving import restarted
from ink.sample import Sample as InkSample
from ink.sample import age_band
from jobs.files import delete_tree, save_whole
from jobs.queue import cancel, enqueue, job
from jobs.running import Later, Running

RESULTS = ["n_samples", "left_out", "members"]
_CLOCK = 1e11  # No sample starts three years after its first contact: such a time is a date.


class WithdrawnError(InputError):
    """A writer withdrew while their samples were being written."""


def start(export: Export, by: User) -> Export:
    """Save an export's options, and have a worker build it."""
    foreseen = selection.forecast(export)
    if not foreseen.samples:
        raise InputError(nothing_to_write(foreseen.left_out))
    with transaction.atomic():
        export.save()
        _queue(export, by)
    return export


@transaction.atomic
def next_version(export: Export, by: User) -> Export:
    """Build it again without those who withdrew. A build that failed keeps its number."""
    export = Export.objects.select_for_update().get(pk=export.pk)
    if export.state in ("outdated", "failed"):
        export.version += export.outdated
        export.outdated = False
        _queue(export, by)
    elif export.state != "building":
        raise InputError(_("Nobody in this release has withdrawn, so it needs no new version."))
    return export


def delete(export: Export) -> None:
    if export.job:
        cancel(export.job)
    delete_tree(export.folder)
    export.delete()


def holds_withdrawn(export: Export) -> bool:
    """True from the moment of a withdrawal, even before the erasing job has run."""
    leaving = Writer.stored.filter(study=export.study, withdrawn__isnull=False, erased=False)
    samples = list(Sample.stored.filter(writer__in=leaving).values_list("pk", flat=True))
    return export.outdated or (bool(samples) and not export.sample_ids.isdisjoint(samples))


def write(export: Export, dest: Path, force: bool, progress: Callable[[int, int], None]) -> Summary:
    """Write the files, and note on `export`, unsaved, what they hold."""
    samples, foreseen = selection.chosen(export), selection.forecast(export)
    frozen, written = export.sample_ids, list[int]()

    def released() -> Iterator[InkSample]:
        for done, (pk, sample) in enumerate(stream(samples)):
            progress(done, foreseen.samples)
            if not frozen or pk in frozen:
                written.append(pk)
                yield _anonymous(sample, export)

    if frozen:  # What was left out of the first version still is, and nothing newer comes in.
        samples, foreseen = samples.filter(pk__lte=max(frozen)), replace(foreseen, left_out={})
    withdrawn = _withdrawn(export)
    with destination(dest, export.format, force) as sink:
        summary = write_dataset(released(), sink, _plan(export, samples, foreseen.left_out))
        if _withdrawn(export) != withdrawn:
            raise WithdrawnError(_("a writer has just withdrawn; export again"))
    export.n_samples = summary.samples
    if not frozen:
        export.sample_ids, export.left_out = written, dict(summary.left_out)
    return summary


@job
def build_export(run: Running, export: int) -> None:
    row = Export.objects.get(pk=export)
    delete_tree(row.folder)  # Whatever an earlier attempt left.
    withdrawn, draft = _withdrawn(row), run.scratch / "release.zip"
    if Writer.stored.filter(pk__in=withdrawn, erased=False).exists() and row.members:
        raise Later  # The erasing job has yet to list what this version must say was removed.
    row.refresh_from_db()
    try:
        write(row, draft, False, run.progress)
        with draft.open("rb") as file:
            row.sha256, row.size = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()
            file.seek(0)
            row.file = save_whole(f"{row.folder}/release.zip", file)
        with run.committing():
            if _withdrawn(row) != withdrawn:
                raise WithdrawnError
            row.save(update_fields=[*RESULTS, "file", "size", "sha256"])
    except WithdrawnError:
        delete_tree(row.folder)
        raise Later(0) from None


@job
def abandon_export(run: Running, export: int) -> None:
    if row := Export.objects.filter(pk=export, file="").exclude(job__state="running").first():
        delete_tree(row.folder)


def record(export: Export, by: User | None, action: AuditEntry.Action) -> None:
    export.study.record(by, action, name=export.title, format=export.format, version=export.version)


def _queue(export: Export, by: User) -> None:
    scope = export.study.scope
    export.job = enqueue(build_export, scope=scope, undo=abandon_export, export=export.pk)
    export.save(update_fields=["job", "version", "outdated"])
    record(export, by, AuditEntry.Action.EXPORTED)


def _withdrawn(export: Export) -> set[int]:
    gone = Writer.stored.filter(study=export.study, withdrawn__isnull=False)
    return set(gone.values_list("pk", flat=True))


def _plan(export: Export, samples: QuerySet[Sample], left_out: dict[str, int]) -> Plan:
    study = export.study
    trials = {}
    if export.format == Export.Format.AHWDB:  # Of the whole study, so that filters rename nothing.
        written = dict(study.samples.values_list("prompt").annotate(most=Max("trial")).order_by())
        for pk, text, each, asked in study.prompts.values_list("pk", "text", "trials", "asked"):
            trials[text] = max(each * study.sittings if asked else 1, written.get(pk, 0))
    names = {} if export.public else dict(study.writers.values_list("number", "imported_as"))
    return Plan(
        format=export.format,
        trials=trials,
        names={str(number): name for number, name in names.items()},
        split=export.split,
        seed=export.seed,
        cut_digits=export.cut_digits,
        pictures=export.pictures,
        cancelled="cancelled" in export.states,
        about=description.about(export, samples, left_out or export.left_out),
    )


def _anonymous(sample: InkSample, export: Export) -> InkSample:
    """With only the demographics that were ticked, and no time of day."""
    profile = {name: value for name, value in sample.profile.items() if name in export.demographics}
    if "age" in profile and not export.exact_ages:
        profile["age"] = age_band(profile["age"])
    times = sample.ink.strokes[0].get("t")
    if times is not None and times[0] > _CLOCK:
        sample = replace(sample, ink=restarted(sample.ink))
    return sample if profile == sample.profile else replace(sample, profile=profile)
