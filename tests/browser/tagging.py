"""Driving the tagging page by keyboard."""

from playwright.sync_api import expect

# What each layout types for the key that the page calls by this name: (key, code).
LAYOUTS = {
    "qwerty": {},
    "arabic": {
        **{
            name: (key, f"Key{name}")
            for name, key in zip("SDFHKTMVIJLXUPZRCN", "سيبانفةرهتمءعحئقؤى", strict=True)
        },
        **{str(n): (key, f"Digit{n}") for n, key in enumerate("٠١٢٣٤٥٦٧٨٩")},
        "B": ("لا", "KeyB"),
        "?": ("؟", "Slash"),
    },
    "azerty": {
        **{str(n): (key, f"Digit{n}") for n, key in enumerate("à&é\"'(-è_ç")},
        "M": ("m", "Semicolon"),
        "Z": ("z", "KeyW"),
    },
}


class Tagger:
    def __init__(self, page, study, query="", layout="qwerty", ready="#editor"):
        self.page, self.layout = page, LAYOUTS[layout]
        self.devtools = page.context.new_cdp_session(page)
        page.goto(f"/studies/{study.pk}/tagging/words/{query}")
        page.locator(ready).wait_for()

    def press(self, *runs):
        for name in " ".join(runs).split():
            if name not in self.layout:
                self.page.keyboard.press(name.lower() if len(name) == 1 else name)
                continue
            key, code = self.layout[name]
            for event in ("rawKeyDown", "keyUp"):
                self.devtools.send(
                    "Input.dispatchKeyEvent", {"type": event, "key": key, "code": code}
                )

    def expect_word(self, pk):
        expect(self.page.locator("#editor:visible")).to_have_attribute("data-word", str(pk))

    def expect_status(self, text):
        expect(self.page.locator("#status > :visible")).to_have_text(text)

    def finish(self, keys=""):
        """Press the last keys, and wait until nothing is left and everything is saved."""
        self.press(keys)
        self.page.locator("[data-when=empty]").wait_for()
        self.page.locator("[data-when=saved]").wait_for()
