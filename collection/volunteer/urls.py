from django.urls import path

from collection.volunteer import api, entering, views
from collection.volunteer.visits import at_kiosk, by_link, in_preview

_PAGES = [
    ("", views.write, "write"),
    ("about/", entering.about, "about"),
    ("plan/", views.fresh_plan, "plan"),
    ("data/", views.data, "data"),
    ("withdraw/", views.leave, "withdraw"),
]
_PREVIEW = "studies/<int:study>/preview/"

app_name = "volunteer"
urlpatterns = [
    path("join/<slug:token>/", entering.join, name="join"),
    path("ink/<int:writer>/<signature>/", api.upload, name="upload"),
    path("write/service-worker.js", api.service_worker, name="service-worker"),
    *(path(f"write/<token>/{route}", by_link(page), name=name) for route, page, name in _PAGES),
    # Not at a kiosk, where the file would stay behind.
    path("write/<token>/download/", by_link(views.download), name="download"),
    path("studies/<int:study>/kiosk/", entering.start_kiosk, name="kiosk"),
    *(path(f"kiosk/{route}", at_kiosk(page), name=f"kiosk-{name}") for route, page, name in _PAGES),
    path(_PREVIEW, in_preview(entering.consent), name="preview"),
    path(f"{_PREVIEW}write/", in_preview(views.write), name="preview-write"),
    path(f"{_PREVIEW}write/about/", in_preview(entering.about), name="preview-about"),
]
