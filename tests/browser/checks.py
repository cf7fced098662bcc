"""Checks that any page should pass."""

from axe_playwright_python.sync_playwright import Axe

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


def assert_accessible(page):
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()


def assert_fits(page):
    """Nothing makes the page scroll sideways."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
