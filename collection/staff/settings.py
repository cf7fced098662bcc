"""A study's settings, and what an ethics board asks to see."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts.views import signed_in
from collection import progress
from collection.access import for_researchers
from collection.downloads import csv_download
from collection.models import Consent, Study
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
    return render(request, "studies/record.html", {"study": study, "page": page})
