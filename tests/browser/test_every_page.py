import pytest

from tests.access.lab import Lab
from tests.access.rules import RULES
from tests.browser.checks import PHONE, assert_accessible, assert_fits
from tests.factories import signed_in


@pytest.mark.parametrize("device", [{"locale": "ar", **PHONE}, {"locale": "en"}], ids=["ar", "en"])
def test_every_staff_page_fits_and_is_accessible(site, new_page, device):
    lab = Lab()
    client, page = signed_in(lab.owner), new_page(site, lab.owner, **device)
    failures = {}
    for name in RULES:
        response = client.get(lab.url(name))
        whole_page = response.status_code == 200 and response.getvalue().startswith(b"<!doctype")
        if whole_page and not name.startswith(("api:", "volunteer:")):
            page.goto(lab.url(name))
            try:
                assert_fits(page)
                assert_accessible(page)
            except AssertionError as error:
                failures[name] = str(error)
    assert not failures, "\n".join(f"{name}: {why}" for name, why in failures.items())


def test_the_api_docs_run_under_the_content_security_policy(site, new_page, researcher):
    page = new_page(site, researcher)
    page.goto("/api/docs/")
    assert page.locator("[data-path='/api/studies/']").first.inner_text()
