from playwright.sync_api import expect

from tests.browser.checks import assert_accessible


def test_a_token_is_shown_once_and_opens_the_api(site, new_page, researcher, study):
    page = new_page(site, researcher)
    page.goto("/account/")
    page.get_by_role("button", name="Make a token").click()
    headers = {"Authorization": f"Token {page.get_by_label('Token').input_value()}"}
    assert_accessible(page)
    script = new_page(site).request
    assert script.get(f"/api/studies/{study.pk}/jobs/", headers=headers).status == 200

    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_label("Token")).to_have_count(0)
    assert script.get(f"/api/studies/{study.pk}/jobs/", headers=headers).status == 401
