from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from collection.access import for_researchers
from jobs.models import Job
from jobs.queue import cancel


@login_required
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "base.html")


@for_researchers
def cancel_job(request, study, pk):
    cancel(get_object_or_404(Job, scope=study.scope, pk=pk))
    return redirect(request.POST["next"])
