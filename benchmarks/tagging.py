"""Tagging in a study of 200,000 simulated samples: `python -m benchmarks.tagging [FOLDER]`.

It times the API and the pages over HTTP against a real `mashq serve`, and Enter in a browser.
The study is built in FOLDER and used again if it is there; by default it is thrown away.
"""

import os
import sys
import tempfile
import time

import django
import httpx
import numpy as np
from playwright.sync_api import sync_playwright

WRITERS, EACH, TAGGED_WRITERS = 2000, 100, 1000
# From the key's own time stamp to the end of the frame that shows the next word.
PRESS_TO_PAINT = """() => {
  window.delays = [];
  addEventListener("keydown", ({ timeStamp }) => requestAnimationFrame(() =>
    setTimeout(() => delays.push(performance.now() - timeStamp))));
}"""


def build():
    """Half of the study is tagged, and a tenth of that half has had a second pass."""
    from django.db import transaction

    from collection import samples
    from collection.models import Sample, SampleInk, Writer
    from ink.protocols import DAD
    from ink.simulation import simulate
    from ink.tags import plain_tags
    from tests.factories import make_study, make_user

    boss = make_user("researcher", owns_site=True)
    study = make_study(boss, DAD)
    colleague = make_user("annotator", study, "annotator")
    prompts = {prompt.text: prompt for prompt in study.prompts.all()}
    hands = {}
    for sample in simulate(DAD, 10):
        packed = samples.prepare(sample.ink, {})
        hands.setdefault(int(sample.writer) % 10, []).append(
            (sample, packed, plain_tags(sample.tags))
        )
    for number in range(1, WRITERS + 1):
        written = hands[number % 10][:EACH]
        with transaction.atomic():
            writer = Writer.stored.create(study=study, number=number)
            rows = []
            for key, (sample, packed, _) in enumerate(written):
                row = Sample(study=study, writer=writer, prompt=prompts[sample.text], key=key)
                row.trial, row.n_strokes, row.n_points = (
                    sample.trial,
                    packed.n_strokes,
                    packed.n_points,
                )
                row.content = SampleInk(packed=packed.content.packed)
                rows.append(row)
            samples.store(rows)
            if number <= TAGGED_WRITERS:
                tag(rows, [tags for *_, tags in written], boss, colleague)


def tag(rows, tags, first, second):
    from annotation.models import Annotation, Standing, Tally

    def opinion(row, tags, version, step, author):
        fields = {"version": version, "step": step, "author": author, "unchanged": True}
        return Annotation(sample=row, study=row.study, tags=tags, seconds=1.5, **fields)

    pairs = list(zip(rows, tags, strict=True))
    firsts = Annotation.objects.bulk_create(opinion(*pair, 1, "first", first) for pair in pairs)
    Annotation.objects.bulk_create(opinion(*pair, 2, "second", second) for pair in pairs[:10])
    Tally.objects.bulk_create(
        Tally(sample=row, study=row.study, hidden=False, first=kind, second=kind, same=True)
        for row, own in pairs[:10]
        for kind in {"", *(tag["kind"] for tag in own)}
    )
    Standing.objects.filter(sample__in=rows).delete()
    Standing.objects.bulk_create(
        Standing(
            sample=row,
            study=row.study,
            prompt=row.prompt,
            state="confirmed",
            annotation=annotation,
            **({"version": 2} if lot < 10 else {"version": 1, "first_by": first.pk, "lot": lot}),
        )
        for lot, (row, annotation) in enumerate(zip(rows, firsts, strict=True))
    )


def report(name, milliseconds):
    median, p95 = np.percentile(milliseconds, [50, 95])
    print(f"{name:<48} median {median:6.1f} ms   p95 {p95:6.1f} ms")


def timed(times, request, *args, **options):
    start = time.perf_counter()
    response = request(*args, **options).raise_for_status()
    times.append(1000 * (time.perf_counter() - start))
    return response


def time_calls(client, name, count=1, rounds=100, **choice):
    takes, saves = [], []
    for _ in range(rounds):
        body = {"count": count}
        words = timed(takes, client.post, "api/take/", params=choice, json=body).json()["words"]
        fields = [{key: word[key] for key in ("id", "version", "step", "tags")} for word in words]
        answers = timed(saves, client.post, "api/save/", json={"words": fields}).json()
        assert all("version" in answer for answer in answers)
    report(f"{name}: next", takes[1:])
    report(f"{name}: save", saves[1:])


def time_pages(client):
    for path in ("", "words/", "words/1/", "words/1/correct/", "../../../healthz"):
        times = []
        for _ in range(12):
            timed(times, client.get, path)
        report(f"GET {client.base_url.join(path).path}", times[1:])


def time_enter(url, session):
    from tests.browser.conftest import FLAGS, browser_path

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_path(), args=FLAGS).new_page()
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
        for name, query, presses in (("word", "", 100), ("sheet", "?sheet=on", 8)):
            page.goto(f"{url}/studies/1/tagging/words/{query}")
            page.evaluate(PRESS_TO_PAINT)
            for _ in range(presses):
                page.locator("#editor:visible, #sheet:visible").wait_for()
                page.wait_for_timeout(1000 if query else 150)
                page.keyboard.press("Enter")
            report(f"Enter until the next {name} is drawn", page.evaluate("delays"))


def main(folder):
    os.environ.update(MASHQ_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="mashq.settings")
    django.setup()
    from django.test import Client

    from accounts.models import User
    from mashq.database import migrate
    from tests.servers import Server

    migrate()
    if not User.objects.exists():
        build()
    signed_in = Client()
    signed_in.force_login(
        User.objects.get(owns_site=True), "django.contrib.auth.backends.ModelBackend"
    )
    session = signed_in.cookies["sessionid"].value
    server = Server(folder, "--workers", "0").start()
    try:
        root = f"{server.url}/studies/1/tagging/"
        client = httpx.Client(base_url=root, cookies={"sessionid": session}, trust_env=False)
        client.headers["X-CSRFToken"] = client.get("words/").cookies["csrftoken"]
        time_calls(client, "one word", rounds=300)
        time_calls(client, "by prompt", prompt="طاولة")
        time_calls(client, "by writer", rounds=20, writer=1999)
        time_calls(client, "least confident first", doubtful_first="on")
        time_calls(client, "a sheet of 20", count=20, rounds=10, sheet="on", prompt="ثور")
        time_pages(client)
        time_enter(server.url, session)
    finally:
        server.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if len(sys.argv) > 1 else scratch)
