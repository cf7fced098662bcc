"""A report's sentences. Reports store codes, so that each reader gets their own language."""

from collections.abc import Mapping, Sequence
from typing import Any

from analysis.methods import catalogue
from ink.language import gettext as _
from ink.language import gettext_noop as noop

Json = Mapping[str, Any]

TASKS = {
    "writer": noop("Who wrote it?"),
    "text": noop("What does it say?"),
    "verify": noop("Is the writer who they claim to be?"),
}
SPLITS = {
    catalogue.SHARED: noop("5 folds"),
    catalogue.TEN_FOLDS: noop("10 folds"),
    catalogue.LEAVE_ONE_OUT: noop("leave one out"),
    catalogue.HOLDOUT: noop("70/15/15 split"),
    catalogue.SITTINGS: noop("first sitting against later ones"),
    catalogue.ENROLMENT: noop("first trials enrol"),
}
LEFT_OUT = {
    "cancelled": noop("cancelled by an annotator"),
    "forged": noop("forgeries, which only verification uses"),
    "no_writer": noop("the writer is unknown"),
    "no_text": noop("the text is unknown"),
    "untagged_row": noop("digit rows that cannot be cut until they are tagged"),
    "one_trial": noop("the writer has fewer than two trials"),
    "one_writer": noop("only one writer has this text"),
    "one_sitting": noop("the writer has only one sitting"),
    "no_forgeries": noop("other writers have forgeries, and this one has none"),
    "too_few": noop("too few trials or writers"),
    "too_few_for_text": noop("too few writers have the text"),
    "too_few_to_verify": noop("too few trials, writers or forgeries"),
}
REMARKS = {
    # Why something was not evaluated.
    "few_writers": noop("It takes two writers with at least two trials each."),
    "few_texts": noop("It takes two texts, each written by at least two writers."),
    "k_too_large": noop("The method needs %(k)d training samples, and a fold here has fewer."),
    "forest_too_large": noop("A forest on so many samples and classes would need over 4 GB."),
    # What to keep in mind.
    "simulated": noop("These writers are simulated, so the figures say nothing about real ones."),
    "device_explains": noop(
        "Device facts alone explain much of this result: a method can recognise the device "
        "and seem to recognise the writer."
    ),
    "one_sitting": noop(
        "Each writer's trials come from one sitting. Expect more errors on another day."
    ),
    "sittings_unknown": noop(
        "The data does not record sittings. If each writer's trials come from one sitting, "
        "expect more errors on another day."
    ),
    "forgeries": noop("The impostors are forgeries."),
    "other_writers": noop(
        "Where there are no forgeries, the impostors are other writers, who were not trying "
        "to imitate anyone."
    ),
    "few_writers_for_intervals": noop("With fewer than ten writers, the intervals are unreliable."),
    "best_grid": noop(
        "The best grid was picked on the test samples, so its accuracy is optimistic. "
        "Report the nested accuracy, which picks the grid on training data alone."
    ),
    "writers_on_both_sides": noop(
        "The papers' protocols let one writer be in both training and test data, which "
        "flatters the reading of text."
    ),
    "no_paper": noop("Where no paper has a protocol for the method or task, the shared one ran."),
    "repeated_ink": noop(
        "Exact copies of another sample's ink: %(count)d. Copies can inflate the figures."
    ),
}


def remark(code: str, **values: int) -> dict[str, Any]:
    return {"code": code, "values": values, "text": REMARKS[code] % values}


def said(remark: Json) -> str:
    """A stored remark in the reader's language."""
    known = REMARKS.get(remark["code"])
    return _(known) % remark["values"] if known else str(remark["text"])


def reasons(left_out: Mapping[str, int]) -> list[tuple[str, int]]:
    return [(_(LEFT_OUT.get(code, code)), count) for code, count in left_out.items()]


def paper_of(method: str) -> str:
    known = catalogue.METHODS.get(method)
    return known.paper if known else ""


def why_nothing(skipped: Sequence[Json], left_out: Mapping[str, int]) -> str:
    causes = list({item["code"]: said(item) for item in skipped}.values())
    if left_out:
        counts = "; ".join(f"{reason} ({count:,})" for reason, count in reasons(left_out))
        causes.append(_("Samples left out: %(reasons)s.") % {"reasons": counts})
    return " ".join([_("Nothing can be evaluated."), *(causes or [_("There are no samples.")])])
