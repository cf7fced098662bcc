"""The pad's page, and the pages about a writer's own data."""

from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.http import FileResponse, Http404, HttpRequest, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from collection.models import Profile, Study
from collection.volunteer import entering
from collection.volunteer.download import archive
from collection.volunteer.joining import has_consented
from collection.volunteer.plan import plan
from collection.volunteer.visits import Visit
from collection.withdrawal import withdraw

# Naming the modules lets a slow network fetch them at once, and puts them in the offline copy.
_SCRIPTS = Path(str(finders.find("mashq/volunteer")))
MODULES = sorted(path.stem for path in _SCRIPTS.glob("*.js") if path.stem != "service-worker")


def write(request: HttpRequest, visit: Visit) -> HttpResponseBase:
    """A writer's one address: whatever they have to do next."""
    writer = visit.writer
    if visit.way != "preview":
        if visit.study.state != Study.State.OPEN:
            return visit.show(request, "closed", status=200 if writer else 403)
        if not writer or not has_consented(writer):
            return entering.consent(request, visit)
    if request.method == "POST":  # The consent form, sent twice.
        return redirect(visit.url("about"))
    hand = Profile.objects.filter(writer=writer).values_list("hand", flat=True).first()
    setup = {
        "plan": _plan(request, visit),
        "pointers": visit.study.pointers,
        "leftHanded": hand == Profile.Hand.LEFT,
    }
    return visit.show(request, "write", setup=setup, modules=MODULES)


def fresh_plan(request: HttpRequest, visit: Visit) -> HttpResponseBase:
    """409 tells the page to load again, and so to show why there is nothing to write."""
    if not visit.writer or visit.study.state != Study.State.OPEN or not has_consented(visit.writer):
        return JsonResponse({}, status=409)
    return JsonResponse(_plan(request, visit) | {"owner": visit.owners[0]})


def _plan(request: HttpRequest, visit: Visit) -> dict[str, Any]:
    wanted = request.GET.get("sitting", "")[:3]
    return plan(visit.study, visit.writer, int(wanted) if wanted.isdecimal() else None)


def data(request: HttpRequest, visit: Visit) -> HttpResponseBase:
    if not visit.writer:
        return redirect(visit.url("write"))
    consent = visit.writer.consents.select_related("text").order_by("at").last()
    written = visit.writer.samples.filter(current=True).count()
    return visit.show(request, "data", consent=consent, written=written)


def download(request: HttpRequest, visit: Visit) -> HttpResponseBase:
    if not visit.writer:
        raise Http404
    name = f"mashq-writer-{visit.writer.number}.zip"
    return FileResponse(archive(visit.writer), as_attachment=True, filename=name)


def leave(request: HttpRequest, visit: Visit) -> HttpResponseBase:
    if visit.writer and request.method != "POST":
        return visit.show(request, "withdraw")
    if visit.writer:
        withdraw(visit.writer)
    return redirect(visit.url("write"))
