"""The last step of an evaluation: from the outcomes of all its parts to a report."""

import hashlib
import platform
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from analysis.methods import breakdowns, catalogue, metrics, wording
from analysis.methods.arrays import Floats
from analysis.methods.catalogue import DEVICE
from analysis.methods.cohorts import grouped, writer_order
from analysis.methods.parts import Done
from analysis.methods.plan import Plan
from analysis.methods.records import Record
from analysis.methods.scoring import Identified, Scored, scored
from analysis.methods.together import together

Json = dict[str, Any]
_AVERAGED = ("accuracy", "nested_accuracy", "eer", "eer_per_writer", "chance", "commonest")
_CURVES = ("rank", "det")


class Prediction(NamedTuple):
    sample: Record
    method: str
    split: str
    fold: int
    truth: str
    predicted: str
    claimed: str  # In `verify`: the writer whom the sample claims to be by.
    score: float
    nearest: Record | None


@dataclass
class Evaluation:
    """`report` is plain JSON, and names no writer or sample."""

    report: Json
    records: list[Record]
    scores: list[Scored]  # Of the chosen methods, without the baseline.

    @property
    def main_scores(self) -> list[Scored]:
        return [s for s in self.scores if s.experiment.split != catalogue.SITTINGS]

    def breakdowns(self) -> Json:
        """For each method: its figure by writer, device and profile, and what it confuses."""
        return breakdowns.breakdowns(self.main_scores, self.records)

    def predictions(self, *, sittings: bool = False) -> Iterator[Prediction]:
        """One for each tested sample and method. `sittings` adds the test across sittings."""
        for score in self.scores if sittings else self.main_scores:
            experiment = score.experiment
            records = [self.records[row] for row in experiment.cohort.rows.tolist()]
            how, folds = (experiment.method.name, experiment.split), experiment.folds.tolist()
            for place, *verdict, nearest in score.verdicts():
                match = records[nearest] if nearest >= 0 else None
                yield Prediction._make([records[place], *how, folds[place] + 1, *verdict, match])


def merge(plan: Plan, outcomes: Iterable[Done]) -> Evaluation:
    used = sorted({row for cohort in {e.cohort for e in plan.experiments} for row in cohort.rows})
    order = writer_order(plan.records, used)
    writers = np.array([order.get(record.writer, -1) for record in plan.records])
    draws = metrics.resampled_writers(len(order), plan.options.seed)
    every = [scored(experiment, writers, draws) for experiment in plan.experiments]
    preparing = 0.0
    for done in outcomes:
        if done.experiment < 0:
            preparing += done.seconds
        else:
            every[done.experiment].add(done)

    baselines = {s.experiment.cohort: s for s in every if s.experiment.method == DEVICE}
    scores = [s for s in every if s.experiment.method != DEVICE]
    scores.sort(key=lambda s: plan.options.methods.index(s.experiment.method.name))
    across = [s for s in scores if s.experiment.split == catalogue.SITTINGS]
    main = [s for s in scores if s.experiment.split != catalogue.SITTINGS]
    records = [plan.records[row] for row in used]
    fusing = plan.options.task == "writer" and not plan.options.sweep
    report = {
        "format": 1,
        "task": plan.options.task,
        "options": plan.options.to_dict(),
        **_section(main, baselines),
        "sittings": _section(across, baselines),
        "together": _together(main) if fusing else [],
        "groups": breakdowns.by_group(main, plan.records),
        "skipped": plan.skipped,
        "left_out": _left_out(plan, set(used)),
        "data": _data(records),
        "versions": {name: version(name) for name in ("mashq", "numpy", "scikit-learn", "numba")}
        | {"python": platform.python_version()},
        "preparing_seconds": round(preparing, 3),
    }
    report["notes"] = list(_notes(report, records))
    return Evaluation(report, plan.records, scores)


def _section(scores: list[Scored], baselines: dict[Any, Scored]) -> Json:
    """A result for each method and prompt, and a summary for each method (and DAD group)."""
    results, summary = [], []
    first: tuple[str, set[Any], Floats, float] | None = None
    for same in grouped(
        scores, lambda s: (s.experiment.method.name, s.experiment.cohort.group)
    ).values():
        rows = [_result(score, baselines.get(score.experiment.cohort)) for score in same]
        row = _mean(rows)
        replicates = metrics.mean_of([score.replicates for score in same])
        row["interval"] = metrics.interval(replicates)
        figure = row["eer" if "eer" in row else "accuracy"]
        # Methods are paired only where they were tested on the very same samples.
        tested = {s.experiment.cohort.rows[s.experiment.folds >= 0].tobytes() for s in same}
        if first and tested == first[1]:
            row["versus"] = {
                "method": first[0],
                "difference": figure - first[3],
                "interval": metrics.interval(replicates - first[2]),
            }
        first = first or (row["method"], tested, replicates, figure)
        results += rows
        summary.append(row)
    return {"results": results, "summary": summary}


