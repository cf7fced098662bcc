"""A study's settings, and what an ethics board asks to see."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.views import signed_in
from collection import progress
from collection.access import for_researchers
from collection.display import count
from collection.downloads import csv_download
from collection.models import AuditEntry, Consent, Role, Study
from collection.staff.forms import ConsentForm, SettingsForm
from collection.studies import revise_consent


@for_researchers
def general(request: HttpRequest, study: Study) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=Study.objects.get(pk=study.pk))
    if form.is_valid():
        form.instance.save(update_fields=list(form.fields))  # Writers may be joining meanwhile.
        messages.success(request, _("Saved."))
        return redirect("studies:settings", study.pk)
    return render(request, "studies/settings.html", {"study": study, "form": form})


@for_researchers
def consent(request: HttpRequest, study: Study) -> HttpResponse:
    form = ConsentForm(request.POST or None, instance=study.consent_text)
    if form.is_valid():
        texts = {name: text.replace("\r\n", "\n") for name, text in form.cleaned_data.items()}
        version = revise_consent(study, signed_in(request), **texts).version
        messages.success(request, _("Volunteers now see version %(n)d.") % {"n": version})
        return redirect("studies:consent", study.pk)
    versions = study.consent_texts.annotate(agreed=Count("consents")).order_by("-version")
    context = {"study": study, "form": form, "versions": versions}
    return render(request, "studies/consent.html", context)


@for_researchers
def consent_log(request: HttpRequest, study: Study) -> HttpResponse:
    columns = {
        "writer": "writer__number",
        "time": "at",
        "version": "text__version",
        "language": "language",
        "guardian": "guardian",
        "public_release": "public_release",
        "withdrawn": "writer__withdrawn",
    }
    rows = Consent.objects.filter(writer__study=study).order_by("pk").values_list(*columns.values())
    return csv_download("consent-log.csv", columns, rows)


@for_researchers
def protocol(request: HttpRequest, study: Study) -> HttpResponse:
    choices = SettingsForm.base_fields
    context = {
        "study": study,
        "today": timezone.localdate(),
        "screens": progress.screens(study),
        "prompts": study.prompts.filter(asked=True),
        **{
            name: [label for value, label in choices[name].widget.choices if value in chosen]
            for name, chosen in [
                ("pointers", study.pointers),
                ("profile_fields", study.profile_fields),
            ]
        },
    }
    return render(request, "studies/protocol.html", context)


@for_researchers
def record(request: HttpRequest, study: Study) -> HttpResponse:
    page = Paginator(study.audit.order_by("-pk"), 50).get_page(request.GET.get("page"))
    rows = [(entry, _details(entry)) for entry in page]
    zone = timezone.get_current_timezone_name()
    context = {"study": study, "page": page, "rows": rows, "zone": zone}
    return render(request, "studies/record.html", context)


def _details(entry: AuditEntry) -> list[str]:
    """In words, and in one order: a database may reorder the keys of JSON."""
    words: dict[str, Callable[[Any], object]] = {
        "name": str,
        "user": str,
        "role": lambda role: Role(role).label if role else _("Removed from the team"),
        "state": lambda state: Study.State(state).label,
        "format": str.upper,
        "version": lambda number: f"{_('Version')} {number}",
        "samples": lambda number: f"{_('Samples')}: {count(number)}",
        "writer": lambda number: f"{_('Writer')} {number}",
        "into": lambda number: _("now writer %(number)d") % {"number": number},
    }
    return [str(say(entry.detail[key])) for key, say in words.items() if key in entry.detail]
