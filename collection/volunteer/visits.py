"""The three ways to the volunteer's pages: a personal link, a kiosk and a researcher's preview.

Each page is written once, as `def page(request, visit)`, and served in all three ways.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from django.db.models import Q
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from accounts.links import hashed, link
from collection.access import View, for_researchers
from collection.models import Study, Writer
from collection.volunteer.holding import Withdrawn
from collection.volunteer.uploads import address
from collection.writers import writer_by_token

# The device's study, signed; and the token of whoever holds the device now. Keeping the token out
# of the address leaves nothing in the history. The page's script removes it to hand over, which
# therefore needs no network.
KIOSK_COOKIE, KIOSK_WRITER_COOKIE = "kiosk", "kiosk_writer"


@dataclass(frozen=True)
class Visit:
    study: Study
    way: Literal["link", "kiosk", "preview"] = "link"
    writer: Writer | None = None  # None until they consent, and in a preview.
    token: str = ""

    def url(self, page: str) -> str:
        if self.way == "link":
            return reverse(f"volunteer:{page}", args=[self.token])
        args = [self.study.pk] if self.way == "preview" else []
        return reverse(f"volunteer:{self.way}-{page}", args=args)

    @cached_property
    def owners(self) -> list[str]:
        """The names under which a device may hold this person's samples, the present one first."""
        if not self.writer:
            return []
        same_person = Writer.stored.filter(Q(pk=self.writer.pk) | Q(merged_into=self.writer))
        uuids = sorted(same_person.values_list("uuid", flat=True), key=self.writer.uuid.__ne__)
        return [hashed(str(uuid))[:16] for uuid in uuids]

    @cached_property
    def address(self) -> str:
        """Where to send their samples. Only a writer who has consented learns it."""
        return address(self.writer) if self.writer and self.writer.consents.exists() else ""

    def show(
        self, request: HttpRequest, template: str, status: int = 200, **context: Any
    ) -> HttpResponseBase:
        context |= {"visit": self, "study": self.study}
        if self.writer:
            context["personal_link"] = link(request, "volunteer:write", self.token)
        if self.token or self.way != "link":
            context["home"] = self.url("write")
        return render(request, f"volunteer/{template}.html", context, status=status)


Page = Callable[[HttpRequest, Visit], HttpResponseBase]


def by_link(page: Page) -> View:
    @csrf_exempt  # The address itself is the secret, so a volunteer needs no cookies.
    def view(request: HttpRequest, token: str) -> HttpResponseBase:
        if not (writer := writer_by_token(token)):
            raise Http404
        return _unless_withdrawn(page, request, Visit(writer.study, "link", writer, token))

    return view


def at_kiosk(page: Page) -> View:
    def view(request: HttpRequest) -> HttpResponseBase:
        uuid = request.get_signed_cookie(KIOSK_COOKIE, None)
        if not uuid or not (study := Study.objects.filter(uuid=uuid).first()):
            raise Http404
        visit = Visit(study, "kiosk")
        token = request.COOKIES.get(KIOSK_WRITER_COOKIE, "")
        if (writer := writer_by_token(token)) and writer.study == study:
            visit = replace(visit, writer=writer, token=token)
        return _unless_withdrawn(page, request, visit)

    return view


def in_preview(page: Page) -> View:
    return for_researchers(lambda request, study: page(request, Visit(study, "preview")))


def _unless_withdrawn(page: Page, request: HttpRequest, visit: Visit) -> HttpResponseBase:
    try:
        if visit.writer and visit.writer.withdrawn:
            raise Withdrawn
        return page(request, visit)
    except Withdrawn:
        return visit.show(request, "withdrawn", status=410)
