"""A volunteer's whole way through a study."""

import pytest
from playwright.sync_api import expect

from collection.models import Sample, Writer
from ink import simulation
from tests.browser.checks import PHONE
from tests.browser.pen import assert_same_ink, join, press_next, prompt_on, write


@pytest.mark.parametrize(("tool", "options"), [("pen", {}), ("touch", PHONE), ("mouse", {})])
def test_what_is_written_is_stored_once(site, new_page, study, tool, options):
    page = new_page(site, **options)
    join(page, study, tool)
    sent = []
    for trial, text in enumerate(["طاولة", "طاولة", "ثور"]):
        assert prompt_on(page) == text
        sent.append(
            write(page, simulation.write(text, writer=1, trial=trial, pointer=tool).ink, tool)
        )
        press_next(page)
    expect(page.locator("#code")).to_have_text(Writer.objects.get().completion_code)

    rows = list(Sample.objects.order_by("written"))
    assert [(row.prompt.text, row.trial) for row in rows] == [
        ("طاولة", 1),
        ("طاولة", 2),
        ("ثور", 1),
    ]
    for row, ink in zip(rows, sent, strict=True):
        assert_same_ink(row.ink, ink)
        assert row.pointer == tool
        assert (row.ink.get("pressure") is not None) == (tool == "pen")
    facts = rows[0].sitting.device
    assert (facts["label"], facts["rate"], facts["dots"]) == ("Linux · Chrome", 120, True)
    assert facts["pressure"] == (tool == "pen")
