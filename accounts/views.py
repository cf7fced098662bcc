"""The first account, a user's own page, and the owner's list of people."""

from typing import cast

from axes.utils import reset as forgive
from django.contrib import auth
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from accounts.forms import AccountForm
from accounts.links import link, setup_token
from accounts.models import User, throttled_name
from accounts.passwords import reset_arguments


def signed_in(request: HttpRequest) -> User:
    """The user of a request that has passed a sign-in check."""
    return cast(User, request.user)


def sign_in(request: HttpRequest, user: User) -> None:
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")


def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(token, setup_token()):
        raise Http404
    if User.objects.exists():
        return redirect("home")
    form = AccountForm(request.POST or None, instance=User(owns_site=True))
    if form.is_valid():
        sign_in(request, form.save())
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


@login_required
def account(request: HttpRequest) -> HttpResponse:
    secret = AuthToken.objects.create(request.user)[1] if request.method == "POST" else None
    tokens = AuthToken.objects.filter(user=request.user).order_by("created")
    return render(request, "accounts/account.html", {"secret": secret, "tokens": tokens})


@login_required
@require_POST
def revoke_token(request: HttpRequest) -> HttpResponse:
    AuthToken.objects.filter(user=request.user, token_key=request.POST.get("token")).delete()
    return redirect("accounts:account")


@login_required
def people(request: HttpRequest) -> HttpResponse:
    """Only the owner resets passwords: an account may open studies beyond any researcher's own."""
    if not signed_in(request).owns_site:
        raise PermissionDenied
    context: dict[str, object] = {"people": User.objects.order_by("username")}
    if request.method == "POST":
        person = get_object_or_404(User, username=request.POST.get("username", ""))
        forgive(username=throttled_name(request, None))
        context |= {
            "person": person,
            "url": link(request, "accounts:reset", *reset_arguments(person)),
        }
    return render(request, "accounts/people.html", context)
