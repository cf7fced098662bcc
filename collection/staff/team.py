"""Inviting staff, and changing their roles."""

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.forms import AccountForm
from accounts.links import link
from accounts.views import sign_in, signed_in
from collection import team
from collection.access import for_researchers
from collection.models import Role, Study
from collection.staff.feedback import reporting
from collection.staff.forms import RoleForm


@for_researchers
def members(request: HttpRequest, study: Study) -> HttpResponse:
    if "revoke" in request.POST:
        study.invitations.all().delete()
        return redirect("studies:team", study.pk)
    form, url = RoleForm(request.POST or None), None
    if form.is_valid():
        token = team.invite(study, form.cleaned_data["role"], signed_in(request))
        url = link(request, "studies:invitation", token)
    context = {
        "study": study,
        "form": form,
        "url": url,
        "roles": Role.choices,
        "members": study.members.select_related("user").order_by("pk"),
        "unused": study.invitations.filter(expires__gt=timezone.now()).count(),
    }
    return render(request, "studies/team.html", context)


@for_researchers
@require_POST
def change_role(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    member = get_object_or_404(study.members, pk=pk)
    form, user = RoleForm(request.POST), signed_in(request)
    if "remove" in request.POST or form.is_valid():
        role = "" if "remove" in request.POST else form.cleaned_data["role"]
        with reporting(request, _("Saved.")):
            team.set_role(member, role, user)
    still_in_charge = Study.objects.of(user, Role.RESEARCHER).filter(pk=study.pk).exists()
    return redirect("studies:team", study.pk) if still_in_charge else redirect("home")


def invitation(request: HttpRequest, token: str) -> HttpResponse:
    if not (invited := team.open_invitation(token)):
        raise Http404
    form = None if request.user.is_authenticated else AccountForm(request.POST or None)
    if request.method == "POST" and (not form or form.is_valid()):
        with reporting(request), transaction.atomic():
            user = form.save() if form else signed_in(request)
            team.accept(invited, user)
            sign_in(request, user)
            if invited.role == Role.ANNOTATOR:
                return redirect("annotation:home", invited.study_id)
            return redirect(invited.study)
        return redirect("home")
    return render(request, "studies/invitation.html", {"invitation": invited, "form": form})
