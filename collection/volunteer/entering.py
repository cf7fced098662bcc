"""The pages before the pad: the open link, starting a kiosk, consent and the profile."""

from dataclasses import replace
from typing import Any

from django.contrib import auth
from django.db.models import F, Sum
from django.db.models.functions import Length
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import get_language
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from accounts.links import new_token
from collection.access import for_researchers
from collection.models import Consent, Profile, Study
from collection.volunteer import joining
from collection.volunteer.forms import ConsentForm, ProfileForm
from collection.volunteer.visits import KIOSK_COOKIE, KIOSK_WRITER_COOKIE, Visit
from collection.writers import writer_by_token

REMEMBERED_COOKIE = "writer"  # Set only at the writer's wish, and sent only to the open link.
_YEAR = 365 * 24 * 3600


@csrf_exempt
def join(request: HttpRequest, token: str) -> HttpResponseBase:
    study = get_object_or_404(Study.objects, join_token=token)
    remembered = request.COOKIES.get(REMEMBERED_COOKIE, "")
    writer = writer_by_token(remembered)
    if writer and not writer.withdrawn and not request.GET:
        return Visit(study, "link", writer, remembered).show(request, "returning")
    if study.state != Study.State.OPEN or not study.open_link:
        return Visit(study).show(request, "closed", status=403)
    return consent(request, Visit(study))


@require_POST
@for_researchers
def start_kiosk(request: HttpRequest, study: Study) -> HttpResponseBase:
    auth.logout(request)
    path = reverse("volunteer:kiosk-write")
    response = redirect(path)
    response.delete_cookie(KIOSK_WRITER_COOKIE, path)
    response.set_signed_cookie(
        KIOSK_COOKIE, str(study.uuid), max_age=_YEAR, path=path, httponly=True, **_private(request)
    )
    return response


def consent(request: HttpRequest, visit: Visit) -> HttpResponseBase:
    """The question of age, then the text. Nothing is stored before its button is pressed."""
    age = request.GET.get("age")
    earlier = list(visit.writer.consents.all()) if visit.writer else []
    if age not in ("adult", "minor"):
        return visit.show(request, "welcome", again=bool(earlier), **_demands(visit.study))
    minor = age == "minor"
    if minor and not visit.study.minors:
        return visit.show(request, "too_young")

    text = visit.study.consent_texts.latest("version")
    posted = request.method == "POST"
    changed = posted and request.POST.get("version") != str(text.version)
    released = any(given.public_release for given in earlier)
    form = ConsentForm(
        request.POST if posted and not changed else None,
        initial={"version": text.version, "nonce": new_token()},
        minor=minor,
        released=released,
    )
    crowded = False
    if form.is_valid():
        given = Consent(
            text=text,
            language=get_language(),
            guardian=minor,
            public_release=released or form.cleaned_data["public_release"],
        )
        try:
            return _accept(request, visit, given, form.cleaned_data["nonce"], first=not earlier)
        except joining.Crowded:
            crowded = True
    return visit.show(
        request,
        "consent",
        status=429 if crowded else 200,
        form=form,
        text=text,
        minor=minor,
        changed=changed,
        crowded=crowded,
    )


def _demands(study: Study) -> dict[str, Any]:
    """What one sitting takes. The time is a guess: 3 s a screen, 1 s a character, and the rests."""
    asked = study.prompts.filter(asked=True).order_by()
    each = Length("text") + 3 + F("rest_seconds")
    sums = asked.aggregate(
        screens=Sum("trials", default=0), seconds=Sum(each * F("trials"), default=0)
    )
    wanted = set(asked.values_list("pointer", flat=True).distinct())
    tools = [tool for tool in study.pointers if tool in wanted or len(study.pointers) == 1]
    return {"screens": sums["screens"], "minutes": 1 + sums["seconds"] // 60, "tools": tools}


def _accept(
    request: HttpRequest, visit: Visit, given: Consent, nonce: str, first: bool
) -> HttpResponseBase:
    if visit.writer:
        joining.agree(visit.writer, given)
    elif visit.way != "preview":
        visit = replace(visit, token=joining.join(visit.study, nonce, given))
    response = redirect(visit.url("about" if first else "write"))
    if visit.way == "kiosk":
        path = visit.url("write")
        response.set_cookie(KIOSK_WRITER_COOKIE, visit.token, path=path, **_private(request))
    return response


def about(request: HttpRequest, visit: Visit) -> HttpResponseBase:
    """The personal link, and the optional questions."""
    latest = visit.writer.consents.order_by("at").last() if visit.writer else None
    if not latest and visit.way != "preview":
        return redirect(visit.url("write"))
    form = ProfileForm(
        request.POST if request.method == "POST" else None,
        instance=Profile.objects.filter(writer=visit.writer).first(),
        asked=visit.study.profile_fields,
        minor=not latest or latest.guardian,
    )
    if not form.is_valid():
        return visit.show(request, "about", form=form)
    if visit.writer and form.has_changed():
        joining.save_profile(visit.writer, form.instance)
    response = redirect(visit.url("write"))
    path = reverse("volunteer:join", args=[visit.study.join_token])
    if visit.way == "link" and "remember" in request.POST:
        response.set_cookie(
            REMEMBERED_COOKIE, visit.token, _YEAR, path=path, httponly=True, **_private(request)
        )
    else:
        response.delete_cookie(REMEMBERED_COOKIE, path)
    return response


def _private(request: HttpRequest) -> dict[str, Any]:
    return {"secure": request.is_secure(), "samesite": "Lax"}