def _result(score: Scored, baseline: Scored | None) -> Json:
    name = "eer" if "eer" in score.figures else "accuracy"
    return score.result() | {f"device_{name}": baseline.figures[name] if baseline else None}


def _mean(rows: list[Json]) -> Json:
    """Over prompts, each counting the same."""
    mean = {name: rows[0][name] for name in ("method", "group", "split")}
    mean |= {"prompts": len(rows), "classes": max(row["classes"] for row in rows)}
    mean |= {name: sum(row[name] for row in rows) for name in ("samples", "tested")}
    mean["seconds"] = round(sum(row["seconds"] for row in rows), 3)
    for name in *_AVERAGED, *_CURVES:
        if name in rows[0]:
            mean[name] = np.mean([row[name] for row in rows], axis=0).tolist()
    device = "device_eer" if "eer" in mean else "device_accuracy"
    # Where a prompt has one device, device facts can only guess.
    guesses = [row["chance"] if row[device] is None else row[device] for row in rows]
    mean[device] = float(np.mean(guesses)) if any(row[device] is not None for row in rows) else None
    if "accuracy" in mean:
        seconds = sum(row["tested"] / row["predictions_per_second"] for row in rows)
        mean["predictions_per_second"] = round(mean["tested"] / seconds, 1)
    return mean


def _together(scores: list[Scored]) -> list[Json]:
    each_prompt = [s for s in scores if s.experiment.cohort.prompt is not None]
    found = (
        together([score for score in same if isinstance(score, Identified)])
        for same in grouped(each_prompt, lambda score: score.experiment.method.name).values()
    )
    return [result for result in found if result]


def _left_out(plan: Plan, used: set[int]) -> dict[str, int]:
    """Samples that no method used, by reason."""
    unused = len(plan.records) - len(used)
    reason = {"text": "too_few_for_text", "verify": "too_few_to_verify"}
    return dict(plan.left_out) | (
        {reason.get(plan.options.task, "too_few"): unused} if unused else {}
    )


def _data(records: list[Record]) -> Json:
    """The fingerprint covers the ink, the texts and who wrote what, but not the writers' names."""
    order = writer_order(records, range(len(records)))
    facts = sorted((r.fingerprint, order[r.writer], r.text, r.forged) for r in records)
    return {
        "samples": len(records),
        "writers": len(order),
        "texts": len({record.text for record in records}),
        "fingerprint": hashlib.sha256(repr(facts).encode()).hexdigest()[:32],
    }


def _notes(report: Json, records: list[Record]) -> Iterator[Json]:
    """What a reader must know before believing the figures."""
    task, options, best = report["task"], report["options"], report["summary"][0]
    visits = {(record.writer, record.sitting) for record in records if record.sitting}
    impostors = {result.get("impostors") for result in report["results"]}
    repeats = len(records) - len({record.fingerprint for record in records})
    borrowed = [name for name in options["methods"] if not wording.paper_of(name)]
    applies = {
        "simulated": any(record.simulated for record in records),
        "device_explains": _device_explains(best),
        "one_sitting": task != "text" and visits and len(dict(visits)) == len(visits),
        "sittings_unknown": task != "text" and not visits,
        "forgeries": "forgeries" in impostors,
        "other_writers": "other writers" in impostors,
        "few_writers_for_intervals": report["data"]["writers"] < 10,
        "best_grid": options["sweep"],
        "writers_on_both_sides": task == "text"
        and any(row["split"] != catalogue.SHARED for row in report["summary"]),
        "no_paper": options["protocol"] == "paper" and (borrowed or task == "verify"),
    }
    yield from (wording.remark(code) for code, needed in applies.items() if needed)
    if repeats:
        yield wording.remark("repeated_ink", count=repeats)


def _device_explains(row: Json) -> bool:
    """Whether device facts make a third of the method's gain over chance."""
    name = "eer" if "eer" in row else "accuracy"
    if row[f"device_{name}"] is None:
        return False
    sign = -1 if name == "eer" else 1
    device, method = (sign * (row[key] - row["chance"]) for key in (f"device_{name}", name))
    return bool(device > max(0.05, method / 3))
